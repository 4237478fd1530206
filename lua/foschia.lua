-- What a recipe sees. Constructors return checked, plain data; work starts only at a verb.
local check = require "foschia.base.check"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"

---Keeps the line of a recipe's call for its errors.
local verb = native.keep_caller

---@alias foschia.Constructors table<string, fun(params: table?): foschia.Spec>

---@class foschia
---@field candidates foschia.Constructors
---@field clusterer foschia.Constructors
---@field cohort foschia.Constructors
---@field extractor foschia.Constructors
---@field filter foschia.Constructors
---@field fitness foschia.Constructors
---@field inference foschia.Constructors
---@field layer foschia.Constructors
---@field learner foschia.Constructors
---@field moea foschia.Constructors
---@field segmenter foschia.Constructors
---@field selector foschia.Constructors
---@field set foschia.Constructors
---@field transformer foschia.Constructors
local foschia = {
  version = native.version,
  args = verb(require("foschia.cli.arguments").declare),
  dataset = verb(require("foschia.data.dataset").new),
  network = require("foschia.plugins.network").constructors,
  pipeline = verb(require("foschia.pipeline.pipeline").new),
  split = check.strict("fos.split", {
    by_patient = verb(require("foschia.data.split").by_patient),
    given = verb(require("foschia.data.split").given),
    by_site = verb(require("foschia.data.split").by_site),
  }),
  compare = verb(require("foschia.study.study").compare),
  compare_splits = verb(require("foschia.study.study").compare_splits),
  fit = verb(require("foschia.study.study").fit),
  extract = verb(require("foschia.verbs.verbs").extract),
  predict = verb(require("foschia.verbs.verbs").predict),
  evaluate = verb(require("foschia.study.evaluation").evaluate),
  sweep = verb(require("foschia.study.sweep").sweep),
  tune = verb(require("foschia.study.sweep").tune),
  segment = verb(require("foschia.verbs.segmentation").segment),
  compare_segmenters = verb(require("foschia.verbs.comparison").compare),
  cluster = verb(require("foschia.verbs.clustering").cluster),
  rule = verb(require("foschia.expert.knowledge").rule),
  knowledge = verb(require("foschia.expert.knowledge").new),
  expert = verb(require("foschia.expert.engine").learner),
  consult = verb(require("foschia.expert.consultation").consult),
  working_memory = verb(require("foschia.expert.memory").new),
  explain = verb(require("foschia.explain.explain").cases),
  export = verb(require("foschia.export.export").source),
}

for _, kind in ipairs(native.kinds()) do
  foschia[kind] = plugins.constructors(kind)
end

return check.strict("fos", foschia)

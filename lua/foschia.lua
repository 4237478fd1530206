-- What a recipe sees. Constructors return checked, plain data; work starts only at a verb.
local check = require "foschia.check"
local native = require "foschia.native"
local plugins = require "foschia.plugins"

---@alias foschia.Constructors table<string, fun(params: table?): foschia.Spec>

---@param module string
---@param name string
---@return function
local function later(module, name)
  return native.keep_caller(function(...) return require(module)[name](...) end)
end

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
  args = native.keep_caller(require("foschia.arguments").declare),
  dataset = native.keep_caller(require("foschia.data.dataset").new),
  network = require("foschia.network").constructors,
  pipeline = native.keep_caller(require("foschia.pipeline").new),
  split = check.strict("fos.split", {
    by_patient = native.keep_caller(require("foschia.data.split").by_patient),
    given = native.keep_caller(require("foschia.data.split").given),
    by_site = later("foschia.data.split", "by_site"),
  }),
  compare = native.keep_caller(require("foschia.study").compare),
  compare_splits = native.keep_caller(require("foschia.study").compare_splits),
  fit = native.keep_caller(require("foschia.study").fit),
  extract = native.keep_caller(require("foschia.verbs").extract),
  predict = native.keep_caller(require("foschia.verbs").predict),
  evaluate = later("foschia.study.evaluation", "evaluate"),
  sweep = later("foschia.sweep", "sweep"),
  tune = later("foschia.sweep", "tune"),
  segment = later("foschia.segmentation", "segment"),
  compare_segmenters = later("foschia.segmentation.comparison", "compare"),
  cluster = later("foschia.segmentation.clustering", "cluster"),
  rule = later("foschia.expert.knowledge", "rule"),
  knowledge = later("foschia.expert.knowledge", "new"),
  expert = later("foschia.expert.engine", "learner"),
  consult = later("foschia.expert.consultation", "consult"),
  working_memory = later("foschia.expert.memory", "new"),
  explain = later("foschia.explain", "cases"),
  export = later("foschia.export", "source"),
}

for _, kind in ipairs(native.kinds()) do
  foschia[kind] = plugins.constructors(kind)
end

return check.strict("fos", foschia)

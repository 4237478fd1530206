-- What a recipe sees. Constructors return checked, plain data; work starts only at a verb.
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local engine = require "foschia.expert.engine"
local export = require "foschia.export.export"
local knowledge = require "foschia.expert.knowledge"
local memory = require "foschia.expert.memory"
local memory_sheet = require "foschia.data.memory_sheet"
local native = require "foschia.native"
local network = require "foschia.plugins.network"
local pipeline = require "foschia.pipeline.pipeline"
local plugins = require "foschia.plugins.plugins"
local prediction = require "foschia.verbs.prediction"
local progress = require "foschia.base.progress"
local recipe = require "foschia.cli.recipe"
local split = require "foschia.data.split"
local sweep = require "foschia.study.sweep"

progress.listen "foschia.cli.terminal"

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
---@field perturbation foschia.Constructors
---@field reducer foschia.Constructors
---@field segmenter foschia.Constructors
---@field selector foschia.Constructors
---@field set foschia.Constructors
---@field transformer foschia.Constructors
local foschia = {
  version = native.version,
  args = verb(arguments.declare),
  say = function(text) progress.say("%s", text) end,
  dataset = verb(recipe.dataset),
  has_images = verb(dataset.lists_images),
  image = verb(memory_sheet.image),
  network = network.constructors,
  pipeline = verb(pipeline.new),
  split = check.strict("fos.split", {
    by_patient = verb(split.by_patient),
    given = verb(split.given),
    by_site = verb(split.by_site),
    none = verb(split.none),
  }),
  compare = verb(recipe.compare),
  compare_splits = verb(recipe.compare_splits),
  fit = verb(recipe.fit),
  extract = verb(recipe.extract),
  maps = verb(recipe.maps),
  predict = verb(recipe.predict),
  save = verb(prediction.save),
  evaluate = verb(recipe.evaluate),
  sweep = verb(sweep.sweep),
  tune = verb(sweep.tune),
  segment = verb(recipe.segment),
  compare_segmenters = verb(recipe.compare_segmenters),
  cluster = verb(recipe.cluster),
  rule = verb(knowledge.rule),
  knowledge = verb(knowledge.new),
  expert = verb(engine.learner),
  consult = verb(recipe.consult),
  working_memory = verb(memory.new),
  explain = verb(recipe.explain),
  export = verb(export.source),
}

for _, kind in ipairs(native.kinds()) do
  foschia[kind] = plugins.constructors(kind)
end

return check.strict("fos", foschia)

-- Extractors, then selectors, then a learner.
local check = require "foschia.check"
local native = require "foschia.native"
local plugins = require "foschia.plugins"

local pipeline = {}

---@class foschia.Pipeline
---@field kind "pipeline"
---@field extractors foschia.Spec[]
---@field selectors foschia.Spec[]
---@field learner foschia.Spec
---@field images_only boolean? without its extractors it would mean something else
---@field seed integer? sets its random streams apart from those of the other models

---@class foschia.Fitted
---@field selections string[][] what each selector kept
---@field training foschia.Table the rows and columns that the learner got
---@field features string[] what the learner saw
---@field categorical string[] those of them that are
---@field models foschia.Model[]
---@field chosen integer
---@field is_front boolean
---@field failure string? why a large learner stopped; the model is then its best so far

local STEP = { filter = 1, segmenter = 1, extractor = 1, selector = 2, learner = 3 }
local ORDER = "a pipeline is a list of extractors, then selectors, then one learner"

---@param stages foschia.Spec[]
---@return foschia.Pipeline
function pipeline.new(stages)
  local count = 0
  local named = {}
  for key, value in pairs(type(stages) == "table" and stages or {}) do
    if type(key) == "string" then
      named[key] = value
    else
      count = count + 1
    end
  end
  local made = check.options("fos.pipeline", named,
    { seed = check.integer(0, math.maxinteger), images_only = check.boolean })
  local steps, reached = { {}, {}, {} }, 1
  for position = 1, count do
    local stage = stages[position]
    local step = type(stage) == "table" and STEP[stage.kind]
    if type(stage) == "function" then
      check.refuse(nil, "fos.pipeline: stage %d is a function; a constructor must be called, as in "
        .. "fos.extractor.radiomics()", position)
    elseif not step or step < reached then
      check.refuse(nil, "fos.pipeline: stage %d is out of place; %s", position, ORDER)
    end
    reached = step --[[@as integer]]
    -- A recipe may have edited the stage since its constructor checked it.
    table.insert(steps[step], plugins.configure(stage.kind, stage.plugin, stage.params))
  end
  if #steps[3] ~= 1 then
    check.refuse(nil, "fos.pipeline: there are %d learners; %s", #steps[3], ORDER)
  end
  made.kind, made.extractors, made.selectors = "pipeline", steps[1], steps[2]
  made.learner = steps[3][1]
  return made
end

---@param stages foschia.Pipeline
---@return foschia.Pipeline
function pipeline.without_extractors(stages)
  return { kind = stages.kind, extractors = {}, selectors = stages.selectors,
    learner = stages.learner, seed = stages.seed }
end

---Tries the selectors that need no rows, so that a misspelt feature is refused before any work.
---@param stages foschia.Pipeline
---@param columns foschia.Table
function pipeline.rehearse(stages, columns)
  for _, selector in ipairs(stages.selectors) do
    if not native.selector_learns(selector) then
      columns = columns:take({}, native.select(selector, columns, 0))
    end
  end
end

---Fits the stages that follow extraction. Pipelines that differ only in their learner select the
---same features for one seed.
---@param stages foschia.Pipeline
---@param training foschia.Table
---@param seed integer
---@param host foschia.Host? for a large learner
---@return foschia.Fitted
function pipeline.fit(stages, training, seed, host)
  seed = stages.seed and native.derive_seed(seed, "model", stages.seed) or seed
  local selections = {}
  for position, selector in ipairs(stages.selectors) do
    local kept = native.select(selector, training, native.derive_seed(seed, "selector", position))
    selections[position], training = kept, training:take(nil, kept)
  end
  local models, chosen, is_front, failure =
    native.fit(stages.learner, training, native.derive_seed(seed, "learner", 1), host)
  local features, categorical = training:names(), {}
  for column, name in ipairs(features) do
    categorical[#categorical + 1] = training:categories(column) and name
  end
  return {
    selections = selections,
    training = training,
    features = features,
    categorical = categorical,
    models = models,
    chosen = chosen,
    is_front = is_front,
    failure = failure,
  }
end

return pipeline

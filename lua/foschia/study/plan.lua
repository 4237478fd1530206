-- Checks a study's options, and merges the command line into them.
local arguments = require "foschia.arguments"
local check = require "foschia.check"
local dataset = require "foschia.data.dataset"
local lists = require "foschia.lists"
local native = require "foschia.native"
local progress = require "foschia.progress"
local published = require "foschia.data.published"
local settings = require "foschia.settings"
local split = require "foschia.data.split"

local plan = {}

---@class foschia.StudyOptions
---@field data foschia.Dataset
---@field split foschia.Split?
---@field trials integer?
---@field seed integer?
---@field positive string|number? the class that sensitivity is about
---@field noise (number|string)[]? levels to test at, in standard deviations
---@field reference_conditions integer? of the hypervolume
---@field out string?
---@field quiet boolean?
---@field note string? a line for the top of the summary
---@field keep_weights boolean? saves the trained weights of every fold's network too

---@class foschia.CompareOptions: foschia.StudyOptions
---@field models table<string, foschia.Pipeline>
---@field published string? a CSV file of others' accuracies

---@class foschia.FitOptions: foschia.StudyOptions
---@field model foschia.Pipeline

---@class foschia.Entrant
---@field name string
---@field stages foschia.Pipeline
---@field is_large boolean? its fits run one at a time, each on all the threads

---@class foschia.Plan
---@field datasets foschia.Dataset[]
---@field entrants foschia.Entrant[]
---@field split foschia.Split?
---@field trials integer
---@field seed integer
---@field positive string?
---@field noise number[]
---@field reference_conditions integer
---@field published string?
---@field published_scores foschia.Published[]
---@field out string?
---@field quiet boolean?
---@field note string?
---@field keep_weights boolean?
---@field final boolean? also fits on all rows

---@type foschia.Rule
local CLASS = {
  domain = "the name of a class",
  accepts = function(value) return type(value) == "string" or type(value) == "number" end,
}

---@type foschia.Rule
local LEVELS = {
  domain = "a list of different numbers from 0 to 100",
  accepts = function(value)
    if type(value) ~= "table" or next(value) ~= nil and #value == 0 then
      return false
    end
    local names = {}
    for position, item in ipairs(value) do
      local level = tonumber(item)
      if not (level and level >= 0 and level <= 100) then
        return false
      end
      names[position] = ("%g"):format(level)
    end
    return #lists.distinct(names) == #value
  end,
}

---@param name string
---@param options any
---@param rules table<string, foschia.Rule> the verb's own
---@return table
local function checked(name, options, rules)
  rules.data = check.required(check.made_by "dataset")
  rules.split = check.made_by "split"
  rules.trials = check.integer(1, 10000)
  rules.seed = check.integer(0, math.maxinteger)
  rules.reference_conditions = check.integer(1, 1000000)
  rules.positive, rules.noise, rules.out, rules.quiet = CLASS, LEVELS, check.text, check.boolean
  rules.keep_weights, rules.note = check.boolean, check.text
  local made = check.options(name, options, rules)
  made.keep_weights = arguments.flag("keep_weights", made.keep_weights or false)
  made.split = split.requested(made.split)
  made.trials, made.seed = made.trials or 1, settings.seed or made.seed or 1
  made.positive = arguments.take "positive" or made.positive and tostring(made.positive)
  made.noise = lists.map(made.noise or {}, function(level) return tonumber(level) + 0.0 end)
  made.reference_conditions = made.reference_conditions or 100
  made.published_scores = {}
  return made
end

---@param made foschia.Plan
---@param path string
local function add_published(made, path)
  if #made.datasets < 2 then
    check.fail("%s: published scores are ranked across data sets, so the data must be a folder of "
      .. "tables", path)
  end
  made.published_scores =
    published.read(path, lists.map(made.datasets, function(data) return data.name end))
  local is_own =
    lists.positions(lists.map(made.entrants, function(entrant) return entrant.name end))
  for _, other in ipairs(made.published_scores) do
    if is_own[other.name] then
      check.fail("%s: '%s' is also the name of a model of the recipe; rename one", path, other.name)
    end
  end
end

---A feature table skips every extractor, which would turn a control into a copy of its rival.
---@param made foschia.Plan
local function drop_image_models(made)
  local kept = lists.filter(made.entrants, function(entrant)
    for _, data in ipairs(entrant.stages.images_only and made.datasets or {}) do
      if not dataset.has_images(dataset.open(data)) then
        progress.say("The model '%s' is left out: it needs images, and %s is a feature table.",
          entrant.name, data.name)
        return false
      end
    end
    return true
  end)
  made.entrants = #kept > 0 and kept or check.fail "no model is left"
end

---@param made foschia.Plan
local function mark_large_models(made)
  for _, entrant in ipairs(made.entrants) do
    entrant.is_large = native.learner_needs(entrant.stages.learner)
    if entrant.is_large and #made.noise > 0 then
      check.refuse("noise", "noise is added to features, so the model '%s', which looks at "
        .. "pictures, would not feel it. Test it in a study without noise", entrant.name)
    end
  end
end

---@param options foschia.CompareOptions
---@return foschia.Plan
function plan.to_compare(options)
  local made = checked("fos.compare", options,
    { models = check.required(check.table), published = check.text })
  local is_pipeline = check.made_by("pipeline").accepts
  for name, stages in pairs(made.models) do
    if type(name) ~= "string" or not utf8.len(name) or not is_pipeline(stages) then
      check.refuse("models", "fos.compare: models must be named pipelines, as in "
        .. "models = { type1 = fos.pipeline { ... } }")
    end
  end
  made.entrants = lists.map(lists.sorted_keys(made.models), function(name)
    return { name = name, stages = made.models[name] }
  end)
  if #made.entrants == 0 then
    check.refuse("models", "fos.compare: there are no models")
  end
  made.published = arguments.take "published" or made.published
  made.datasets = dataset.members(made.data, made.published)
  drop_image_models(made)
  mark_large_models(made)
  if made.published then
    add_published(made, made.published)
  end
  return made
end

---@param options foschia.FitOptions
---@return foschia.Plan
function plan.to_fit(options)
  local made = checked("fos.fit", options, { model = check.required(check.made_by "pipeline") })
  made.entrants = { { name = made.model.learner.plugin, stages = made.model } }
  made.datasets, made.final = { made.data }, true
  drop_image_models(made)
  mark_large_models(made)
  return made
end

return plan

-- Checks a study's options, and merges the command line into them.
local arguments = require "foschia.cli.arguments"
local baselines = require "foschia.study.baselines"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local native = require "foschia.native"
local options = require "foschia.verbs.options"
local pipeline = require "foschia.pipeline.pipeline"
local progress = require "foschia.base.progress"
local published = require "foschia.data.published"
local settings = require "foschia.base.settings"
local split = require "foschia.data.split"
local sweep = require "foschia.study.sweep"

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
---@field test foschia.Dataset? another cohort, to score each model on once it is fitted on all rows
---@field reused_ids boolean? patients of `test` and `data` who share a name are different people
---@field answer "sure"|"always"|nil whether a model may decline a case of `test`
---@field coverage number? of the prediction sets
---@field adapt boolean? overrides whether transformers adapt to an unseen site

---@class foschia.CompareOptions: foschia.StudyOptions
---@field models foschia.Sweep|table<string, foschia.Pipeline|foschia.Tuned|foschia.Sweep>
---@field planned string[]? the two models whose comparison the study is about
---@field published string? a CSV file of others' accuracies

---@class foschia.FitOptions: foschia.StudyOptions
---@field model foschia.Pipeline|foschia.Tuned

---@class foschia.Arm
---@field name string
---@field stages foschia.Pipeline those of its first candidate
---@field candidates { name: string?, stages: foschia.Pipeline }[] one, unless it is tuned
---@field tuning { folds: integer, metric: string? }?
---@field point foschia.Setting[]? its place in a sweep
---@field file { path: string, hash: string }? of a saved model
---@field is_large boolean? its fits run one at a time, each on all the threads

---@class foschia.Plan
---@field verb "compare"|"fit"|"evaluate"
---@field datasets foschia.Dataset[]
---@field arms foschia.Arm[]
---@field control foschia.Pipeline? the framing control, which a study on images runs too
---@field planned string[]?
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
---@field test foschia.Dataset?
---@field reused_ids boolean?
---@field answer "sure"|"always"|nil
---@field coverage number?
---@field adapt boolean?
---@field final boolean? also fits each model on all rows

---@type foschia.Validator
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

---@param verb string
---@param given any
---@param rules table<string, foschia.Validator> the verb's own
---@return table
local function checked(verb, given, rules)
  rules.data = check.required(check.made_by "dataset")
  rules.split, rules.test = check.made_by "split", check.made_by "dataset"
  rules.trials = check.integer(1, 10000)
  rules.seed = check.integer(0, math.maxinteger)
  rules.reference_conditions = check.integer(1, 1000000)
  rules.noise, rules.out, rules.quiet = LEVELS, check.text, check.boolean
  rules.keep_weights, rules.note = check.boolean, check.text
  local made = options.checked("fos." .. verb, given, rules,
    { "adapt", "answer", "coverage", "positive", "reused_ids" })
  local test = options.typed "test"
  if test then
    -- The command line says how to read both cohorts, but this one is not split.
    made.test = dataset.new(test)
    made.test.fold, made.test.clinical = nil, options.typed "test_clinical" or made.test.clinical
    -- Those were said of the training data. As the model's, they are checked against this cohort.
    made.test.label, made.test.regions = nil, nil
  end
  for _, name in ipairs { "answer", "reused_ids" } do
    if made[name] and not made.test then
      check.fail("%s= has no effect without test=; remove it", name)
    end
  end
  made.verb, made.final = verb, verb == "fit" or made.test ~= nil
  made.keep_weights = arguments.flag("keep_weights", made.keep_weights or false)
  made.split = split.requested(made.split)
  made.trials, made.seed = made.trials or 1, settings.seed or made.seed or 1
  made.noise = lists.map(made.noise or {}, function(level) return tonumber(level) + 0.0 end)
  made.reference_conditions = made.reference_conditions or 100
  made.published_scores, made.control = {}, baselines.control()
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
    lists.positions(lists.map(made.arms, function(arm) return arm.name end))
  for _, other in ipairs(made.published_scores) do
    if is_own[other.name] then
      check.fail("%s: '%s' is also the name of a model of the recipe; rename one", path, other.name)
    end
  end
end

---A feature table skips every extractor, which would turn a control into a copy of its rival.
---@param made foschia.Plan
local function drop_image_models(made)
  local kept = lists.filter(made.arms, function(arm)
    local needy = lists.filter(arm.candidates, function(one) return one.stages.images_only end)
    for _, data in ipairs(needy[1] and made.datasets or {}) do
      if not dataset.has_images(dataset.open(data)) then
        progress.say("The model '%s' is left out: it needs images, and %s is a feature table.",
          arm.name, data.name)
        return false
      end
    end
    return true
  end)
  made.arms = #kept > 0 and kept or check.fail "no model is left"
end

---@param made foschia.Plan
local function mark_large_models(made)
  for _, arm in ipairs(made.arms) do
    for _, candidate in ipairs(arm.candidates) do
      arm.is_large = arm.is_large or native.learner_needs(candidate.stages.learner)
    end
    if arm.is_large and #made.noise > 0 then
      check.refuse("noise", "noise is added to features, so the model '%s', which looks at "
        .. "pictures, would not feel it. Test it in a study without noise", arm.name)
    end
  end
end

---@param model foschia.Pipeline|foschia.Tuned
---@return { name: string?, stages: foschia.Pipeline }[]
local function candidates_of(model)
  return model.candidates or { { stages = model } }
end

---@param made foschia.Plan
---@param models foschia.Named[]
local function enter(made, models)
  local can_adapt = false
  made.arms = lists.map(models, function(named)
    local model = named.model
    local candidates = lists.map(candidates_of(model), function(candidate)
      local steps = lists.map(candidate.stages.steps, function(spec)
        can_adapt = can_adapt or pipeline.can_adapt(spec)
        return pipeline.adapting(spec, made.adapt)
      end)
      return { name = candidate.name, stages = pipeline.with(candidate.stages, { steps = steps }) }
    end)
    return { name = named.name, point = named.point, stages = candidates[1].stages,
      candidates = candidates,
      tuning = model.candidates and { folds = model.folds, metric = model.metric } }
  end)
  if made.adapt and not can_adapt then
    check.fail "adapt= has no effect, since no model harmonises; remove it"
  end
  drop_image_models(made)
  mark_large_models(made)
end

---@param given foschia.CompareOptions
---@return foschia.Plan
function plan.to_compare(given)
  local made = checked("compare", given,
    { models = check.required(check.table), planned = multiplicity.pair, published = check.text })
  local models = sweep.flatten("fos.compare", made.models)
  multiplicity.check_planned("fos.compare", made.planned,
    lists.map(models, function(named) return named.name end))
  made.published = arguments.take "published" or made.published
  made.datasets, made.models = dataset.members(made.data, made.published), nil
  if made.test and #made.datasets > 1 then
    check.fail("test= scores the models of one data set, and %s holds %d", made.data.name,
      #made.datasets)
  end
  enter(made, models)
  if made.published then
    add_published(made, made.published)
  end
  return made
end

---@param given foschia.FitOptions
---@return foschia.Plan
function plan.to_fit(given)
  local made = checked("fit", given, { model = check.required(sweep.model) })
  local model = made.model
  local learners = lists.distinct(lists.map(candidates_of(model), function(one)
    return one.stages.learner.plugin
  end))
  made.datasets, made.model = { made.data }, nil
  enter(made, { { name = #learners == 1 and learners[1] or "tuned", model = model } })
  return made
end

return plan

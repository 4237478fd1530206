-- A study's plan: its data, its models and how they are tested, as plain data.
local adaptation = require "foschia.pipeline.adaptation"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"
local perturbations = require "foschia.data.perturbations"
local pipeline = require "foschia.pipeline.pipeline"
local plugins = require "foschia.plugins.plugins"
local progress = require "foschia.base.progress"
local published = require "foschia.data.published"
local query = require "foschia.base.query"
local sweep = require "foschia.study.sweep"

local plans = {}

local REFERENCE_CONDITIONS = 100

---@class foschia.Candidate
---@field name string?
---@field pipeline foschia.Pipeline

---One of the models that a study compares.
---@class foschia.Arm
---@field name string
---@field candidates foschia.Candidate[] one, unless it is tuned
---@field tuning { folds: integer, metric: string? }?
---@field point foschia.Setting[]? its place in a sweep
---@field file { path: string, hash: string }? of a saved model
---@field takes_all_threads boolean? so its fits run one at a time

---@class foschia.Plan
---@field verb "compare"|"fit"|"evaluate"
---@field datasets foschia.Dataset[]
---@field arms foschia.Arm[]
---@field outcome string
---@field planned string[]?
---@field split foschia.Split?
---@field trials integer
---@field seed integer? nil if nothing is fitted
---@field positive string?
---@field perturbations foschia.Perturbation[] those that each fit is tested under
---@field perturbers table<string, foschia.GivenPerturbation> those and the models' own, by name
---@field reference_conditions integer
---@field published string?
---@field published_scores foschia.Published[]
---@field note string?
---@field keep_front boolean?
---@field keep_weights boolean?
---@field test foschia.Dataset?
---@field reused_ids boolean?
---@field answer "sure"|"always"|nil
---@field coverage number?
---@field adapt boolean?
---@field final boolean? also fits each model on all rows

---@param verb "compare"|"fit"|"evaluate"
---@param given foschia.ScoringOptions|foschia.Plan
---@return foschia.Plan plan as yet without data and models
local function begin(verb, given)
  return {
    verb = verb,
    datasets = {},
    arms = {},
    trials = 1,
    perturbations = {},
    perturbers = {},
    published_scores = {},
    positive = given.positive and tostring(given.positive),
    coverage = given.coverage,
    note = given.note,
    adapt = given.adapt,
    answer = given.answer,
    reused_ids = given.reused_ids,
  }
end

---Refuses what only folds could test.
---@param made foschia.Plan
local function check_without_folds(made)
  if not made.final then
    check.fail "folds=none scores nothing, so there would be nothing to compare. Add test=DATA \z
      to compare the models on another cohort, or say folds=5"
  elseif made.trials > 1 then
    check.fail "trials repeat the fit of each fold, so they have no effect with folds=none. Say \z
      trials=1"
  elseif made.perturbations[1] then
    check.fail("the perturbation %s changes the test rows of each fold, so it has no effect \z
      with folds=none; remove it", made.perturbations[1].name)
  end
end

---@param verb "compare"|"fit"
---@param given foschia.StudyOptions
---@return foschia.Plan
local function begin_to_fit(verb, given)
  for _, name in ipairs { "answer", "reused_ids" } do
    if given[name] and not given.test then
      check.fail("%s= has no effect without test=; remove it", name)
    end
  end
  local made = begin(verb, given)
  made.outcome = outcomes.asked_by(given.data)
  outcomes.require_sets(made, made.coverage)
  made.split, made.test, made.final = given.split, given.test, verb == "fit" or given.test ~= nil
  made.trials, made.seed = given.trials or 1, given.seed or 1
  made.keep_weights = given.keep_weights or false
  made.perturbations = perturbations.named("perturbations", lists.join(given.perturbations,
    lists.map(given.noise or {}, function(level)
      return plugins.configure("perturbation", "noise", { level = tonumber(level) })
    end)), made.perturbers)
  made.reference_conditions = given.reference_conditions or REFERENCE_CONDITIONS
  if made.split and made.split.method == "none" then
    check_without_folds(made)
  end
  return made
end

---@param made foschia.Plan
---@param path string
local function add_published(made, path)
  if #made.datasets < 2 then
    check.fail("%s: published scores are ranked across data sets, so the data must be a folder of "
      .. "tables", path)
  end
  made.published_scores = published.read(path, query.column(made.datasets, "name"))
  local is_own = lists.positions(query.column(made.arms, "name"))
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
    local needy = lists.filter(arm.candidates, function(one) return one.pipeline.images_only end)
    for _, data in ipairs(needy[1] and made.datasets or {}) do
      if not dataset.has_images(dataset.open(data, { is_by_case = true })) then
        progress.warn("The model '%s' is left out: it needs images, and %s is a feature table.",
          arm.name, data.name)
        return false
      end
    end
    return true
  end)
  made.arms = #kept > 0 and kept or check.fail "no model is left"
end

---@param model foschia.Pipeline|foschia.Tuned
---@return foschia.Candidate[]
local function candidates_of(model)
  return model.candidates or { { pipeline = model } }
end

---@param learner foschia.Spec that predicts no classes
---@return string? how to ask for what it does predict
local function asked_with(learner)
  local name = native.learner_predicts(learner, "number") and "number" or "survival"
  return outcomes.of { outcome = name }.asked_with
end

---@param made foschia.Plan
---@param arm foschia.Arm
local function refuse_other_outcomes(made, arm)
  local outcome = outcomes.of(made)
  for _, candidate in ipairs(arm.candidates) do
    local learner = pipeline.last(candidate.pipeline)
    if not native.learner_predicts(learner, made.outcome) then
      local able = lists.filter(plugins.named "learner", function(plugin)
        local is_whole, spec = pcall(plugins.configure, "learner", plugin.name)
        return is_whole and native.learner_predicts(spec, made.outcome)
      end)
      check.fail("the model '%s' has learner.%s, which does not predict %s. %s do: %s", arm.name,
        learner.plugin, outcome.predicts, outcome.asked_with and "These"
          or ("Name %s, or use those that"):format(asked_with(learner)),
        table.concat(query.column(able, "name"), ", "))
    end
  end
  local metric = arm.tuning and arm.tuning.metric
  if metric and not lists.positions(outcome.tuning_metrics)[metric] then
    check.fail("the model '%s' is tuned by %s, which does not score %s. Use %s", arm.name, metric,
      outcome.predicts, table.concat(outcome.tuning_metrics, ", "))
  end
end

---@param made foschia.Plan
---@param models foschia.Named[]
local function add_arms(made, models)
  local can_adapt = false
  made.arms = lists.map(models, function(named)
    local model = named.model
    local arm = { name = named.name, point = named.point,
      tuning = model.candidates and { folds = model.folds, metric = model.metric } }
    arm.candidates = lists.map(candidates_of(model), function(candidate)
      local stages = lists.map(candidate.pipeline.stages, function(spec)
        can_adapt = can_adapt or adaptation.is_possible(spec)
        return adaptation.set(spec, made.adapt)
      end)
      if pipeline.needing(candidate.pipeline, "all_threads") then
        arm.takes_all_threads = true
      end
      local whole = pipeline.with(candidate.pipeline, stages)
      for _, option in ipairs { "augment", "uncertainty", "retest" } do
        whole[option] =
          whole[option] and perturbations.named(option, whole[option], made.perturbers)
      end
      return { name = candidate.name, pipeline = whole }
    end)
    return arm
  end)
  if made.adapt and not can_adapt then
    check.fail "adapt= has no effect, since no model harmonises; remove it"
  end
  drop_image_models(made)
  local of_features = lists.find(made.perturbations, function(one)
    return perturbations.target(one) == "features"
  end)
  for _, arm in ipairs(made.arms) do
    refuse_other_outcomes(made, arm)
    if arm.takes_all_threads and of_features then
      check.refuse("noise", "%s changes features, so the model '%s', which looks at pictures, "
        .. "would not feel it. Perturb the images instead", of_features.name, arm.name)
    end
  end
end

---Has a segmenter outline the lesions for every model that would read true masks.
---@param made foschia.Plan
---@param segmenter fun(): foschia.Spec[] called only if it is needed, as it may train for long
function plans.outline(made, segmenter)
  local needy = lists.filter(lists.join(table.unpack(query.column(made.arms, "candidates"))),
    function(candidate) return pipeline.outlined_by(candidate.pipeline, {}) end)
  if not needy[1] then
    check.fail "outlines= has no effect, since no model reads a true mask; remove it"
  end
  local stages = segmenter()
  for _, candidate in ipairs(needy) do
    candidate.pipeline = pipeline.outlined_by(candidate.pipeline, stages)
  end
end

---@param given foschia.CompareOptions checked
---@return foschia.Plan
function plans.to_compare(given)
  local made, models = begin_to_fit("compare", given), sweep.flatten("fos.compare", given.models)
  made.planned, made.published = given.planned, given.published
  multiplicity.check_planned("fos.compare", made.planned, query.column(models, "name"))
  made.datasets = dataset.members(given.data, made.published)
  if made.test and #made.datasets > 1 then
    check.fail("test= scores the models of one data set, and %s holds %d", given.data.name,
      #made.datasets)
  end
  add_arms(made, models)
  for _, name in ipairs(made.datasets[2] and lists.sorted_keys(made.perturbers) or {}) do
    if made.perturbers[name].kind == "dataset" then
      check.fail("the cohort %s is paired with one data set, and %s holds %d", name,
        given.data.name, #made.datasets)
    end
  end
  if made.published then
    add_published(made, made.published)
  end
  return made
end

---@param given foschia.FitOptions checked
---@return foschia.Plan
function plans.to_fit(given)
  local made = begin_to_fit("fit", given)
  local model = given.model --[[@as foschia.Pipeline|foschia.Tuned]]
  local learners = lists.distinct(lists.map(candidates_of(model), function(one)
    return pipeline.last(one.pipeline).plugin
  end))
  made.datasets, made.keep_front = { given.data }, given.keep_front
  add_arms(made, { { name = #learners == 1 and learners[1] or "tuned", model = model } })
  return made
end

---@param given foschia.EvaluateOptions|foschia.Plan checked; or the study that fitted the models
---@param models foschia.Saved[]
---@return foschia.Plan
function plans.to_evaluate(given, models)
  local made, truth = begin("evaluate", given), models[1].truth
  made.outcome, made.planned = truth.outcome, given.planned
  made.positive = made.positive or outcomes.of(truth).save(truth).positive
  made.arms = lists.map(models, function(saved, position)
    return { name = given.arms and given.arms[position].name or saved.last.spec.plugin,
      candidates = { { pipeline = saved.pipeline } },
      file = { path = files.printable(saved.path), hash = saved.hash } }
  end)
  return made
end

return plans

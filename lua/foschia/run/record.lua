-- run.json: all that is needed to say how a run's results came about. Every verb writes this one
-- record, with the fields that apply to it.
local dataset = require "foschia.data.dataset"
local files = require "foschia.base.files"
local hub = require "foschia.cache.hub"
local lists = require "foschia.base.lists"
local migration = require "foschia.base.migration"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local preparation = require "foschia.study.preparation"
local settings = require "foschia.base.settings"
local spelling = require "foschia.data.spelling"

local record = {}

---@param verb string
---@param invocation foschia.Invocation?
---@param fields table the verb's own
---@return table
function record.new(verb, invocation, fields)
  local recipe, typed, versions = invocation and invocation.recipe, {}, {}
  for name, text in pairs(invocation and invocation.arguments or {}) do
    typed[name] = files.printable(text)
  end
  for name, plugin in pairs(plugins.used_by({ fields.models, fields.perturbations }, {})) do
    versions[name] = {
      summary = plugin.summary,
      methods = plugin.methods,
      roles = plugin.roles,
      interface_version = plugin.interface_version,
      state_version = plugin.state_version,
      module_hash = files.hash(plugin.module),
    }
  end
  return plain.merged(fields, {
    format = "foschia-run",
    format_version = migration.RUN_VERSION,
    foschia = native.version,
    lua = _VERSION,
    verb = verb,
    plugins = versions,
    recipe = recipe and { path = files.printable(recipe.path), hash = recipe.hash },
    arguments = typed,
    threads = settings.threads,
    finished = os.date "!%Y-%m-%dT%H:%M:%SZ",
  })
end

---An entry of `datasets`.
---@param cases foschia.Cases
---@param truth foschia.Truth?
---@return table
function record.of_cases(cases, truth)
  local sites = cases.sites and select(2, spelling.number(cases.sites)) or {}
  return plain.merged(truth and outcomes.of(truth).describe(truth) or {}, {
    name = cases.name,
    path = not (cases.from.cohort or cases.from.sources) and files.printable(cases.source) or nil,
    sources = cases.from.sources
      and lists.map(cases.from.sources, function(source) return files.printable(source.source) end),
    colour = cases.reading.colour,
    notes = cases.notes[1] and lists.map(cases.notes, files.printable),
    cohort = cases.from.cohort,
    derived_from = cases.from.derived_from,
    synthetic = cases.from.cohort ~= nil,
    has_images = dataset.has_images(cases),
    rows = cases.count,
    sites = sites[1] and sites,
    patients = cases.patients and "known" or "unknown",
  })
end

---@param prepared foschia.Prepared
---@param plan foschia.Plan
---@return integer? count unless the models differ in it, or any of them looks at pixels
local function feature_count(prepared, plan)
  local counts = lists.distinct(lists.map(lists.distinct(lists.join(table.unpack(prepared.tables))),
    function(features) return #features:names() end))
  local has_pixels = lists.find(plan.arms, function(arm) return arm.takes_all_threads end)
  return not (counts[2] or has_pixels and prepared.has_images) and counts[1] or nil
end

---@param prepared foschia.Prepared
---@param plan foschia.Plan
---@return table
local function describe_data(prepared, plan)
  local cases, folds, survey = prepared.cases, prepared.folds, prepared.survey
  return plain.merged(record.of_cases(cases, prepared.truth), {
    reading = dataset.reading(cases),
    features = feature_count(prepared, plan),
    flow = lists.join({ { step = "Listed", cases = prepared.listed } },
      prepared.listed > cases.count
        and { { step = "After merging near-duplicates", cases = cases.count } }),
    lookalikes = survey.copies and { duplicates = cases.count - #lists.distinct(survey.copies),
      groups = #lists.distinct(prepared.group) },
    patient_count = prepared.patient and #lists.distinct(prepared.patient),
    hashes = preparation.hashes(prepared),
    split = { method = folds.method, folds = folds.names, repeats = folds.repeats,
      leaks = folds.leaks, is_hold_out = folds.is_hold_out,
      tested = #folds.names == 1 and #folds.test_rows[1] or nil },
  })
end

---@param whole foschia.Pipeline
---@return foschia.Spec[] without what they have learnt
function record.of_stages(whole)
  return lists.map(whole.stages, function(spec) return plain.without(spec, "state") end)
end

---@param arm foschia.Arm
---@return table
local function describe_model(arm)
  local candidates = lists.map(arm.candidates, function(candidate)
    local whole = candidate.pipeline
    local _, pretrained = pipeline.needing(whole, "pretrained")
    return { name = candidate.name, seed = whole.seed,
      augment = whole.augment, uncertainty = whole.uncertainty, retest = whole.retest,
      stages = record.of_stages(whole),
      -- A saved model names its own pretrained weights.
      pretrained_hash = not arm.file and pretrained
        and native.check_safetensors(hub.locate(pretrained)) or nil }
  end)
  return plain.merged(plain.without(candidates[1], "name"), {
    file = arm.file,
    is_large = arm.takes_all_threads,
    tuning = arm.tuning and plain.merged(arm.tuning, { candidates = candidates }),
  })
end

---@param study foschia.Study
---@param fit foschia.Fit
---@return table
local function describe_fit(study, fit)
  local plan, task, result = study.plan, fit.task, fit.result
  local on, arm = study.prepared[task.dataset], plan.arms[task.arm]
  -- Each model's fit on all rows if there is one, else its first: never one picked by a test score.
  local is_example = result.words and not study.prepared[2]
    and task.fold == (plan.final and 0 or 1) and task.trial == 1
  return {
    dataset = on.cases.name,
    model = arm.name,
    fold = on.folds.names[task.fold] or "all",
    trial = task.trial,
    seed = task.seed and ("%016x"):format(task.seed),
    choice = arm.tuning and arm.candidates[result.choice].name,
    tuned_by = result.tuned_by,
    threshold = result.threshold,
    features = result.features[1] and result.features,
    declined = next(result.declined or {}) and result.declined,
    warning = plan.coverage
      and outcomes.of(plan).sets.warning(result.calibration.cases, plan.coverage),
    description = is_example and files.printable(result.words) or nil,
    file = task.fold == 0 and task.file or nil,
    seconds = result.seconds,
  }
end

---@param study foschia.Study
---@param invocation foschia.Invocation?
---@param seconds table<string, number>
---@return table
function record.of_study(study, invocation, seconds)
  local plan, models = study.plan, {}
  for _, arm in ipairs(plan.arms) do
    models[arm.name] = describe_model(arm)
  end
  return record.new(plan.verb, invocation, {
    outcome = plan.outcome,
    note = plan.note and files.printable(plan.note),
    datasets = lists.map(study.prepared, function(one) return describe_data(one, plan) end),
    published = plan.published
      and { path = files.printable(plan.published), hash = files.hash(plan.published),
        scores = lists.map(plan.published_scores, function(other)
          return { name = other.name, means = other.accuracies }
        end) },
    trials = plan.trials,
    seed = plan.seed,
    positive = plan.positive,
    planned = plan.planned,
    coverage = plan.coverage,
    test = plan.test and "test",
    overlap = study.prepared[1].overlap,
    perturbations = plan.perturbations[1] and lists.map(plan.perturbations, function(one)
      local cohort = study.prepared[1].remeasuring.cohorts[one.name]
      return plain.merged(one, { cases = cohort and cohort.measurements.cases.count })
    end),
    reference_conditions = plan.reference_conditions,
    models = models,
    fits = lists.map(study.fits, function(fit) return describe_fit(study, fit) end),
    seconds = seconds,
  })
end

return record

-- run.json: all that is needed to say how a run's results came about.
local dataset = require "foschia.data.dataset"
local files = require "foschia.base.files"
local hub = require "foschia.cache.hub"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local plugins = require "foschia.plugins.plugins"
local settings = require "foschia.base.settings"
local spelling = require "foschia.data.spelling"

local provenance = {}

local FORMAT, VERSION = "foschia-run", 1

---@param stages foschia.Pipeline
---@param is_fitted boolean? a saved model names its own pretrained weights
---@return table
local function describe_pipeline(stages, is_fitted)
  local pretrained = not is_fitted and select(2, native.learner_needs(stages.learner)) or nil
  return { stages = pipeline.specs(stages), seed = stages.seed,
    pretrained_hash = pretrained and native.check_safetensors(hub.locate(pretrained)) }
end

---@param arms foschia.Arm[]
---@return table<string, table> pipelines
---@return table<string, table> versions of their plugins
local function describe_models(arms)
  local pipelines, versions = {}, {}
  for _, arm in ipairs(arms) do
    local described = describe_pipeline(arm.stages, arm.file ~= nil)
    described.file = arm.file
    described.tuning = arm.tuning and {
      folds = arm.tuning.folds,
      metric = arm.tuning.metric,
      candidates = lists.map(arm.candidates, function(candidate)
        local own = describe_pipeline(candidate.stages)
        own.name = candidate.name
        return own
      end),
    }
    pipelines[arm.name] = described
  end
  for name, plugin in pairs(plugins.used_by(arms, {})) do
    versions[name] = {
      summary = plugin.summary,
      interface_version = plugin.interface_version,
      state_version = plugin.state_version,
      module_hash = files.hash(plugin.module),
    }
  end
  return pipelines, versions
end

---@param prepared foschia.Prepared
---@return table
local function describe_data(prepared)
  local cases, folds = prepared.cases, prepared.folds
  local survey = prepared.survey
  local sites = cases.sites and select(2, spelling.number(cases.sites)) or {}
  return {
    name = cases.name,
    path = not (cases.cohort or cases.sources) and files.printable(cases.source) or nil,
    sources = cases.sources
      and lists.map(cases.sources, function(source) return files.printable(source.source) end),
    colour = cases.colour,
    notes = cases.notes[1] and cases.notes,
    cohort = cases.cohort,
    derived_from = cases.derived_from,
    synthetic = cases.cohort ~= nil,
    has_images = dataset.has_images(cases),
    reading = dataset.reading(cases),
    rows = cases.count,
    flow = lists.join({ { step = "Listed", cases = prepared.listed } },
      prepared.listed > cases.count
        and { { step = "After merging near-duplicates", cases = cases.count } }),
    lookalikes = survey.copies and { duplicates = cases.count - #lists.distinct(survey.copies),
      groups = #lists.distinct(prepared.group) },
    sites = sites[1] and sites,
    classes = prepared.classes,
    patients = cases.patients and "known" or "unknown",
    patient_count = prepared.patient and #lists.distinct(prepared.patient),
    hashes = prepared.hashes,
    split = { method = folds.method, folds = folds.names, repeats = folds.repeats,
      leaks = folds.leaks, is_hold_out = folds.is_hold_out },
  }
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param fits foschia.Fit[]
---@param seconds table<string, number>
---@return string
function provenance.encode(plan, prepared, fits, seconds)
  local pipelines, versions = describe_models(plan.arms)
  local typed = {}
  for name, text in pairs(settings.arguments) do
    typed[name] = files.printable(text)
  end
  return native.json_encode({
    format = FORMAT,
    format_version = VERSION,
    foschia = native.version,
    lua = _VERSION,
    verb = plan.verb,
    note = plan.note and files.printable(plan.note),
    plugins = versions,
    recipe = settings.recipe
      and { path = files.printable(settings.recipe.path), hash = settings.recipe.hash },
    arguments = typed,
    datasets = lists.map(prepared, describe_data),
    published = plan.published
      and { path = files.printable(plan.published), hash = files.hash(plan.published) },
    trials = plan.trials,
    seed = plan.seed,
    positive = plan.positive,
    planned = plan.planned,
    coverage = plan.coverage,
    test = plan.test and "test",
    overlap = prepared[1].overlap,
    noise = plan.noise[1] and plan.noise,
    reference_conditions = plan.reference_conditions,
    models = pipelines,
    fits = lists.map(fits, function(fit)
      local task, on = fit.task, prepared[fit.task.dataset]
      local arm = plan.arms[task.arm]
      return {
        dataset = on.cases.name,
        model = arm.name,
        fold = on.folds.names[task.fold] or "all",
        trial = task.trial,
        seed = task.seed and ("%016x"):format(task.seed),
        choice = arm.tuning and arm.candidates[fit.outcome.choice].name,
        tuned_by = fit.outcome.tuned_by,
        features = fit.outcome.features[1] and fit.outcome.features,
        declined = next(fit.outcome.declined or {}) and fit.outcome.declined,
        seconds = fit.outcome.seconds,
      }
    end),
    threads = settings.threads,
    finished = os.date "!%Y-%m-%dT%H:%M:%SZ",
    seconds = seconds,
  }, true) .. "\n"
end

return provenance

-- run.json: all that is needed to say how a run's results came about.
local files = require "foschia.files"
local hub = require "foschia.hub"
local lists = require "foschia.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins"
local settings = require "foschia.settings"

local provenance = {}

local FORMAT, VERSION = "foschia-run", 1

---@param entrants foschia.Entrant[]
---@return table<string, table> pipelines
---@return table<string, table> versions of their plugins
local function describe_models(entrants)
  local pipelines, used, versions = {}, {}, {}
  for _, entrant in ipairs(entrants) do
    local own = entrant.stages
    local stages = lists.join(own.extractors, own.selectors, { own.learner })
    local _, pretrained = native.learner_needs(own.learner)
    pipelines[entrant.name] = { stages = stages, seed = own.seed,
      pretrained_hash = pretrained and native.check_safetensors(hub.locate(pretrained)) }
    for _, spec in ipairs(stages) do
      plugins.used_by(spec, used)
    end
  end
  for name, plugin in pairs(used) do
    versions[name] = {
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
  return {
    name = cases.name,
    path = not (cases.cohort or cases.sources) and files.printable(cases.source) or nil,
    sources = cases.sources
      and lists.map(cases.sources, function(source) return files.printable(source.source) end),
    colour = cases.colour,
    notes = cases.notes[1] and cases.notes,
    cohort = cases.cohort,
    synthetic = cases.cohort ~= nil,
    rows = cases.count,
    classes = prepared.classes,
    patients = cases.patients and "known" or "unknown",
    hashes = prepared.hashes,
    split = { method = folds.method, folds = folds.names, repeats = folds.repeats,
      leaks = folds.leaks },
  }
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param fits foschia.Fit[]
---@param seconds table<string, number>
---@return string
function provenance.encode(plan, prepared, fits, seconds)
  local pipelines, versions = describe_models(plan.entrants)
  local typed = {}
  for name, text in pairs(settings.arguments) do
    typed[name] = files.printable(text)
  end
  return native.json_encode({
    format = FORMAT,
    format_version = VERSION,
    foschia = native.version,
    lua = _VERSION,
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
    noise = plan.noise[1] and plan.noise,
    reference_conditions = plan.reference_conditions,
    models = pipelines,
    fits = lists.map(fits, function(fit)
      local task, on = fit.task, prepared[fit.task.dataset]
      return {
        dataset = on.cases.name,
        model = plan.entrants[task.entrant].name,
        fold = on.folds.names[task.fold] or "all",
        trial = task.trial,
        seed = ("%016x"):format(task.seed),
        features = fit.outcome.features,
        seconds = fit.outcome.seconds,
      }
    end),
    threads = settings.threads,
    finished = os.date "!%Y-%m-%dT%H:%M:%SZ",
    seconds = seconds,
  }, true) .. "\n"
end

return provenance

-- The files of a run folder. docs/runs.md describes them. Each appears only when it is whole, and
-- run.json appears last.
local csv = require "foschia.csv"
local files = require "foschia.files"
local lists = require "foschia.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins"
local predictions = require "foschia.predictions"
local settings = require "foschia.settings"

local record = {}

local FORMAT, VERSION = "foschia-run", 1

local KEYS = { "dataset", "model", "fold", "trial" }
local SIZES = { "rules", "conditions", "features", "parameters" }
local METRICS = { "balanced_accuracy", "macro_f1", "mcc", "auc" }
local ACCURACIES = { "train_accuracy", "test_accuracy" }
local RESULTS = lists.join(KEYS, { "solution" }, ACCURACIES, METRICS, SIZES)
local FRONTS = lists.join(KEYS, { "position" }, ACCURACIES, SIZES)

---@class foschia.Record
---@field folder string
---@field plan foschia.Plan
---@field prepared foschia.Prepared
---@field started string
---@field results table[]
---@field predictions foschia.Draft
---@field fronts foschia.Draft
local Record = {}
Record.__index = Record

---@param row table
---@param header string[]
---@return string
local function line(row, header)
  return csv.row(lists.map(header, function(name) return row[name] end)) .. "\n"
end

---@param task foschia.Task
---@param point foschia.Point
---@return table
function Record:row(task, point)
  local row = {
    dataset = self.prepared.cases.name,
    model = self.plan.entrants[task.entrant].name,
    fold = self.prepared.folds.names[task.fold],
    trial = task.trial,
    train_accuracy = point.train.accuracy,
    test_accuracy = point.test.accuracy,
  }
  for _, name in ipairs(METRICS) do
    row[name] = point.test[name]
  end
  for _, name in ipairs(SIZES) do
    row[name] = point.size[name]
  end
  return row
end

---Any name as part of a file's, without two becoming one.
---@param name string
---@return string
local function file_safe(name)
  return (name:gsub("[^%w_%-]", function(byte) return ("%%%02X"):format(byte:byte()) end))
end

---Writes what is bulky in a fit, and drops it from memory.
---@param fit foschia.Fit
function Record:add(fit)
  local task, outcome = fit.task, fit.outcome
  if task.fold == 0 then
    files.write(self.folder .. "/model.json", outcome.model)
    return
  end
  files.write(("%s/models/%s.fold-%s.trial-%d.json"):format(self.folder,
    file_safe(self.plan.entrants[task.entrant].name),
    file_safe(self.prepared.folds.names[task.fold]), task.trial), outcome.model)
  self.predictions:write(outcome.predictions)
  for position, point in ipairs(outcome.front) do
    local row = self:row(task, point)
    row.position = position
    self.fronts:write(line(row, FRONTS))
  end
  local named = {}
  for _, solution in ipairs(outcome.solutions) do
    named[solution.position] = outcome.front[solution.position]
    local row = self:row(task, named[solution.position])
    row.solution = solution.name
    self.results[#self.results + 1] = row
  end
  outcome.model, outcome.predictions, outcome.front = "", "", named
end

---@param entrants foschia.Entrant[]
---@return table<string, foschia.Spec[]> pipelines
---@return table<string, table> versions of their plugins
local function describe_models(entrants)
  local pipelines, used, versions = {}, {}, {}
  for _, entrant in ipairs(entrants) do
    local stages = entrant.stages
    pipelines[entrant.name] = lists.join(stages.extractors, stages.selectors, { stages.learner })
    for _, spec in ipairs(pipelines[entrant.name]) do
      plugins.used_by(spec, used)
    end
  end
  for name, plugin in pairs(used) do
    versions[name] = {
      interface_version = plugin.interface_version,
      state_version = plugin.state_version,
      module_hash = native.hash(files.read(plugin.module, math.maxinteger)),
    }
  end
  return pipelines, versions
end

---@param fits foschia.Fit[]
---@param seconds table<string, number>
---@return table
function Record:describe(fits, seconds)
  local plan, cases, folds = self.plan, self.prepared.cases, self.prepared.folds
  local pipelines, versions = describe_models(plan.entrants)
  local typed = {}
  for name, text in pairs(settings.arguments) do
    typed[name] = files.printable(text)
  end
  return {
    format = FORMAT,
    format_version = VERSION,
    foschia = native.version,
    lua = _VERSION,
    plugins = versions,
    recipe = settings.recipe
      and { path = files.printable(settings.recipe.path), hash = settings.recipe.hash },
    arguments = typed,
    data = {
      name = cases.name,
      path = plan.data.path and files.printable(plan.data.path),
      cohort = cases.cohort,
      synthetic = cases.cohort ~= nil,
      rows = cases.count,
      classes = self.prepared.classes,
      patients = cases.patients and "known" or "unknown",
      hashes = self.prepared.hashes,
    },
    split = { method = folds.method, folds = folds.names, leaks = folds.leaks },
    trials = plan.trials,
    seed = plan.seed,
    models = pipelines,
    fits = lists.map(fits, function(fit)
      return {
        model = plan.entrants[fit.task.entrant].name,
        fold = folds.names[fit.task.fold] or "all",
        trial = fit.task.trial,
        seed = ("%016x"):format(fit.task.seed),
        features = fit.outcome.features,
        seconds = fit.outcome.seconds,
      }
    end),
    threads = settings.threads,
    started = self.started,
    seconds = seconds,
  }
end

---@param fits foschia.Fit[]
---@param summary string
---@param seconds table<string, number>
function Record:finish(fits, summary, seconds)
  self.predictions:finish()
  self.fronts:finish()
  files.write(self.folder .. "/summary.txt", summary)
  local rows = lists.map(self.results, function(row) return line(row, RESULTS) end)
  files.write(self.folder .. "/results.csv", csv.row(RESULTS) .. "\n" .. table.concat(rows))
  files.write(self.folder .. "/run.json",
    native.json_encode(self:describe(fits, seconds), true) .. "\n")
end

---@param folder string
---@param plan foschia.Plan
---@param prepared foschia.Prepared
---@return foschia.Record
function record.start(folder, plan, prepared)
  local self = setmetatable({
    folder = folder,
    plan = plan,
    prepared = prepared,
    started = os.date "!%Y-%m-%dT%H:%M:%SZ",
    results = {},
    predictions = files.draft(folder .. "/predictions.csv"),
    fronts = files.draft(folder .. "/fronts.csv"),
  }, Record)
  local header = lists.join(KEYS, { "solution", "id", "class" }, predictions.header(prepared.classes))
  self.predictions:write(csv.row(header), "\n")
  self.fronts:write(csv.row(FRONTS), "\n")
  return self
end

return record

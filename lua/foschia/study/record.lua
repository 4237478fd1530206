-- The files of a run folder. docs/runs.md describes them. Each appears only when it is whole, and
-- run.json appears last.
local csv = require "foschia.csv"
local files = require "foschia.files"
local lists = require "foschia.lists"
local metrics = require "foschia.study.metrics"
local predictions = require "foschia.predictions"
local provenance = require "foschia.study.provenance"

local record = {}

local KEYS = { "dataset", "model", "fold", "trial" }
local SIZES = { "rules", "conditions", "features", "parameters" }
local ACCURACIES = { "train_accuracy", "test_accuracy" }
local COMPARISON = { "first", "second", "solution", "metric", "difference", "low", "high", "p" }

local HEADERS = {
  results = lists.join(KEYS, { "solution" }, ACCURACIES, metrics.across_classes, SIZES),
  fronts = lists.join(KEYS, { "position" }, ACCURACIES, SIZES,
    { "train_hypervolume", "test_hypervolume", "reference_error", "reference_conditions" }),
  noise = lists.join(KEYS, { "noise", "test_accuracy" }),
  estimates = { "dataset", "model", "solution", "metric", "mean", "low", "high" },
  comparison = COMPARISON,
  comparison_by_dataset = lists.join({ "dataset" }, COMPARISON),
  ranks = { "model", "solution", "metric", "mean", "mean_rank", "z", "p", "p_holm" },
  tests = { "test", "first", "second", "solution", "metric", "statistic", "p", "p_holm" },
}

---@class foschia.Record
---@field folder string
---@field plan foschia.Plan
---@field prepared foschia.Prepared[]
---@field results table[]
---@field noise table[]
---@field predictions foschia.Draft
---@field fronts foschia.Draft
local Record = {}
Record.__index = Record

---@param row table
---@param header string[]
---@return string
local function line(row, header)
  return csv.row(lists.map(header, function(name) return row[name] or "" end)) .. "\n"
end

---@param task foschia.Task
---@param row table
---@return table row
function Record:keyed(task, row)
  local on = self.prepared[task.dataset]
  row.dataset, row.model = on.cases.name, self.plan.entrants[task.entrant].name
  row.fold, row.trial = on.folds.names[task.fold], task.trial
  return row
end

---@param task foschia.Task
---@param point foschia.Point
---@return table
function Record:row(task, point)
  local row = { train_accuracy = point.train.accuracy, test_accuracy = point.test.accuracy }
  for _, name in ipairs(SIZES) do
    row[name] = point.size[name]
  end
  return self:keyed(task, row)
end

---@param task foschia.Task
---@return string
function Record:model_path(task)
  if task.fold == 0 then
    return self.folder .. "/model.json"
  end
  local key = self:keyed(task, {})
  return ("%s/models/%s%s.fold-%s.trial-%d.json"):format(self.folder,
    #self.prepared > 1 and files.safe_name(key.dataset) .. "." or "",
    files.safe_name(key.model), files.safe_name(key.fold), key.trial)
end

---Writes what is bulky in a fit, and drops it from memory.
---@param fit foschia.Fit
function Record:add(fit)
  local task, outcome = fit.task, fit.outcome
  files.write(task.path, outcome.model)
  if task.fold == 0 then
    return
  end
  self.predictions:write(outcome.predictions)
  for position, point in ipairs(outcome.front) do
    local row = self:row(task, point)
    row.train_hypervolume, row.test_hypervolume =
      outcome.hypervolume.train, outcome.hypervolume.test
    row.position, row.reference_error = position, 1
    row.reference_conditions = self.plan.reference_conditions
    self.fronts:write(line(row, HEADERS.fronts))
  end
  local named = {}
  for _, solution in ipairs(outcome.solutions) do
    local point = outcome.front[solution.position]
    local row = self:row(task, point)
    local by_positive_class = self.plan.positive and metrics.by_positive_class
    for _, name in ipairs(lists.join(metrics.across_classes, by_positive_class)) do
      row[name] = point.test[name]
    end
    row.solution, named[solution.position] = solution.name, point
    table.insert(self.results, row)
  end
  for position, level in ipairs(self.plan.noise) do
    table.insert(self.noise,
      self:keyed(task, { noise = level, test_accuracy = outcome.noisy[position] }))
  end
  outcome.model, outcome.predictions, outcome.front = "", "", named
end

---@param name string
---@param rows table[]
---@param more_columns string[]?
function Record:write_table(name, rows, more_columns)
  local header = lists.join(HEADERS[name], more_columns)
  local lines = lists.map(rows, function(row) return line(row, header) end)
  files.write(("%s/%s.csv"):format(self.folder, name),
    csv.row(header) .. "\n" .. table.concat(lines))
end

---@param fits foschia.Fit[]
---@param findings foschia.Findings
---@param summary string
---@param seconds table<string, number>
function Record:finish(fits, findings, summary, seconds)
  self.predictions:finish()
  self.fronts:finish()
  for _, name in ipairs(lists.sorted_keys(findings)) do
    if #findings[name] > 0 or name == "comparison" then
      self:write_table(name, findings[name])
    end
  end
  if #self.noise > 0 then
    self:write_table("noise", self.noise)
  end
  files.write(self.folder .. "/summary.txt", summary)
  self:write_table("results", self.results, self.plan.positive and metrics.by_positive_class)
  files.write(self.folder .. "/run.json",
    provenance.encode(self.plan, self.prepared, fits, seconds))
end

---@param folder string
---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param classes string[] of all the data sets
---@return foschia.Record
function record.start(folder, plan, prepared, classes)
  local self = setmetatable({
    folder = folder,
    plan = plan,
    prepared = prepared,
    results = {},
    noise = {},
    predictions = files.draft(folder .. "/predictions.csv"),
    fronts = files.draft(folder .. "/fronts.csv"),
  }, Record)
  local header = lists.join(KEYS, { "solution", "id", "class" }, predictions.header(classes))
  self.predictions:write(csv.row(header), "\n")
  self.fronts:write(csv.row(HEADERS.fronts), "\n")
  return self
end

return record

-- The files of a run folder. docs/runs.md describes them. Each appears only when it is whole, and
-- run.json appears last but for the report.
local case_tables = require "foschia.run.case_tables"
local csv = require "foschia.base.csv"
local estimates = require "foschia.statistics.estimates"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local metrics = require "foschia.study.metrics"
local patients = require "foschia.outcome.patients"
local predictions = require "foschia.outcome.predictions"
local provenance = require "foschia.run.provenance"

local record = {}

local KEYS = { "dataset", "model", "fold", "trial" }
local SIZES = { "rules", "conditions", "features", "parameters" }
local ACCURACIES = { "train_accuracy", "test_accuracy" }
local SITES = { "dataset", "model", "site", "cases", "patients", "accuracy", "low", "high" }
local ESTIMATES, COMPARISON = estimates.HEADERS.estimates, estimates.HEADERS.comparison

---@param plan foschia.Plan
---@param classes string[]
---@return table<string, string[]>
local function headers_of(plan, classes)
  local results = lists.join(KEYS, { "solution" }, ACCURACIES, metrics.across_classes, SIZES,
    plan.positive and metrics.by_positive_class)
  return {
    results = results,
    baselines = results,
    baseline_estimates = ESTIMATES,
    baseline_comparison = lists.join({ "dataset" }, COMPARISON),
    baseline_patient_estimates = ESTIMATES,
    baseline_sites = SITES,
    predictions = lists.join(KEYS, { "solution", "id", "class" }, predictions.header(classes),
      plan.verb == "evaluate" and { "reason" }),
    fronts = lists.join(KEYS, { "position" }, ACCURACIES, SIZES,
      { "train_hypervolume", "test_hypervolume", "reference_error", "reference_conditions" }),
    noise = lists.join(KEYS, { "noise", "test_accuracy" }),
    sets = lists.join(KEYS, { "id", "class", "predicted", "set", "size", "covered" }),
    tuning = lists.join(KEYS, { "candidate", "metric", "score", "chosen" }),
    estimates = ESTIMATES,
    comparison = COMPARISON,
    comparison_by_dataset = lists.join({ "dataset" }, COMPARISON),
    ranks = { "model", "solution", "metric", "mean", "mean_rank", "z", "p", "p_holm" },
    tests = { "test", "first", "second", "solution", "metric", "statistic", "p", "p_holm" },
    patient_results = lists.join(KEYS, { "solution", "patients", "test_accuracy" },
      metrics.of(plan.positive), plan.coverage and metrics.of_sets),
    patient_predictions = lists.join(KEYS, { "patient", "cases", "class" },
      predictions.header(classes), plan.coverage and { "set" }),
    patient_estimates = ESTIMATES,
    patient_comparison = lists.join({ "dataset" }, COMPARISON),
    sites = SITES,
    cases = { "dataset", "id", "patient", "site", "class", "missing_features" },
    missing = { "dataset", "feature", "missing", "cases" },
    sweep = { "model", "parameter", "value" },
  }
end

---@class foschia.Record
---@field folder string
---@field plan foschia.Plan
---@field prepared foschia.Prepared[]
---@field headers table<string, string[]>
---@field drafts table<string, foschia.Draft> of the files that have a row so far
---@field cells string[][] of each row of each data set: its id and class
---@field results table[]
---@field baselines table[]
---@field tuning table[]
local Record = {}
Record.__index = Record

---@param name string
---@return foschia.Draft
function Record:draft(name)
  if not self.drafts[name] then
    self.drafts[name] = files.draft(("%s/%s.csv"):format(self.folder, name))
    self.drafts[name]:write(csv.row(self.headers[name]), "\n")
  end
  return self.drafts[name]
end

---@param name string
---@param row table by column
---@return table row
function Record:write(name, row)
  local cells = lists.map(self.headers[name], function(column) return row[column] or "" end)
  self:draft(name):write(csv.row(cells), "\n")
  return row
end

---@param task foschia.Task
---@param row table
---@return table row
function Record:keyed(task, row)
  local on = self.prepared[task.dataset]
  row.dataset, row.model = on.cases.name, task.baseline or self.plan.arms[task.arm].name
  row.fold, row.trial = on.folds.names[task.fold] or "all", task.trial
  return row
end

---Writes a line for each item, after the task's keys.
---@generic T
---@param name string
---@param task foschia.Task
---@param items T[]
---@param rest fun(item: T, position: integer): string
function Record:write_lines(name, task, items, rest)
  local lead = csv.row(lists.pick(self:keyed(task, {}), KEYS)) .. ","
  self:draft(name):write(lead, table.concat(lists.map(items, rest), "\n" .. lead), "\n")
end

---@param task foschia.Task
---@param point foschia.Point
---@return table
function Record:row(task, point)
  local row =
    { train_accuracy = point.train and point.train.accuracy, test_accuracy = point.test.accuracy }
  for _, name in ipairs(SIZES) do
    row[name] = point.size[name]
  end
  return self:keyed(task, row)
end

---@param task foschia.Task
---@return string
function Record:model_path(task)
  local key = self:keyed(task, {})
  if task.fold == 0 then
    return self.plan.verb == "fit" and self.folder .. "/model.json"
      or ("%s/models/%s.json"):format(self.folder, files.safe_name(key.model))
  end
  return ("%s/models/%s%s.fold-%s.trial-%d.json"):format(self.folder,
    #self.prepared > 1 and files.safe_name(key.dataset) .. "." or "",
    files.safe_name(key.model), files.safe_name(key.fold), key.trial)
end

---@param task foschia.Task
---@param outcome foschia.Outcome
function Record:add_tuning(task, outcome)
  local arm = self.plan.arms[task.arm]
  if not arm.tuning then
    return
  end
  local on = self.prepared[task.dataset]
  local training = lists.others(on.folds.test_rows[task.fold] or {}, on.cases.count)
  outcome.tuned_by = metrics.to_tune_by(arm.tuning, lists.pick(on.label, training))
  for index, candidate in ipairs(arm.candidates) do
    table.insert(self.tuning, self:write("tuning", self:keyed(task, { candidate = candidate.name,
      metric = outcome.tuned_by, score = outcome.inner_scores[index],
      chosen = index == outcome.choice and 1 or 0 })))
  end
end

---@param task foschia.Task
---@param outcome foschia.Outcome
---@param solution foschia.Solution
---@return table row with the columns of results.csv
function Record:scores(task, outcome, solution)
  local point = outcome.front[solution.position]
  local row = self:row(task, point)
  for _, name in ipairs(metrics.of(self.plan.positive)) do
    row[name] = point.test[name]
  end
  row.solution = solution.name
  return row
end

---@param fit foschia.BaselineFit
function Record:add_baseline(fit)
  table.insert(self.baselines,
    self:write("baselines", self:scores(fit.task, fit.outcome, fit.outcome.solutions[1])))
end

---@param task foschia.Task
---@param outcome foschia.Outcome
function Record:add_front(task, outcome)
  for position, point in ipairs(outcome.hypervolume and outcome.front or {}) do
    local row = self:row(task, point)
    row.train_hypervolume, row.test_hypervolume =
      outcome.hypervolume.train, outcome.hypervolume.test
    row.position, row.reference_error = position, 1
    row.reference_conditions = self.plan.reference_conditions
    self:write("fronts", row)
  end
  for _, solution in ipairs(outcome.solutions) do
    table.insert(self.results, self:write("results", self:scores(task, outcome, solution)))
  end
  for position, level in ipairs(self.plan.noise) do
    self:write("noise",
      self:keyed(task, { noise = level, test_accuracy = outcome.noisy[position] }))
  end
end

---@param task foschia.Task
---@param outcome foschia.Outcome
function Record:add_cases(task, outcome)
  local on, cells = self.prepared[task.dataset], self.cells[task.dataset]
  local rows = on.folds.test_rows[task.fold]
  local reasons = self.plan.verb == "evaluate" and (outcome.cases.reasons or {})
  for _, solution in ipairs(outcome.solutions) do
    self:write_lines("predictions", task, rows, function(row, position)
      return solution.name .. "," .. cells[row] .. solution.lines[position]
        .. (reasons and "," .. csv.cell(reasons[position] or "") or "")
    end)
  end
  if outcome.cases.sets then
    self:write_lines("sets", task, outcome.cases.sets, function(set, position)
      local row = rows[position]
      local predicted = outcome.cases.predicted and outcome.cases.predicted[position]
        or on.classes[outcome.cases.winners[position]] or predictions.UNCOVERED
      return cells[row] .. csv.row { predicted,
        predictions.set(on.classes, set), #set, lists.positions(set)[on.label[row]] and 1 or 0 }
    end)
  end
end

---@param task foschia.Task
---@param answers foschia.Answers
function Record:add_patients(task, answers)
  local on = self.prepared[task.dataset]
  local cases_of, first_rows = patients.to_score(on, on.folds.test_rows[task.fold])
  self:write_lines("patient_predictions", task, first_rows, function(row, position)
    local set = answers.sets and predictions.set(on.classes, answers.sets[position])
    return ("%s,%s%s"):format(
      csv.row { on.cases.patients[row], #cases_of[position], on.classes[on.label[row]] },
      answers.lines[position], self.plan.coverage and "," .. csv.cell(set or "") or "")
  end)
  local row = self:keyed(task, { solution = "chosen", patients = #first_rows })
  for _, measure in ipairs(answers.measures) do
    row[measure.metric] = measure.value
  end
  self:write("patient_results", row)
end

---Writes what is bulky in a fit, and drops it from memory.
---@param fit foschia.Fit
function Record:add(fit)
  local task, outcome = fit.task, fit.outcome
  self:add_tuning(task, outcome)
  outcome.model, outcome.seen = nil, nil
  if task.fold == 0 then
    return
  end
  self:add_front(task, outcome)
  self:add_cases(task, outcome)
  if outcome.patients.lines then
    self:add_patients(task, outcome.patients)
  end
  local named = {}
  for _, solution in ipairs(outcome.solutions) do
    named[solution.position], solution.lines = outcome.front[solution.position], nil
  end
  outcome.declined = outcome.cases.declined
  outcome.front, outcome.cases, outcome.patients = named, nil, nil
end

---@param fits foschia.Fit[]
---@param findings foschia.Findings
---@param summary string
---@param seconds table<string, number>
function Record:finish(fits, findings, summary, seconds)
  self:draft "comparison"
  for _, found in ipairs { findings, case_tables.of(self.plan, self.prepared) } do
    for name, rows in pairs(found) do
      for _, row in ipairs(rows) do
        self:write(name, row)
      end
    end
  end
  for name, draft in pairs(self.drafts) do
    if name ~= "results" then
      draft:finish()
    end
  end
  files.write(self.folder .. "/summary.txt", summary)
  self.drafts.results:finish()
  files.write(self.folder .. "/run.json",
    provenance.encode(self.plan, self.prepared, fits, seconds))
  require("foschia.report.report").finish(self.folder)
end

---What a verb returns, but for its paths.
---@param findings foschia.Findings
---@return foschia.Study
function Record:result(findings)
  return {
    results = self.results,
    baselines = self.baselines,
    estimates = findings.estimates,
    baseline_estimates = findings.baseline_estimates,
    comparison = findings.comparison,
    patient_estimates = findings.patient_estimates,
    sites = findings.sites,
    tuning = self.tuning,
    leaks = self.prepared[1].folds.leaks,
  }
end

---@param folder string
---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param classes string[] of all the data sets
---@return foschia.Record
function record.start(folder, plan, prepared, classes)
  local cells = lists.map(prepared, function(on)
    local class_cells = lists.map(on.classes, csv.cell)
    return lists.map(on.cases.ids, function(id, row)
      return ("%s,%s,"):format(csv.cell(id), class_cells[on.label[row]])
    end)
  end)
  return setmetatable({ folder = folder, plan = plan, prepared = prepared, cells = cells,
    headers = headers_of(plan, classes), drafts = {}, results = {}, baselines = {}, tuning = {} },
    Record)
end

return record

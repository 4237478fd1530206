-- A study's tables, row by row. docs/reference/runs.md describes them.
local csv = require "foschia.base.csv"
local estimates = require "foschia.statistics.estimates"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"
local patients = require "foschia.outcome.patients"
local plain = require "foschia.base.plain"

local tables = {}

local KEYS = { "dataset", "model", "fold", "trial" }
local SIZES = { "rules", "conditions", "features", "parameters" }
local ESTIMATES, COMPARISON = estimates.HEADERS.estimates, estimates.HEADERS.comparison

---The metrics that came later stand after the sizes in results.csv.
local METRICS_BEFORE_SIZES = 4

---@param plan foschia.Plan
---@param truth foschia.Truth
---@return table<string, string[]>
local function headers_of(plan, truth)
  local outcome = outcomes.of(plan)
  local metrics, predicted = outcome.metrics(truth), outcome.columns(truth)
  local train, test = "train_" .. outcome.main, "test_" .. outcome.main
  local results = lists.join(KEYS, { "solution", train, test },
    { table.unpack(metrics, 1, math.min(METRICS_BEFORE_SIZES, #metrics)) }, SIZES,
    { table.unpack(metrics, METRICS_BEFORE_SIZES + 1) }, outcome.sizes)
  local of_part = { "cases", "patients", outcome.main, "low", "high" }
  local sites = lists.join({ "dataset", "model", "site" }, of_part)
  local unseen = lists.join({ "dataset", "model" }, of_part)
  local known = lists.join({ outcome.column }, outcome.further_columns)
  return plain.merged(outcome.pool_headers or {}, {
    results = results,
    solutions = lists.join(KEYS, { "solution", "position", "bytes", "uncovered" }),
    [outcome.breakdown.name] = lists.join(KEYS, { "solution", "rows" }, outcome.breakdown.columns),
    baselines = results,
    baseline_estimates = ESTIMATES,
    baseline_comparison = lists.join({ "dataset" }, COMPARISON),
    baseline_patient_estimates = ESTIMATES,
    baseline_sites = sites,
    baseline_unseen = unseen,
    predictions = lists.join(KEYS, { "solution", "id" }, known, predicted,
      plan.verb == "evaluate" and { "reason" }),
    fronts = lists.join(KEYS, { "position", train, test }, SIZES,
      { "train_hypervolume", "test_hypervolume", "reference_error", "reference_conditions" },
      outcome.sizes),
    perturbations =
      lists.join(KEYS, { "perturbation", "cases", test, "unperturbed_" .. outcome.main }),
    sets = lists.join(KEYS, { "id" }, known, outcome.set_columns),
    tuning = lists.join(KEYS, { "candidate", "metric", "score", "chosen" }),
    estimates = ESTIMATES,
    comparison = COMPARISON,
    comparison_by_dataset = lists.join({ "dataset" }, COMPARISON),
    ranks = { "model", "solution", "metric", "mean", "mean_rank", "z", "p", "p_holm" },
    tests = { "test", "first", "second", "solution", "metric", "statistic", "p", "p_holm" },
    patient_results = lists.join(KEYS, { "solution", "patients", test }, metrics,
      plan.coverage and outcome.set_metrics),
    patient_predictions = lists.join(KEYS, { "patient", "cases" }, known, predicted,
      plan.coverage and outcome.patient_set_columns),
    patient_estimates = ESTIMATES,
    patient_comparison = lists.join({ "dataset" }, COMPARISON),
    sites = sites,
    unseen = unseen,
    cases = lists.join({ "dataset", "id", "patient", "site" }, known,
      { "missing_features", "group" }),
    missing = { "dataset", "feature", "missing", "cases" },
    sweep = { "model", "parameter", "value" },
  })
end

---@class foschia.Tables
---@field plan foschia.Plan
---@field outcome foschia.TableOutcome
---@field prepared foschia.Prepared[]
---@field recorder foschia.Recorder
---@field headers table<string, string[]>
---@field quoted table<string, string> each text as a cell, since most recur
---@field is_begun table<string, true>
---@field rows table<string, table[]> of those that have no row for each prediction. In place of
---`cases`, `case_columns` has one for each data set, with a list or one value in each column.
---@field known any[][][] of each data set: what its outcome knows of each row
local Tables = {}
Tables.__index = Tables

---@param name string
---@param ... string|foschia.Writer
function Tables:append(name, ...)
  if not self.is_begun[name] then
    self.is_begun[name] = true
    self.recorder:append(name .. ".csv", csv.row(self.headers[name]), "\n")
  end
  self.recorder:append(name .. ".csv", ...)
end

---@param name string
---@param row table by column
function Tables:write(name, row)
  local cells, quoted = {}, self.quoted
  for position, column in ipairs(self.headers[name]) do
    local value = row[column] or ""
    cells[position] = quoted[value] or csv.cell(value)
    if type(value) == "string" then
      quoted[value] = cells[position]
    end
  end
  self:append(name, table.concat(cells, ","), "\n")
  table.insert(self.rows[name], row)
end

---@param task foschia.Task
---@param row table
---@return table row
function Tables:keyed(task, row)
  local on = self.prepared[task.dataset]
  row.dataset, row.model = on.cases.name, task.baseline or self.plan.arms[task.arm].name
  row.fold, row.trial = on.folds.names[task.fold] or "all", task.trial
  return row
end

---@param name string
---@param columns foschia.CsvColumn[]
---@param count integer of lines
function Tables:write_columns(name, columns, count)
  if self.recorder.path and count > 0 then
    self:append(name, csv.lines(columns, count))
  end
end

---Writes a line for each of some rows: the task's keys, `first`, what is known of it, and `last`.
---@param name string
---@param task foschia.Task
---@param rows integer[]
---@param first foschia.CsvColumn[]
---@param last foschia.CsvColumn[]
function Tables:write_lines(name, task, rows, first, last)
  local known = lists.map(self.known[task.dataset], function(values)
    return { values = values, rows = rows }
  end)
  self:write_columns(name, lists.join(lists.pick(self:keyed(task, {}), KEYS), first, known, last),
    #rows)
end

---@param task foschia.Task
---@param point foschia.Point
---@return table
function Tables:row(task, point)
  local main = self.outcome.main
  local row = { ["train_" .. main] = point.train and point.train[main],
    ["test_" .. main] = point.test[main] }
  for _, name in ipairs(lists.join(SIZES, self.outcome.sizes)) do
    row[name] = point.size[name]
  end
  return self:keyed(task, row)
end

---@param name "results"|"baselines"
---@param fit foschia.Fit
function Tables:add_solutions(name, fit)
  for _, solution in ipairs(fit.result.solutions) do
    local point = fit.result.front[solution.position]
    local row = self:row(fit.task, point)
    for _, metric in ipairs(self.outcome.metrics(self.prepared[fit.task.dataset].truth)) do
      row[metric] = point.test[metric]
    end
    row.solution = solution.name
    self:write(name, row)
  end
end

---What a study of one data set tells of each solution, beyond results.csv.
---@param task foschia.Task
---@param result foschia.FitResult
function Tables:add_details(task, result)
  local outcome, truth = self.outcome, self.prepared[task.dataset].truth
  for _, solution in ipairs(result.solutions) do
    local point = result.front[solution.position]
    self:write("solutions", self:keyed(task, { solution = solution.name,
      position = solution.position, bytes = point.train and solution.bytes,
      uncovered = point.test.uncovered }))
    for _, side in ipairs(point.train and { "train", "test" } or { "test" }) do
      for _, row in ipairs(outcome.break_down(truth, point[side])) do
        row.solution, row.rows = solution.name, side
        self:write(outcome.breakdown.name, self:keyed(task, row))
      end
    end
  end
end

---@param task foschia.Task
---@param result foschia.FitResult
function Tables:add_tuning(task, result)
  for index, candidate in ipairs(self.plan.arms[task.arm].candidates) do
    self:write("tuning", self:keyed(task, { candidate = candidate.name, metric = result.tuned_by,
      score = result.inner_scores[index], chosen = index == result.choice and 1 or 0 }))
  end
end

---@param task foschia.Task
---@param result foschia.FitResult
function Tables:add_front(task, result)
  for position, point in ipairs(result.hypervolume and result.front or {}) do
    local row = self:row(task, point)
    row.train_hypervolume, row.test_hypervolume = result.hypervolume.train, result.hypervolume.test
    row.position, row.reference_error = position, 1
    row.reference_conditions = self.plan.reference_conditions
    self:write("fronts", row)
  end
  for position, one in ipairs(self.plan.perturbations) do
    local scored, main = result.perturbed[position], self.outcome.main
    self:write("perturbations", self:keyed(task, { perturbation = one.name, cases = scored.cases,
      ["test_" .. main] = scored.value, ["unperturbed_" .. main] = scored.unperturbed }))
  end
end

---@param task foschia.Task
---@param result foschia.FitResult
function Tables:add_cases(task, result)
  local on = self.prepared[task.dataset]
  local rows = on.folds.test_rows[task.fold]
  local ids = { values = on.cases.ids, rows = rows }
  for number, cells in ipairs(result.cases.cells) do
    self:write_lines("predictions", task, rows, { result.solutions[number].name, ids },
      lists.join(cells, { result.reasons }))
  end
  if result.cases.set_cells then
    self:write_lines("sets", task, rows, { ids }, result.cases.set_cells)
  end
end

---@param task foschia.Task
---@param marked foschia.Marked
function Tables:add_patients(task, marked)
  local on = self.prepared[task.dataset]
  local rows = on.folds.test_rows[task.fold]
  local first_rows = self.outcome.patients(on, rows)
  local counts = lists.tally(patients.of_cases(on, rows, first_rows))
  local sets = marked.set_cells
    or lists.map(self.outcome.patient_set_columns, function() return "" end)
  self:write_lines("patient_predictions", task, first_rows, {
    { values = on.cases.patients, rows = first_rows },
    { values = counts },
  }, lists.join(marked.cells[1], self.plan.coverage and sets))
  local row = self:keyed(task, { solution = "chosen", patients = #first_rows })
  for _, measure in ipairs(marked.measures) do
    row[measure.metric] = measure.value
  end
  row[self.outcome.main] = row["test_" .. self.outcome.main]
  self:write("patient_results", row)
end

---Hands over what is bulky in a fit, and drops it from memory.
---@param fit foschia.Fit
function Tables:add(fit)
  local task, result = fit.task, fit.result
  if task.baseline then
    self:add_solutions("baselines", fit)
    return
  elseif result.tuned_by then
    self:add_tuning(task, result)
  end
  if task.fold == 0 then
    return
  end
  self:add_solutions("results", fit)
  if not self.prepared[2] then
    self:add_details(task, result)
  end
  self:add_front(task, result)
  self:add_cases(task, result)
  if result.patients.cells[1] then
    self:add_patients(task, result.patients)
  end
  result.declined = result.cases.declined
  result.front, result.cases, result.patients, result.reasons = nil, nil, nil, nil
end

---Its cases, and the features that some of them lack.
---@param set integer
function Tables:add_dataset(set)
  local on = self.prepared[set]
  local name, gaps, is_counted = on.cases.name, {}, {}
  for _, features in ipairs(lists.distinct(lists.join(table.unpack(on.tables)))) do
    local counts = features:gaps_by_column()
    for column, feature in ipairs(features:names()) do
      if counts[column] > 0 and not (is_counted[feature] or on.stand_ins[features]) then
        self:write("missing",
          { dataset = name, feature = feature, missing = counts[column], cases = on.cases.count })
        is_counted[feature] = true
        for row = 1, on.cases.count do
          local value = features:value(row, column)
          gaps[row] = (gaps[row] or 0) + (value == value and 0 or 1)
        end
      end
    end
  end
  local own = { dataset = name, id = on.cases.ids, patient = on.cases.patients,
    site = on.cases.sites, missing_features = gaps[1] and native.pack_list(gaps) or 0,
    group = on.group }
  local known = lists.join({ self.outcome.column }, self.outcome.further_columns)
  for position, column in ipairs(known) do
    own[column] = self.known[set][position]
  end
  table.insert(self.rows.case_columns, own)
  self:write_columns("cases", lists.map(self.headers.cases, function(column)
    local values = own[column] or ""
    return (type(values) == "string" or math.type(values)) and values or { values = values }
  end), on.cases.count)
end

---@param found foschia.Estimates
---@return table<string, table[]> rows
function Tables:finish(found)
  self:append "results" -- scripts can count on these two, even without rows
  self:append "comparison"
  for name, rows in pairs(found) do
    for _, row in ipairs(rows) do
      self:write(name, row)
    end
  end
  for set = 1, #self.prepared do
    self:add_dataset(set)
  end
  for _, arm in ipairs(self.plan.arms) do
    for _, setting in ipairs(arm.point or {}) do
      self:write("sweep",
        { model = arm.name, parameter = setting.parameter, value = setting.value })
    end
  end
  return self.rows
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param recorder foschia.Recorder
---@return foschia.Tables
function tables.start(plan, prepared, recorder)
  local outcome, headers, rows = outcomes.of(plan), headers_of(plan, prepared[1].truth), {}
  rows.case_columns = {}
  for name in pairs(headers) do
    rows[name] = {}
  end
  local known = lists.map(prepared, function(on) return outcome.known(on.truth) end)
  return setmetatable({ plan = plan, outcome = outcome, prepared = prepared, recorder = recorder,
    headers = headers, quoted = {}, is_begun = {}, rows = rows, known = known }, Tables)
end

return tables

-- Marks predicted numbers against the true ones: case by case, and patient by patient. A case that
-- a model declines is marked by the number that answer=always gives it, so declining cannot help.
local answers = require "foschia.outcome.number.answers"
local conformal = require "foschia.statistics.conformal"
local estimated = require "foschia.outcome.estimated"
local estimates = require "foschia.statistics.estimates"
local intervals = require "foschia.statistics.intervals"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local patients = require "foschia.outcome.patients"
local sample = require "foschia.statistics.sample"

local marking = {}

local add_measure = estimates.add_measure
local of_cases = estimated.of_cases

---A patient can be scored if all their cases have one value.
---@param of foschia.Sample
---@param rows integer[]
---@return integer[] first_rows
function marking.patients(of, rows)
  return patients.agreeing(of, rows, of.truth.values)
end

---@param of foschia.Sample
---@param rows integer[]
---@param response foschia.Response
---@return foschia.EstimatedLevel
local function of_patients(of, rows, response)
  return estimated.of_patients(of, rows, response, marking.patients(of, rows))
end

---@param level foschia.EstimatedLevel
---@return number[]
local function absolute_errors(level)
  return lists.map(level.values, function(value, row)
    return math.abs(level.scores:row(row) - value)
  end)
end

---@param level foschia.EstimatedLevel
---@return foschia.Conformity
local function conformity_of(level)
  return intervals.conformity(absolute_errors(level), level.scores:column "doubt")
end

---@param level foschia.EstimatedLevel
---@param into foschia.Marked
local function add_solution(level, into)
  local metrics, influence = estimated.measure(level)
  add_measure(into, level.name, "test_r2", metrics.r2, influence.r2)
  add_measure(into, level.name, "rmse", metrics.rmse, influence.rmse)
  add_measure(into, level.name, "mae", metrics.mae, influence.mae)
  table.insert(into.metrics, metrics)
  table.insert(into.cells, { estimated.cells(level.scores, level.answered) })
end

---The calibrated interval, and the type-reduced one as it comes. Only those with ends have a width.
---@param level foschia.EstimatedLevel
---@param reach number
---@param is_whole boolean whether a line has all of `set_columns`, or the ends alone
---@param into foschia.Marked
local function add_intervals(level, reach, is_whole, into)
  local covered, widths, has_ends, reduced_covered, reduced_widths = {}, {}, {}, {}, {}
  local lows, highs = answers.interval_cells(level.scores, reach, level.answered)
  for row, truth in ipairs(level.values) do
    local low, high, _, _, _, left, right = lows.values[row], highs.values[row],
      level.scores:row(row)
    covered[row] = low <= truth and truth <= high and 1 or 0
    has_ends[row], widths[row] = high < math.huge and 1 or 0, high < math.huge and high - low or 0
    reduced_covered[row] = left <= truth and truth <= right and 1 or 0
    reduced_widths[row] = right - left
  end
  into.set_cells = is_whole
    and { into.cells[1][1], lows, highs, { values = native.pack_list(covered) } } or { lows, highs }
  local name, group = level.name, level.group
  add_measure(into, name, "interval_coverage", estimates.of_rows(covered, group))
  add_measure(into, name, "interval_width", estimates.of_rows(widths, group, has_ends))
  add_measure(into, name, "reduced_coverage", estimates.of_rows(reduced_covered, group))
  add_measure(into, name, "reduced_width", estimates.of_rows(reduced_widths, group))
end

---A row's hit is its part of an R² that takes the variance of all the cases, so that a part of
---them, such as a site, is scored by its errors and not by its own spread.
---@param on foschia.HeldOutRows
---@param levels foschia.EstimatedLevel[]
---@param unit "cases"|"patients"
---@return foschia.Marked
local function mark_levels(on, levels, unit)
  local first, marked = levels[1], { measures = {}, metrics = {}, cells = {}, hits = {} }
  if not first.values[1] then
    return marked
  end
  local _, variance, count = sample.moments(on.sample.truth.values)
  marked.conformity = conformity_of(first)
  marked.hits = native.pack_list(lists.map(absolute_errors(first), function(error)
    return 1 - error ^ 2 / (variance * (count - 1) / count)
  end))
  for _, level in ipairs(levels) do
    add_solution(level, marked)
  end
  if first.answered then
    local is_answered = estimated.add_declined(first, first.answered, marked)
    add_measure(marked, first.name, "answered_mae",
      estimates.of_rows(absolute_errors(first), first.group, is_answered))
  end
  if on.coverage and on.calibration[unit] then
    add_intervals(first, intervals.reach(on.calibration[unit], on.coverage), unit == "cases",
      marked)
  end
  return marked
end

---@param on foschia.HeldOutRows
---@param responses foschia.Response[] the chosen solution's first
---@return foschia.Marked cases
---@return foschia.Marked patients
function marking.mark(on, responses)
  return mark_levels(on, lists.map(responses, function(response)
    return of_cases(on.sample, on.rows, response)
  end), "cases"), mark_levels(on, { of_patients(on.sample, on.rows, responses[1]) }, "patients")
end

---@param of foschia.Sample
---@return foschia.Calibrator
function marking.calibrator(of)
  local cases, pooled = conformal.held_out(), conformal.held_out()
  ---@param rows integer[]
  ---@param of_rows foschia.Conformity
  ---@param of_their_patients foschia.Conformity
  local function add(rows, of_rows, of_their_patients)
    cases:add(of_rows, native.pack_list(of.group, rows))
    pooled:add(of_their_patients,
      native.pack_list(of.group, marking.patients(of, rows)))
  end
  return {
    add = function(rows, marked_cases, marked_patients)
      add(rows, marked_cases.conformity, marked_patients.conformity)
    end,
    add_scores = function(rows, scores)
      local response = { name = "", scores = scores }
      add(rows, conformity_of(of_cases(of, rows, response)),
        conformity_of(of_patients(of, rows, response)))
    end,
    finish = function()
      local calibrated = intervals.calibrate(cases)
      return calibrated and { cases = calibrated, patients = intervals.calibrate(pooled) }
    end,
  }
end

return marking

-- The outcome "number": each case has a value of one numeric column, its target.
local answers = require "foschia.outcome.number.answers"
local check = require "foschia.base.check"
local estimated = require "foschia.outcome.estimated"
local intervals = require "foschia.statistics.intervals"
local leaks = require "foschia.outcome.number.leaks"
local lists = require "foschia.base.lists"
local marking = require "foschia.outcome.number.marking"
local native = require "foschia.native"
local query = require "foschia.base.query"
local shell = require "foschia.base.shell"
local targets = require "foschia.outcome.number.targets"

---@class foschia.NumberTruth: foschia.Truth
---@field name string of the target
---@field values number[] of each row

local STRATA = 5

local RANGES = { test_r2 = { -math.huge, 1.0 }, test_hypervolume = { -math.huge, 1.0 },
  unanswered = { 0.0, 1.0 }, interval_coverage = { 0.0, 1.0 }, reduced_coverage = { 0.0, 1.0 } }

local number = {
  main = "r2",
  column = "target",
  noun = "number",
  predicts = "a number",
  asked_with = "its column with target=",
  doubt = "the number cannot be told",
  baseline = "mean",
  against_baselines = { "test_r2" },
  unranked = { "rmse", "mae" },
  sizes = { "slopes" },
  tuning_metrics = { "r2" },
  set_metrics = { "interval_coverage", "interval_width", "reduced_coverage", "reduced_width" },
  set_columns = { "predicted", "low", "high", "covered" },
  patient_set_columns = { "low", "high" },
  breakdown = { name = "errors", columns = { "rmse", "mae" } },
  findings = { "data", "answer", "scores", "differences", "fits" },
  report_parts = { "top", "scores", "differences", "perturbations", "fronts", "number.rules",
    "partitions", "worded_rules", "number.errors", "stability", "training", "segmentation",
    "cohort", "audit", "methods" },
  fields = { target = check.required(check.text) },
  sets = intervals,
  answers = answers,
  refuse_leaks = leaks.refuse,
  patients = marking.patients,
  value = estimated.value,
  attach = estimated.attach,
  mark = marking.mark,
  calibrator = marking.calibrator,
  known = function(truth) return { truth.values } end,
  unite = function() end,
  tuning_metric = function() return "r2" end,
  metrics = function() return { "rmse", "mae", "r2" } end,
  columns = function() return answers.COLUMNS end,
  break_down = function(_, scored) return { { rmse = scored.rmse, mae = scored.mae } } end,
}

---@param cases foschia.Cases
---@param fitted foschia.NumberTruth?
---@return foschia.NumberTruth
function number.read(cases, fitted)
  local name = cases.target or assert(fitted).name
  local values =
    targets.read(cases, name, "target",
      shell.format("If the column holds classes, say class=%s", name))
  if not fitted then
    targets.refuse_unusable(cases, name, values)
  end
  return { outcome = "number", name = name, values = native.pack_list(values) }
end

---@param truth foschia.NumberTruth
function number.focus(truth)
  check.fail("positive= names a class, and '%s' is a number; remove it", truth.name)
end

---Fifths of the rows by their target, so that every fold spans its range.
---@param truth foschia.NumberTruth
---@return foschia.Strata
function number.strata(truth)
  local count = #truth.values
  local of_row = lists.range(count)
  for rank, row in ipairs(query.order(truth.values, 1)) do
    of_row[row] = (rank - 1) * STRATA // count + 1
  end
  return { of_row = native.pack_list(of_row) }
end

---@param truth foschia.NumberTruth
---@return table
function number.describe(truth)
  return { target = truth.name }
end

---@param truth foschia.NumberTruth
---@return table
function number.save(truth)
  return { outcome = "number", target = truth.name }
end

---@param fields table
---@return foschia.NumberTruth
function number.load(fields)
  return { outcome = "number", name = fields.target, values = {} }
end

---@param _ foschia.NumberTruth
---@param metric string
---@return number least
---@return number most
function number.range(_, metric)
  local range = RANGES[metric] or metric:find "r2" and RANGES.test_r2 or { 0.0, math.huge }
  return range[1], range[2]
end

return number

-- The outcome "survival": each case has a time, at which its event happened or its follow-up ended.
-- A model gives it a risk, which is the logarithm of its relative hazard.
local answers = require "foschia.outcome.survival.answers"
local check = require "foschia.base.check"
local curves = require "foschia.outcome.survival.curves"
local estimated = require "foschia.outcome.estimated"
local follow_up = require "foschia.outcome.survival.follow_up"
local leaks = require "foschia.outcome.survival.leaks"
local lists = require "foschia.base.lists"
local marking = require "foschia.outcome.survival.marking"
local native = require "foschia.native"
local query = require "foschia.base.query"

---@class foschia.SurvivalTruth: foschia.Truth
---@field name string of the times
---@field event string the name of the events
---@field values number[] each row's time
---@field events boolean[] of each row: false if it is censored
---@field threshold number? of a saved model: a greater risk is high

---Of the rows with an event, and again of the others.
local STRATA = 3

local function nothing() end

local survival = {
  main = "c_index",
  column = "time",
  further_columns = { "event" },
  noun = "risk group",
  predicts = "survival",
  asked_with = "its columns with time= and event=",
  doubt = "the risk cannot be told",
  baseline = "mean",
  against_baselines = { "test_c_index" },
  unranked = {},
  sizes = {},
  tuning_metrics = { "c_index" },
  set_metrics = {},
  set_columns = {},
  patient_set_columns = {},
  breakdown = { name = "concordance", columns = { "pairs" } },
  findings = { "data", "answer", "scores", "risk_groups", "differences", "fits" },
  report_parts = { "top", "scores", "survival.curves", "differences", "perturbations", "fronts",
    "survival.rules", "partitions", "worded_rules", "stability", "training", "segmentation",
    "cohort", "audit", "methods" },
  fields = { time = check.required(check.text), event = check.required(check.text),
    threshold = { domain = "a number", accepts = math.type } },
  answers = answers,
  pool = curves.pool,
  pool_headers = curves.HEADERS,
  refuse_leaks = leaks.refuse,
  patients = marking.patients,
  mark = marking.mark,
  of_hits = marking.of_hits,
  threshold = marking.threshold,
  value = estimated.value,
  attach = estimated.attach,
  unite = nothing,
  calibrator = function() return { add = nothing, add_scores = nothing, finish = nothing } end,
  tuning_metric = function() return "c_index" end,
  metrics = function() return { "c_index" } end,
  columns = function() return answers.COLUMNS end,
  break_down = function(_, scored) return { { pairs = scored.pairs } } end,
  range = function() return 0.0, 1.0 end,
}

---@param cases foschia.Cases
---@param fitted foschia.SurvivalTruth?
---@return foschia.SurvivalTruth
function survival.read(cases, fitted)
  if fitted and not cases.event then
    check.fail("%s: the model predicts survival from the columns '%s' and '%s'. Name those that "
      .. "hold them here with time= and event=", cases.source, fitted.name, fitted.event)
  end
  local times, events = follow_up.read(cases)
  return { outcome = "survival", name = cases.target --[[@as string]], event = cases.event.name,
    values = native.pack_list(times), events = native.pack_list(events) }
end

---@param truth foschia.SurvivalTruth
function survival.focus(truth)
  check.fail("positive= names a class. To say which value of '%s' is the event, use event_is=",
    truth.event)
end

---So every fold has its share of early and of late events.
---@param truth foschia.SurvivalTruth
---@return foschia.Strata
function survival.strata(truth)
  local sizes, taken = lists.tally(truth.events), { [true] = 0, [false] = 0 }
  local of_row = lists.range(#truth.values)
  for _, row in ipairs(query.order(truth.values, 1)) do
    local event = truth.events[row]
    of_row[row] = (event and 0 or STRATA) + taken[event] * STRATA // sizes[event] + 1
    taken[event] = taken[event] + 1
  end
  return { of_row = native.pack_list(of_row) }
end

---@param truth foschia.SurvivalTruth
---@return any[][]
function survival.known(truth)
  return { truth.values,
    native.pack_list(lists.map(truth.events, function(event) return event and 1 or 0 end)) }
end

---@param truth foschia.SurvivalTruth
---@return table
function survival.describe(truth)
  return { time = truth.name, event = truth.event, events = lists.tally(truth.events)[true] }
end

---@param truth foschia.SurvivalTruth
---@return table
function survival.save(truth)
  return { outcome = "survival", time = truth.name, event = truth.event }
end

---@param fields table
---@return foschia.SurvivalTruth
function survival.load(fields)
  return { outcome = "survival", name = fields.time, event = fields.event, values = {}, events = {},
    threshold = fields.threshold }
end

return survival

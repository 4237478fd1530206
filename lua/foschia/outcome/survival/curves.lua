-- Gathers a study's held-out risk groups into Kaplan-Meier curves, and compares them. Each patient
-- counts once: in the group that they got when they were first held out.
local lists = require "foschia.base.lists"
local marking = require "foschia.outcome.survival.marking"
local survival = require "foschia.statistics.survival"

local curves = {}

local GROUPS = { "low", "high" }

curves.HEADERS = {
  kaplan_meier = { "dataset", "model", "group", "time", "at_risk", "events", "censored", "survival",
    "low", "high" },
  risk_groups = { "dataset", "model", "group", "patients", "events", "median", "hazard_ratio",
    "low", "high", "chi_squared", "p" },
}

---@param groups table<integer, string> by a patient's first row; gains the fit's
---@param on foschia.Prepared
---@param fit foschia.Fit
function curves.add(groups, on, fit)
  local rows, marked = on.folds.test_rows[fit.task.fold], fit.result.cases
  if on.patient then
    rows, marked = select(2, marking.patients(on, rows)), fit.result.patients
  end
  ---@cast marked foschia.MarkedRisks
  for position, row in ipairs(rows) do
    groups[row] = groups[row] or marked.groups[position]
  end
end

---@param groups table<integer, string>
---@param on foschia.Prepared
---@return table<string, table[]> rows of each of `HEADERS`, but for the data set and the model
function curves.finish(groups, on)
  local found, of_group, is_counted = { kaplan_meier = {}, risk_groups = {} }, {}, {}
  local one_each = lists.filter(lists.range(on.cases.count), function(row)
    local patient = on.patient and on.patient[row] or row
    local is_first = groups[row] and not is_counted[patient] -- a split that leaks holds out parts
    is_counted[patient] = is_counted[patient] or is_first
    return is_first
  end)
  for position, group in ipairs(GROUPS) do
    local rows = lists.filter(one_each, function(row) return groups[row] == group end)
    local events = lists.pick(on.truth.events, rows)
    of_group[group] = survival.curve(lists.pick(on.truth.values, rows), events)
    for _, step in ipairs(of_group[group]) do
      table.insert(found.kaplan_meier, step)
      found.kaplan_meier[#found.kaplan_meier].group = group
    end
    found.risk_groups[position] = { group = group, patients = #rows,
      events = lists.tally(events)[true] or 0, median = survival.median(of_group[group]) }
  end
  local high = found.risk_groups[2]
  high.hazard_ratio, high.low, high.high = survival.hazard_ratio(of_group.high, of_group.low)
  high.chi_squared, high.p = survival.log_rank(of_group.high, of_group.low)
  return found
end

return curves

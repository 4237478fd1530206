-- Gathers a study's held-out risk groups into Kaplan-Meier curves, and compares them. Each patient
-- counts once: in the group that they got when they were first held out.
local lists = require "foschia.base.lists"
local marking = require "foschia.outcome.survival.marking"
local native = require "foschia.native"
local survival = require "foschia.statistics.survival"

local curves = {}

local GROUPS = { "low", "high" }

curves.HEADERS = {
  kaplan_meier = { "dataset", "model", "group", "time", "at_risk", "events", "censored", "survival",
    "low", "high" },
  risk_groups = { "dataset", "model", "group", "patients", "events", "median", "hazard_ratio",
    "low", "high", "chi_squared", "p" },
}

---@param held_out foschia.Pooled
---@return table<string, integer[]> rows of each group, one for each patient
local function members_of(held_out)
  local on = held_out.sample
  local group_of, members, is_counted = lists.range(#on.group), { low = {}, high = {} }, {}
  for fit = #held_out.parts, 1, -1 do
    local rows = held_out.rows[fit]
    for position, row in ipairs(on.patient and marking.patients(on, rows) or rows) do
      group_of[row] = held_out.parts[fit][position]
    end
  end
  for row, group in ipairs(group_of) do
    local patient = on.patient and on.patient[row]
    if group ~= row and not is_counted[patient] then -- a split that leaks holds out parts
      table.insert(members[group] or {}, row)
      if patient then
        is_counted[patient] = true
      end
    end
  end
  return members
end

---@param held_out foschia.Pooled
---@return foschia.PoolFindings
function curves.pool(held_out)
  local truth = held_out.sample.truth
  if held_out.level == "cases" and held_out.sample.patient then
    return {}
  end
  local found, of_group = { kaplan_meier = {}, risk_groups = {} }, {}
  local members = members_of(held_out)
  for position, group in ipairs(GROUPS) do
    local rows = members[group]
    local events = native.pack_list(truth.events, rows)
    of_group[group] = survival.curve(native.pack_list(truth.values, rows), events)
    for _, step in ipairs(survival.steps(of_group[group])) do
      step.group = group
      table.insert(found.kaplan_meier, step)
    end
    found.risk_groups[position] = { group = group, patients = #rows,
      events = lists.tally(events)[true] or 0, median = survival.median(of_group[group]) }
  end
  local high = found.risk_groups[2]
  high.hazard_ratio, high.low, high.high = survival.hazard_ratio(of_group.high, of_group.low)
  high.chi_squared, high.p = survival.log_rank(of_group.high, of_group.low)
  return { tables = found }
end

return curves

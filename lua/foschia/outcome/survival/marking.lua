-- Marks risks by Harrell's C: case by case, and patient by patient. A case that a model declines is
-- marked by the risk that it has all the same, so declining cannot help.
local answers = require "foschia.outcome.survival.answers"
local estimated = require "foschia.outcome.estimated"
local estimates = require "foschia.statistics.estimates"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local patients = require "foschia.outcome.patients"

local marking = {}

---@class foschia.MarkedRisks: foschia.Marked
---@field groups string[] each row's risk group, by the first response

---A patient can be scored if all their cases have one time and one event.
---@param of foschia.Sample
---@param rows integer[]
---@return integer[][] cases of each, as positions in `rows`
---@return integer[] first_rows
function marking.patients(of, rows)
  local signed = {}
  for _, row in ipairs(rows) do
    local time = of.truth.values[row]
    signed[row] = of.truth.events[row] and time or -1 - time
  end
  return patients.agreeing(of, rows, signed)
end

---@param scores foschia.Scores
---@param count integer
---@return number[]
local function risks_of(scores, count)
  return lists.map(lists.range(count), function(row) return (scores:row(row)) end)
end

---The risk that parts the training rows most evenly: their median, unless many share that risk.
---@param _ foschia.Truth
---@param model foschia.Model
---@param training foschia.Table
---@return number? threshold nil if they all have one risk
function marking.threshold(_, model, training)
  local risks, below = risks_of(model:apply(training), training:rows()), nil
  table.sort(risks)
  for count = 1, #risks - 1 do
    if risks[count] < risks[count + 1]
      and not (below and math.abs(2 * below - #risks) <= math.abs(2 * count - #risks)) then
      below = count
    end
  end
  return below and (risks[below] + risks[below + 1]) / 2
end

---@param levels foschia.EstimatedLevel[]
---@param threshold number?
---@return foschia.MarkedRisks
local function mark_levels(levels, threshold)
  local first = levels[1]
  local risks = risks_of(first.scores, #first.values)
  local marked = { measures = {}, metrics = {}, lines = {}, conformity = "", hits = risks,
    groups = lists.map(risks, function(risk) return answers.group(risk, threshold) end) }
  for _, level in ipairs(risks[1] and levels or {}) do
    local metrics, influence = estimated.measure(level)
    estimates.add_measure(marked, level.name, "test_c_index", metrics.c_index, influence.c_index)
    table.insert(marked.metrics, metrics)
    table.insert(marked.lines, lists.map(risks, function(_, row)
      return answers.cells(level.scores, row, threshold, estimated.marker_of(level, row))
    end))
  end
  if risks[1] and first.answered then
    estimated.add_declined(first, first.answered, marked)
  end
  return marked
end

---@param on foschia.HeldOutRows
---@param responses foschia.Response[] the chosen solution's first
---@return foschia.Marked cases
---@return foschia.Marked patients
function marking.mark(on, responses)
  local chosen = responses[1]
  local threshold = chosen.answered and chosen.answered.truth.threshold or on.threshold
  local of_cases = lists.map(responses, function(response)
    return estimated.of_cases(on.sample, on.rows, response)
  end)
  local of_patients = estimated.of_patients(on.sample, chosen, marking.patients(on.sample, on.rows))
  return mark_levels(of_cases, threshold), mark_levels({ of_patients }, threshold)
end

---A row's hit is its risk, so a part of the cases is scored by the pairs within it.
---@param of foschia.Sample
---@param rows integer[]
---@param risks number[] of those
---@return number c_index
---@return string influence
function marking.of_hits(of, rows, risks)
  local part <close> = native.new_table(#rows, { "risk" })
  part:set_numbers(1, risks)
  part:set_target("", lists.pick(of.truth.values, rows), lists.pick(of.truth.events, rows))
  part:set_groups(lists.pick(of.group, rows))
  local metrics, influence = native.concordance(part, 1)
  return metrics.c_index, influence.c_index
end

return marking

-- Marks risks by Harrell's C: case by case, and patient by patient. A case that a model declines is
-- marked by the risk that it has all the same, so declining cannot help.
local answers = require "foschia.outcome.survival.answers"
local estimated = require "foschia.outcome.estimated"
local estimates = require "foschia.statistics.estimates"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local patients = require "foschia.outcome.patients"
local query = require "foschia.base.query"

local marking = {}

---A patient can be scored if all their cases have one time and one event.
---@param of foschia.Sample
---@param rows integer[]
---@return integer[] first_rows
function marking.patients(of, rows)
  return patients.agreeing(of, rows, of.truth.values, of.truth.events)
end

---The risk that parts the training rows most evenly: their median, unless many share that risk.
---@param _ foschia.Truth
---@param scores foschia.Estimated of the training rows
---@return number? threshold nil if they all have one risk
function marking.threshold(_, scores)
  local values, below = scores:column "value", nil
  local risks, rows = native.pack_list(values, query.order(values, 1)), #values
  for count = 1, rows - 1 do
    if risks[count] < risks[count + 1]
      and not (below and math.abs(2 * below - rows) <= math.abs(2 * count - rows)) then
      below = count
    end
  end
  return below and (risks[below] + risks[below + 1]) / 2
end

---@param levels foschia.EstimatedLevel[]
---@param threshold number?
---@return foschia.Marked marked which pools the risk groups
local function mark_levels(levels, threshold)
  local first = levels[1]
  local risks = first.scores:column "value"
  local marked = { measures = {}, metrics = {}, cells = {}, hits = risks }
  for _, level in ipairs(risks[1] and levels or {}) do
    local metrics, influence = estimated.measure(level)
    estimates.add_measure(marked, level.name, "test_c_index", metrics.c_index, influence.c_index)
    table.insert(marked.metrics, metrics)
    table.insert(marked.cells, answers.cells(level.scores, threshold, level.answered))
  end
  marked.pooled = risks[1] and marked.cells[1][1].values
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
  local of_patients =
    estimated.of_patients(on.sample, on.rows, chosen, marking.patients(on.sample, on.rows))
  return mark_levels(of_cases, threshold), mark_levels({ of_patients }, threshold)
end

---A row's hit is its risk, so a part of the cases is scored by the pairs within it.
---@param of foschia.Sample
---@param rows integer[]
---@param risks number[] of those
---@return number c_index
---@return number[] influence
function marking.of_hits(of, rows, risks)
  local part <close> = native.new_table(#rows, { "risk" })
  part:set_numbers(1, risks)
  part:set_target("", lists.pick(of.truth.values, rows), lists.pick(of.truth.events, rows))
  part:set_groups(lists.pick(of.group, rows))
  local metrics, influence = native.concordance(part, 1)
  return metrics.c_index, influence.c_index
end

return marking

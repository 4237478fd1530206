-- A saved model's answer for each case or patient: a risk, and its group or why it has none.
local estimated = require "foschia.outcome.estimated"
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local native = require "foschia.native"

local answers = {
  COLUMNS = { "predicted", "risk", "left", "right" },
  ---The group of every row of a model that gave all its training rows one risk.
  UNGROUPED = "usual",
  complete = estimated.complete,
  of_patients = estimated.answers_of_patients,
}

---@param risk number
---@param threshold number?
---@return string
function answers.group(risk, threshold)
  return not threshold and answers.UNGROUPED or risk > threshold and "high" or "low"
end

---Under `COLUMNS`.
---@param scores foschia.Estimated
---@param threshold number?
---@param answered foschia.Answered?
---@return foschia.CsvValues[]
function answers.cells(scores, threshold, answered)
  local risks, left, right = estimated.cells(scores)
  local values = risks.values --[=[@as number[]]=]
  local groups = lists.map(values, function(risk) return answers.group(risk, threshold) end)
  return { { values = native.pack_list(groups), instead = answered and markers.by_row(answered) },
    risks, left, right }
end

---@param answered foschia.Answered
---@return foschia.Listing
function answers.listing(answered)
  local scores, threshold = answered.scores --[[@as foschia.Estimated]], answered.truth.threshold
  return {
    columns = answers.COLUMNS,
    cells = answers.cells(scores, threshold, answered),
    fields = function(row)
      local risk, is_covered, _, left, right = scores:row(row)
      return { predicted = markers.of(answered, row) or answers.group(risk, threshold),
        risk = risk, uncovered = not is_covered, left = left, right = right }
    end,
  }
end

return answers

-- A saved model's answer for each case or patient: a risk, and its group or why it has none.
local estimated = require "foschia.outcome.estimated"
local markers = require "foschia.outcome.markers"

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

---A row's cells under `COLUMNS`.
---@param scores foschia.Estimated
---@param row integer
---@param threshold number?
---@param marker string?
---@return string
function answers.cells(scores, row, threshold, marker)
  local risk, _, _, left, right = scores:row(row)
  return ("%s,%.17g,%.17g,%.17g"):format(marker or answers.group(risk, threshold), risk, left,
    right)
end

---@param answered foschia.Answered
---@return foschia.Listing
function answers.listing(answered)
  local scores, threshold = answered.scores --[[@as foschia.Estimated]], answered.truth.threshold
  return {
    columns = answers.COLUMNS,
    cells = function(row)
      return answers.cells(scores, row, threshold, markers.of(answered, row))
    end,
    fields = function(row)
      local risk, is_covered, _, left, right = scores:row(row)
      return { predicted = markers.of(answered, row) or answers.group(risk, threshold),
        risk = risk, uncovered = not is_covered, left = left, right = right }
    end,
  }
end

return answers

-- A saved model's answer for each case or patient: a number, or the reason why it gives none.
local estimated = require "foschia.outcome.estimated"
local intervals = require "foschia.statistics.intervals"
local markers = require "foschia.outcome.markers"

local answers = {
  COLUMNS = { "predicted", "left", "right" },
  complete = estimated.complete,
  of_patients = estimated.answers_of_patients,
}

---A row's cells under `COLUMNS`.
---@param scores foschia.Estimated
---@param row integer
---@param marker string?
---@return string
function answers.cells(scores, row, marker)
  local value, _, _, left, right = scores:row(row)
  return ("%s,%.17g,%.17g"):format(marker or ("%.17g"):format(value), left, right)
end

---A row that gets no answer may have any value.
---@param scores foschia.Estimated
---@param row integer
---@param reach number
---@param marker string?
---@return number low
---@return number high
function answers.interval(scores, row, reach, marker)
  local value, _, doubt = scores:row(row)
  reach = marker and math.huge or reach * doubt
  return value - reach, value + reach
end

---@param answered foschia.Answered
---@param calibrated foschia.Reaches?
---@param coverage number?
---@return foschia.Listing
function answers.listing(answered, calibrated, coverage)
  local scores = answered.scores --[[@as foschia.Estimated]]
  local reach = calibrated and coverage and intervals.reach(calibrated, coverage)
  return {
    columns = answers.COLUMNS,
    cells = function(row) return answers.cells(scores, row, markers.of(answered, row)) end,
    last_columns = reach and { "low", "high" },
    last_cells = reach and function(row)
      return ("%.17g,%.17g"):format(answers.interval(scores, row, reach, markers.of(answered, row)))
    end,
    fields = function(row)
      local marker, value, is_covered, _, left, right = markers.of(answered, row), scores:row(row)
      local made = { predicted = marker or value, uncovered = not is_covered, left = left,
        right = right }
      if reach then
        made.low, made.high = answers.interval(scores, row, reach, marker)
      end
      return made
    end,
  }
end

return answers

-- A saved model's answer for each case or patient: a number, or the reason why it gives none.
local intervals = require "foschia.statistics.intervals"
local markers = require "foschia.outcome.markers"

local answers = { COLUMNS = { "predicted", "left", "right" } }

---@param answered foschia.Answered it gains the rows that no rule covers
---@param count integer of rows
---@return foschia.Answered
function answers.complete(answered, count)
  for row = 1, count do
    if not (answered.declined[row] or select(2, answered.scores:row(row))) then
      answered.declined[row] = markers.NO_RULE
    end
  end
  return answered
end

---@param of_cases foschia.Answered
---@param cases_of integer[][]
---@return foschia.Answered
function answers.of_patients(of_cases, cases_of)
  local declined, counted = markers.of_patients(of_cases.declined, cases_of)
  local scores = of_cases.scores --[[@as foschia.Estimated]]
  return answers.complete({ truth = of_cases.truth, declined = declined,
    is_always = of_cases.is_always, scores = scores:pooled(counted) }, #cases_of)
end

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

-- A saved model's answer for each case or patient: a number, or the reason why it gives none.
local estimated = require "foschia.outcome.estimated"
local intervals = require "foschia.statistics.intervals"
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local native = require "foschia.native"

local answers = {
  COLUMNS = { "predicted", "left", "right" },
  complete = estimated.complete,
  of_patients = estimated.answers_of_patients,
}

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

---@param scores foschia.Estimated
---@param reach number
---@param answered foschia.Answered?
---@return foschia.CsvValues low
---@return foschia.CsvValues high
function answers.interval_cells(scores, reach, answered)
  local highs = {}
  local lows = lists.map(scores:column "value", function(_, row)
    local low, high = answers.interval(scores, row, reach, answered and markers.of(answered, row))
    highs[row] = high
    return low
  end)
  return { values = native.pack_list(lows), is_exact = true },
    { values = native.pack_list(highs), is_exact = true }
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
    cells = { estimated.cells(scores, answered) },
    last_columns = reach and { "low", "high" },
    last_cells = reach and function()
      return { answers.interval_cells(scores, reach, answered) }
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

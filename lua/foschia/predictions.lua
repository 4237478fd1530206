-- Predictions as columns of CSV.
local csv = require "foschia.csv"
local lists = require "foschia.lists"

local predictions = {}

---Stands for the class of a case that fires no rule.
predictions.UNCOVERED = "(uncovered)"

---@param classes string[]
---@return string[]
function predictions.header(classes)
  return lists.join({ "predicted" }, lists.map(classes, function(name) return "score_" .. name end))
end

---Returns the function that writes the cells of one row.
---@param classes string[]
---@return fun(scores: foschia.Scores, row: integer): string
function predictions.formatter(classes)
  local cells = lists.map(classes, csv.cell)
  cells[0] = predictions.UNCOVERED
  local format = "%s" .. (",%.17g"):rep(#classes)
  ---@param winner integer
  ---@param ... number
  ---@return string
  local function write(winner, ...)
    return format:format(cells[winner], ...)
  end
  return function(scores, row)
    return write(scores:row(row))
  end
end

return predictions

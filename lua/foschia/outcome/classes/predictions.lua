-- Predictions as columns of CSV.
local csv = require "foschia.base.csv"
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"

local predictions = {}

---@param prefix string
---@param classes string[]
---@return string[]
function predictions.columns(prefix, classes)
  return lists.map(classes, function(name) return prefix .. "_" .. name end)
end

---@param classes string[]
---@return string[]
function predictions.header(classes)
  return lists.join({ "predicted" }, predictions.columns("score", classes))
end

---Returns the function that writes the cells of one row. By default it predicts the scores' winner.
---@param classes string[]
---@param columns string[]? the classes of the header, if it has others too
---@return fun(scores: foschia.Scores, row: integer, predicted: string?): string
function predictions.formatter(classes, columns)
  local cells = lists.map(classes, csv.cell)
  cells[0] = markers.UNCOVERED
  local position, format, order = lists.positions(classes), "%s", {}
  for _, name in ipairs(columns or classes) do
    format, order[#order + 1] = format .. (position[name] and ",%.17g" or ","), position[name]
  end
  local ordered = {}
  return function(scores, row, predicted)
    local values = { scores:row(row) }
    for column, class in ipairs(order) do
      ordered[column] = values[class + 1]
    end
    return format:format(cells[position[predicted]] or predicted or cells[values[1]],
      table.unpack(ordered))
  end
end

---A prediction set as text: its classes with "|" between, and "\" before a name's own "|" or "\".
---@param classes string[]
---@param set integer[]
---@return string
function predictions.set(classes, set)
  return table.concat(lists.map(set, function(class)
    return (classes[class]:gsub("[|\\]", "\\%0"))
  end), "|")
end

return predictions

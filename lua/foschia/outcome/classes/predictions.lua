-- Predictions as columns of CSV.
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

---@param classes string[]
---@param scores foschia.Scores
---@param instead table<integer, string>? what some rows have in place of the scores' winner
---@return foschia.CsvColumn
function predictions.predicted(classes, scores, instead)
  local names = lists.join(classes)
  names[0] = markers.UNCOVERED
  return { values = names, rows = scores:winners(), instead = instead }
end

---@param classes string[]
---@param scores foschia.Scores
---@param columns string[]? the classes of the header, if it has others too
---@return foschia.CsvColumn[]
function predictions.scores(classes, scores, columns)
  local position = lists.positions(classes)
  return lists.map(columns or classes, function(name)
    return position[name] and { values = scores:column(position[name]), is_exact = true } or ""
  end)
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

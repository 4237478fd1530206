-- Whole CSV files, from a header and rows.
local csv = require "foschia.base.csv"
local lists = require "foschia.base.lists"

local csv_file = {}

---@param header string[]
---@param rows table[] each a list of cells, or else cells by the names in the header
---@return string
function csv_file.text(header, rows)
  local lines = lists.map(rows, function(row)
    return csv.row(row[1] and row or lists.map(header, function(name) return row[name] or "" end))
  end)
  return table.concat(lists.join({ csv.row(header) }, lines), "\n") .. "\n"
end

return csv_file

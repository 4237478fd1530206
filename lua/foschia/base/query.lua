-- Selecting, grouping and ordering rows, which are tables with the same fields.
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local query = { order = native.order }

---@generic T
---@param rows T[]
---@param column string
---@param value any
---@return T[] rows that have that value there
function query.where(rows, column, value)
  return lists.filter(rows, function(row) return row[column] == value end)
end

---@param rows table[]
---@param column string|integer
---@return any[]
function query.column(rows, column)
  return lists.map(rows, function(row) return row[column] end)
end

---A column's different values, in order of first appearance.
---@param rows table[]
---@param column string
---@return any[]
function query.values(rows, column)
  return lists.distinct(query.column(rows, column))
end

---@generic T
---@param rows T[]
---@param keys any[] of each row
---@return T[][] groups in order of first appearance
---@return table<any, T[]> by_key
function query.grouped(rows, keys)
  local by_key = {}
  local groups = lists.map(lists.groups(keys), function(positions)
    local group = lists.pick(rows, positions)
    by_key[keys[positions[1]]] = group
    return group
  end)
  return groups, by_key
end

---@param rows table[]
---@param column string
---@return table[][] groups in order of first appearance
---@return table<any, table[]> by_value
function query.grouped_by(rows, column)
  return query.grouped(rows, query.column(rows, column))
end

---@param rows table[]
---@param column string of numbers
---@param sign integer 1 puts the smallest first, and -1 the largest
---@param name string the column that orders equals
---@return table[] copy
function query.sorted(rows, column, sign, name)
  local copy = lists.join(rows)
  table.sort(copy, function(a, b)
    return sign * a[column] < sign * b[column] or a[column] == b[column] and a[name] < b[name]
  end)
  return copy
end

---@alias foschia.Frequency { name: string|integer, count: integer }

---@param items (string|integer)[]
---@return foschia.Frequency[] frequencies from the commonest item to the rarest
function query.frequencies(items)
  local counted = {}
  for name, count in pairs(lists.tally(items)) do
    counted[#counted + 1] = { name = name, count = count }
  end
  return query.sorted(counted, "count", -1, "name")
end

return query

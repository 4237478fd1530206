-- The seeds and boxes in a data set's columns.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local places = require "foschia.data.places"
local tabular = require "foschia.data.tabular"

---A box says more than a seed, so it comes first. The columns of z serve volumes alone.
local KINDS = {
  { name = "box", columns = { "x0", "y0", "z0", "x1", "y1", "z1" } },
  { name = "seed", columns = { "x", "y", "z" } },
}

---@param cases foschia.Cases
---@param kind { name: string, columns: string[] }
---@param hints table<integer, number[]> gains those of rows that have none
local function read(cases, kind, hints)
  local values = {}
  for _, column in ipairs(kind.columns) do
    if column ~= (cases.target or ""):lower() then -- a target is often called y
      values[column] = tabular.numbers(cases, column)
    end
  end
  local needed = lists.filter(kind.columns, function(column) return not column:find "^z" end)
  local absent = lists.filter(needed, function(column) return not values[column] end)
  if #absent == #needed then
    return
  elseif absent[1] then
    check.fail("%s: a %s needs the columns %s, and there is no %s. Add it, or say ignore=%s",
      cases.source, kind.name, table.concat(needed, ", "), absent[1],
      table.concat(lists.filter(needed, function(column) return values[column] end), ","))
  end
  for row = 1, cases.count do
    local empty = lists.filter(needed, function(column)
      return values[column][row] ~= values[column][row]
    end)
    if not empty[1] then
      hints[row] = hints[row] or lists.map(kind.columns, function(column)
        return values[column] and values[column][row] or 0 / 0
      end)
    elseif #empty < #needed then
      check.fail("%s: %s: the %s lacks its %s. Fill it in, or leave all of %s empty", cases.source,
        places.of(cases, row), kind.name, empty[1], table.concat(needed, ", "))
    end
  end
end

---@param cases foschia.Cases
---@return table<integer, number[]> hints of the rows that have one, as the kernel takes them
return function(cases)
  local hints = {}
  for _, kind in ipairs(KINDS) do
    read(cases, kind, hints)
  end
  return hints
end

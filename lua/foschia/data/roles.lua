-- The columns that a fit was told hold the class, the patient, the id and the site. Another table
-- with such a column gets the same role; else its patients would go unchecked, as unknown.
local columns = require "foschia.data.columns"
local lists = require "foschia.lists"
local plain = require "foschia.plain"

local roles = {}

local NAMES = { "class", "id", "patient", "site" }

---@alias foschia.Roles table<string, string> a column's name, by role

---@type foschia.Rule
roles.rule = {
  domain = "the name of a column for each role",
  accepts = function(value)
    return type(value) == "table" and not lists.filter(NAMES, function(role)
      return value[role] ~= nil and type(value[role]) ~= "string"
    end)[1]
  end,
}

---@param data foschia.Dataset
---@return foschia.Roles? named nil if the data set names none
function roles.of(data)
  local named = {}
  for _, role in ipairs(NAMES) do
    named[role] = data[role] or data.sources and (roles.of(data.sources[1]) or {})[role]
  end
  return next(named) and named or nil
end

---Gives a data set each role that it does not name itself, if one of its tables has that column.
---@param data foschia.Dataset
---@param named foschia.Roles?
---@return foschia.Dataset
function roles.recall(data, named)
  local open =
    lists.filter(NAMES, function(role) return named and named[role] and not data[role] end)
  if not (named and open[1]) then
    return data
  end
  local copy = plain.without(data)
  copy.sources = data.sources
    and lists.map(data.sources, function(source) return roles.recall(source, named) end)
  local is_ignored = lists.positions(lists.map(data.ignore or {}, string.lower))
  for _, path in ipairs(lists.join({ data.path }, { data.clinical })) do
    local sheet = columns.read({ kind = "dataset", name = data.name, path = path }, true)
    for _, role in ipairs(open) do
      if sheet:find(named[role]) and not is_ignored[named[role]:lower()] then
        copy[role] = named[role]
      end
    end
  end
  return copy
end

return roles

-- The columns that a fit was told hold the outcome, the patient, the id and the site. Another table
-- with such a column gets the same role; else its patients would go unchecked, as unknown. It is
-- also read with the same words for "no value".
local check = require "foschia.base.check"
local columns = require "foschia.data.columns"
local lists = require "foschia.base.lists"
local options = require "foschia.data.options"
local plain = require "foschia.base.plain"

local roles = {}

local NAMES = { "class", "id", "patient", "site", "target", "time", "event" }

---@class foschia.Roles
---@field missing string[]? the words for "no value"
---@field event_is string[]? the values that mean the event
---@field is_site_a_feature boolean? the column 'site' is the tumour's
---@field [string] any a column's name, by role

---@type foschia.Validator
roles.validator = {
  domain = "the name of a column for each role",
  accepts = function(value)
    return type(value) == "table" and not lists.find(NAMES, function(role)
      return value[role] ~= nil and type(value[role]) ~= "string"
    end) and not lists.find({ "missing", "event_is" }, function(option)
      return value[option] ~= nil and not check.names.accepts(value[option])
    end)
  end,
}

---@param data foschia.Dataset
---@return foschia.Roles? named nil if the data set names none
function roles.of(data)
  local named = {}
  local of_source = data.sources and roles.of(data.sources[1]) or {}
  for _, role in ipairs(lists.join(NAMES, { "missing", "event_is" })) do
    named[role] = data[role] or of_source[role]
  end
  named.is_site_a_feature = columns.names_site_as_feature(data) or of_source.is_site_a_feature
  return next(named) and named or nil
end

---Gives a data set each role that it does not name itself, if one of its tables has that column.
---@param data foschia.Dataset
---@param named foschia.Roles?
---@return foschia.Dataset
function roles.recall(data, named)
  if not named then
    return data
  end
  local open = lists.filter(NAMES, function(role) return named[role] and not data[role] end)
  local copy = plain.without(data)
  copy.missing = named.missing and lists.distinct(lists.join(named.missing, data.missing))
    or data.missing
  copy.is_site_a_feature = named.is_site_a_feature
  copy.sources = data.sources
    and lists.map(data.sources, function(source) return roles.recall(source, named) end)
  local is_ignored = lists.positions(lists.map(data.ignore or {}, string.lower))
  local own = { path = data.path, held = data.held, sheet = data.sheet, encoding = data.encoding }
  local sources = lists.join((own.path or own.held) and { own },
    data.clinical and { options.clinical_table(data) })
  for _, source in ipairs(open[1] and sources or {}) do
    local sheet = columns.read(source, true)
    for _, role in ipairs(open) do
      if sheet:find(named[role]) and not is_ignored[named[role]:lower()] then
        copy[role] = named[role]
      end
    end
  end
  if copy.event == named.event then
    copy.event_is = copy.event_is or named.event_is
  end
  return copy
end

return roles

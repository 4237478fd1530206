-- Leaves out the cases that a study can do nothing with, and says which: those without a class, and
-- the rows of a table that have no feature at all.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local places = require "foschia.data.places"
local rows = require "foschia.data.rows"
local tabular = require "foschia.data.tabular"
local vocabulary = require "foschia.data.vocabulary"

local usable = {}

local SHOWN = 20

---@param cases foschia.Cases
---@param unusable integer[]
---@param why string
local function leave_out(cases, unusable, why)
  local named = lists.map(unusable, function(row)
    return cases.patients and cases.patients[row] ~= "" and cases.patients[row]
      or places.of(cases, row)
  end)
  table.insert(cases.notes, files.printable(("%s left out, as %s: %s."):format(
    #unusable == 1 and "1 case was" or #unusable .. " cases were", why,
    lists.excerpt(lists.distinct(named), SHOWN, ", "))))
  rows.keep(cases, lists.others(unusable, cases.count))
end

---@param cases foschia.Cases
---@return foschia.Columns? sheet that gave the classes
local function sheet_of_classes(cases)
  return lists.find(lists.join({ cases.from.clinical }, { cases.from.columns }), function(sheet)
    return sheet.role.class
  end)
end

---A class that the user renamed, even to itself, is meant.
---@param cases foschia.Cases
---@param data foschia.Dataset
function usable.refuse_unknown_classes(cases, data)
  local sheet, is_meant = sheet_of_classes(cases), {}
  for _, name in pairs(data.classes or {}) do
    is_meant[name] = true
  end
  local unknown = lists.filter(vocabulary.unknowns(
    lists.distinct(sheet and not cases.target and cases.classes or {})),
    function(name) return not is_meant[name] end)
  if sheet and unknown[1] then
    check.fail("%s: the column '%s' has '%s', which seems to say that the class is not known. Say "
      .. '"missing=%s" to leave those cases out, or "classes=%s:%s" if it is a class', sheet.path,
      sheet.names[sheet.role.class], table.concat(unknown, "' and '"),
      table.concat(lists.join(data.missing, unknown), ","), unknown[1], unknown[1])
  end
end

---A clinical table seldom knows every patient's class. In the data's own sheet a gap is more often
---a slip, so it takes `missing=`.
---@param cases foschia.Cases
---@param data foschia.Dataset
function usable.keep_labelled(cases, data)
  local sheet = sheet_of_classes(cases)
  if not (sheet and (sheet == cases.from.clinical or data.missing)) then
    return
  end
  local blank = lists.filter(lists.range(cases.count), function(row)
    return cases.classes[row] == ""
  end)
  local name, option = sheet.names[sheet.role.class], cases.target and "target" or "class"
  if #blank == cases.count then
    check.fail("%s: the column '%s' gives no case a %s. Name another with %s=", sheet.path, name,
      option, option)
  elseif blank[1] then
    leave_out(cases, blank, ("%s has no '%s' for them"):format(sheet.path, name))
  end
end

---@param cases foschia.Cases of a feature table
function usable.keep_measured(cases)
  local sheet, named = cases.from.columns --[[@as foschia.Columns]], tabular.named(cases)
  local is_empty = sheet.sheet:empty_rows(tabular.are_named(cases) and {} or sheet.others)
  local empty = lists.filter(next(is_empty) and lists.range(cases.count) or {}, function(row)
    return is_empty[rows.listed(cases, row)]
  end)
  for column in ipairs(named and named:names() or {}) do
    ---@cast named foschia.Table
    empty = lists.filter(empty, function(row)
      return named:value(row, column) ~= named:value(row, column)
    end)
  end
  if empty[1] and #empty < cases.count then
    leave_out(cases, empty, "their rows have no features at all")
  end
end

return usable

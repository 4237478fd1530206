-- Leaves out the cases that a study can do nothing with, and says which: those without a class, and
-- the rows of a table that have no feature at all.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local options = require "foschia.data.options"
local places = require "foschia.data.places"
local rows = require "foschia.data.rows"
local tabular = require "foschia.data.tabular"
local totals = require "foschia.data.totals"
local vocabulary = require "foschia.data.vocabulary"

local usable = {}

local SHOWN, FEWEST_LOST = 20, 3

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
---@param role string
---@return foschia.Columns? sheet that gave the cases that role
local function sheet_of(cases, role)
  return lists.find(lists.join({ cases.from.clinical }, { cases.from.columns }), function(sheet)
    return sheet.role[role]
  end)
end

---A class that the user renamed, even to itself, is meant.
---@param cases foschia.Cases
---@param data foschia.Dataset
function usable.refuse_unknown_classes(cases, data)
  local sheet, is_meant = sheet_of(cases, "class"), {}
  for _, name in pairs(data.classes or {}) do
    is_meant[name] = true
  end
  local unknown = lists.filter(vocabulary.unknowns(
    lists.distinct(sheet and not cases.target and cases.classes or {})),
    function(name) return not is_meant[name] end)
  if sheet and unknown[1] then
    check.fail("%s: the column '%s' has '%s', which seems to say that the class is not known. Say "
      .. "missing=%s to leave those cases out, or classes=%s:%s if it is a class", sheet.path,
      sheet.names[sheet.role.class], table.concat(unknown, "' and '"),
      table.concat(lists.join(data.missing, unknown), ","), unknown[1], unknown[1])
  end
end

---A clinical table seldom knows every patient's class. In the data's own sheet a gap is more often
---a slip, so it takes `missing=`.
---@param cases foschia.Cases
---@param data foschia.Dataset
---@param role "class"|"event"
---@param cells string[]
local function keep_filled(cases, data, role, cells)
  local sheet = sheet_of(cases, role)
  if not (sheet and (sheet == cases.from.clinical or data.missing)) then
    return
  end
  local blank = lists.filter(lists.range(cases.count), function(row) return cells[row] == "" end)
  local name = sheet.names[sheet.role[role]]
  local option = role == "class" and options.of_outcome(data) or role
  if #blank == cases.count then
    check.fail("%s: the column '%s' gives no case %s %s. Name another with %s=", sheet.path, name,
      role == "event" and "an" or "a", option, option)
  elseif blank[1] then
    leave_out(cases, blank, ("%s has no '%s' for them"):format(sheet.path, name))
  end
end

---Some tables give a time or an event only to those who had it. Leaving out the others would keep
---the dead alone.
---@param cases foschia.Cases with times and events
local function refuse_lost_survivors(cases)
  local whole, partial = {}, {}
  for row, event in ipairs(cases.events) do
    local has_time = cases.classes[row] ~= ""
    if has_time or event ~= "" then
      table.insert(has_time and event ~= "" and whole or partial, event:lower())
    end
  end
  local kinds = lists.distinct(whole)
  local others = lists.filter(partial, function(event) return event ~= kinds[1] end)
  if #kinds == 1 and #others >= FEWEST_LOST then
    check.fail("%s: every case with both a '%s' and a '%s' has '%s' there, and %d others lack one "
      .. "of the two. A case without the event needs both: the time at which its follow-up ended, "
      .. "and a value that says so. Fill them in", cases.source, cases.target, cases.event.name,
      kinds[1], #others)
  end
end

---@param cases foschia.Cases
---@param data foschia.Dataset
function usable.keep_labelled(cases, data)
  if cases.events and cases.classes then
    refuse_lost_survivors(cases)
  end
  keep_filled(cases, data, "class", cases.classes)
  keep_filled(cases, data, "event", cases.events)
end

---@param cases foschia.Cases of a feature table
function usable.drop_totals(cases)
  local above, ending = totals.rows_above(cases.from.columns --[[@as foschia.Columns]]), {}
  for row = cases.count, 1, -1 do
    if rows.listed(cases, row) <= above then
      break
    end
    table.insert(ending, 1, row)
  end
  if ending[1] then
    leave_out(cases, ending, "their rows only sum up the table")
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

-- Refuses a feature that restates the time or the event, or that is another outcome.
local check = require "foschia.base.check"
local class_leaks = require "foschia.outcome.classes.leaks"
local dataset = require "foschia.data.dataset"
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local leaks = {}

---Of the pairs of rows that differ in a column, the share that it puts in the order of their times.
---No cause comes near this, for it would have to foretell when follow-up ends.
local RESTATING = 0.98
---Chance can order fewer rows, or a column in which fewer stand out.
local FEWEST_ROWS, PAIRS_A_ROW = 10, 10
local MOST_ROWS = 500

---@param features foschia.Table
---@param column integer
---@param rows integer[]
---@param times number[] of every row
---@return boolean
local function follows(features, column, rows, times)
  local values, own_times, all = {}, {}, {}
  for _, row in ipairs(rows) do
    local value, at = features:value(row, column), #values + 1
    if value == value then
      values[at], own_times[at], all[at] = value, times[row], true
    end
  end
  if #values < FEWEST_ROWS then
    return false
  end
  -- The column stands in for the time, so that its ties are no pairs: a rounded time still counts.
  local swapped <close> = native.new_table(#values, { "time" })
  swapped:set_numbers(1, own_times)
  swapped:set_target("", values, all)
  local found = native.concordance(swapped, 1)
  return found.pairs >= #values * math.min(PAIRS_A_ROW, (#values - 1) / 3)
    and math.max(found.c_index, 1 - found.c_index) >= RESTATING
end

---@param rows integer[]
---@return integer[] at most MOST_ROWS of them, evenly spread
local function thinned(rows)
  local step = math.ceil(#rows / MOST_ROWS)
  return lists.pick(rows, lists.filter(lists.range(#rows), function(at) return at % step == 0 end))
end

---@param subject foschia.LeakSubject
---@param tables foschia.LeakTable[]
local function refuse_times(subject, tables)
  local cases, truth, found, is_tried = subject.cases, subject.truth, {}, {}
  local is_kept = dataset.kept_columns(subject.data, cases)
  local is_named = lists.positions(cases.reading.columns or {})
  local one_each = lists.map(lists.groups(subject.group), function(rows) return rows[1] end)
  local all, with_events =
    thinned(one_each), thinned(lists.filter(one_each, function(row) return truth.events[row] end))
  for _, one in ipairs(tables) do
    local column_of = lists.positions(one.features:names())
    for _, name in ipairs(one.needs) do
      local column = (is_named[name] or not dataset.has_images(cases))
        and not (is_tried[name] or is_kept[name:lower()]) and column_of[name]
      found[#found + 1] = column and (follows(one.features, column, all, truth.values)
        or follows(one.features, column, with_events, truth.values)) and name or nil
      is_tried[name] = true
    end
  end
  if found[1] then
    local names = table.concat(found, ",")
    check.fail("%s: the column '%s' puts the rows in the same order as the time '%s', so it seems "
      .. "to restate it. Leave it out (%s), or say keep_columns=%s if it is known at the start",
      cases.source, found[1], truth.name,
      is_named[found[1]] and "take it from columns=" or "ignore=" .. names, names)
  end
end

---@param subject foschia.LeakSubject
---@param tables foschia.LeakTable[]
function leaks.refuse(subject, tables)
  local truth = { outcome = "classes", classes = { "censored", "event" },
    label = lists.map(subject.truth.events, function(event) return event and 2 or 1 end) }
  class_leaks.refuse(setmetatable({ truth = truth, is_of_events = true }, { __index = subject }),
    tables)
  refuse_times(subject, tables)
end

return leaks

-- Refuses a feature that restates the time or the event, or that is another outcome.
local check = require "foschia.base.check"
local class_leaks = require "foschia.outcome.classes.leaks"
local dataset = require "foschia.data.dataset"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local shell = require "foschia.base.shell"

local leaks = {}

---The share of the pairs of rows that a column puts in the order of their times. No cause comes
---near this, for it would have to foretell when follow-up ends.
local RESTATING = 0.98
---Chance can order fewer rows, or a column in which fewer stand out.
local FEWEST_ROWS, PAIRS_A_ROW = 10, 10
---Nearly all columns are cleared by a glance at a few rows.
local MOST_ROWS, GLANCED_ROWS, AT_A_GLANCE = 500, 30, 0.8
---One row with an event is picked out by any value of its own.
local FEWEST_OF_A_KIND = 3

---@param first number[]
---@param second number[]
---@return number share of the pairs that differ in the first, in which the second agrees or opposes
---@return number pairs
local function agreement(first, second)
  local both <close> = native.new_table(#first, { "second" })
  both:set_numbers(1, second)
  both:set_target("", first, lists.map(first, function() return true end))
  local found = native.concordance(both, 1)
  return math.max(found.c_index, 1 - found.c_index), found.pairs
end

---@param features foschia.Table
---@param column integer
---@param rows integer[]
---@param most integer of them to look at, evenly spread
---@param times number[] of every row
---@return number share NaN if the rows cannot tell
local function in_order(features, column, rows, most, times)
  local values, own_times = {}, {}
  for at = 1, #rows, math.max(math.ceil(#rows / most), 1) do
    local value = features:value(rows[at], column)
    if value == value then
      values[#values + 1], own_times[#own_times + 1] = value, times[rows[at]]
    end
  end
  if #values < FEWEST_ROWS then
    return 0 / 0
  end
  -- Either may be the coarser, whose ties must not count against it.
  local share, pairs = agreement(values, own_times)
  local other, other_pairs = agreement(own_times, values)
  local are_enough =
    math.min(pairs, other_pairs) >= #values * math.min(PAIRS_A_ROW, (#values - 1) / 3)
  return are_enough and math.max(share, other) or 0 / 0
end

---@param features foschia.Table
---@param column integer
---@param rows integer[]
---@param times number[]
---@return boolean
local function follows(features, column, rows, times)
  local is_cleared = in_order(features, column, rows, GLANCED_ROWS, times) < AT_A_GLANCE
  return not is_cleared and in_order(features, column, rows, MOST_ROWS, times) >= RESTATING
end

---@param subject foschia.LeakSubject
---@param tables foschia.LeakTable[]
local function refuse_times(subject, tables)
  local cases, truth, found, is_tried = subject.cases, subject.truth, {}, {}
  local is_kept = dataset.kept_columns(subject.data, cases)
  local is_named = lists.positions(cases.reading.columns or {})
  local one_each = lists.distinct(lists.firsts(subject.group))
  local with_events = lists.filter(one_each, function(row) return truth.events[row] end)
  for _, one in ipairs(tables) do
    local column_of = lists.positions(one.features:names())
    for _, name in ipairs(one.needs) do
      local column = (is_named[name] or not dataset.has_images(cases))
        and not (is_tried[name] or is_kept[name:lower()]) and column_of[name]
      found[#found + 1] = column and (follows(one.features, column, one_each, truth.values)
        or follows(one.features, column, with_events, truth.values)) and name or nil
      is_tried[name] = true
    end
  end
  if found[1] then
    local names = table.concat(found, ",")
    check.fail("%s: the column '%s' puts the rows in the same order as the time '%s', so it seems "
      .. "to restate it. Leave it out (%s), or say keep_columns=%s if it is known at the start",
      cases.source, found[1], truth.name,
      is_named[found[1]] and "take it from columns=" or shell.argument("ignore", names), names)
  end
end

---@param subject foschia.LeakSubject
---@param tables foschia.LeakTable[]
function leaks.refuse(subject, tables)
  local events, counts = subject.truth.events, lists.tally(subject.truth.events)
  local are_both = math.min(counts[true], counts[false] or 0) >= FEWEST_OF_A_KIND
  local truth = { outcome = "classes", classes = { "censored", "event" },
    label = lists.map(events, function(event) return are_both and event and 2 or 1 end) }
  class_leaks.refuse(setmetatable({ truth = truth, is_of_events = true }, { __index = subject }),
    tables)
  refuse_times(subject, tables)
end

return leaks

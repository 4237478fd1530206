-- Reads each case's time and event. An event that is read the wrong way round would give a wrong
-- result that looks right, so a coding is accepted only if it has one meaning.
local check = require "foschia.base.check"
local identifiers = require "foschia.data.identifiers"
local lists = require "foschia.base.lists"
local places = require "foschia.data.places"
local remarks = require "foschia.data.remarks"
local spelling = require "foschia.data.spelling"
local targets = require "foschia.outcome.number.targets"

local follow_up = {}

local SHOWN = 8
---Peduzzi and others (1995) ask for so many events for each coefficient.
local FEW_EVENTS = 10

local word_set = identifiers.word_set

---Words that say what happened, whatever their column is called.
local DIED = word_set "dead death died deceased expired"
local WORSENED = word_set "relapse relapsed recurrence recurred progression progressed \z
  recurredprogressed"
local HAPPENED = word_set "event failed failure uncensored"
local NOT_YET = word_set "alive living survived censored censor censoring noevent eventfree \z
  diseasefree progressionfree recurrencefree relapsefree norecurrence norelapse noprogression \z
  lost losttofollowup"
---Answers to their column's name.
local FLAGS = { ["1"] = true, yes = true, y = true, ["true"] = true, t = true,
  ["0"] = false, no = false, n = false, ["false"] = false, f = false }
---In a column that is named so, a yes may be either. Some call the event's own flag "cens".
local TURNING = word_set "cnsr iscensored alive isalive living survive survived survives \z
  surviving survivor no non not without remission"

---@param text string such as "Dead", or cBioPortal's "1:DECEASED"
---@return string
local function word_of(text)
  return (text:lower():gsub("^%d%s*[:=-]", ""):gsub("[%s_/-]", ""))
end

---@param text string
---@return boolean? is_event
local function by_word(text)
  local word = word_of(text)
  if DIED[word] or WORSENED[word] or HAPPENED[word] or NOT_YET[word] then
    return not NOT_YET[word]
  end
  return nil
end

---@param word string of a column's name
---@return boolean
local function is_turning(word)
  return (TURNING[word] or word:find "^cens" or word:find "free$") ~= nil
end

---@param cases foschia.Cases
---@param values string[]
---@param why string
local function ask_for_the_event(cases, values, why)
  local likely = lists.find(values, by_word) or values[#values]
  check.fail("%s: the column '%s' has '%s', and %s. Say which of them is the event, as in "
    .. "event_is=%s and every other value is then censored. If one means \"not known\", name it "
    .. "with missing=", cases.source, cases.event.name, lists.excerpt(values, SHOWN, "', '"), why,
    likely)
end

---@param cases foschia.Cases
---@param values string[] the column's different ones
---@return boolean[] of each
local function meanings_of(cases, values)
  local keys, said = lists.map(values, spelling.key), cases.event.values
  if said then
    local is_said = lists.positions(lists.map(said, spelling.key))
    local others = lists.filter(values, function(value) return not is_said[spelling.key(value)] end)
    if others[2] then -- one may be a slip, or a code that the training rows never had
      remarks.tell(cases, ("In '%s', the event is '%s', so '%s' all count as censored."):format(
        cases.event.name, table.concat(said, "' or '"), lists.excerpt(others, SHOWN, "', '")))
    end
    return lists.map(keys, function(key) return is_said[key] ~= nil end)
  end
  local meanings, has_flags = {}, false
  for position, key in ipairs(keys) do
    local meaning = FLAGS[key] ---@type boolean?
    has_flags = has_flags or meaning ~= nil
    if meaning == nil then
      meaning = by_word(key)
    end
    if meaning == nil then
      ask_for_the_event(cases, values, table.concat(keys, " ") == "1 2"
        and "either may be the event" or ("'%s' has no sure meaning"):format(values[position]))
    end
    meanings[position] = meaning
  end
  local name = identifiers.words_of(cases.event.name)
  if has_flags and (table.concat(name) == "survival" or lists.find(name, is_turning)) then
    ask_for_the_event(cases, values, "under that name either may be the event")
  elseif lists.find(keys, function(key) return DIED[word_of(key)] end)
    and lists.find(keys, function(key) return WORSENED[word_of(key)] end) then
    ask_for_the_event(cases, values, "a death and a relapse need not both be the event")
  end
  return meanings
end

---@param cases foschia.Cases
---@return boolean[]
local function read_events(cases)
  local name, cells = cases.event.name, cases.events
  if not cells then
    check.fail("%s: there is no column '%s' for the event. Name the one that holds it with event=",
      cases.source, name)
  end
  ---@cast cells -nil
  local gaps = places.of_empty(cases, cells)
  if gaps then
    check.fail("%s: the event '%s' is missing on %s. Fill it in, or say missing=NA to leave such "
      .. "cases out", cases.source, name, gaps)
  end
  local codes, values = spelling.number(cells)
  local meanings, events = meanings_of(cases, values), {}
  for row, code in ipairs(codes) do
    events[row] = meanings[code]
  end
  if not lists.tally(events)[true] then
    check.fail("%s: no case has its event, so there is nothing to learn or to score. The column "
      .. "'%s' has '%s'. If the event is among those, name it with event_is=", cases.source, name,
      lists.excerpt(values, SHOWN, "', '"))
  end
  return events
end

---@param cases foschia.Cases
---@return number[]
local function read_times(cases)
  local name = cases.target --[[@as string]]
  local times = targets.read(cases, name, "time",
    "If it holds dates, give the time from the start to the end instead")
  local rows = lists.range(#times)
  local negative = lists.filter(rows, function(row) return times[row] < 0 end)
  if negative[1] then
    check.fail("%s: the time '%s' is below 0 on %s. Mend it, or if it means no value, say "
      .. "missing=%.15g", cases.source, name, places.some(cases, negative), times[negative[1]])
  elseif not lists.find(times, function(time) return time ~= times[1] end) then
    check.fail("%s: the time '%s' is %.15g in every row, so no case outlives another. Name another "
      .. "with time=, or predict the event as a class with class=%s", cases.source, name, times[1],
      cases.event.name)
  end
  local zeros = lists.filter(rows, function(row) return times[row] == 0 end)
  if zeros[1] then
    remarks.tell(cases, ("The time '%s' is 0 in %s. That counts as the earliest time, so if it "
      .. "means that the time is not known, empty it."):format(name, lists.counted(#zeros, "case")))
  end
  return times
end

---@param cases foschia.Cases
---@return number[] times
---@return boolean[] events
function follow_up.read(cases)
  local times, events = read_times(cases), read_events(cases)
  local first, having = math.huge, {}
  for row, time in ipairs(times) do
    first = events[row] and math.min(first, time) or first
    having[#having + 1] = events[row] and (cases.patients and cases.patients[row] or row) or nil
  end
  if not lists.find(lists.range(#times), function(row)
    return times[row] > first or times[row] == first and not events[row]
  end) then
    check.fail("%s: no case is known to outlive another, since the events of '%s' are all at the "
      .. "last time. Check that '%s' also has the time of each event", cases.source,
      cases.event.name, cases.target)
  end
  local count = #lists.distinct(having)
  if count < FEW_EVENTS then
    remarks.tell(cases, ("With only %s, no model can learn much and no score says much.")
      :format(lists.counted(count, "event")))
  end
  return times, events
end

return follow_up

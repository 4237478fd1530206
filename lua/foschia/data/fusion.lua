-- Several sources of images as one data set, in which each image appears once.
local case_rows = require "foschia.data.rows"
local check = require "foschia.base.check"
local failures = require "foschia.data.failures"
local folders = require "foschia.data.layouts.folders"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local places = require "foschia.data.places"
local reading = require "foschia.data.reading"
local spelling = require "foschia.data.spelling"

local fusion = {}

---@param sources foschia.Cases[]
---@return string[]
local function distinct_names(sources)
  local names = lists.map(sources, function(source) return source.name end)
  return #lists.distinct(names) == #names and names
    or lists.map(names, function(name, position) return ("%d-%s"):format(position, name) end)
end

---A patient's name means one person in every source: at worst that keeps two strangers together.
---@param sources foschia.Cases[]
---@return integer[]
local function kin_of(sources)
  local keys = {}
  for _, source in ipairs(sources) do
    for row = 1, source.count do
      local patient = source.patients and source.patients[row] or ""
      keys[#keys + 1] = patient ~= "" and spelling.key(patient) or #keys + 1
    end
  end
  return lists.firsts(keys)
end

---@param name string
---@param sources foschia.Cases[]
---@return foschia.Cases
function fusion.join(name, sources)
  ---@type foschia.Cases
  local cases = { name = name, source = name, count = 0, ids = {}, notes = {}, origins = {},
    faults = {}, mask_choices = {}, from = { doubts = {}, sources = sources }, kin =
      kin_of(sources),
    reading = sources[1].reading }
  local names = distinct_names(sources)
  for position, source in ipairs(sources) do
    for row, id in ipairs(source.ids) do
      cases.count = cases.count + 1
      cases.ids[cases.count] = id ~= "" and ("%s/%s"):format(names[position], id) or ""
      cases.origins[cases.count] = { source = position, row = row }
      cases.faults[cases.count] = source.faults and source.faults[row] or ""
      cases.mask_choices[cases.count] = source.mask_choices and source.mask_choices[row] or {}
    end
    if reading.summary(source.reading) ~= reading.summary(cases.reading) then
      check.fail("%s and %s differ in their channel, sequences, label or regions, so they cannot "
        .. "be fused. Give them the same", sources[1].source, source.source)
    end
    cases.notes = lists.join(cases.notes, source.notes)
    cases.reading.colour = cases.reading.colour or source.reading.colour
  end
  for _, field in ipairs(case_rows.shared) do
    local having = lists.filter(sources, function(source) return source[field] end)
    if #having == #sources then
      cases[field] =
        lists.join(table.unpack(lists.map(having, function(one) return one[field] end)))
    elseif having[1] and field == "parts" then -- a source with none trains
      cases.parts = lists.map(cases.origins, function(origin)
        return (sources[origin.source].parts or {})[origin.row] or "Training"
      end)
    elseif having[1] and field == "folds" then
      table.insert(cases.notes, "The column 'fold' is not used, because some sources have none.")
    end
  end
  return cases
end

---@param cases foschia.Cases
---@param duplicates foschia.Duplicate[]
---@return foschia.Duplicate[] those whose classes differ
function fusion.conflicts(cases, duplicates)
  return lists.filter(cases.classes and duplicates or {}, function(pair)
    local first, second = cases.classes[pair.first], cases.classes[pair.second]
    return first ~= "" and second ~= "" and spelling.key(first) ~= spelling.key(second)
  end)
end

---@param cases foschia.Cases
---@param conflicts foschia.Duplicate[]
---@return string[]
function fusion.describe(cases, conflicts)
  return lists.map(conflicts, function(pair)
    return ("%s is %s; %s is %s"):format(places.of(cases, pair.first), cases.classes[pair.first],
      places.of(cases, pair.second), cases.classes[pair.second])
  end)
end

---Each image is kept unless it copies one that is. Training images go first, so that a given test
---set loses what it shares with them; otherwise the earlier source wins.
---@param cases foschia.Cases
---@param duplicates foschia.Duplicate[]
---@param dropped table<integer, true>
---@return integer[] rows
local function originals(cases, duplicates, dropped)
  local rows, is_kept, sides = lists.range(cases.count), {}, cases.folds or cases.parts or {}
  local twins = lists.map(rows, function() return {} end)
  for _, pair in ipairs(duplicates) do
    table.insert(twins[pair.first], pair.second)
    table.insert(twins[pair.second], pair.first)
  end
  for _, testing in ipairs { false, true } do
    for row = 1, cases.count do
      if (folders.part(sides[row] or "") == "testing") == testing and not dropped[row] then
        is_kept[row] = not lists.find(twins[row], function(twin)
          return is_kept[twin] and cases.classes[twin] == cases.classes[row]
        end)
      end
    end
  end
  return lists.filter(rows, function(row) return is_kept[row] end)
end

---Merges duplicates in place. Rows that a removed image linked stay together.
---@param cases foschia.Cases with classes
---@param duplicates foschia.Duplicate[]
---@param policy "refuse"|"drop"|"keep"? for duplicates whose classes differ
---@return integer[] rows those kept, as they were numbered
function fusion.merge(cases, duplicates, policy)
  local conflicts, dropped, count = fusion.conflicts(cases, duplicates), {}, 0
  if conflicts[1] and (policy or "refuse") == "refuse" then
    check.fail("%s: some copies of one image have different classes:\n  %s\nIf those are two names "
      .. "for one class, say classes=OLD:NEW. Otherwise mend the labels, or say conflicts=drop to "
      .. "leave these images out, or conflicts=keep", cases.source,
      failures.examples(fusion.describe(cases, conflicts)))
  end
  for _, pair in ipairs(policy == "drop" and conflicts or {}) do
    for _, row in ipairs { pair.first, pair.second } do
      count, dropped[row] = count + (dropped[row] and 0 or 1), true
    end
  end
  local rows = originals(cases, duplicates, dropped)
  table.insert(cases.notes, ("Of %d images, %d were merged with a near-duplicate%s."):format(
    cases.count, cases.count - #rows - count,
    count > 0 and (", and %d left out because a copy has another class"):format(count) or ""))
  cases.kin = labels.groups(cases, labels.connect(cases, duplicates))
  case_rows.keep(cases, rows)
  return rows
end

return fusion

-- Refuses missing values that follow the class. A model would learn how the cases were collected,
-- such as which class's heads were stripped, and score well for it.
local association = require "foschia.statistics.association"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local outlining = require "foschia.data.outlining"
local request = require "foschia.data.request"

local gaps = {}

---Between the shares of one class and of the others that lack a feature. With two classes of one
---size, the gaps alone then classify 70% of the cases.
local LEAST_DIFFERENCE = 0.4

---A lesion that a segmenter does not find, or a region that a tumour does not have, is a finding.
---@param cases foschia.Cases
---@param stages foschia.Spec[]
---@return string[][] features of each region that a case may lack
local function optional_regions(cases, stages)
  local sorted = request.sort(stages)
  local local_ones = lists.filter(sorted.extractors, native.needs_region)
  if not (dataset.has_images(cases) and local_ones[1]
    and (sorted.segmenter or cases.reading.regions)) then
    return {}
  end
  local names = extraction.columns(lists.join({ sorted.segmenter }, local_ones), cases,
    { images_only = true }):names()
  if sorted.segmenter then
    return { lists.filter(names, function(name) return name ~= outlining.CERTAINTY end) }
  end
  return lists.map(cases.reading.regions, function(region)
    return lists.filter(names, function(name)
      return ("_" .. name):find("_" .. region.name .. "_", 1, true)
    end)
  end)
end

---@param tallied foschia.Tallied
---@param regions string[][]
---@return table<integer, integer[]> absent by column, the rows of each class that lack its region
local function absences(tallied, regions)
  local column_of, absent = lists.positions(tallied.names), {}
  for _, names in ipairs(regions) do
    local fewest = lists.map(tallied.subject.truth.classes, function() return math.maxinteger end)
    for _, name in ipairs(lists.filter(names, function(name) return column_of[name] end)) do
      local own = tallied.tallies[column_of[name]].gaps or {}
      for class, count in ipairs(fewest) do
        fewest[class] = math.min(count, own[class] or 0)
      end
      absent[column_of[name]] = fewest
    end
  end
  return absent
end

---@param counts integer[]
---@param less integer[]?
---@return integer[]
local function minus(counts, less)
  return lists.map(counts, function(count, class) return count - (less and less[class] or 0) end)
end

---@param tallied foschia.Tallied
---@param found foschia.Contrast
---@param what string
---@param columns integer[]
local function refuse(tallied, found, what, columns)
  local cases, names = tallied.subject.cases, lists.pick(tallied.names, columns)
  check.fail("%s: missing values give the %s away. %.0f%% of the cases of '%s' %s, against "
    .. "%.0f%% of the others. It concerns %s: %s. %s If new cases will lack them for the same "
    .. "reason, say gaps=keep", cases.source,
    tallied.subject.is_of_events and "event" or "class", 100 * found.own,
    tallied.subject.truth.classes[found.class], what, 100 * found.others,
    lists.counted(#names, "feature"), lists.excerpt(names, 10, ", "), dataset.has_images(cases)
      and "Prepare the images of all classes alike, with or without their skulls, or leave those "
        .. "features out."
      or "Fill them in, or leave them out with ignore=.")
end

---@param tallied foschia.Tallied
---@param stages foschia.Spec[] that made the features
function gaps.refuse(tallied, stages)
  local subject, tallies = tallied.subject, tallied.tallies
  local lacking = lists.filter(lists.range(#tallies), function(at) return tallies[at].gaps end)
  if not lacking[1] then
    return
  end
  local regions = optional_regions(subject.cases, stages)
  local absent = absences(tallied, regions)
  local many, sizes =
    association.halves(tallied.gaps_of_row, subject.truth.label, #subject.truth.classes)
  local patterns = #lists.distinct(lists.map(lacking, function(column)
    return table.concat(tallies[column].gaps, " ")
  end))
  local first
  local telling = lists.filter(lacking, function(column)
    local found = association.contrast(minus(tallies[column].gaps, absent[column]),
      minus(sizes, absent[column]), LEAST_DIFFERENCE, tallied.weight, patterns)
    first = first or found
    return found
  end)
  if first then
    refuse(tallied, first, ("lack '%s'"):format(tallied.names[telling[1]]), telling)
  end
  -- Gaps that are spread over many features give it away together.
  local found = not regions[1]
    and association.contrast(many, sizes, LEAST_DIFFERENCE, tallied.weight, 1)
  if found then
    refuse(tallied, found, "lack more features than is usual", lacking)
  end
end

---An extractor that estimates what stripping removed leaves no gaps, but its values still differ.
---@param subject foschia.LeakSubject
---@param stages foschia.Spec[] that made the features
---@param weight number patients over rows
function gaps.refuse_stripping(subject, stages, weight)
  local framing, truth = subject.framing, subject.truth
  local estimates = lists.find(stages, function(spec) return (spec.params or {}).estimate end)
  if not (framing and estimates) then
    return
  end
  for column, name in ipairs(framing:names()) do
    if name:find "skull_stripped$" then
      local stripped = lists.map(truth.classes, function() return 0 end)
      local sizes = lists.join(stripped)
      for row, class in ipairs(truth.label) do
        sizes[class] = sizes[class] + 1
        stripped[class] = stripped[class] + (framing:value(row, column) == 1 and 1 or 0)
      end
      local found = association.contrast(stripped, sizes, LEAST_DIFFERENCE, weight, 1)
      if found then
        check.fail("%s: skull stripping gives the %s away. %.0f%% of the cases of '%s' seem "
          .. "stripped, against %.0f%% of the others. Prepare the images of all classes alike. If "
          .. "new cases will differ for the same reason, say gaps=keep", subject.cases.source,
          subject.is_of_events and "event" or "class", 100 * found.own, truth.classes[found.class],
          100 * found.others)
      end
    end
  end
end

return gaps

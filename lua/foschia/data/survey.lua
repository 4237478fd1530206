-- A first look at the images, before any slow extraction: which are copies, and which look alike.
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local fusion = require "foschia.data.fusion"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"

local survey = {}

local SHOWN = 10 -- pairs

---Each field has a value for each row, which the rows that must stay together share.
---@class foschia.Survey
---@field copies integer[]?
---@field lookalikes integer[]? only where patients are unknown

---A guess must not join two patients whom a source names, or chains of guesses would join them all.
---So a group of look-alikes keeps only the first of its rows whose patient is known.
---@param cases foschia.Cases
---@param copies integer[]
---@param lookalikes integer[]
---@return integer[]
local function without_known_patients(cases, copies, lookalikes)
  local firm, is_known, has_known = labels.groups(cases, copies), {}, {}
  for row, first in ipairs(cases.kin or {}) do
    is_known[firm[row]] = is_known[firm[row]] or first ~= row
  end
  return lists.map(lookalikes, function(group, row)
    local is_further = is_known[firm[row]] and has_known[group]
    has_known[group] = has_known[group] or is_known[firm[row]]
    return is_further and -row or group
  end)
end

---@param cases foschia.Cases
---@param seen foschia.Extracted with look-alikes
---@return foschia.Survey
function survey.of(cases, seen)
  local copies = labels.connect(cases, seen.duplicates)
  if cases.patients then
    return { copies = copies }
  end
  return { copies = copies, lookalikes = without_known_patients(cases, copies, seen.lookalikes) }
end

---Also merges a fusion's duplicates. One source that names its patients needs no survey.
---@param cases foschia.Cases with classes
---@param data foschia.Dataset
---@return foschia.Survey
function survey.run(cases, data)
  if not cases.images or cases.patients and not cases.from.sources then
    return {}
  end
  local seen = extraction.run(cases, {}, { lookalikes = true, images_only = true })
  failures.refuse(cases, seen, "nothing was fitted")
  local found, conflicts = survey.of(cases, seen), fusion.conflicts(cases, seen.duplicates)
  local clashes = fusion.describe(cases, conflicts) -- while the rows have these numbers
  if cases.from.sources then
    -- Before any row goes, since it may be what links its copy to a group.
    local joined = labels.groups(cases, found.copies, found.lookalikes)
    local kept = fusion.merge(cases, seen.duplicates, data.conflicts)
    found.copies = lists.pick(found.copies, kept)
    found.lookalikes = found.lookalikes and lists.pick(joined, kept)
  end
  if conflicts[1] and data.conflicts ~= "drop" then
    table.insert(cases.notes,
      ("Copies of one image have different classes in %s, and both are kept: %s."):format(
        lists.counted(#conflicts, "pair"), lists.excerpt(clashes, SHOWN, ". ")))
  end
  return found
end

return survey

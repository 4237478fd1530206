-- A first look at the images, before any slow extraction: which are copies, and which look alike.
local extraction = require "foschia.data.extraction"
local fusion = require "foschia.data.fusion"
local labels = require "foschia.data.labels"
local lists = require "foschia.lists"

local survey = {}

---Each field has a value for each row, which the rows that must stay together share.
---@class foschia.Survey
---@field copies integer[]?
---@field lookalikes integer[]? only where patients are unknown

---Also merges a fusion's duplicates. One source that names its patients needs no survey.
---@param cases foschia.Cases with classes
---@param data foschia.Dataset
---@return foschia.Survey
function survey.run(cases, data)
  if not cases.images or cases.patients and not cases.sources then
    return {}
  end
  local seen = extraction.run(cases, {}, true)
  extraction.refuse_failures(cases, seen, "nothing was fitted")
  local copies, lookalikes = labels.connect(cases, seen.duplicates), seen.lookalikes
  local conflicts = fusion.conflicts(cases, seen.duplicates)
  if cases.sources then
    local kept = fusion.merge(cases, seen.duplicates, data.conflicts)
    copies, lookalikes = lists.pick(copies, kept), lists.pick(lookalikes, kept)
  end
  if conflicts[1] and data.conflicts ~= "drop" then
    table.insert(cases.notes, ("Copies of one image have different classes in %s, and both are "
      .. "kept; `foschia audit` names them."):format(lists.counted(#conflicts, "pair")))
  end
  return { copies = copies, lookalikes = not cases.patients and lookalikes or nil }
end

return survey

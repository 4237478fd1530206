-- The layouts in which BraTS is published. Its editions name the sequences and number the labels
-- differently; here they get one set of names, so that a model goes from one to another.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local numbering = require "foschia.data.numbering"
local patterns = require "foschia.data.layouts.patterns"
local reading = require "foschia.data.reading"

local brats = {}

local SEQUENCES = { "t1", "t1ce", "t2", "flair" }

---@class foschia.Edition
---@field endings string[] of the sequences' file names
---@field regions foschia.Region[]

---@param whole integer[]
---@param core integer[]
---@param enhancing integer[]
---@return foschia.Region[]
local function regions(whole, core, enhancing)
  return { { name = "whole", labels = whole }, { name = "core", labels = core },
    { name = "enhancing", labels = enhancing } }
end

---@type foschia.Edition[]
local EDITIONS = {
  -- 2017 to 2021. Enhancing tumour is 4, and 3 is unused, but copies often renumber it so.
  { endings = SEQUENCES, regions = regions({ 1, 2, 3, 4 }, { 1, 3, 4 }, { 3, 4 }) },
  -- From 2023. Enhancing tumour is 3; a 4 is the cavity after surgery, and no tumour.
  { endings = { "t1n", "t1c", "t2w", "t2f" }, regions = regions({ 1, 2, 3 }, { 1, 3 }, { 3 }) },
}

---@param images string[]
---@return foschia.Edition?
function brats.edition(images)
  local named = lists.filter(images, function(path) return path:lower():find "brats[^/]*$" end)
  local has = lists.positions(lists.map(2 * #named > #images and named or {}, patterns.last_word))
  return lists.find(EDITIONS, function(edition)
    return #lists.filter(edition.endings, function(ending) return has[ending] end) == #SEQUENCES
  end)
end

---@param path string
---@return boolean
local function is_paediatric(path)
  return path:lower():find "brats%-ped" ~= nil
end

---@param spelt string? an index's regions
---@param image string one of its files
---@return foschia.Edition? edition whose own regions those are
function brats.edition_with(spelt, image)
  if is_paediatric(image) or not image:lower():find "brats[^/]*$" then
    return nil
  end
  return lists.find(EDITIONS, function(edition)
    return reading.spelt { regions = edition.regions }.regions == spelt
  end)
end

---@return foschia.Sequence[]
function brats.sequences()
  return lists.map(SEQUENCES, function(name) return { name = name, from = name } end)
end

---Gives a reading the edition's regions, unless the user or a model has chosen others.
---@param how foschia.Reading
---@param edition foschia.Edition
---@param images string[]
---@param is_fitted boolean a model has decided what is measured
function brats.name_regions(how, edition, images, is_fitted)
  if how.layout or not (is_fitted or how.regions or how.label) then
    if lists.find(images, is_paediatric) then
      check.fail "the paediatric sets of BraTS number their labels in more than one way. Name the \z
        regions, as in regions=whole:1+2+3+4"
    end
    how.regions, how.layout, how.is_assumed = edition.regions, "brats", nil
  end
end

---Only the names of BraTS's files say which numbers a model's regions have in them.
---@param how foschia.Reading whose regions are assumed
---@return string
function brats.doubt(how)
  return "The model was fitted on BraTS, whose editions and copies number the tumour's parts "
    .. "differently, and these files are not named as an edition's. "
    .. numbering.remedy(how.regions)
end

---@param edition foschia.Edition?
---@param from string a sequence's pattern
---@return string
function brats.ending(edition, from)
  return edition and edition.endings[lists.positions(SEQUENCES)[from:lower()]] or from
end

---From 2023 a case's name ends with the number of the visit.
---@param name string
---@return string? patient nil unless it is a case of BraTS
function brats.patient(name)
  return name:lower():find "^brats[%d%-].*[_%-]%d+$"
    and (name:match "^(%a+%-[%a%-]+%-%d%d%d%d+)%-%d+$" or name) or nil
end

---The table of labels for 2021 has the number alone.
---@param patient string
---@return string
function brats.in_tables(patient)
  return patient:match "^BraTS2021_(%d+)$" or patient
end

return brats

-- The layouts in which BraTS is published, and the collections that share its sequences and its
-- regions. These editions name the sequences and number the labels differently; here they get one
-- set of names, so that a model goes from one to another.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local numbering = require "foschia.data.numbering"
local patterns = require "foschia.data.layouts.patterns"
local reading = require "foschia.data.reading"

local brats = {}

local SEQUENCES = { "t1", "t1ce", "t2", "flair" }

---Patterns are for names in lower case.
---@class foschia.Edition
---@field named string a pattern that its files' names have
---@field endings string[] of the sequences' file names
---@field regions foschia.Region[]
---@field scans string[]? patterns for the start of a file's name, which says whose it is
---@field lacks_some_masks boolean?

---@param whole integer[]
---@param core integer[]
---@param enhancing integer[]
---@return foschia.Region[]
function brats.regions(whole, core, enhancing)
  return { { name = "whole", labels = whole }, { name = "core", labels = core },
    { name = "enhancing", labels = enhancing } }
end

---Enhancing tumour is 4, and 3 is unused, but copies often renumber it so.
local OLDER = brats.regions({ 1, 2, 3, 4 }, { 1, 3, 4 }, { 3, 4 })

---@type foschia.Edition[]
local EDITIONS = {
  -- 2017 to 2021.
  { named = "brats", endings = SEQUENCES, regions = OLDER },
  -- From 2023. Enhancing tumour is 3; a 4 is the cavity after surgery, and no tumour.
  { named = "brats", endings = { "t1n", "t1c", "t2w", "t2f" },
    regions = brats.regions({ 1, 2, 3 }, { 1, 3 }, { 3 }) },
  { named = "^ucsf%-pdgm%-%d", endings = { "t1", "t1c", "t2", "flair" }, regions = OLDER,
    scans = { "^ucsf%-pdgm%-%d+_fu%d+d", "^ucsf%-pdgm%-%d+" } },
  { named = "^upenn%-gbm%-%d", endings = { "t1", "t1gd", "t2", "flair" }, regions = OLDER,
    scans = { "^upenn%-gbm%-%d+_%d+" }, lacks_some_masks = true },
}

---Before its third version, UCSF-PDGM gave six second scans patients' numbers of their own.
local FIRST_SCAN_AT_UCSF = { [138] = 429, [175] = 396, [181] = 409, [278] = 431, [289] = 391,
  [315] = 433 }

---@param edition foschia.Edition
---@param path string
---@return boolean
local function is_of(edition, path)
  return patterns.file_name(path):lower():find(edition.named) ~= nil
end

---@param edition foschia.Edition?
---@param images string[]? leaves out the sequences that none of these is
---@return foschia.Sequence[]
function brats.sequences(edition, images)
  local has = lists.positions(lists.map(images or {}, patterns.last_word))
  return lists.map(lists.filter(SEQUENCES, function(name)
    return not images or has[brats.ending(edition, name)]
  end), function(name) return { name = name, from = name } end)
end

---BraTS's own editions differ only in their sequences' names, so they need all four.
---@param images string[]
---@return foschia.Edition?
function brats.edition(images)
  return lists.find(EDITIONS, function(edition)
    local named = lists.filter(images, function(path) return is_of(edition, path) end)
    local has = #brats.sequences(edition, 2 * #named > #images and named or {})
    return has == #SEQUENCES or has > 0 and edition.scans ~= nil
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
  if is_paediatric(image) then
    return nil
  end
  return lists.find(EDITIONS, function(edition)
    return is_of(edition, image) and reading.spelt { regions = edition.regions }.regions == spelt
  end)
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
    how.numbering = how.numbering and how.regions
      and numbering.moved(how.numbering, how.regions, edition.regions)
    how.regions, how.layout, how.is_assumed = edition.regions, "brats", nil
  end
end

---Only the names of BraTS's files say which numbers a model's regions have in them.
---@param how foschia.Reading whose regions are assumed
---@return string
function brats.doubt(how)
  return "The model was fitted on the regions of BraTS, whose editions and copies number the "
    .. "tumour's parts differently, and these files are not named as an edition's. "
    .. numbering.remedy(how.regions)
end

---@param edition foschia.Edition?
---@param from string a sequence's pattern
---@return string
function brats.ending(edition, from)
  return edition and edition.endings[lists.positions(SEQUENCES)[from:lower()]] or from
end

---A case's name may end with its visit, as in BraTS-GLI-00007-001 and UPENN-GBM-00007_21.
---@param name string
---@return string? patient nil unless it is a case of an edition
function brats.patient(name)
  local prefix, digits = name:match "^(UCSF%-PDGM%-)(%d%d%d%d?)%f[%D]"
  if prefix then
    local first = FIRST_SCAN_AT_UCSF[tonumber(digits)]
    return prefix .. (first and ("%0" .. #digits .. "d"):format(first) or digits)
  end
  return name:match "^(UPENN%-GBM%-%d+)_%d%d$" or name:lower():find "^brats[%d%-].*[_%-]%d+$"
    and (name:match "^(%a+%-[%a%-]+%-%d%d%d%d+)%-%d+$" or name) or nil
end

---The table of labels for 2021 has the number alone.
---@param patient string
---@return string
function brats.in_tables(patient)
  return patient:match "^BraTS2021_(%d+)$" or patient
end

return brats

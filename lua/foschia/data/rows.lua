-- The fields of a data set that have an entry for each case.
local lists = require "foschia.base.lists"
local plain = require "foschia.base.plain"

local rows = {}

---@class foschia.Cases
---@field cohort_rows integer[]? each case's number in `cohort`, once some were left out

---A fusion has each of these if all its sources do.
rows.shared = { "images", "more_images", "masks", "classes", "patients", "folds", "parts", "sites",
  "slices" }

local OWN = { "ids", "kin", "origins", "faults", "places", "sheet_rows", "clinical_rows",
  "cohort_rows", "mask_choices" }

---Leaves only some cases, in place.
---@param cases foschia.Cases
---@param kept integer[]
function rows.keep(cases, kept)
  cases.sheet_rows = cases.sheet_rows or cases.columns and lists.range(cases.count)
  cases.cohort_rows = cases.cohort_rows or cases.cohort and lists.range(cases.count)
  for _, field in ipairs(lists.join(rows.shared, OWN)) do
    cases[field] = cases[field] and lists.pick(cases[field], kept)
  end
  cases.count, cases.named = #kept, nil
end

---@param cases foschia.Cases
---@param kept integer[]
---@return foschia.Cases copy with only those
function rows.subset(cases, kept)
  local copy = plain.without(cases)
  rows.keep(copy, kept)
  return copy
end

---@param cases foschia.Cases
---@return string[]? paths of their first images, if each is a file
function rows.image_files(cases)
  for _, image in ipairs(cases.images or {}) do
    if type(image) ~= "string" then
      return nil
    end
  end
  return cases.images
end

return rows

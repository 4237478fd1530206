-- The fields of a data set that have an entry for each case.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"

local rows = {}

---A fusion has each of these if all its sources do.
rows.shared = { "images", "more_images", "masks", "classes", "events", "patients", "folds", "parts",
  "sites", "slices" }

local OWN = { "ids", "kin", "origins", "faults", "places", "mask_choices", "kept" }

---@param cases foschia.Cases
---@param row integer
---@return integer row as it was before any case was left out
function rows.listed(cases, row)
  return cases.kept and cases.kept[row] or row
end

---Leaves only some cases, in place.
---@param cases foschia.Cases
---@param kept integer[]
function rows.keep(cases, kept)
  cases.kept = cases.kept or lists.range(cases.count)
  for _, field in ipairs(lists.join(rows.shared, OWN)) do
    cases[field] = cases[field] and lists.pick(cases[field], kept)
  end
  cases.count, cases.named = #kept, nil
end

---Packs a feature table's texts, since it may have millions. They can then no longer change.
---@param cases foschia.Cases
function rows.pack(cases)
  for _, field in ipairs { "ids", "classes", "events", "patients", "folds", "sites" } do
    cases[field] = cases[field] and native.pack_list(cases[field])
  end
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
  local in_memory = lists.find(cases.images or {}, function(one) return type(one) ~= "string" end)
  return not in_memory and cases.images or nil
end

return rows

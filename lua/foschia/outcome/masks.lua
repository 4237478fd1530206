-- The outcome "masks": where each case's lesion is. Outlines are scored by their Dice overlap and
-- their Hausdorff distance. The unit is the patient, who counts once however many slices show it.
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local sample = require "foschia.statistics.sample"
local spelling = require "foschia.data.spelling"

---@class foschia.MaskTruth: foschia.Truth
---@field count integer
---@field is_known boolean whether any case may have a true mask

---@class foschia.Segmented
---@field id string
---@field patient string?
---@field area integer pixels or voxels
---@field true_area integer? where there is a true mask
---@field dice number? likewise; 1 if both masks are empty
---@field hd95 number? the 95% Hausdorff distance, if neither mask is empty
---@field hd95_unit "mm"|"pixels"|nil where there is a true lesion
---@field mask string? its file, within the folder
---@field overlay string?

local masks = { main = "dice", findings = { "outlines", "hausdorff" },
  report_parts = { "top", "segmentation", "methods" }, is_of_images = true, fields = {} }

---@return table
function masks.save()
  return { outcome = "masks" }
end

---@return foschia.MaskTruth
function masks.load()
  return { outcome = "masks", count = 0, is_known = false }
end

---The true masks themselves stay unread until the segmenter has finished.
---@param cases foschia.Cases
---@return foschia.MaskTruth
function masks.read(cases)
  return { outcome = "masks", count = cases.count,
    is_known = (cases.masks or cases.from.cohort) ~= nil }
end

---@param truth foschia.MaskTruth
---@return foschia.Strata
function masks.strata(truth)
  return { of_row = lists.map(lists.range(truth.count), function() return 1 end),
    names = { "lesion" } }
end

---@param truth foschia.MaskTruth
---@return table
function masks.describe(truth)
  return { has_masks = truth.is_known }
end

---@return string[]
function masks.metrics()
  return { "dice_pooled", "dice_largest_plane" }
end

---@return number least
---@return number most
function masks.range()
  return 0.0, 1.0
end

---@param truth foschia.MaskTruth
---@return string[]
function masks.columns(truth)
  return lists.join({ "area" }, truth.is_known and { "dice", "hd95", "hd95_unit" })
end

---@param found { area: integer, true_area: integer?, overlap: integer? }
---@return number?
function masks.dice(found)
  if not found.true_area then
    return nil
  end
  local both = found.true_area + found.area
  return both == 0 and 1.0 or 2 * found.overlap / both
end

---@param found foschia.SegmentationResult
---@return number?
function masks.hd95(found)
  return found.hd95 == found.hd95 and found.hd95 or nil
end

---@param found foschia.SegmentationResult
---@return "mm"|"pixels"|nil
function masks.hd95_unit(found)
  return (found.true_area or 0) > 0 and (found.has_spacing and "mm" or "pixels") or nil
end

---Where both masks are empty, Dice is 1 by convention and says nothing.
---@param row foschia.Segmented or a row of segmentation.csv
---@return boolean
function masks.is_scored(row)
  return row.dice ~= nil and row.dice == row.dice and (row.area > 0 or row.dice < 1)
end

---A case without a patient stands for one.
---@param rows { patient: string? }[]
---@return table[][] rows of each patient
function masks.of_each_patient(rows)
  return (query.grouped(rows, lists.map(rows, function(row, position)
    return row.patient and spelling.key(row.patient) or position
  end)))
end

---Each metric for each patient with a true lesion. `dice` is the mean over their cases that have a
---lesion. `dice_pooled` is over all their slices at once, so it also counts false outlines.
---`dice_largest_plane` is on the slice with most lesion.
---@param rows foschia.Segmented[]
---@return table<string, number[]> values
---@return boolean are_patients false if some of those cases have none
function masks.by_patient(rows)
  local groups = masks.of_each_patient(lists.filter(rows, function(row) return row.true_area end))
  local values, are_patients = { dice = {}, dice_pooled = {}, dice_largest_plane = {} }, true
  for _, own in ipairs(groups) do
    local largest, shared, total, with_lesion = own[1], 0, 0, {}
    for _, row in ipairs(own) do
      local both = row.area + row.true_area
      shared, total = shared + row.dice * both, total + both
      largest = row.true_area > largest.true_area and row or largest
      with_lesion[#with_lesion + 1] = row.true_area > 0 and row.dice or nil
    end
    if with_lesion[1] then
      table.insert(values.dice, sample.mean(with_lesion))
      table.insert(values.dice_pooled, shared / total)
      table.insert(values.dice_largest_plane, largest.dice)
      are_patients = are_patients and own[1].patient ~= nil
    end
  end
  return values, are_patients
end

return masks

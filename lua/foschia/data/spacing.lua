-- Keeps images that give a pixel's size apart from images that do not. Lengths are millimetres in
-- the first, and pixels or shares of the head in the second.
local check = require "foschia.base.check"
local places = require "foschia.data.places"

local spacing = {}

local KINDS = {
  [true] = "with a pixel spacing, as DICOM and NIfTI files have",
  [false] = "without a pixel spacing, such as PNG files",
}

---Refuses a mix of the kinds, or another than a model's. Then notes the kind, for a model to keep.
---@param cases foschia.Cases
---@param extracted foschia.Extracted
function spacing.require_alike(cases, extracted)
  if #extracted.features:names() == 0 then -- a picture is the same at any scale
    return
  end
  local first, fitted = extracted.first_by_spacing, cases.reading.has_spacing
  if fitted ~= nil and first[not fitted] then
    check.fail("%s: the model was fitted on images %s, and %s is one %s. Their lengths are not "
      .. "comparable; give it images of its own kind, or fit a model on these", cases.source,
      KINDS[fitted], places.of(cases, first[not fitted]), KINDS[not fitted])
  elseif first[true] and first[false] then
    check.fail("%s: %s has a pixel spacing, and %s has none, so lengths would mix millimetres with "
      .. "pixels. Give every image its spacing, or keep the two kinds apart", cases.source,
      places.of(cases, first[true]), places.of(cases, first[false]))
  end
  cases.has_spacing = first[true] ~= nil
end

return spacing

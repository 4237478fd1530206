-- What extractor.radiomics does to an image before it measures, in one line. The same feature's
-- name stands for very different numbers under different settings.
local lists = require "foschia.base.lists"

local preprocessing = {}

---@param values number[]
---@param separator string
---@return string
local function spelt(values, separator)
  return table.concat(lists.map(values, function(value) return ("%g"):format(value) end), separator)
end

---@param params table
---@return string
local function normalisation(params)
  if not params.normalize then
    return "not normalised"
  end
  local over = { image = "image", brain = "brain", nonzero = "pixels that are not 0" }
  local clip = params.normalize_clip
  return ("normalised over the %s to a deviation of %g%s"):format(over[params.normalize_over],
    params.normalize_scale, clip > 0 and (", clipped at %g deviations"):format(clip) or "")
end

---@param params table resolved
---@return string
function preprocessing.describe(params)
  local steps = { normalisation(params), "not resampled" }
  if params.resample[1] then
    steps[2] =
      ("resampled to %s mm (%s)"):format(spelt(params.resample, " x "), params.interpolator)
  end
  if params.resegment[1] then
    table.insert(steps, ("resegmented from %s (%s)"):format(spelt(params.resegment, " to "),
      params.resegment_mode))
  end
  if params.resegment_outliers > 0 then
    table.insert(steps, ("outliers past %g deviations dropped"):format(params.resegment_outliers))
  end
  table.insert(steps, params.bin_count > 0 and ("bin count %d"):format(params.bin_count)
    or ("bin width %g"):format(params.bin_width))
  if params.convention ~= "ibsi" then
    table.insert(steps, ("shift %g"):format(params.shift))
  end
  if next(params.per_image) then
    table.insert(steps,
      "other bins or shifts for " .. table.concat(lists.sorted_keys(params.per_image), ", "))
  end
  return ("Preprocessing: %s."):format(table.concat(steps, "; "))
end

return preprocessing

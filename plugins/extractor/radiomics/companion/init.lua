-- The companion of extractor.radiomics: its settings in words, and its shorthands.
local lists = require "foschia.base.lists"
local words = require "foschia.base.words"

local sibling = ...

local FAMILIES = { firstorder = "first-order", shape = "shape" }
local IBSI = "the IBSI {@Zwanenburg A, Vallières M, Abdalah MA, et al. The Image Biomarker "
  .. "Standardization Initiative: standardized quantitative radiomics for high-throughput "
  .. "image-based phenotyping. Radiology 2020;295(2):328–338.}"
local PYRADIOMICS = "PyRadiomics {@van Griethuysen JJM, Fedorov A, Parmar C, et al. Computational "
  .. "radiomics system to decode the radiographic phenotype. Cancer Research "
  .. "2017;77(21):e104–e107.}"

---@param params table from any release
---@return string
local function methods(params)
  local families = lists.map(params.families, function(name)
    return name:find "^[gn]%l?%l?%l?%l?m$" and name:upper() or FAMILIES[name] or name
  end)
  local is_subset = params.features and params.features[1] ~= "all"
  local is_filtered = params.images and (params.images[2] or params.images[1] ~= "original")
  return table.concat {
    is_subset and "the radiomic features {features}" or words.listed(families) .. " features",
    is_filtered and "{-families} of its versions {images}" or "{-families}",
    (params.sigma or {})[1] and " (Laplacians of Gaussian with σ = {sigma} "
      .. "{spacing=false?pixels|mm})" or "",
    (", as {convention=ibsi?{-convention}%s defines them|%s defines them after %s}. ")
      :format(IBSI, PYRADIOMICS, IBSI),
    (params.resample or {})[1] and "Images were resampled to {resample} mm by {interpolator} "
      .. "interpolation. " or "Images were not resampled. ",
    "Intensities{-normalize} were {normalize=true?z-scored over the ",
    "{normalize_over=?image|{normalize_over}}, scaled by {normalize_scale},",
    "|taken as stored{-normalize_scale}}",
    (params.bin_count or 0) > 0 and " and put in {bin_count} bins{-bin_width}"
      or " and binned at a width of {bin_width}",
    "{-radius}{-masked}{-outside}", -- they change only maps
  }
end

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

---The same feature's name stands for very different numbers under different preprocessing.
---@param params table resolved
---@return string
local function remark(params)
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

---@type foschia.Companion
return { methods = methods, remark = remark, expand = sibling "shorthands",
  shorthands = { "settings" }, of_maps = { "radius", "masked", "outside" },
  scripts = function() return sibling "scripts" end,
  glossary = function() return sibling "glossary" end }

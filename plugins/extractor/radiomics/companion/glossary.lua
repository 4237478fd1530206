-- What the radiomic features mean, and what stands before and after their names.
local lists = require "foschia.base.lists"

local sibling = ...

local SCALED =
  "The intensities are first replaced by their %s, scaled to the image's range, which %s."
local IMAGES = {
  original = "It is measured on the image itself, with no filter.",
  square = SCALED:format("squares", "stretches the differences among bright pixels"),
  squareroot = SCALED:format("square roots", "stretches the differences near 0"),
  logarithm = SCALED:format("logarithms", "stretches the differences near 0"),
  exponential = SCALED:format("exponentials", "stretches the differences among bright pixels"),
  gradient = "It is measured on the gradient's magnitude, in which edges are bright.",
  ["lbp-2d"] = "It is measured on local binary patterns: each pixel becomes a code for which \z
    samples on a circle around it are at least as bright.",
  ["lbp-3d-k"] = "It is measured on the kurtosis of samples on a sphere around each voxel.",
}
local AGGREGATIONS = { ["2d"] = "Texture is counted in each slice, and the values are averaged.",
  ["2_5d"] = "Texture is counted within slices, into one matrix for all of them.",
  ["3d"] = "Texture is counted across slices too." }
local DIRECTIONS = { [""] = "", _avg = " The value is the mean over the directions.",
  _comb = " The directions' matrices are merged first." }

---@param level string empty for the first
---@param band string
---@return string
local function wavelet(level, band)
  local axes = {}
  for axis = 1, #band do
    axes[axis] = (band:sub(axis, axis) == "h" and "detail (H) along " or "smoothed (L) along ")
      .. ("xyz"):sub(axis, axis)
  end
  return ("It is measured on a wavelet band of level %s: %s. %s"):format(level == "" and 1 or level,
    table.concat(axes, ", "), band:find "h" and "It holds fine detail, with a mean near 0."
      or "That is a blurred copy of the image.")
end

---@param image string in lower case
---@return string?
local function about_image(image)
  local level, band = image:match "^wavelet(%d*)%-([lh][lh]?[lh]?)$"
  local sigma, harmonic = image:match "^log%-sigma%-([%d-]+)%-mm%-3d$",
    image:match "^lbp%-3d%-m(%d)$"
  return IMAGES[image] or level and wavelet(level, band)
    or sigma and ("It is measured after a Laplacian of Gaussian with σ = %s mm, which brings out \z
      blobs and edges of about that size. A bright blob becomes negative.")
      :format((sigma:gsub("%-", ".")))
    or harmonic and ("It is measured on level %s of the local binary patterns in 3D, which say \z
      what part of a sphere around each voxel is at least as bright."):format(harmonic)
end

---@param name string in lower case
---@return string? inner
---@return string? note
local function unwrap(name)
  local image, inner = name:match "^([^_]+)_(.+)$"
  local note = image and about_image(image)
  if note then
    return inner, inner:find "^shape" and "No filter changes it." or image == "original" and note
      or note .. " Bright and dark below stand for high and low values of that filtered image."
  end
  for aggregation, counted in pairs(AGGREGATIONS) do
    local tag, directions = name:match("^(.+)_" .. aggregation .. "(_?%l*)$")
    if DIRECTIONS[directions] then
      return tag, counted .. DIRECTIONS[directions]
    end
  end
end

---@param family { name: string?, tag: string?, about: string, rows: table[] }
---@return foschia.FeatureFamily
local function family_of(family)
  local features = lists.map(family.rows, function(row)
    return { what = row[3], formula = row[4], unit = row[5], high = row[6], names = lists.join(
      family.name and row[1] and { family.name .. "_" .. row[1] },
      family.tag and lists.map(lists.matches(row[2] or "", "%S+"), function(tag)
        return family.tag .. "_" .. tag
      end)) }
  end)
  return { names = lists.join({ family.name }, { family.tag }), about = family.about,
    features = lists.filter(features, function(feature) return feature.names[1] end) }
end

---@type foschia.FeatureGlossary
return { unwrap = unwrap, families =
  lists.map(lists.join(sibling "intensities", sibling "shapes", sibling "textures"), family_of) }

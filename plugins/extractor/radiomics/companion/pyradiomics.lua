-- PyRadiomics' settings, from a parameter file or from a script, as the parameters of
-- extractor.radiomics.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local pyradiomics = {}

local ENDLESS = 1e300 -- JSON has no infinity

---A conversion gives our value, or nil and what it would accept.
---@alias foschia.Conversion fun(value: any): any, string?

---@param choices table<any, any>
---@return foschia.Conversion
local function among(choices)
  local shown = {}
  for choice in pairs(choices) do
    shown[#shown + 1] = tostring(choice)
  end
  table.sort(shown, lists.natural_order)
  return function(value)
    return choices[value], table.concat(shown, ", ")
  end
end

---@type foschia.Conversion
local function positive(value)
  return type(value) == "number" and value > 0 and value < math.huge and value or nil,
    "a number above 0"
end

---@type foschia.Conversion
local function plain(value)
  local is_finite = type(value) ~= "number" or math.abs(value) < math.huge
  if type(value) ~= "table" and is_finite then
    return value
  end
  return nil, "one finite value"
end

---@type foschia.Conversion
local function numbers(value)
  local list = {}
  for i, item in ipairs(type(value) == "table" and value or { false }) do
    if type(item) ~= "number" then
      return nil, "a list of numbers, such as [1, 2]"
    end
    list[i] = math.max(-ENDLESS, math.min(item, ENDLESS))
  end
  return list
end

---@type foschia.Conversion
local function range(value)
  local ends, domain = numbers(value)
  table.sort(ends or {})
  if ends and #ends == 2 and ends[2] == ENDLESS then
    ends[2] = nil -- or the IBSI's volume histogram would span up to it
  end
  return ends, domain
end

---PyRadiomics wants more pixels than the number given.
---@type foschia.Conversion
local function exceeded(value)
  return math.type(value) == "integer" and value > 0 and value + 1 or nil, "a whole number above 0"
end

---PyRadiomics' own example writes NaN as the word nan.
---@type foschia.Conversion
local function number_or_nan(value)
  if type(value) == "string" and value:lower():find "^%.?nan$" then
    return "nan"
  end
  return type(value) == "number" and math.abs(value) < math.huge and tostring(value) or nil,
    "a number, or nan"
end

local boolean = among { [true] = true, [false] = false }

---For each key: our parameter, and the conversion. Those without a parameter change no number, or
---are for whoever brings the mask. PyRadiomics itself no longer reads enableCExtensions or verbose.
---@type table<string, { [1]: string|false, [2]: foschia.Conversion }>
local SETTINGS = {
  additionalInfo = { false, boolean },
  binCount = { "bin_count", positive },
  binWidth = { "bin_width", positive },
  correctMask = { "correct_mask", boolean },
  distances = { "distances", numbers },
  enableCExtensions = { false, boolean },
  force2D = { "force_2d", boolean },
  force2Ddimension = { "force_2d_axis", among { [0] = "z", "y", "x" } },
  geometryTolerance = { false, positive },
  gldm_a = { "gldm_alpha", plain },
  gradientUseSpacing = { "gradient_spacing", boolean },
  initValue = { "outside", number_or_nan },
  interpolator = { "interpolator", among {
    sitkBSpline = "bspline", sitkLinear = "linear", sitkNearestNeighbor = "nearest",
    sitkGaussian = "gaussian", sitkHammingWindowedSinc = "hamming",
    sitkCosineWindowedSinc = "cosine", sitkWelchWindowedSinc = "welch",
    sitkLanczosWindowedSinc = "lanczos", sitkBlackmanWindowedSinc = "blackman",
    "nearest", "linear", "bspline", "gaussian",
    [6] = "hamming", [7] = "cosine", [8] = "welch", [9] = "lanczos", [10] = "blackman",
    [23] = "bspline", -- since SimpleITK 2.1
  } },
  kernelRadius = { "radius", positive },
  label = { "label", positive },
  label_channel = { false, plain },
  lbp2DMethod = { "lbp2d_method", plain },
  lbp2DRadius = { "lbp2d_radius", positive },
  lbp2DSamples = { "lbp2d_samples", plain },
  lbp3DIcosphereRadius = { "lbp3d_radius", positive },
  lbp3DIcosphereSubdivision = { "lbp3d_subdivisions", plain },
  lbp3DLevels = { "lbp3d_levels", plain },
  level = { "wavelet_levels", plain },
  maskedKernel = { "masked", boolean },
  minimumROIDimensions = { "min_dimensions", plain },
  minimumROISize = { "min_size", exceeded },
  normalize = { "normalize", boolean },
  normalizeScale = { "normalize_scale", positive },
  padDistance = { "padding", plain },
  preCrop = { "crop", boolean },
  removeOutliers = { "normalize_clip", positive },
  resampledPixelSpacing = { "resample", numbers },
  resegmentMode = { "resegment_mode", plain },
  resegmentRange = { "resegment", range },
  resegmentShape = { "resegment_shape", boolean },
  sigma = { "sigma", numbers },
  start_level = { "wavelet_start", plain },
  symmetricalGLCM = { false, among { [true] = true } },
  verbose = { false, boolean },
  voxelArrayShift = { "shift", plain },
  voxelBased = { false, boolean },
  voxelBatch = { false, plain },
  wavelet = { "wavelet", plain },
  weightingNorm = { "weighting", among {
    no_weighting = "equal", manhattan = "manhattan", euclidean = "euclidean", infinity = "infinity",
  } },
}

---For each image type, the parameters of its filter.
local IMAGES = {
  Original = {}, Square = {}, SquareRoot = {}, Logarithm = {}, Exponential = {},
  LoG = { sigma = true },
  Wavelet = { wavelet = true, wavelet_levels = true, wavelet_start = true },
  Gradient = { gradient_spacing = true },
  LBP2D = { lbp2d_method = true, lbp2d_radius = true, lbp2d_samples = true },
  LBP3D = { lbp3d_levels = true, lbp3d_radius = true, lbp3d_subdivisions = true },
}
local OF_MAPS = lists.positions { "initValue", "kernelRadius", "maskedKernel", "voxelBatch" }
local PER_IMAGE = { bin_width = true, bin_count = true, shift = true }
local CLASSES = lists.positions {
  "shape", "shape2D", "firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm",
}

---@class foschia.Translation
---@field path string?
---@field notes string[]? only for a script, which may enable what gives nothing, or nothing at all
---@field params table
---@field origins table<string, string> where each parameter came from, as "FILE:LINE: KEY"
local Translation = {}
Translation.__index = Translation

---@param pair table
---@return string
function Translation:place(pair)
  return (self.path and ("%s:%d: "):format(self.path, pair.line) or "") .. files.printable(pair.key)
end

---The pairs under a key, each of which must be one of `known`.
---@param pair table
---@param known table<string, any>
---@return table[]
function Translation:pairs_under(pair, known)
  if pair.node.items or pair.node.value ~= nil then
    check.fail("%s must hold lines of the form key: value", self:place(pair))
  end
  for _, inner in ipairs(pair.node.pairs or {}) do
    if not known[inner.key] then
      local names = lists.sorted_keys(known)
      check.fail("%s is not supported in %s%s", self:place(inner), pair.key,
        #names <= 8 and "; it may hold " .. table.concat(names, ", ")
        or check.suggestion(inner.key, names))
    end
  end
  return pair.node.pairs or {}
end

---@param node foschia.YamlNode
---@return any
local function value_of(node)
  if node.items then
    return lists.map(node.items, function(item) return item.value or false end)
  end
  return node.pairs and { false } or node.value
end

---@param pair table a setting
---@return string|false parameter
---@return any value nil where the file leaves it empty
function Translation:convert(pair)
  local parameter, conversion = table.unpack(SETTINGS[pair.key])
  local given = value_of(pair.node)
  if pair.key == "label_channel" and not self.notes then
    conversion = among { [0] = true }
  end
  if given == nil then
    return parameter, nil
  end
  local value, domain = conversion(given)
  if value == nil then
    check.fail("%s: %s is not supported; it may be %s", self:place(pair),
      type(given) == "table" and "this" or files.printable(tostring(given)), domain)
  end
  return parameter, value
end

---@param pair table
---@param parameter string
---@param value any
function Translation:set(pair, parameter, value)
  self.params[parameter], self.origins[parameter] = value, self:place(pair)
end

---@param section table
---@param known table<string, any>? its keys; by default, any setting
function Translation:setting(section, known)
  local interpolates = true
  for _, pair in ipairs(self:pairs_under(section, known or SETTINGS)) do
    local parameter, value = self:convert(pair)
    if parameter and value ~= nil then
      self:set(pair, parameter, value)
    elseif parameter == "interpolator" then
      interpolates = false
    end
  end
  self.params.resample = interpolates and self.params.resample or nil
end

---@param section table
function Translation:voxelSetting(section)
  self:setting(section, OF_MAPS)
end

---@param image table its pair
---@return table? binning its own, if it has any
function Translation:image_settings(image)
  local binning = {}
  for _, pair in ipairs(self:pairs_under(image, SETTINGS)) do
    local parameter, value = self:convert(pair)
    if parameter and IMAGES[image.key][parameter] then
      self:set(pair, parameter, value)
    elseif parameter and PER_IMAGE[parameter] and value then
      -- In PyRadiomics a count wins over a width, wherever either is given.
      binning.bin_count = binning.bin_count or self.params.bin_count or 0
      binning[parameter], self.origins.per_image = value, self:place(pair)
    elseif parameter and value ~= nil
      and native.json_encode { value } ~= native.json_encode { self.params[parameter] } then
      check.fail("%s is not supported for one image type alone; move it to setting",
        self:place(pair))
    end
  end
  return next(binning) and binning
end

---@param section table
function Translation:imageType(section)
  local images, per_image = {}, {}
  for _, pair in ipairs(self:pairs_under(section, IMAGES)) do
    local name, binning = pair.key:lower(), self:image_settings(pair)
    if name ~= "log" or #(self.params.sigma or {}) > 0 then
      images[#images + 1], per_image[name] = name, binning
    else
      local problem = self:place(pair)
        .. " gives no image without a sigma, such as sigma: [1.0, 3.0]"
      table.insert(self.notes or check.fail("%s", problem), problem)
    end
  end
  if #images > 0 or self.notes then
    self:set(section, "images", images)
    self.params.per_image = per_image
  end
end

---@param section table
function Translation:featureClass(section)
  local features = {}
  for _, pair in ipairs(self:pairs_under(section, CLASSES)) do
    if pair.node.pairs or pair.node.value ~= nil then
      check.fail("%s must list features, or be empty for all of them", self:place(pair))
    end
    local names = lists.map(pair.node.items or {}, function(item)
      return pair.key .. "_" .. files.printable(tostring(item.value))
    end)
    features = lists.join(features, #names > 0 and names or { pair.key })
  end
  if #features > 0 or self.notes then
    self:set(section, "features", lists.distinct(features))
  end
end

---@param tree foschia.YamlNode
---@param path string? of its file
---@param notes string[]? for a script; gains a line on whatever is enabled in vain
---@return table params with PyRadiomics' defaults where they differ from ours
---@return table<string, string> origins
function pyradiomics.translate(tree, path, notes)
  local self = setmetatable({
    path = path,
    notes = notes,
    params = { normalize = false, normalize_scale = 1, bin_width = 25, shift = 0, label = 1,
      one_slice_3d = true },
    origins = {},
  }, Translation)
  local order = { "setting", "voxelSetting", "imageType", "featureClass" }
  local root, sections = { key = "the file", line = 1, node = tree }, {}
  for _, pair in ipairs(self:pairs_under(root, lists.positions(order))) do
    sections[pair.key] = pair
  end
  for _, name in ipairs(order) do
    if sections[name] then
      self[name](self, sections[name])
    end
  end
  return self.params, self.origins
end

---@param message string
---@return string message with PyRadiomics' names for our parameters
function pyradiomics.respell(message)
  local keys = {}
  for key, setting in pairs(SETTINGS) do
    if setting[1] and setting[1]:find "_" then -- the others are also plain words
      keys[setting[1]] = key
    end
  end
  return (message:gsub("%f[^%s(][%l%d_]+%f[%s,;:)\0]", keys))
end

return pyradiomics

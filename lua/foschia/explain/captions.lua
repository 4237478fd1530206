-- Features in plain words. The words are their extractors' own; this fills in what only the data
-- knows: the names of regions and sequences, and the unit of length.
local native = require "foschia.native"
local outlining = require "foschia.data.outlining"
local request = require "foschia.data.request"

local captions = {}

---@class foschia.Caption
---@field label string?
---@field unit string?
---@field zone string? where the feature is measured
---@field reference string? what that is compared with, or is a share of

---The one feature of an image that no extractor makes.
---@type foschia.Caption
local CERTAINTY =
  { label = "certainty of the segmenter that it found a lesion", zone = "the outline" }

---@param region string?
---@return string
function captions.region(region)
  return region and ('the region "%s"'):format(region) or "the lesion"
end

---@param given foschia.Inspected
---@param length string
---@param region string?
---@return foschia.Caption
local function filled(given, length, region)
  local marks = { region = region or captions.region(given.region), mm = length }
  local function fill(text)
    return text and (text:gsub("{(%l+)}", marks))
  end
  local label = fill(given.label)
  if label and given.sequence then
    label = ("%s, in %s"):format(label, given.sequence)
  end
  return { label = label, unit = fill(given.unit), zone = fill(given.zone),
    reference = fill(given.reference) }
end

---No image is read, so this serves a table of the model's features too.
---@param stages foschia.Spec[] those of a model that take images
---@param reading foschia.Reading
---@param first_image { dimensions: 2|3, has_depth: boolean? }?
---@param features string[]
---@param region string? what to call any region, in place of its name
---@return table<string, foschia.Caption> captions of those features that have one
function captions.of(stages, reading, first_image, features, region)
  local sorted = request.sort(stages)
  local found = { [outlining.CERTAINTY] = sorted.segmenter and CERTAINTY }
  local no_cases = { name = "", source = "", count = 0, ids = {}, from = {}, notes = {},
    reading = reading, first_image = first_image or { dimensions = reading.dimensions or 2 } }
  for name, given in pairs((native.inspect(request.new(no_cases, sorted, 1, 0), features))) do
    found[name] = filled(given, reading.has_spacing == false and "px" or "mm", region)
  end
  return found
end

return captions

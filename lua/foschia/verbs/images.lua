-- The verb whose pipeline ends in a table: extract.
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local options = require "foschia.verbs.options"
local pipeline = require "foschia.pipeline.pipeline"
local plugins = require "foschia.plugins.plugins"

local images = {}

---@param data foschia.Dataset
---@param purpose foschia.Purpose?
---@return foschia.Cases
function images.open(data, purpose)
  local cases = dataset.open_aloud(data, purpose)
  if not dataset.has_images(cases) then
    check.fail("%s: there is no column 'image' to extract features from", cases.source)
  end
  return cases
end

local ONE = check.made_by "extractor"

---@type foschia.Validator
local EXTRACTORS = {
  domain = ONE.domain .. ", or a list of those",
  accepts = function(value)
    if ONE.accepts(value) or type(value) ~= "table" then
      return ONE.accepts(value)
    end
    for key, item in pairs(value) do
      if math.type(key) ~= "integer" or key > #value or not ONE.accepts(item) then
        return false
      end
    end
    return #value > 0
  end,
}

---@class foschia.ExtractOptions
---@field data foschia.Dataset
---@field extractor foschia.Spec|foschia.Spec[]|nil radiomics by default; several stand side by side

---@param given foschia.ExtractOptions
---@return foschia.Table features
---@return string[] ids
function images.extract(given)
  given = options.checked("extract", given, { "data" }, { extractor = EXTRACTORS })
  local chosen = given.extractor or plugins.configure("extractor", "radiomics")
  local whole = pipeline.on_images("fos.extract", ONE.accepts(chosen) and { chosen } or chosen)
  local cases = images.open(given.data)
  local extracted = extraction.run(cases, whole.stages)
  failures.refuse(cases, extracted, "no table was made")
  return extracted.features, cases.ids
end

return images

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

---@param given { data: foschia.Dataset, extractor: foschia.Spec? } radiomics by default
---@return foschia.Table features
---@return string[] ids
function images.extract(given)
  given = options.checked("extract", given, { "data" }, { extractor = check.made_by "extractor" })
  local whole = pipeline.on_images("fos.extract",
    { given.extractor or plugins.configure("extractor", "radiomics") })
  local cases = images.open(given.data)
  local extracted = extraction.run(cases, whole.stages)
  failures.refuse(cases, extracted, "no table was made")
  return extracted.features, cases.ids
end

return images

-- The verb whose pipeline ends in a table: extract.
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local lists = require "foschia.base.lists"
local options = require "foschia.verbs.options"
local pipeline = require "foschia.pipeline.pipeline"
local plugins = require "foschia.plugins.plugins"

local images = { USUAL_EXTRACTOR = "radiomics" }

-- Segmenters and their models bring most of the library, so they load only when one is named.
---@type foschia.Validator
images.OUTLINES = setmetatable({}, { __index = function(_, field)
  return require("foschia.verbs.outlines").validator[field]
end })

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

---Unless the user says which images are meant, they are those that the segmenter learnt from.
---@param data foschia.Dataset
---@param named any what `outlines` may name
---@return foschia.Spec[] stages the segmenter, after the filters that serve it
---@return foschia.Cases
function images.open_for_segmenter(data, named)
  local stages, saved =
    require("foschia.verbs.outlines").segmenter(named, require("foschia.verbs.studies").fit)
  local how = saved and saved.reading or {}
  local follows_model = (how.channel or how.sequences) and not (data.channel or data.sequences)
  local cases = images.open(data, follows_model and { reading =
    { channel = how.channel, sequences = how.sequences, colour = how.colour } } or nil)
  require("foschia.pipeline.borrowing").require_sequences(cases, stages)
  return stages, cases
end

---@param data foschia.Dataset
---@param extractors foschia.Spec[]
---@param named any? the segmenter that finds their regions, in place of the masks
---@return foschia.Spec[] stages
---@return foschia.Cases
function images.open_for_extractors(data, extractors, named)
  local whole = pipeline.on_images("fos.extract", extractors)
  if not named then
    return whole.stages, images.open(data)
  elseif not pipeline.outlined_by(whole, {}) then
    check.fail "outlines= has no effect, since no extractor reads a mask; remove it"
  end
  local stages, cases = images.open_for_segmenter(data, named)
  if pipeline.learns_from_images(pipeline.with(whole, stages)) then
    check.fail "extracting trains no segmenter. Give outlines= a model that has one, or cheng2015"
  end
  return lists.join(stages, whole.stages), cases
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
---@field outlines string|foschia.Spec|foschia.KeptModel|nil what outlines lesions, instead of masks

---@param given foschia.ExtractOptions
---@return foschia.Table features
---@return string[] ids
function images.extract(given)
  given = options.checked("extract", given, { "data" },
    { extractor = EXTRACTORS, outlines = images.OUTLINES })
  local chosen = given.extractor or plugins.configure("extractor", images.USUAL_EXTRACTOR)
  local stages, cases = images.open_for_extractors(given.data,
    ONE.accepts(chosen) and { chosen } or chosen, given.outlines)
  local extracted = extraction.run(cases, stages)
  failures.refuse(cases, extracted, "no table was made")
  return extracted.features, cases.ids
end

return images

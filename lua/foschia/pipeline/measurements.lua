-- A data set's cases with their features, each set of which is extracted once.
local borrowing = require "foschia.pipeline.borrowing"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local passes = require "foschia.data.passes"
local pipeline = require "foschia.pipeline.pipeline"
local spacing = require "foschia.data.spacing"

local measurements = {}

---@class foschia.Measurements
---@field cases foschia.Cases
---@field consequence string what becomes of the run if a case cannot be read
---@field extracted foschia.Extracted[] so far
---@field private by_key table<string, foschia.Extracted>
local Measurements = {}
Measurements.__index = Measurements

---@param cases foschia.Cases
---@param consequence string
---@return foschia.Measurements
function measurements.new(cases, consequence)
  return setmetatable({ cases = cases, consequence = consequence, extracted = {}, by_key = {} },
    Measurements)
end

---@private
---@param set foschia.FeatureSet
---@return string
function Measurements:key(set)
  local lacks_columns = set.images_only and dataset.clinical_features(self.cases)[1] ~= nil
  return native.json_encode { set.stages, lacks_columns or false }
end

---Extracts several sets of features together.
---@param sets foschia.FeatureSet[]
---@param control foschia.FeatureSet? one more, for which no data is ever refused
---@return foschia.Table[] of each set
---@return foschia.Table? of the control, unless a case failed it
function Measurements:extract_all(sets, control)
  local cases, wanted, is_wanted, of_control = self.cases, {}, {}, nil
  for _, set in ipairs(sets) do
    local key = self:key(set)
    if not self.by_key[key] and not is_wanted[key] then
      wanted[#wanted + 1], is_wanted[key] = set, true
    end
  end
  for _, pass in ipairs(passes.plan(cases, lists.join(wanted, { control }))) do
    local found = passes.run(cases, pass)
    if pass[#pass] == control then
      table.remove(pass)
      local last = table.remove(found)
      of_control = not last.failures[1] and last.features or nil
      -- The control needs grey images, where an extractor may take any channels.
      if pass[1] and not of_control and passes.reads_a_failed_case(cases, pass, last) then
        found = passes.run(cases, pass)
      end
    end
    for position, extracted in ipairs(found) do
      failures.refuse(cases, extracted, self.consequence)
      spacing.require_alike(cases, extracted)
      self.by_key[self:key(pass[position])] = extracted
      table.insert(self.extracted, extracted)
    end
  end
  return lists.map(sets, function(set) return self.by_key[self:key(set)].features end), of_control
end

---@param set foschia.FeatureSet
---@return foschia.Table
function Measurements:extract(set)
  return (self:extract_all { set })[1]
end

---What every extraction tells of each row's image; nothing before the first, or for a table.
---@return { image_hashes: string[]?, perceptual_hashes: string[]?, tones: foschia.Tones[]? }
function Measurements:images()
  return self.extracted[1] or {}
end

---The features that a model reads, from the images or else from the columns.
---@param model string what messages call it
---@param stages foschia.Spec[] those of its stages that take images
---@param inputs string[]
---@param categorical string[]
---@return foschia.Table
function Measurements:inputs(model, stages, inputs, categorical)
  local cases = self.cases
  if dataset.has_images(cases) then
    if #stages == 0 then
      check.fail("%s was fitted on a feature table, so it does not know how to get features from "
        .. "images. Give it a table that was made in the same way, or fit on the images", model)
    end
    return self:extract { stages = stages }:take(nil, inputs)
  elseif extraction.columns(stages):picture_side() then
    check.fail("%s looks at pictures, and %s is a feature table. Give it the images", model,
      cases.source)
  end
  local found, features = pcall(dataset.features_named, cases, inputs, categorical)
  return found and features or check.fail("%s%s", features,
    #stages > 0 and ". The model can extract its features from the images" or "")
end

---A saved model's inputs. A table need not have the columns that no rule reads.
---@param saved foschia.Saved
---@return foschia.Table
---@return boolean is_whole false if it has only the features in the rules
function Measurements:saved_inputs(saved)
  local stages = pipeline.feature_set(saved.pipeline).stages
  if dataset.has_images(self.cases) then
    borrowing.require_sequences(self.cases, stages, saved.reading)
  end
  local found, features =
    pcall(self.inputs, self, saved.path, stages, saved.inputs, saved.categorical)
  if found then
    return features, true
  end
  local used =
    not dataset.has_images(self.cases) and model_file.features_in_rules(saved, saved.truth)
  return self:inputs(saved.path, stages, used or error(features, 0), saved.categorical), false
end

---All that a saved model's extractors give.
---@param saved foschia.Saved
---@return foschia.Table? features nil for a feature table
function Measurements:extracted_for(saved)
  if not dataset.has_images(self.cases) then
    return nil
  end
  return self:extract { stages = pipeline.feature_set(saved.pipeline).stages }
end

---As pipeline.transform, with the data set's name on a refusal.
---@param fitted foschia.Fitted
---@param features foschia.Table
---@param origins foschia.Origins
---@return foschia.Table
function Measurements:transform(fitted, features, origins)
  local done, result = pcall(pipeline.transform, fitted, features, origins)
  return done and result or check.fail("%s: %s", self.cases.source, result)
end

return measurements

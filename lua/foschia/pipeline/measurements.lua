-- A data set's cases with their features, each set of which is extracted once.
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local passes = require "foschia.data.passes"
local pipeline = require "foschia.pipeline.pipeline"
local spacing = require "foschia.data.spacing"
local spelling = require "foschia.data.spelling"

local measurements = {}

---@class foschia.Measurements
---@field cases foschia.Cases
---@field outcome string what becomes of the run if a case cannot be read
---@field extracted foschia.Extracted[] so far
---@field private by_key table<string, foschia.Extracted>
local Measurements = {}
Measurements.__index = Measurements

---@param cases foschia.Cases
---@param outcome string
---@return foschia.Measurements
function measurements.new(cases, outcome)
  return setmetatable({ cases = cases, outcome = outcome, extracted = {}, by_key = {} }, Measurements)
end

---@private
---@param set foschia.FeatureSet
---@return string
function Measurements:key(set)
  local lacks_columns = set.images_only and dataset.clinical_features(self.cases)[1] ~= nil
  return native.json_encode { set.extractors, lacks_columns or false }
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
      extraction.refuse_failures(cases, extracted, self.outcome)
      spacing.require_alike(cases, extracted)
      self.by_key[self:key(pass[position])] = extracted
      table.insert(self.extracted, extracted)
    end
  end
  return lists.map(sets, function(set) return self.by_key[self:key(set)].features end), of_control
end

---@param extractors foschia.Spec[]
---@return foschia.Table
function Measurements:extract(extractors)
  return (self:extract_all { { extractors = extractors } })[1]
end

---@return string[]? of each row, once something has been extracted
function Measurements:image_hashes()
  return self.extracted[1] and self.extracted[1].image_hashes
end

---@return string[]? likewise
function Measurements:perceptual_hashes()
  return self.extracted[1] and self.extracted[1].perceptual_hashes
end

---The features that a model reads, from the images or else from the columns.
---@param model string what messages call it
---@param extractors foschia.Spec[]
---@param inputs string[]
---@param categorical string[]
---@return foschia.Table
function Measurements:inputs(model, extractors, inputs, categorical)
  local cases = self.cases
  if dataset.has_images(cases) then
    if #extractors == 0 then
      check.fail("%s was fitted on a feature table, so it does not know how to get features from "
        .. "images. Give it a table that was made in the same way, or fit on the images", model)
    end
    return self:extract(extractors):take(nil, inputs)
  elseif extraction.columns(extractors):picture_side() then
    check.fail("%s looks at pictures, and %s is a feature table. Give it the images", model,
      cases.source)
  end
  local found, features = pcall(dataset.features_named, cases, inputs, categorical)
  return found and features or check.fail("%s%s", features,
    #extractors > 0 and ". The model can extract its features from the images" or "")
end

---A saved model's inputs. A table need not have the columns that no rule reads.
---@param path string what messages call the model
---@param saved foschia.Saved
---@return foschia.Table
---@return boolean is_whole false if it has only the features in the rules
function Measurements:saved_inputs(path, saved)
  local found, features =
    pcall(self.inputs, self, path, saved.extractors, saved.inputs, saved.categorical)
  if found then
    return features, true
  end
  local used = not dataset.has_images(self.cases) and model_file.features_in_rules(saved)
  return self:inputs(path, saved.extractors, used or error(features, 0), saved.categorical), false
end

---@param transformers foschia.Spec[] those that will get the rows
---@return foschia.Origins
function Measurements:origins(transformers)
  local cases, needy = self.cases, lists.filter(transformers, native.needs_sites)[1]
  local origins = { clinical = dataset.clinical_features(cases) }
  if needy and not cases.sites then
    check.fail("%s: transformer.%s needs each case's site. Add a column 'site', or name the one "
      .. "that holds it, as in site=hospital", cases.source, needy.plugin)
  elseif needy or cases.sites and not lists.positions(cases.sites)[""] then
    local of_row, names = labels.number(cases, cases.sites, "site")
    -- A model finds its sites by name, so 1 and 01 need the same one in every file.
    origins.sites = lists.pick(lists.map(names, function(name)
      return name:find "^[%d.,]+$" and spelling.key(name) or name
    end), of_row)
  end
  return origins
end

---As pipeline.preprocess, with the data set's name on a refusal.
---@param cases foschia.Cases
---@param fitted foschia.Preprocessing
---@param features foschia.Table
---@param origins foschia.Origins
---@return foschia.Table
function measurements.preprocess(cases, fitted, features, origins)
  local done, result = pcall(pipeline.preprocess, fitted, features, origins)
  return done and result or check.fail("%s: %s", cases.source, result)
end

return measurements

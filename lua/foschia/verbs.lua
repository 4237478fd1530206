-- Extracting features and predicting classes, outside a study.
local arguments = require "foschia.arguments"
local check = require "foschia.check"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local lists = require "foschia.lists"
local model_file = require "foschia.model_file"
local places = require "foschia.data.places"
local plugins = require "foschia.plugins"
local predictions = require "foschia.predictions"
local progress = require "foschia.progress"

local verbs = {}

local DATA = check.required(check.made_by "dataset")

---@param data foschia.Dataset
---@return foschia.Cases
local function open(data)
  local cases = dataset.open(data)
  for _, note in ipairs(cases.notes) do
    progress.say("%s", note)
  end
  return cases
end

---@param data foschia.Dataset
---@return foschia.Cases
function verbs.open_images(data)
  arguments.refuse_unread()
  local cases = open(data)
  if not dataset.has_images(cases) then
    check.fail("%s: there is no column 'image' to extract features from", cases.source)
  end
  return cases
end

---@param options { data: foschia.Dataset, extractor: foschia.Spec? } radiomics by default
---@return foschia.Table features
---@return string[] ids
function verbs.extract(options)
  options = check.options("fos.extract", options,
    { data = DATA, extractor = check.made_by "extractor" })
  local cases = verbs.open_images(options.data)
  local extracted =
    extraction.run(cases, { options.extractor or plugins.configure("extractor", "radiomics") })
  extraction.refuse_failures(cases, extracted, "no table was made")
  return extracted.features, cases.ids
end

---@param saved foschia.Saved
---@param path string where it came from
---@param data foschia.Dataset
---@return foschia.Table
---@return foschia.Cases
function verbs.features_for(saved, path, data)
  arguments.refuse_unread()
  local cases = open(data)
  local features
  if not dataset.has_images(cases) then
    if extraction.columns(saved.extractors):picture_side() then
      check.fail("%s looks at pictures, and %s is a feature table. Give it the images", path,
        cases.source)
    end
    local found
    found, features = pcall(cases.columns.features_named, cases.columns, saved.features,
      saved.categorical)
    if not found then
      check.fail("%s%s", features,
        #saved.extractors > 0 and ". The model can extract its features from the images" or "")
    end
  elseif #saved.extractors == 0 then
    check.fail("%s was fitted on a feature table, so it does not know how to get features from "
      .. "images. Give it a table that was made in the same way, or fit on the images", path)
  else
    local extracted = extraction.run(cases, saved.extractors)
    extraction.refuse_failures(cases, extracted, "nothing was predicted")
    features = extracted.features:take(nil, saved.features)
  end
  places.report_gaps(cases, features)
  if saved.synthetic then
    progress.say "This model was fitted on synthetic data."
  end
  return features, cases
end

---@param path string
---@param data foschia.Dataset
---@return foschia.Scores
---@return foschia.Cases
---@return string[] classes
function verbs.score(path, data)
  local saved = model_file.load(path)
  local features, cases = verbs.features_for(saved, path, data)
  return saved.model:apply(features), cases, saved.classes
end

---@class foschia.Prediction
---@field id string
---@field predicted string the class, or "(uncovered)"
---@field uncovered boolean
---@field scores table<string, number> by class

---@param options { model: string, data: foschia.Dataset }
---@return foschia.Prediction[]
function verbs.predict(options)
  options = check.options("fos.predict", options,
    { model = check.required(check.text), data = DATA })
  local scores, cases, classes = verbs.score(options.model, options.data)
  return lists.map(cases.ids, function(id, row)
    local values, by_class = { scores:row(row) }, {}
    for index, class in ipairs(classes) do
      by_class[class] = values[index + 1]
    end
    local predicted = classes[values[1]] or predictions.UNCOVERED
    return { id = id, predicted = predicted, uncovered = values[1] == 0, scores = by_class }
  end)
end

return verbs

-- Extracting features and predicting classes, outside a study.
local arguments = require "foschia.arguments"
local check = require "foschia.check"
local conformal = require "foschia.statistics.conformal"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local intake = require "foschia.intake"
local labels = require "foschia.data.labels"
local lists = require "foschia.lists"
local model_file = require "foschia.model_file"
local options = require "foschia.options"
local patients = require "foschia.patients"
local pipeline = require "foschia.pipeline"
local places = require "foschia.data.places"
local plugins = require "foschia.plugins"
local predictions = require "foschia.predictions"
local progress = require "foschia.progress"
local roles = require "foschia.data.roles"
local spelling = require "foschia.data.spelling"

local verbs = {}

local DATA = check.required(check.made_by "dataset")

---@param data foschia.Dataset
---@param reading table?
---@return foschia.Cases
local function open(data, reading)
  local cases = dataset.open(data, { reading = reading })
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

---@param given { data: foschia.Dataset, extractor: foschia.Spec? } radiomics by default
---@return foschia.Table features
---@return string[] ids
function verbs.extract(given)
  given = check.options("fos.extract", given,
    { data = DATA, extractor = check.made_by "extractor" })
  local cases = verbs.open_images(given.data)
  local extracted =
    extraction.run(cases, { given.extractor or plugins.configure("extractor", "radiomics") })
  extraction.refuse_failures(cases, extracted, "no table was made")
  return extracted.features, cases.ids
end

---The cases' features as the model's learner sees them.
---@param saved foschia.Saved
---@param path string where it came from
---@param data foschia.Dataset
---@return foschia.Table
---@return foschia.Cases
function verbs.features_for(saved, path, data)
  arguments.refuse_unread()
  local cases = open(roles.recall(data, saved.roles), saved.reading)
  local source = intake.new(cases, "nothing was predicted")
  local origins = source:origins(pipeline.transformers(saved.stages))
  local features = source:saved_inputs(path, saved)
  places.report_gaps(cases, features)
  if saved.synthetic then
    progress.say "This model was fitted on synthetic data."
  end
  if saved.transformers[1] then
    features:set_groups(cases.patients and spelling.number(cases.patients) or labels.groups(cases))
    features = intake.preprocess(cases, saved, features, origins)
    for _, note in ipairs(pipeline.adaptations(saved, origins)) do
      progress.say("%s", note)
    end
  end
  return features, cases
end

---@class foschia.PredictOptions
---@field model string a model file, or the run folder of a fit
---@field data foschia.Dataset
---@field coverage number? of the prediction sets
---@field per "case"|"patient"?
---@field adapt boolean?

---@class foschia.Answered
---@field classes string[]
---@field level "cases"|"patients"
---@field ids string[] of those
---@field scores foschia.Scores
---@field set_of (fun(scores: foschia.Scores, row: integer): integer[])? with a coverage

---@param given foschia.PredictOptions
---@return foschia.Answered
function verbs.score(given)
  given = options.checked("fos.predict", given, { model = check.required(check.text), data = DATA },
    { "adapt", "coverage", "per" })
  local saved = model_file.load(given.model, given.adapt)
  local coverage = model_file.coverage(saved, given.coverage)
  local features, cases = verbs.features_for(saved, given.model, given.data)
  local level = given.per == "patient" and "patients" or "cases"
  local answered = { classes = saved.classes, level = level, ids = cases.ids,
    scores = saved.model:apply(features) }
  if level == "patients" then
    if not cases.patients then
      check.fail("%s: per=patient needs a column 'patient'", cases.source)
    end
    local cases_of = patients.gather((labels.number(cases, cases.patients, "patient")))
    answered.ids = lists.map(cases_of, function(own) return cases.patients[own[1]] end)
    answered.scores = patients.pool(answered.scores, cases_of, #saved.classes)
  end
  if coverage then
    local calibrated = saved.calibration[level] or check.fail("%s was fitted without patients, so "
      .. "it has prediction sets for single cases only", saved.path)
    local warning = conformal.warning(calibrated, coverage)
    if warning then
      progress.say("%s", warning)
    end
    answered.set_of = conformal.sets(calibrated, coverage)
  end
  return answered
end

---@class foschia.Prediction
---@field id string
---@field predicted string the class, or "(uncovered)"
---@field uncovered boolean
---@field scores table<string, number> by class
---@field set string[]? with a coverage: the classes that cannot be ruled out

---@param given foschia.PredictOptions
---@return foschia.Prediction[]
function verbs.predict(given)
  local answered = verbs.score(given)
  local scores, classes, set_of = answered.scores, answered.classes, answered.set_of
  return lists.map(answered.ids, function(id, row)
    local values, by_class = { scores:row(row) }, {}
    for index, class in ipairs(classes) do
      by_class[class] = values[index + 1]
    end
    local predicted = classes[values[1]] or predictions.UNCOVERED
    return { id = id, predicted = predicted, uncovered = values[1] == 0, scores = by_class,
      set = set_of and lists.pick(classes, set_of(scores, row)) }
  end)
end

return verbs

-- Extracting features and predicting classes, outside a study.
local answers = require "foschia.pipeline.answers"
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local conformal = require "foschia.statistics.conformal"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local measurements = require "foschia.pipeline.measurements"
local model_file = require "foschia.pipeline.model_file"
local options = require "foschia.verbs.options"
local patients = require "foschia.outcome.patients"
local pipeline = require "foschia.pipeline.pipeline"
local places = require "foschia.data.places"
local plugins = require "foschia.plugins.plugins"
local progress = require "foschia.base.progress"
local roles = require "foschia.data.roles"
local spelling = require "foschia.data.spelling"

local verbs = {}

local DATA = check.required(check.made_by "dataset")

---@param data foschia.Dataset
---@param purpose foschia.Purpose?
---@return foschia.Cases
local function open(data, purpose)
  local cases = dataset.open(data, purpose)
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

---A saved model's answers for some cases.
---@param saved foschia.Saved
---@param path string where it came from
---@param data foschia.Dataset
---@param asked { answer: "sure"|"always"|nil, per: "case"|"patient"|nil }
---@return foschia.Answered
---@return foschia.Cases
---@return foschia.Table features as its learner sees them
function verbs.answer(saved, path, data, asked)
  arguments.refuse_unread()
  local cases = open(roles.recall(data, saved.roles),
    { reading = saved.reading, is_by_case = asked.per ~= "patient" and not saved.transformers[1] })
  local source = measurements.new(cases, "nothing was predicted")
  local origins = source:origins(pipeline.transformers(saved.stages))
  local features = source:saved_inputs(path, saved)
  places.report_gaps(cases, features)
  if saved.synthetic then
    progress.say "This model was fitted on synthetic data."
  end
  if saved.transformers[1] then
    features:set_groups(cases.patients and spelling.number(cases.patients) or labels.groups(cases))
    features = measurements.preprocess(cases, saved, features, origins)
    for _, note in ipairs(pipeline.adaptations(saved, origins)) do
      progress.say("%s", note)
    end
  end
  local extracted = dataset.has_images(cases) and source:extract(saved.extractors) or nil
  return answers.of(saved, features, extracted, asked.answer), cases, features
end

---@class foschia.PredictOptions
---@field model string a model file, or the run folder of a fit
---@field data foschia.Dataset
---@field coverage number? of the prediction sets
---@field per "case"|"patient"?
---@field answer "sure"|"always"? the latter gives a class even where the model would decline
---@field adapt boolean?

---@class foschia.Predicted: foschia.Answered
---@field level "cases"|"patients"
---@field ids string[] of those
---@field set_of (fun(row: integer): integer[])? with a coverage

---@param given foschia.PredictOptions
---@return foschia.Predicted
function verbs.score(given)
  given = options.checked("fos.predict", given, { model = check.required(check.text), data = DATA },
    { "adapt", "answer", "coverage", "per" })
  local saved = model_file.load(given.model, given.adapt)
  local coverage = model_file.coverage(saved, given.coverage)
  local answered, cases = verbs.answer(saved, given.model, given.data, given)
  local level, ids = given.per == "patient" and "patients" or "cases", cases.ids
  if level == "patients" then
    if not cases.patients then
      check.fail("%s: per=patient needs a column 'patient'", cases.source)
    end
    local cases_of = patients.gather((labels.number(cases, cases.patients, "patient")))
    ids = lists.map(cases_of, function(own) return cases.patients[own[1]] end)
    answered = answers.of_patients(answered, cases_of)
  end
  ---@cast answered foschia.Predicted
  answered.level, answered.ids = level, ids
  if coverage then
    local calibrated = saved.calibration[level] or check.fail("%s was fitted without patients, so "
      .. "it has prediction sets for single cases only", saved.path)
    local warning = conformal.warning(calibrated, coverage)
    if warning then
      progress.say("%s", warning)
    end
    local set_of = conformal.sets(calibrated, coverage)
    answered.set_of = function(row) return set_of(answered.trusted, row) end
  end
  return answered
end

---@class foschia.Prediction
---@field id string
---@field predicted string the class, or "(uncovered)", "(undecided)" or "(unfamiliar)"
---@field reason string? why the model declines, or would but for answer=always
---@field uncovered boolean the model gave no class any score
---@field scores table<string, number> by class
---@field set string[]? with a coverage: the classes that cannot be ruled out

---@param given foschia.PredictOptions
---@return foschia.Prediction[]
function verbs.predict(given)
  local answered = verbs.score(given)
  local scores, classes, set_of = answered.scores, answered.classes, answered.set_of
  return lists.map(answered.ids, function(id, row)
    local values, by_class, declined = { scores:row(row) }, {}, answered.declined[row]
    for index, class in ipairs(classes) do
      by_class[class] = values[index + 1]
    end
    return { id = id, predicted = answers.predicted(answered, row),
      reason = declined and declined.reason, uncovered = values[1] == 0, scores = by_class,
      set = set_of and lists.pick(classes, set_of(row)) }
  end)
end

return verbs

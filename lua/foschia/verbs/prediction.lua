-- A saved model's answers for new cases.
local adaptation = require "foschia.pipeline.adaptation"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local declining = require "foschia.pipeline.declining"
local files = require "foschia.base.files"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local measurements = require "foschia.pipeline.measurements"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local options = require "foschia.verbs.options"
local origins = require "foschia.pipeline.origins"
local outcomes = require "foschia.outcome.outcomes"
local pipeline = require "foschia.pipeline.pipeline"
local places = require "foschia.data.places"
local progress = require "foschia.base.progress"
local roles = require "foschia.data.roles"
local seen_file = require "foschia.pipeline.seen_file"
local spelling = require "foschia.data.spelling"

local prediction = {}

---@param saved foschia.Saved
---@param data foschia.Dataset
---@param asked { answer: "sure"|"always"|nil, per: "case"|"patient"|nil }
---@return foschia.Answered
---@return foschia.Cases
---@return foschia.Table features as its learner sees them
function prediction.answer(saved, data, asked)
  local cases = dataset.open_aloud(roles.recall(data, saved.roles),
    { reading = saved.reading, is_by_case = asked.per ~= "patient" and not saved.is_transformed })
  local source = measurements.new(cases, "nothing was predicted")
  local of_rows = origins.of(cases, (pipeline.needing(saved.pipeline, "sites")))
  local features = source:saved_inputs(saved)
  places.report_gaps(cases, features)
  if saved.synthetic then
    progress.say "This model was fitted on synthetic data."
  end
  if saved.is_transformed then
    features:set_groups(cases.patients and spelling.number(cases.patients) or labels.groups(cases))
    features = source:transform(saved, features, of_rows)
    for _, note in ipairs(adaptation.notes(saved.stages, of_rows)) do
      progress.say("%s", note)
    end
  end
  return declining.answer(saved, features, source, asked.answer), cases, features
end

---@class foschia.PredictOptions
---@field model string|foschia.KeptModel a model file, the run folder of a fit, or a fit's `model`
---@field data foschia.Dataset
---@field coverage number? of the prediction sets or intervals
---@field per "case"|"patient"?
---@field answer "sure"|"always"? the latter gives an answer even where the model would decline
---@field intervals boolean? of a rule base: also the type-2 interval of each class's score
---@field adapt boolean?
---@field weights string? where its pretrained weights are now

---@class foschia.Predicted: foschia.Answered
---@field level "cases"|"patients"
---@field ids string[] of those
---@field listing foschia.Listing

---@param given foschia.PredictOptions
---@return foschia.Predicted
function prediction.score(given)
  given = options.checked("predict", given,
    { "adapt", "answer", "coverage", "data", "intervals", "per", "weights" },
    { model = model_file.validator })
  local saved = model_file.load(given.model, given)
  local outcome, coverage = outcomes.of(saved.truth), model_file.coverage(saved, given.coverage)
  local add_intervals = given.intervals and outcome.answers.add_intervals
  if add_intervals and not native.plane_weights(saved.model) then
    check.fail("%s is a model of learner.%s, whose scores have no interval. Remove intervals=true, "
      .. "or fit rules with sets=interval", saved.path, saved.last.spec.plugin)
  end
  local answered, cases, features = prediction.answer(saved, given.data, given)
  if add_intervals then
    add_intervals(answered, saved.model, features)
  end
  local level, ids = given.per == "patient" and "patients" or "cases", cases.ids
  if level == "patients" then
    if not cases.patients then
      check.fail("%s: per=patient needs a column 'patient'", cases.source)
    end
    local cases_of = lists.groups((labels.number(cases, cases.patients, "patient")))
    ids = lists.map(cases_of, function(own) return cases.patients[own[1]] end)
    answered = outcome.answers.of_patients(answered, cases_of)
  end
  ---@cast answered foschia.Predicted
  answered.level, answered.ids = level, ids
  local calibrated = coverage and (saved.calibration[level] or check.fail("%s was fitted without "
    .. "patients, so it has prediction sets for single cases only", saved.path))
  local warning = coverage and outcome.sets.warning(calibrated, coverage)
  if warning then
    progress.say("%s", warning)
  end
  answered.listing = outcome.answers.listing(answered, calibrated, coverage)
  return answered
end

---@class foschia.Prediction
---@field id string
---@field predicted string|number the answer, or "(uncovered)", "(undecided)" or "(unfamiliar)"
---@field reason string? why the model declines, or would but for answer=always
---@field uncovered boolean no rule fires
---@field scores table<string, number>? by class
---@field risk number? of survival: the logarithm of the relative hazard
---@field set string[]? with a coverage: the classes that cannot be ruled out
---The ends of the type-reduced interval: of a number, or by class with `intervals`.
---@field left number|table<string, number>|nil
---@field right number|table<string, number>|nil
---@field low number? of a number with a coverage, the ends of the prediction interval
---@field high number?

---@param given foschia.PredictOptions
---@return foschia.Prediction[]
function prediction.predict(given)
  local answered = prediction.score(given)
  return lists.map(answered.ids, function(id, row)
    local made, declined = answered.listing.fields(row), answered.declined[row]
    made.id, made.reason = id, declined and declined.reason
    return made
  end)
end

---Writes the files of a model that was fitted without a folder.
---@param given { model: foschia.KeptModel, path: string }
function prediction.save(given)
  given = check.options("fos.save", given, {
    model = check.required { domain = "the `model` that fos.fit returns with out = false",
      accepts = check.made_by("model").accepts },
    path = check.required(check.text),
  })
  local model, path = given.model, given.path
  local texts = { [path] = model.text,
    [seen_file.path(path)] = model.seen and seen_file.encode(model.text, model.seen) }
  local beside = model_file.beside
  for position, file in ipairs(model.holder and beside(model.path) or {}) do
    texts[beside(path)[position]] = files.mode(file) and files.read(file, math.maxinteger)
  end
  for _, name in ipairs(lists.sorted_keys(texts)) do
    if files.mode(name) then
      check.fail("%s is there already, and a model is never overwritten. Name another file", name)
    end
  end
  files.make_folder(files.folder_of(files.absolute(path)))
  for name, text in pairs(texts) do
    files.write(name, text)
  end
end

return prediction

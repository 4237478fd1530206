-- Why each case got its answer: the rules that decided, or where a network looked.
local answers = require "foschia.outcome.classes.answers"
local blends = require "foschia.explain.blends"
local captions = require "foschia.explain.captions"
local cards = require "foschia.explain.card"
local check = require "foschia.base.check"
local conclusions = require "foschia.explain.conclusions"
local csv = require "foschia.base.csv"
local dataset = require "foschia.data.dataset"
local file_names = require "foschia.base.file_names"
local hazards = require "foschia.explain.hazards"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local options = require "foschia.verbs.options"
local pipeline = require "foschia.pipeline.pipeline"
local prediction = require "foschia.verbs.prediction"
local predictions = require "foschia.outcome.classes.predictions"
local progress = require "foschia.base.progress"
local query = require "foschia.base.query"
local reading = require "foschia.data.reading"
local reasons_of = require "foschia.explain.reasons"
local runs = require "foschia.run.run"
local words = require "foschia.explain.words"
local zones = require "foschia.explain.zones"

local explanation = {}

local TRANSFORMED = "Values are as the rules see them, after the model has transformed them."

---@class foschia.ExplainOptions
---@field model string|foschia.KeptModel a model file, the run folder of a fit, or a fit's `model`
---@field data foschia.Dataset
---@field adapt boolean?

---@class foschia.ShowOptions: foschia.ExplainOptions
---@field layer string? of a network
---@field weights string?
---@field out string? by default, a new folder if there are pictures

---@param saved foschia.Saved of rules, but for a rule base of classes
---@return { reasons: function, of_case: function }
local function explainer_of(saved)
  return saved.model:can_trace() and blends or saved.truth.outcome == "survival" and hazards
    or conclusions
end

---@param saved foschia.Saved
---@param data foschia.Dataset
---@param with_pictures boolean
---@return fun(id: string, row: integer): any reasons foschia.Reasons, NumberReasons or RiskReasons
---@return foschia.Cases
---@return table<string, foschia.Scale>? scales for the cards, which only a rule base of classes has
local function reason(saved, data, with_pictures)
  local is_blend = saved.model:can_trace() and saved.model:size().rules > 0
  if not (is_blend or native.plane_weights(saved.model)) then
    check.fail("%s is a model of learner.%s, %s. The summary.txt of its run describes it in words",
      saved.path, saved.last.spec.plugin, saved.model:size().rules > 0
        and "whose rules cannot be traced case by case" or "which has no fuzzy rules to show")
  end
  local answered, cases, features = prediction.answer(saved, data, {})
  local stages, has_images = pipeline.feature_set(saved.pipeline).stages, dataset.has_images(cases)
  local how = has_images and cases.reading or reading.resolve(data, saved.reading)
  local used = is_blend and features:names()
    or query.column(saved.model:save(saved.truth.classes).variables, "name")
  local captioned = captions.of(stages, how, cases.first_image, used)
  if is_blend or not saved.truth.classes then
    return explainer_of(saved).reasons(saved.model, answered, features, captioned), cases
  end
  local of_case, scales =
    reasons_of(saved.model, saved.truth.classes, features, answered.declined, captioned)
  local add_zones = has_images and zones(cases, stages, with_pictures)
  return function(id, row)
    local reasons = of_case(id, row)
    if add_zones then
      add_zones(reasons, row)
    end
    return reasons
  end, cases, scales
end

---@param given foschia.ExplainOptions of a rule base
---@return foschia.Reasons[]
function explanation.reasons(given)
  given = options.checked("explain", given, { "adapt", "data" }, { model = model_file.validator })
  local of_case, cases = reason(model_file.load(given.model, given), given.data, false)
  return lists.map(cases.ids, of_case)
end

---@param saved foschia.Saved
---@param given foschia.ShowOptions
---@param emit fun(...: string)
local function show_rules(saved, given, emit)
  if given.layer then
    check.fail "layer= has no effect here; remove it"
  end
  local of_case, cases, scales = reason(saved, given.data, true)
  if saved.is_transformed then
    progress.say(TRANSFORMED)
  end
  local has_images = scales ~= nil and dataset.has_images(cases)
  local in_words = scales and words.of_case or explainer_of(saved).of_case
  local run <close> = runs.open(given.out or has_images, "explain")
  local card_of = scales and has_images
    and cards(scales, saved.is_transformed and TRANSFORMED or nil)
  local names = file_names(cases.ids)
  for row, id in ipairs(cases.ids) do
    local reasons = of_case(id, row)
    local text = (row > 1 and "\n" or "") .. in_words(reasons)
    emit(text)
    run:append("reasons.txt", text)
    if card_of then
      run:write(names[row] .. ".svg", card_of(reasons))
    end
  end
  run:finish()
  progress.say("%sFor research, not for diagnosis.", run.path
    and ("The reasons%s are in %s. "):format(has_images and " and pictures" or "", run.path) or "")
end

---@param saved foschia.Saved
---@param given foschia.ShowOptions
---@param emit fun(...: string)
local function show_saliency(saved, given, emit)
  local answered, cases, features = prediction.answer(saved, given.data, {})
  ---@cast answered foschia.AnsweredClasses
  local scores, maps = saved.model:highlight(features, given.layer)
  local run <close> = runs.open(given.out or true, "explain")
  local cells, names = predictions.scores(saved.truth.classes, scores), file_names(cases.ids)
  emit(csv.row(lists.join({ "id" }, predictions.header(saved.truth.classes),
    { "peak_x", "peak_y", "overlay", "reason" })), "\n")
  for row, id in ipairs(cases.ids) do
    local png, x, y = native.overlay(features:picture(row), maps[row], features:picture_side())
    local overlay, declined = names[row] .. ".png", answered.declined[row]
    run:write(overlay, png)
    emit(csv.row { id, answers.predicted(answered, row) }, ",",
      native.csv_lines(cells, row, row):sub(1, -2), ",",
      csv.row { x or "", y or "", run:place(overlay), declined and declined.reason or "" }, "\n")
  end
  progress.say("The overlays are in %s. For research, not for diagnosis.", run.path)
end

---Writes a picture of each case, if it has an image.
---@param given foschia.ShowOptions
---@param emit fun(...: string) gets the text, case by case
---@param emit_words fun(text: string)? takes what is not CSV, in its place
function explanation.show(given, emit, emit_words)
  given = options.checked("explain", given, { "adapt", "data", "layer", "out", "weights" },
    { model = model_file.validator })
  runs.check(given.out)
  local saved = model_file.load(given.model, given)
  if saved.model:can_highlight() then
    show_saliency(saved, given, emit)
  else
    show_rules(saved, given, emit_words or emit)
  end
end

return explanation

-- Why each case got its class: the rules that decided, or where a network looked.
local answers = require "foschia.pipeline.answers"
local arguments = require "foschia.cli.arguments"
local card = require "foschia.explain.card"
local check = require "foschia.base.check"
local csv = require "foschia.base.csv"
local dataset = require "foschia.data.dataset"
local file_names = require "foschia.base.file_names"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local options = require "foschia.verbs.options"
local predictions = require "foschia.outcome.predictions"
local progress = require "foschia.base.progress"
local reasons_of = require "foschia.explain.reasons"
local run_folder = require "foschia.run.run_folder"
local settings = require "foschia.base.settings"
local verbs = require "foschia.verbs.verbs"
local words = require "foschia.explain.words"

local explain = {}

---@class foschia.ExplainOptions
---@field model string a model file, or the run folder of a fit
---@field data foschia.Dataset
---@field adapt boolean?

---@param given foschia.ExplainOptions
---@return foschia.Saved
local function load(given)
  given = options.checked("fos.explain", given,
    { model = check.required(check.text), data = check.required(check.made_by "dataset") },
    { "adapt" })
  return model_file.load(given.model, given.adapt)
end

---@param saved foschia.Saved
---@param given foschia.ExplainOptions
---@return fun(id: string, row: integer): foschia.Reasons
---@return foschia.Cases
local function reason(saved, given)
  if not native.plane_weights(saved.model) then
    check.fail("%s is a model of learner.%s, which has no fuzzy rules to show. The summary.txt of "
      .. "its run describes it in words", given.model, saved.learner.plugin)
  end
  local answered, cases, features = verbs.answer(saved, given.model, given.data, {})
  return reasons_of(saved.model, saved.classes, features, answered.declined), cases
end

---@param given foschia.ExplainOptions of a rule base
---@return foschia.Reasons[]
function explain.cases(given)
  local of_case, cases = reason(load(given), given)
  return lists.map(cases.ids, of_case)
end

---@param saved foschia.Saved
---@param given foschia.ExplainOptions
local function show_rules(saved, given)
  local of_case, cases = reason(saved, given)
  if saved.transformers[1] then
    progress.say "Values are as the rules see them, after the model has transformed them."
  end
  local has_images = dataset.has_images(cases)
  local folder = (has_images or settings.out) and run_folder.make(nil, "explain")
  local copy = folder and files.draft(folder .. "/reasons.txt")
  local picture <close> = has_images
    and require "foschia.explain.pictures" (cases, saved.extractors)
  local names = file_names(cases.ids)
  for row, id in ipairs(cases.ids) do
    local reasons = of_case(id, row)
    local text = (row > 1 and "\n" or "") .. words.of_case(reasons)
    files.print(text)
    if copy then
      copy:write(text)
    end
    if picture then
      files.write(("%s/%s.svg"):format(folder, names[row]), card(reasons, picture:of(row)))
    end
  end
  if copy then
    copy:finish()
  end
  progress.say("%sFor research, not for diagnosis.", folder
    and ("The reasons%s are in %s. "):format(has_images and " and pictures" or "", folder) or "")
end

---@param saved foschia.Saved
---@param given foschia.ExplainOptions
local function show_saliency(saved, given)
  local layer = arguments.take "layer"
  local answered, cases, features = verbs.answer(saved, given.model, given.data, {})
  local scores, maps = saved.model:highlight(features, layer)

  local folder, format = run_folder.make(nil, "explain"), predictions.formatter(saved.classes)
  files.print(csv.row(lists.join({ "id" }, predictions.header(saved.classes),
    { "peak_x", "peak_y", "overlay", "reason" })), "\n")
  local names = file_names(cases.ids)
  for row, id in ipairs(cases.ids) do
    local png, x, y = native.overlay(features:picture(row), maps[row], features:picture_side())
    local overlay = ("%s/%s.png"):format(folder, names[row])
    files.write(overlay, png)
    local declined = answered.declined[row]
    files.print(csv.cell(id), ",", format(scores, row, answers.predicted(answered, row)), ",",
      csv.row { x or "", y or "", overlay, declined and declined.reason or "" }, "\n")
  end
  progress.say("The overlays are in %s. For research, not for diagnosis.", folder)
end

---What the command does.
---@param given foschia.ExplainOptions
function explain.show(given)
  run_folder.check()
  local saved = load(given)
  local show = saved.model:can_highlight() and show_saliency or show_rules
  show(saved, given)
end

return explain

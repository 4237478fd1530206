local answers = require "foschia.outcome.classes.answers"
local arguments = require "foschia.cli.arguments"
local common = require "foschia.cli.commands.common"
local csv = require "foschia.base.csv"
local lists = require "foschia.base.lists"
local overrides = require "foschia.cli.overrides"
local prediction = require "foschia.verbs.prediction"
local predictions = require "foschia.outcome.classes.predictions"
local progress = require "foschia.base.progress"
local terminal = require "foschia.cli.terminal"

---@param given table
local function run(given)
  local options = overrides.options({ model = given.model, data = common.data_of(given.words) },
    overrides.OF_PREDICT)
  arguments.refuse_unread()
  local answered = prediction.score(options)
  local classes, set_of = answered.classes, answered.set_of
  local format = predictions.formatter(classes)
  terminal.print(csv.row(lists.join({ "id" }, predictions.header(classes),
    { "reason" }, set_of and { "set" })), "\n")
  common.print_rows(#answered.ids, function(row)
    local declined = answered.declined[row]
    return ("%s,%s,%s%s"):format(csv.cell(answered.ids[row]),
      format(answered.scores, row, declined and answers.predicted(answered, row)),
      declined and csv.cell(declined.reason) or "",
      set_of and "," .. csv.cell(predictions.set(classes, set_of(row))) or "")
  end)
  local counts = answers.count_declined(answered)
  for _, marker in ipairs(predictions.MARKERS) do
    if counts[marker] then
      progress.say("%d of %d %s %s %s; the column 'reason' says why.", counts[marker],
        #answered.ids, answered.level,
        answered.fallback and "get a class only because of answer=always, in place of"
          or "get no class, and are marked", marker)
    end
  end
end

---@type foschia.Command
return {
  summary = "Write a saved model's predictions as CSV.",
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
    parser:argument("words", "DATA, or IMAGE MASK; then coverage=0.9 for prediction sets, "
      .. "per=patient for a row a patient, answer=always for a class in every row, or "
      .. "adapt=true for an unseen site."):argname "DATA":args "+"
  end,
  run = run,
}

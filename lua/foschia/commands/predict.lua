---@param given table
local function run(given)
  local common = require "foschia.commands.common"
  local csv = require "foschia.csv"
  local lists = require "foschia.lists"
  local predictions = require "foschia.predictions"

  local answered =
    require("foschia.verbs").score { model = given.model, data = common.data_of(given.words) }
  local scores, classes, set_of = answered.scores, answered.classes, answered.set_of
  local format, uncovered = predictions.formatter(classes), 0
  require("foschia.files").print(
    csv.row(lists.join({ "id" }, predictions.header(classes), set_of and { "set" })), "\n")
  common.print_rows(#answered.ids, function(row)
    uncovered = uncovered + (scores:row(row) == 0 and 1 or 0)
    local set = set_of and predictions.set(classes, set_of(scores, row))
    return csv.cell(answered.ids[row]) .. "," .. format(scores, row)
      .. (set and "," .. csv.cell(set) or "")
  end)
  if uncovered > 0 then
    require("foschia.progress").say("%d of %d %s fire no rule, and are marked %s.", uncovered,
      #answered.ids, answered.level, predictions.UNCOVERED)
  end
end

---@type foschia.Command
return {
  summary = "Write a saved model's predictions as CSV.",
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
    parser:argument("words", "DATA, or IMAGE MASK; then coverage=0.9 for prediction sets, "
      .. "per=patient for a row a patient, or adapt=true for an unseen site."):argname "DATA"
      :args "+"
  end,
  run = run,
}

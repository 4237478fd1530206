local common = require "foschia.commands.common"
local csv = require "foschia.csv"
local files = require "foschia.files"
local lists = require "foschia.lists"
local predictions = require "foschia.predictions"
local progress = require "foschia.progress"
local verbs = require "foschia.verbs"

---@type foschia.Command
return {
  summary = "Write a saved model's predictions as CSV.",
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
    parser:argument("words", "DATA, or IMAGE MASK."):argname "DATA":args "+"
  end,
  run = function(given)
    local scores, cases, classes = verbs.score(given.model, common.data_of(given.words))
    local format, uncovered = predictions.formatter(classes), 0
    files.print(csv.row(lists.join({ "id" }, predictions.header(classes))), "\n")
    common.print_rows(cases.count, function(row)
      uncovered = uncovered + (scores:row(row) == 0 and 1 or 0)
      return csv.cell(cases.ids[row]) .. "," .. format(scores, row)
    end)
    if uncovered > 0 then
      progress.say("%d of %d cases fire no rule, and are marked %s.", uncovered, cases.count,
        predictions.UNCOVERED)
    end
  end,
}

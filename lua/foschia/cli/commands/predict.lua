local arguments = require "foschia.cli.arguments"
local common = require "foschia.cli.commands.common"
local csv = require "foschia.base.csv"
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local outcomes = require "foschia.outcome.outcomes"
local overrides = require "foschia.cli.overrides"
local prediction = require "foschia.verbs.prediction"
local progress = require "foschia.base.progress"
local terminal = require "foschia.cli.terminal"

---@param given table
local function run(given)
  local options = overrides.options({ model = given.model, data = common.data_of(given.words) },
    overrides.OF_PREDICT)
  arguments.refuse_unread()
  local answered = prediction.score(options)
  local listing, noun = answered.listing, outcomes.of(answered.truth).noun
  local header = lists.join({ "id" }, listing.columns, { "reason" }, listing.last_columns)
  terminal.print(csv.row(header), "\n")
  terminal.print(csv.lines(lists.join({ { values = answered.ids } }, listing.cells,
    { markers.reasons(answered) }, listing.last_cells and listing.last_cells()), #answered.ids))
  local counts = markers.count(answered)
  local fate = answered.is_always and "get a %s only because of answer=always, in place of"
    or "get no %s, and are marked"
  for _, marker in ipairs(markers.ALL) do
    if counts[marker] then
      progress.say("%d of %d %s %s %s; the column 'reason' says why.", counts[marker],
        #answered.ids, answered.level, fate:format(noun), marker)
    end
  end
end

---@type foschia.Command
return {
  summary = "Write a saved model's predictions as CSV.",
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
    parser:argument("words", "The new cases, or IMAGE MASK for one; then any of these.")
      :argname "DATA":args "+"
  end,
  settings = { "per", "coverage", "answer", "adapt",
    { "intervals=true", "Adds the type-2 interval of each class's score." } },
  examples = { "foschia predict my-run/ new-cases.csv > answers.csv",
    "foschia predict my-run/ scan.nii.gz mask.nii.gz" },
  run = run,
}

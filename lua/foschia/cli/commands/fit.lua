local arguments = require "foschia.cli.arguments"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local run = require "foschia.cli.commands.run"

---@type foschia.Command
return {
  summary = "Learn readable rules, test them by cross-validation, and save the model.",
  writes_files = true,
  declare = function(parser)
    parser:argument("data",
      "A table of features or of images, or a folder of images."):argname "DATA"
  end,
  words = "These are the usual ones; `foschia help fit.lua` has the rest.",
  settings = { "class", "patient", "positive", "target", "time", "event", "clinical", "columns",
    "ignore", "folds", "test", "coverage",
    { "rules=N,...", "The most rules. Inner folds choose among several numbers." },
    { "sets=NAME", "The fuzzy sets, such as interval for type-2; see `foschia help set`." },
    { "learner=NAME", "Another learner, such as forest; see `foschia help learner`." },
    { "outlines=learn|MODEL", "Learns to find the lesions, or takes a saved segmenter." },
    { "harmonise=combat", "Removes the effect of each case's site from the features." },
    { "settings=FILE", "Takes the radiomic features from a PyRadiomics parameter file." } },
  examples = { "foschia fit phantom", "foschia fit features.csv class=grade patient=subject",
    "foschia fit scans/ clinical=outcomes.csv time=months event=died" },
  run = function(given)
    arguments.parse(lists.join({ "data=" .. given.data }, given.words))
    run.run { recipe = native.places.recipes .. "/fit.lua" }
  end,
}

local arguments = require "foschia.cli.arguments"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local run = require "foschia.cli.commands.run"

---@type foschia.Command
return {
  summary = "Cross-validate, then fit on all rows and save model.json.",
  writes_files = true,
  declare = function(parser)
    parser:argument("data", "The cases to learn from."):argname "DATA"
  end,
  words = "The arguments of recipes/fit.lua.",
  run = function(given)
    arguments.parse(lists.join({ "data=" .. given.data }, given.words))
    run.run { recipe = native.places.recipes .. "/fit.lua" }
  end,
}

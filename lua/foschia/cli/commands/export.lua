local arguments = require "foschia.cli.arguments"
local export = require "foschia.export.export"
local terminal = require "foschia.cli.terminal"

---@type foschia.Command
return {
  summary = "Write a saved rule base as one C file that needs no library.",
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
  end,
  words = "name=PREFIX starts the C names; it is `model` by default.",
  run = function(given)
    local name = arguments.take "name"
    arguments.refuse_unread()
    terminal.print(export.source { model = given.model, name = name })
  end,
}

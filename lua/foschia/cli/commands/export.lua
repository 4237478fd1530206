local arguments = require "foschia.cli.arguments"
local export = require "foschia.export.export"
local terminal = require "foschia.cli.terminal"

---@type foschia.Command
return {
  summary = "Write saved rules as one C file that needs no library, or for another tool.",
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
  end,
  words = "format= is c, which is the default, or fcl, fis, fll or fml. "
    .. "name=PREFIX starts the C names; it is `model` by default.",
  run = function(given)
    local format, name = arguments.take "format", arguments.take "name"
    arguments.refuse_unread()
    local text, notes = export.source { model = given.model, format = format, name = name }
    terminal.print(text)
    for _, note in ipairs(notes or {}) do
      terminal.say(note)
    end
  end,
}

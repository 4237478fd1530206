local arguments = require "foschia.cli.arguments"
local common = require "foschia.cli.commands.common"
local explanation = require "foschia.verbs.explanation"
local invocation = require "foschia.cli.invocation"
local overrides = require "foschia.cli.overrides"
local terminal = require "foschia.cli.terminal"

---@type foschia.Command
return {
  summary = "Say why each case got its answer: by which rules, or where a network looked.",
  writes_files = true,
  declare = function(parser)
    parser:argument("model", "A model file, or the run folder of a fit."):argname "MODEL"
    parser:argument("words", "The cases, or IMAGE MASK for one; then any of these.")
      :argname "DATA":args "+"
  end,
  settings = { "adapt", { "layer=NAME", "Where to look in a network; its last convolution by \z
    default." } },
  examples = { "foschia explain my-run/ scan.png mask.png --out why" },
  run = function(given)
    local options = overrides.options({ model = given.model, data = common.data_of(given.words),
      out = invocation.folder }, { "adapt", "layer", "weights" })
    arguments.refuse_unread()
    explanation.show(options, terminal.print, function(text)
      terminal.print(terminal.fitted(text, io.stdout))
    end)
  end,
}

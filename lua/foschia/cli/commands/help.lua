local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local help = require "foschia.cli.help"
local lists = require "foschia.base.lists"
local terminal = require "foschia.cli.terminal"

---@type foschia.Command
return {
  summary = "Explain a command, an argument, a feature, a plugin or a bundled recipe.",
  declare = function(parser)
    parser:argument("name", "Such as fit, options, original_glcm_Contrast, set.interval, \z
      learner, paes-rcs or recipes.")
      :argname "NAME":args "?"
    parser:option("--format", "Write the whole reference as markdown, man or annotations.")
      :argname "FORMAT"
      :convert(arguments.converter("--format", check.one_of { "markdown", "man", "annotations" }))
  end,
  run = function(given)
    if given.format and given.name then
      check.fail "--format writes the whole reference, so it takes no NAME"
    elseif given.format then
      local render = require("foschia.cli.reference." .. given.format)
      terminal.print(render(require("foschia.cli.reference.reference").gather(given.parser)))
    elseif not given.name or given.parsers[given.name] then
      terminal.print((given.parsers[given.name] or given.parser):get_help(), "\n")
    else
      terminal.print(help.about(given.name, lists.sorted_keys(given.parsers)))
    end
  end,
}

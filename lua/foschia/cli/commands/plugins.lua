local help = require "foschia.cli.help"
local terminal = require "foschia.cli.terminal"

---@type foschia.Command
return {
  summary = "List the plugins.",
  run = function()
    terminal.print(help.list())
  end,
}

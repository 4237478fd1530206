local files = require "foschia.base.files"
local help = require "foschia.cli.help"

---@type foschia.Command
return {
  summary = "List the plugins.",
  run = function()
    files.print(help.list())
  end,
}

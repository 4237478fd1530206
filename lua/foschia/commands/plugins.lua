local files = require "foschia.files"
local help = require "foschia.help"

---@type foschia.Command
return {
  summary = "List the plugins.",
  run = function()
    files.print(help.list())
  end,
}

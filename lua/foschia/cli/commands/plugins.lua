local alignment = require "foschia.base.alignment"
local lists = require "foschia.base.lists"
local plugins = require "foschia.plugins.plugins"
local terminal = require "foschia.cli.terminal"

---@type foschia.Command
return {
  summary = "List the plugins.",
  run = function()
    terminal.print(alignment.columns(lists.map(plugins.all, function(plugin)
      return { plugin.kind, plugin.name, plugin.summary }
    end)))
  end,
}

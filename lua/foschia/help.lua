-- `foschia plugins` and `foschia help NAME`, written from the plugins' schemas.
local check = require "foschia.check"
local layout = require "foschia.layout"
local lists = require "foschia.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins"

local help = {}

---@return string
function help.list()
  return layout.columns(lists.map(plugins.all, function(plugin)
    return { plugin.kind, plugin.name, plugin.summary }
  end))
end

---@param plugin foschia.Plugin
---@return string
local function page(plugin)
  local lines = { ("fos.%s.%s: %s\n"):format(plugin.kind, plugin.name, plugin.summary) }
  for _, param in ipairs(plugin.params) do
    lines[#lines + 1] = ("  %s (%s)\n      %s;\n      %s\n"):format(param.name,
      param.default and "default " .. param.default or "required", param.summary, param.domain)
  end
  return table.concat(lines) .. (#plugin.params == 0 and "  It has no parameters.\n" or "")
end

---@param name string of a plugin, with or without its kind, or of a kind
---@param commands string[] other names that `help` knows
---@return string
function help.about(name, commands)
  local pages, known = lists.map(plugins.named(name), page), lists.join(commands)
  if #pages == 0 then
    for _, plugin in ipairs(plugins.all) do
      known = lists.join(known, { plugin.name, plugin.kind, plugin.kind .. "." .. plugin.name })
    end
    check.fail("there is no plugin or command '%s'; did you mean '%s'? `foschia plugins` lists the "
      .. "plugins", name, native.nearest((name:gsub("^fos%.", "")), known))
  end
  return table.concat(pages, "\n")
end

return help

-- `foschia help NAME`, from the plugins' schemas and the recipes' comments.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"

local help = {}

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

---@param path string
---@return string its name, its opening comment, and the arguments that it declares
local function recipe_page(path)
  local text = files.read(path, math.maxinteger)
  local comment = (text .. "\n"):match "^(.-)\n[^-]":gsub("%f[^\n%z]%-%-", " ")
  local declared = (text:match "fos%.args%s*(%b{})" or "{}"):sub(2, -2):gsub("%-%-[^\n]*", "")
  return ("foschia run %s\n%s\n  Arguments: %s\n"):format(files.stem(path), comment,
    declared:gsub("%s+", " "):match "^ ?(.-),? ?$")
end

---@param name string of a plugin, with or without its kind, of a kind, or of a bundled recipe
---@param commands string[] other names that `help` knows
---@return string
function help.about(name, commands)
  local pages, known = lists.map(plugins.named(name), page), lists.join(commands, { "recipes" })
  for _, path in ipairs(files.list(native.places.recipes, "%.lua$")) do
    known[#known + 1] = files.stem(path)
    pages[#pages + 1] = (name == "recipes" or name == files.stem(path)) and recipe_page(path) or nil
  end
  if #pages == 0 then
    plugins.refuse_empty_kind(name)
    for _, plugin in ipairs(plugins.all) do
      known = lists.join(known, { plugin.name, plugin.kind, plugin.kind .. "." .. plugin.name })
    end
    check.fail("there is no plugin or command '%s'; did you mean '%s'? `foschia plugins` lists the "
      .. "plugins", name, native.nearest((name:gsub("^fos%.", "")), known))
  end
  return table.concat(pages, "\n")
end

return help

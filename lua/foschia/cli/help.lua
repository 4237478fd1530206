-- `foschia help NAME`, from the plugins' schemas and glossaries, and the recipes' comments.
local check = require "foschia.base.check"
local features = require "foschia.cli.features"
local files = require "foschia.base.files"
local general = require "foschia.cli.general"
local glossary = require "foschia.explain.glossary"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local pages = require "foschia.cli.pages"
local plugins = require "foschia.plugins.plugins"

local help = {}

local LONGEST_NAME = 128

---@param plugin foschia.Plugin
---@return string
local function page(plugin)
  local lines = { pages.paragraph(("fos.%s.%s: %s"):format(plugin.kind, plugin.name,
    plugin.summary)) }
  for _, param in ipairs(plugin.params) do
    lines[#lines + 1] = ("  %s (%s)\n%s"):format(param.name,
      param.default and "default " .. param.default or "required",
      pages.paragraph(("%s; %s"):format(param.summary, param.domain), "      "))
  end
  return table.concat(lines) .. (#plugin.params == 0 and "  It has no parameters.\n" or "")
    .. (plugin.kind == "extractor" and features.of(plugin) or "")
end

---@param path string
---@param is_short boolean only its first sentence
---@return string its name, its opening comment, and the arguments that it declares
local function recipe_page(path, is_short)
  local text = files.read(path, math.maxinteger)
  local comment = (text .. "\n"):match "^(.-)\n[^-]":gsub("%f[^\n%z]%-%-", " ")
  local declared = (text:match "fos%.args%s*(%b{})" or "{}"):sub(2, -2):gsub("%-%-[^\n]*", "")
  if is_short then
    return ("foschia run %s\n%s"):format(files.stem(path),
      pages.paragraph(comment:match "^.-%S%S%S[.?]%f[%s%z]" or comment, "  "))
  end
  return ("foschia run %s\n%s\n%s"):format(files.stem(path), comment,
    pages.paragraph("Arguments: " .. declared:match "^%s*(.-),?%s*$", "  "))
end

---@param name string
---@param commands string[]
---@return any never
local function refuse(name, commands)
  plugins.refuse_empty_kind(name)
  local known = lists.join(commands, { "recipes", "options" }, general.names,
    lists.map(files.list(native.places.recipes, "%.lua$"), files.stem))
  for _, plugin in ipairs(plugins.all) do
    known = lists.join(known, { plugin.name, plugin.kind, plugin.kind .. "." .. plugin.name })
  end
  local of_features, wanted = glossary.names(), name:gsub("^fos%.", "")
  local suggestion = check.suggestion(wanted, lists.join(known, of_features))
  for ending in wanted:sub(1, LONGEST_NAME):gmatch "_()" do -- a feature's may have prefixes
    suggestion = suggestion ~= "" and suggestion
      or check.suggestion(wanted:sub(ending --[[@as integer]]),
      of_features)
  end
  return check.fail("there is no command, plugin, argument or feature '%s'%s", name,
    suggestion ~= "" and suggestion or ". `foschia plugins` lists the plugins")
end

---@param name string of a plugin, with or without its kind, of a kind, of a bundled recipe, of a
---  general argument, or of a feature
---@param commands string[] other names that `help` knows
---@return string
function help.about(name, commands)
  if name == "options" then
    return pages.options()
  end
  local found, argument = lists.map(plugins.named(name), page), general.by_name[name:match "^[^=]*"]
  for _, path in ipairs(files.list(native.places.recipes, "%.lua$")) do
    if name == "recipes" or name:gsub("%.lua$", "") == files.stem(path) then
      found[#found + 1] = recipe_page(path, name == "recipes")
    end
  end
  found = lists.join(found, argument and { pages.list { argument } }, features.about(name))
  return found[1] and table.concat(found, "\n") or refuse(name, commands)
end

return help

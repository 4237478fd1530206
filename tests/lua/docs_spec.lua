local files = require "foschia.files"
local plugins = require "foschia.plugins"
local support = require "support"

local function page(name)
  return support.read(("%s/docs/%s.md"):format(support.root, name))
end

describe("the docs", function()
  it("show a recipe that runs", function()
    local recipe = support.file("recipe.lua", page("recipes"):match "```lua\n(.-)```")
    support.contains(support.succeeds { "run", recipe, "trials=1" }.out, "type1", "type2")
  end)

  it("list every plugin under its kind, and every page in the README", function()
    for _, plugin in ipairs(plugins.all) do
      local row = page("architecture"):match("\n| `" .. plugin.kind .. "` |[^\n]*")
      support.contains(row, "`" .. plugin.name .. "`")
    end
    for _, path in ipairs(files.list(support.root .. "/docs", "%.md$")) do
      support.contains(support.read(support.root .. "/README.md"), path:match "docs/[^/]*$")
    end
  end)
end)

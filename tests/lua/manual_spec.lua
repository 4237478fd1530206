-- What is written from the parser and the schemas.
local plugins = require "foschia.plugins.plugins"
local support = require "support"

local function page(name)
  return support.read(("%s/docs/%s.md"):format(support.root, name))
end

local function sections(text)
  local found = {}
  for section in text:gsub("\n#", "\0#"):gmatch "[^%z]+" do
    found[section:match "[^\n]*"] = section:gsub("\n+$", "")
  end
  return found
end

describe("the plugin reference", function()
  it("lists every kind", function()
    for _, kind in ipairs(require("foschia.native").kinds()) do
      support.contains(page "reference/plugins", ("\n| `%s` |"):format(kind))
    end
  end)
end)

describe("the reference", function()
  it("is current, or else run `make -C build reference`", function()
    local stored, fresh = sections(page "reference"),
      sections(support.succeeds { "help", "--format=markdown" }.out)
    for title, section in pairs(fresh) do
      assert.equal(section, stored[title])
    end
    for title in pairs(stored) do -- a build may lack these, with their libraries
      assert(fresh[title] or title:find "^### reader%." or title:find "^### executor%.", title)
    end
  end)

  it("names every parameter, in each format", function()
    for format, row in pairs { markdown = "| `%s` |", man = "\\&%s", annotations = "@field %s" } do
      local text = support.succeeds { "help", "--format", format }.out
      for _, plugin in ipairs(plugins.all) do
        support.contains(text, plugin.kind .. "." .. plugin.name)
        for _, param in ipairs(plugin.params) do
          support.contains(text, row:format(param.name))
        end
      end
    end
  end)

  it("is valid Lua as annotations, with the choices as types", function()
    local text = support.succeeds { "help", "--format=annotations" }.out
    assert(load(text))
    support.contains(text, '@field complexity? "conditions"|"rules"', "@field features string[]")
  end)

  it("describes the bundled recipes", function()
    support.contains(support.succeeds { "help", "paes-rcs" }.out,
      "foschia run paes-rcs\n  The PAES-RCS study", 'Arguments: data = "phantom"')
    support.contains(support.succeeds { "help", "recipes" }.out, "run quick\n", "run paes-rcs\n")
    support.refuses({ "help", "paes-rsc" }, "did you mean 'paes-rcs'?")
  end)
end)

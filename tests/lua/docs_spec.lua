local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local plugins = require "foschia.plugins.plugins"
local support = require "support"

local pages = files.list(support.root .. "/docs", "%.md$")

local function page(name)
  return support.read(("%s/docs/%s.md"):format(support.root, name))
end

local function blocks(text, language)
  local found = {}
  for block in text:gmatch("\n```" .. language .. "\n(.-)```") do
    found[#found + 1] = block
  end
  return found
end

local function anchors(text)
  local found = {}
  for heading in ("\n" .. text):gmatch "\n#+ ([^\n]*)" do
    found[heading:lower():gsub("[^%w _%-]", ""):gsub(" ", "-")] = true
  end
  return found
end

describe("the docs", function()
  for _, name in ipairs { "anfis", "expert-system", "maps", "perturbations", "recipes",
    "selection", "sweeps", "switching", "validation" } do
    it("show recipes that run in " .. name, function()
      local whole = lists.filter(blocks(page(name), "lua"), function(block)
        return block:find '^local fos = require "foschia"'
      end)
      assert.is_true(#whole > 0)
      for _, block in ipairs(whole) do
        support.succeeds { "run", support.file("recipe.lua", block) }
      end
    end)
  end

  it("have a tutorial that can be followed", function()
    local text = page "tutorial"
    local folder = files.folder_of(support.file("question.lua", blocks(text, "lua")[1]))
    local script = support.file("tutorial.sh", ("exec >log 2>&1; PATH='%s':$PATH\n%s")
      :format(files.folder_of(support.command), table.concat(blocks(text, "sh"))))
    assert(os.execute(("cd '%s' && sh -e '%s'"):format(folder, script)),
      support.read(folder .. "/log"))
    assert.is_string(support.rows(folder .. "/predictions.csv")[1].set)
    support.contains(support.read(folder .. "/reasons.txt"), "It would be")
    support.contains(support.read(folder .. "/surer/report.html"), "type2")
    support.refuses({ "evaluate", folder .. "/rules", "phantom" }, "training")
  end)

  it("list every plugin under its kind, and every page in the README", function()
    for _, plugin in ipairs(plugins.all) do
      local row = page("architecture"):match("\n| `" .. plugin.kind .. "` |[^\n]*")
      support.contains(row or plugin.kind, "`" .. plugin.name .. "`")
    end
    for _, path in ipairs(pages) do
      support.contains(support.read(support.root .. "/README.md"), path:match "docs/[^/]*$")
    end
  end)

  it("link only to files and headings that exist", function()
    local broken = {}
    for _, path in ipairs(lists.join(pages, files.list(support.root, "%.md$"))) do
      for file, anchor in support.read(path):gmatch "%]%(([^):#]*)#?([^):]*)%)" do
        local target = file == "" and path or files.folder_of(path) .. "/" .. file
        local exists =
          support.exists(target) and (anchor == "" or anchors(support.read(target))[anchor])
        broken[#broken + 1] = not exists and ("%s: %s#%s"):format(path, file, anchor) or nil
      end
    end
    assert.same({}, broken)
  end)
end)

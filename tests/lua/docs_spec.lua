local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local plugins = require "foschia.plugins.plugins"
local support = require "support"

local function pages_in(folder)
  return files.list(("%s/docs%s"):format(support.root, folder), "%.md$")
end

local pages =
  lists.join(pages_in "", pages_in "/guides", pages_in "/methods", pages_in "/reference")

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

-- Saves the files that a page says to save, and runs its commands, in a new folder.
local function follow(name, prepare)
  local text, folder = page(name), support.path(name:match "[^/]*$")
  files.make_folder(folder)
  for file, code in text:gmatch "Save%s+this%s+as%s+`([^`]*)`:\n\n```lua\n(.-)```" do
    support.write(folder .. "/" .. file, code)
  end
  if prepare then
    prepare(folder)
  end
  local script = support.file("follow.sh",
    ("exec >log 2>&1; unset MAKEFLAGS MAKELEVEL; PATH='%s':$PATH\n%s")
      :format(files.folder_of(support.command), table.concat(blocks(text, "sh"))))
  assert(os.execute(("cd '%s' && sh -e '%s'"):format(folder, script)),
    support.read(folder .. "/log"))
  return folder
end

describe("the docs", function()
  for _, name in ipairs { "guides/recipes", "guides/written-rules" } do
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

  it("configure plugins with parameters that exist", function()
    local count = 0
    for _, path in ipairs(pages) do
      for _, block in ipairs(blocks(support.read(path), "lua")) do
        if block:find "^fos%." or block:find "^local layer" then
          assert(load(block, path, "t", { fos = require "foschia" }))()
          count = count + 1
        end
      end
    end
    assert.is_true(count > 4)
  end)

  it("walk through type-2 against type-1", function()
    local folder = follow "guides/type2-against-type1"
    assert.is_number(support.rows(folder .. "/predictions.csv")[1].left_ring)
    support.contains(support.read(folder .. "/surer/report.html"), "type2", "type1")
  end)

  it("walk through a radiomics cohort", function()
    local folder = follow("guides/radiomics-cohort", function(into)
      local cohort = support.images(14, 1)
      for name, site in pairs { patients = { "scans", 1, 10 },
        second = { "second-hospital", 11, 14 } } do
        local lines = { "patient,grade,age" }
        for number = site[2], site[3] do
          local own = ("%s/%s/P%02d"):format(into, site[1], number)
          files.make_folder(own)
          assert(os.rename(("%s/s%d-1.png"):format(cohort, number), own .. "/flair.png"))
          assert(os.rename(("%s/s%d-1-mask.png"):format(cohort, number), own .. "/flair_mask.png"))
          lines[#lines + 1] = ("P%02d,%s,%d"):format(number, number % 2 == 0 and "III" or "II",
            40 + number * 7 % 11)
        end
        support.write(("%s/%s.csv"):format(into, name), table.concat(lines, "\n") .. "\n")
      end
    end)
    local first = support.rows(folder .. "/features.csv")[1]
    assert.same({ "P01", "II", 47 }, { first.patient, first.class, first.age })
    support.contains(support.read(folder .. "/study/report.html"), "lasso", "intraclass")
    support.contains(support.read(folder .. "/log"), "4 cases of 4 patients", "with no match")
    local tested = files.list(folder .. "/runs", "evaluate")[1]
    support.contains(support.read(tested .. "/report.html"), "computed on all the test cases")
  end)

  it("walk through writing a plugin", function()
    local folder = follow "guides/writing-a-plugin"
    support.contains(support.read(folder .. "/log"), "type2_bell", "edge.lua loads")
    assert.is_number(tonumber(support.rows(folder .. "/edge.csv")[1].edge_step))
    support.succeeds { "check",
      support.file("cauchy.lua", blocks(page "reference/plugins", "lua")[1]) }
  end)

  it("name only files that exist", function()
    local pipe = assert(io.popen(("cd '%s' && grep -rhoE 'docs/[a-z0-9/-]+[.]md' %s")
      :format(support.root, "bench core lib lua plugins recipes templates")))
    local named = pipe:read "a"
    assert(pipe:close())
    for path in named:gmatch "[^\n]+" do
      assert(support.exists(support.root .. "/" .. path), path)
    end
  end)

  it("list every plugin under its kind, and every page in the README", function()
    for _, plugin in ipairs(plugins.all) do
      local row = page("architecture"):match("\n| `" .. plugin.kind .. "` |[^\n]*")
      support.contains(row or plugin.kind, "`" .. plugin.name .. "`")
    end
    for _, path in ipairs(pages) do
      support.contains(support.read(support.root .. "/README.md"), path:match ".*/(docs/.*)")
    end
  end)

  it("link only to files and headings that exist", function()
    local broken = {}
    for _, path in ipairs(lists.join(pages, files.list(support.root, "%.md$"),
      { support.root .. "/bench/README.md" })) do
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

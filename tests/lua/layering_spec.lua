local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local support = require "support"

-- A folder may use those of its own line, and of the lines before it.
local LAYERS = {
  { "native" }, { "base" }, { "statistics" }, { "plugins" }, { "cache", "parallel", "exchange" },
  { "data" }, { "outcome" }, { "pipeline" }, { "study" },
  { "explain", "expert", "export", "audit" }, { "report" }, { "run" }, { "verbs" }, { "cli" },
  { "python" },
}

local library, sources = support.root .. "/lua/foschia", {}
files.walk(library, function(path)
  local name = path:sub(#library + 2):match "^(.*)%.lua$"
  if name then
    sources[name:gsub("/", ".")] = support.read(path):gsub("%f[^\n%z]%s*%-%-[^\n]*", "")
  end
end)

local function uses(source)
  local found = {}
  for name in source:gmatch 'require[ (]*"foschia%.([%w_.]*%w)"' do
    found[#found + 1] = name
  end
  return found
end

local function upward(modules)
  local height, found = {}, {}
  for number, layer in ipairs(LAYERS) do
    for _, folder in ipairs(layer) do
      height[folder] = number
    end
  end
  for _, name in ipairs(lists.sorted_keys(modules)) do
    local own = height[name:match "^[^.]*"]
    found[#found + 1] = not own and name .. " is in no layer" or nil
    for _, used in ipairs(own and uses(modules[name]) or {}) do
      if (height[used:match "^[^.]*"] or math.huge) > own then
        found[#found + 1] = name .. " uses " .. used
      end
    end
  end
  return found
end

local function cycle(modules)
  local state = {}
  local function visit(name, path)
    if state[name] then
      return state[name] == "open" and path .. name or nil
    end
    state[name] = "open"
    for _, used in ipairs(uses(modules[name] or "")) do
      local found = visit(used, path .. name .. " > ")
      if found then
        return found
      end
    end
    state[name] = "closed"
  end
  for _, name in ipairs(lists.sorted_keys(modules)) do
    local found = visit(name, "")
    if found then
      return found
    end
  end
end

local function holding(pattern, folders)
  return lists.filter(lists.sorted_keys(sources), function(name)
    return folders(name:match "^[^.]*") and sources[name]:find(pattern)
  end)
end

describe("the Lua library", function()
  it("depends one way", function()
    assert.is_true(#lists.sorted_keys(sources) > 100)
    assert.same({}, upward(sources))
    assert.same({ "data.a uses study.b", "loose is in no layer" },
      upward { ["data.a"] = 'local b = require("foschia.study.b")', loose = "" })
  end)

  it("has no cycle, not even behind a lazy require", function()
    assert.is_nil(cycle(sources))
    assert.equal("a > b > a",
      cycle { a = 'require "foschia.b"', b = 'function f() require("foschia.a") end' })
  end)

  it("prints, and reads the command line, in cli/ alone", function()
    for _, pattern in ipairs { "io%.std", "io%.write", "%f[%w_.:]print%f[^%w_] *[(\"]",
      "argparse" } do
      assert.same({}, holding(pattern, function(folder)
        return folder ~= "cli" and folder ~= "python" -- which only diverts the streams
      end), pattern)
    end
    assert.same({ "cli.terminal" }, holding("io%.stderr:write%(text", tostring))
  end)

  it("writes no file from a pipeline, an outcome or a study", function()
    local is_pure = lists.positions { "outcome", "pipeline", "study" }
    for _, pattern in ipairs { "files%.write", "files%.draft", "files%.make_folder", "io%.open" } do
      assert.same({}, holding(pattern, function(folder) return is_pure[folder] end), pattern)
    end
    assert.is_truthy(holding("files%.draft", tostring)[1])
  end)
end)

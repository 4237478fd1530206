-- Every bundled plugin keeps the promises of its kind, and meets its aims.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local support = require "support"

-- Open MPI leaks, and by default starts a daemon even for one process.
local MPI = "ASAN_OPTIONS=detect_leaks=0 OMPI_MCA_ess_singleton_isolated=1 OMPI_MCA_btl=self"

local function passes(words)
  words = lists.join({ "check", "--strict", "--timeout=200" }, words)
  words.before = words[4] == "executor" and MPI or nil
  local result = support.run(words)
  assert(result.status == 0, result.out:gsub("%f[^\n%z]ok [^\n]*\n", "") .. result.err)
  assert.truthy(result.out:find("%f[^\n%z]ok %d+ %- [^#\n]* its parameters\n"), result.out)
end

describe("foschia check passes", function()
  for _, kind in ipairs(native.kinds()) do
    if require("foschia.plugins.plugins").named(kind)[1] then
      it("every bundled " .. kind, function() passes { kind } end)
    end
  end

  it("the readers of images and of tables, on samples", function()
    passes { "reader.png", "--sample", support.file("head.png", support.head(1, { side = 16 })) }
    passes { "reader.csv", "--sample", support.file("a.csv", support.table_text { patients = 4 }) }
  end)

  it("a search with little room, and a layer with a stride", function()
    passes { "moea.ga", "population=25" }
    passes { "layer.convolution", "channels=5", "stride=2", "padding=1" }
  end)
end)

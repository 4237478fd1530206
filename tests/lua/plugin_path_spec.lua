local lfs = require "lfs"
local support = require "support"

local built = support.command:gsub("[^/]*$", "tests/core/.libs/")

local function with_module(bytes, words)
  words.before = "FOSCHIA_PLUGIN_PATH=" .. support.file("mine.so", bytes):gsub("/[^/]*$", "")
  return words
end

describe("FOSCHIA_PLUGIN_PATH", function()
  local recipe = support.file("recipe.lua", ([[local fos = require "foschia"
    fos.fit { data = fos.dataset %q,
      model = fos.pipeline { fos.selector.last(), fos.learner.majority() } }]]):format(
    support.file("cases.csv", support.table_text {})))

  it("adds a stranger's plugin, which is missed by name without it", function()
    local out = support.path "out"
    support.succeeds(with_module(support.read(built .. "sound.so"),
      { "run", recipe, "--out", out }))
    support.contains(support.read(out .. "/model.json"), '"features": [\n  "mark"\n ]')
    support.refuses({ "run", recipe }, "recipe.lua:3:", "no selector plugin 'last'")
    support.refuses({ "predict", out, "phantom" }, "no selector plugin 'last'",
      "FOSCHIA_PLUGIN_PATH")
  end)

  it("refuses a module for another interface version", function()
    support.refuses(with_module(support.read(built .. "old_kind.so"), { "plugins" }), "mine.so",
      "version 0 of the selector interface", "rebuild")
    support.refuses(with_module(support.read(built .. "new_module.so"), { "plugins" }), "mine.so",
      "version 99 of the module interface")
  end)

  it("refuses a repeated name, a file that is no module, and a missing folder", function()
    support.refuses(with_module(support.read(built .. "twin.so"), { "plugins" }), "selector.fixed")
    support.refuses(with_module(("text"):rep(100), { "plugins" }), "mine.so", "cannot be loaded")
    local gone = support.path "gone"
    support.refuses({ "plugins", before = "FOSCHIA_PLUGIN_PATH=" .. gone }, gone)
    lfs.mkdir(gone)
    support.succeeds { "plugins", before = "FOSCHIA_PLUGIN_PATH=" .. gone }
  end)
end)

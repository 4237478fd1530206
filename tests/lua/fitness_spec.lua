local native = require "foschia.native"
local support = require "support"

local data = support.file("cases.csv", support.table_text { gap = 2 })

local RECIPE = [[
local fos = require "foschia"
local fitness = %s
fos.fit {
  data = fos.dataset(%q),
  model = fos.pipeline {
    fos.learner.exfuzzy { fitness = fitness, search = fos.moea.ga { generations = 8 } },
  },
}
]]

-- The command's words, the run folder and the script, which lies beside the recipe.
local function study(code, fitness)
  local recipe = support.file("recipe.lua",
    RECIPE:format(fitness or 'fos.fitness.lua { file = "my.lua" }', data))
  local script, out = recipe:gsub("recipe%.lua$", "my.lua"), support.path "out"
  if code then
    support.write(script, code)
  end
  return { "run", recipe, "--out", out }, out, script
end

local function results(code, fitness, threads)
  local words, out = study(code, fitness)
  table.insert(words, "--threads=" .. (threads or 1))
  support.succeeds(words)
  return support.read(out .. "/results.csv")
end

describe("a fitness written in Lua", function()
  it("gives the results of the built-in one that it spells out", function()
    assert.equal(results(nil, "fos.fitness.mcc { fewer_antecedents = 0.2, fewer_rules = 0.1 }"),
      results [[return function(s)
        return s.mcc + 0.2 * (1 - s.conditions / (s.rules * s.max_antecedents))
          + 0.1 * (1 - s.rules / s.max_rules)
      end]])
  end)

  it("is told of each class, and steers the search", function()
    for _, favourite in ipairs { "ill", "well" } do
      local words, out = study(([[return function(s)
        local ill, well = s.classes[1], s.classes[2]
        assert(ill.name == "ill" and well.name == "well")
        assert(ill.actual + well.actual == s.rows)
        assert(ill.predicted + well.predicted + s.uncovered == s.rows)
        assert((ill.right + well.right) / s.rows == s.accuracy)
        return %s.predicted
      end]]):format(favourite))
      support.succeeds(words)
      local printed = support.succeeds { "predict", out .. "/model.json", data }.out
      local rows = support.rows(support.file("predicted.csv", printed))
      -- Half of the rows are of each class.
      assert.is_true(#support.where(rows, { predicted = favourite }) > 2 / 3 * #rows)
    end
  end)

  it("is recorded in run.json, while the model keeps its hash and does without it", function()
    local code = "return function(s) return s.macro_f1 end -- the marker"
    local words, out, script = study(code)
    support.succeeds(words)
    support.contains(support.read(out .. "/run.json"), code, native.hash(code))
    local model = support.read(out .. "/model.json")
    support.contains(model, native.hash(code))
    assert.is_nil(model:find "marker")
    assert(os.remove(script))
    support.contains(support.succeeds { "predict", out .. "/model.json", data }.out, "ill", "well")
  end)

  it("draws the same random numbers at any thread count", function()
    local code = [[local first = math.random()
      math.randomseed()
      return function(s) return first * s.mcc + math.random() end]]
    assert.equal(results(code, nil, 1), results(code, nil, 3))
  end)

  it("is refused when the recipe loads if it is missing or malformed", function()
    for code, part in pairs {
      ["return function(s)\n  return s.mcc +\nend"] = "my.lua:3:",
      ["return 1 -- \xff"] = "not UTF-8",
      [string.dump(load "return 1")] = "not UTF-8",
    } do
      local words, out = study(code)
      support.refuses(words, "recipe.lua:2:", part)
      assert.is_false(support.exists(out))
    end
    support.refuses(study(nil), "recipe.lua:2:", "my.lua", "No such file")
    support.refuses(study(nil, "fos.fitness.lua {}"), "recipe.lua:2:", "file is required")
  end)

  it("ends the run with the file and line of its error", function()
    for line, part in pairs {
      ["return s.mmc + 1"] = "mmc",
      ["error('plain', 0)"] = "plain",
      ["error {}"] = "table",
      ["return os.clock()"] = "'os'",
      ["return dofile 'other.lua'"] = "'dofile'",
      ["return 0 / 0"] = "finite number, not NaN",
      ["return math.log(0)"] = "finite number, not infinity",
      ["return '1'"] = "finite number, not string",
      ["return"] = "finite number, not nil",
    } do
      local words, out = study("return function(s)\n  local _ = s.mcc\n  " .. line .. "\nend")
      support.refuses(words, "my.lua:3:", part)
      assert.is_false(support.exists(out .. "/results.csv"))
    end
    support.refuses(study "\nreturn 3", "my.lua:2:", "must return a function")
  end)
end)

describe("recipes/dominance-ga.lua", function()
  it("keeps to its limits, on a table and on images", function()
    for _, cases in ipairs { data, support.images(10, 2) .. "/index.csv" } do
      local out = support.path "out"
      support.succeeds { "run", support.recipe "dominance-ga", "data=" .. cases, "trials=1",
        "rules=3", "antecedents=1", "generations=5", "population=9", "--out", out }
      local rows = support.rows(out .. "/results.csv")
      assert.is_true(support.mean(rows, "test_accuracy") > 0.7)
      for _, row in ipairs(rows) do
        assert.is_true(row.rules <= 3 and row.conditions == row.rules)
      end
    end
  end)
end)

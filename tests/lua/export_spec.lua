local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"
local support = require "support"

local HOSTILE = { 'say "no" \\ */ ??/', "=1+1 `id` %s <b> é" }

-- Three classes, with gaps, a category, and names that would end a C string or comment. Only
-- `is_new` rows may lack the first feature, have a third side, or lie far out.
local function table_of(seed, rows, is_new)
  math.randomseed(seed)
  local lines = { '"x */ ""%n",y,side,class' }
  for row = 1, rows do
    local class = row % 3
    local cells = { 1e6 + class + 0.6 * support.normal(), class % 2 + 0.5 * support.normal(),
      math.random() < 0.3 * class + 0.1 and "left" or "right" }
    cells[math.random(2, 30)] = "NA"
    if is_new and row % 4 == 0 then
      cells[1] = row % 5 == 0 and 2e6 or "NA"
    elseif is_new and row % 7 == 0 then
      cells[3] = "both"
    end
    lines[row + 1] = ('%s,%s,%s,"%s"'):format(cells[1], cells[2], cells[3],
      ((HOSTILE[class] or "plain"):gsub('"', '""')))
  end
  return support.file("table.csv", table.concat(lines, "\n") .. "\n")
end

local function shell(line)
  local pipe = assert(io.popen(line .. " 2>&1"))
  local out = pipe:read "a"
  assert(pipe:close(), out)
  return out
end

local function compile(source, flags)
  local path = support.file("model.c", source)
  shell(("cc -std=c99 -Wall -Wextra -pedantic -Werror %s -o %s.out %s"):format(flags, path, path))
  return path .. ".out"
end

local training, unseen = table_of(1, 150), table_of(2, 60, true)

local function fit(sets, inference)
  return fos.fit {
    data = fos.dataset(training),
    split = fos.split.by_patient { folds = 2 },
    model = fos.pipeline { fos.learner.compact { sets = sets, inference = inference,
      parsimony = 0.1, search = fos.moea.anneal { evaluations = 600 } } },
    out = support.path "run",
    quiet = true,
  }.model
end

-- What the exported program prints for each new row, and what Foschia predicts.
local function both_answers(model)
  local program = compile(fos.export { model = model }, "-DFOSCHIA_MAIN")
  local state = native.json_decode(support.read(model)).stages[1].state
  local rows, calls = support.rows(unseen), {}
  local expected = fos.predict { model = model, data = fos.dataset(unseen) }
  for row, case in ipairs(rows) do
    local values = lists.map(state.variables, function(variable)
      local value = case[variable.name]
      return math.type(value) and ("%.17g"):format(value) or value:upper()
    end)
    calls[row] = program .. " " .. table.concat(values, " ")
  end
  return shell(table.concat(calls, " && ")):gmatch "[^\n]+", expected
end

local function assert_predicts_alike(model)
  local lines, expected = both_answers(model)
  local is_given = lists.positions(lists.map(expected, function(case) return case.predicted end))
  assert(is_given["(undecided)"] and is_given["(unfamiliar)"] and is_given.plain)
  for _, case in ipairs(expected) do
    assert.equal(case.predicted, lines())
    for _ = 1, 3 do
      local score, class = lines():match "^(.-)\t(.*)$"
      assert.near(case.scores[class], tonumber(score), 1e-7)
    end
  end
end

describe("exported C for a number", function()
  local row = 0
  local numbers = support.file("numbers.csv", (support.read(training):gsub("class\n", "class,t\n")
    :gsub('"\n', function()
      row = row + 1
      return ('",%s\n'):format(10 * (row % 3) + row % 7)
    end)))
  local function assert_estimates_alike(learner)
    local lines, expected = both_answers(fos.fit { data = fos.dataset(numbers, { target = "t" }),
      split = fos.split.none(), model = fos.pipeline { learner }, out = support.path "run",
      quiet = true }.model)
    assert(lists.find(expected, function(case) return case.predicted == "(undecided)" end))
    for _, case in ipairs(expected) do
      local first, left, right = lines(), lines():match "^(.-)\t(.*)$"
      if case.reason then
        assert.equal(case.predicted, first)
      else
        assert.near(case.predicted, tonumber(first), 1e-4)
      end
      assert.near(case.left, tonumber(left), 1e-4)
      assert.near(case.right, tonumber(right), 1e-4)
    end
  end

  local set, search = fos.set, fos.moea.anneal { evaluations = 600 }
  for _, reducer in ipairs(plugins.named "reducer") do
    it("predicts as Foschia does with the reducer " .. reducer.name, function()
      local method = fos.inference.type_reduction { reducer = reducer.name }
      assert_estimates_alike(fos.learner.tsk { inference = method, parsimony = 0.2, search = search,
        sets = set.interval { footprint = 0.6, tune = false } })
      assert_estimates_alike(fos.learner.mamdani { sets = set.general { over = set.gaussian() },
        inference = method, parsimony = 0.2, search = search })
    end)
  end

  it("predicts as Foschia does with non-singleton inputs, and with no condition", function()
    assert_estimates_alike(fos.learner.tsk { sets = set.nonsingleton(), parsimony = 0.2 })
    assert_estimates_alike(fos.learner.tsk { rules = 1 })
  end)
end)

describe("exported C", function()
  local set, inference = fos.set, fos.inference
  for name, logic in pairs {
    ["triangles"] = { set.triangle(), inference.weighted_vote { weights = "tuned" } },
    ["trapezoids"] = { set.trapezoid(), inference.dominance { conjunction = "minimum" } },
    ["Gaussians"] = { set.gaussian(), inference.karnik_mendel() },
    ["interval sets"] = { set.interval { over = set.gaussian() }, inference.max_matching() },
    ["a set in Lua"] = { set.interval { over = set.lua { file = support.file("my.lua",
      "return { membership = function(t) return 1 / (1 + 4 * t ^ 2) end }") } },
      inference.max_matching() },
    ["an uncertain mean"] = { set.interval { over = set.gaussian(), uncertain = "mean",
      lower_height = 0.8 }, inference.karnik_mendel() },
    ["an uncertain mean of trapezoids"] = { set.general { over = set.trapezoid { top = 0.1 },
      uncertain = "mean" }, inference.weighted_vote() },
    ["non-singleton inputs"] = { set.nonsingleton(), inference.weighted_vote() },
    ["non-singleton inputs to Gaussians"] = { set.nonsingleton { over = set.interval {
      over = set.gaussian(), uncertain = "mean", lower_height = 0.8 } },
      inference.karnik_mendel() },
    ["one non-singleton input"] = { set.nonsingleton { width = 0, widths = { y = 0.3 },
      unlisted = "width", over = set.general { over = set.trapezoid { top = 0.1 },
        uncertain = "mean" } }, inference.max_matching() },
    ["a blurred set"] = { set.blurred { over = set.trapezoid(), width = 0.3 },
      inference.karnik_mendel() },
    ["max-min"] = { set.interval(), inference.max_min() },
    ["type reduction"] = { set.interval(), inference.karnik_mendel() },
    ["general sets"] = { set.general { over = set.trapezoid() }, inference.karnik_mendel() },
  } do
    it("predicts as Foschia does with " .. name, function()
      assert_predicts_alike(fit(logic[1], logic[2]))
    end)
  end

  for _, reducer in ipairs(plugins.named "reducer") do
    it("predicts as Foschia does with the reducer " .. reducer.name, function()
      local method = inference.type_reduction { reducer = reducer.name }
      assert_predicts_alike(fit(set.interval { footprint = 0.6 }, method))
      assert_predicts_alike(fit(set.general { over = set.gaussian() }, method))
    end)
  end

  it("needs no symbol from any library, and takes a prefix", function()
    local out = support.succeeds { "export", fit(set.nonsingleton()), "name=tumour" }.out
    local symbols = shell("nm " .. compile(out, "-c -fno-stack-protector"))
    support.contains(symbols, "T tumour_predict")
    assert.is_nil(symbols:find " U ")
  end)

  it("refuses what is no rule base, and a prefix that is no C name", function()
    local forest = fos.fit { data = fos.dataset(training), out = support.path "run", quiet = true,
      model = fos.pipeline { fos.learner.majority() } }.model
    support.refuses({ "export", forest }, forest, "not a rule base")
    support.refuses({ "export", forest, "name=a;b" }, "name must be")
  end)
end)

-- The textbook sets, non-singleton inputs and type reducers, as a recipe uses them.
local fos = require "foschia"
local gnuplot = require "foschia.report.gnuplot"
local native = require "foschia.native"
local reports = require "reports"
local support = require "support"

local data = support.file("cases.csv", support.table_text {})

local function page_of(params)
  return reports.page_of(reports.study(data, ([[model = fos.pipeline { fos.learner.compact {
    search = fos.moea.anneal { evaluations = 200 }, %s } }]]):format(params), "fit"))
end

describe("a Gaussian with an uncertain mean", function()
  it("is drawn with a flat top above a lower peak", function()
    local set = fos.set.interval { over = "gaussian", uncertain = "mean", lower_height = 0.5 }
    assert.same({ { 0, 2 ^ -17, 2 ^ -10, 2 ^ -5, 2 ^ -2, 2 ^ -5, 2 ^ -10, 2 ^ -17, 0 },
      { 2 ^ -9, 2 ^ -4, 0.5, 1, 1, 1, 0.5, 2 ^ -4, 2 ^ -9 } },
      native.trace_term(set, { 4, 5, 3, 4, 2, 3, 5, 6 }, 0, 8, 8))
  end)

  it("is told in the report", function()
    support.contains(page_of [[sets = fos.set.interval { over = "gaussian", uncertain = "mean",
      lower_height = 0.8 }]], "with an uncertain mean over up to 5 Gaussian", "lower_height = 0.8",
      gnuplot.find() and "footprint of uncertainty" or nil)
  end)
end)

describe("non-singleton inputs", function()
  -- The standard deviation of x is 3.
  local cases = support.file("few.csv", "x,side,class\n-3,left,a\n-3,right,b\n0,left,a\n"
    .. "3,right,b\n3,left,a\n")
  local HALF = 4 * math.sqrt(2 * math.log(2))

  local function fit(path, learner)
    return fos.fit { data = fos.dataset(path), model = fos.pipeline { learner }, quiet = true,
      split = fos.split.by_patient { folds = 2 }, out = support.path "run" }.model
  end

  local function state_of(model)
    return native.json_decode(support.read(model)).stages[1].state
  end

  local function written(params)
    params.over = "gaussian"
    return fit(cases, fos.learner.written {
      sets = fos.set.nonsingleton(params),
      inference = fos.inference.dominance { weights = "none" },
      variables = { x = { near = { -HALF, 0, HALF } }, side = { "left", "right" } },
      rules = { { when = { x = "near" }, class = "a" }, { when = { side = "left" }, class = "b" } },
    })
  end

  for name, params in pairs { ["the training rows"] = { width = 1 },
    ["a list"] = { widths = { x = 3, unused = 1 } },
    ["`width`, where a list lacks it"] = { width = 1, widths = { y = 9 }, unlisted = "width" } } do
    it("take a feature's width from " .. name, function()
      local model = written(params)
      assert.near(3, state_of(model).variables[2].input_width, 1e-12)
      local scores = fos.predict { model = model,
        data = fos.dataset(support.file("new.csv", "x,side\n5,left\n")) }[1].scores
      assert.near(math.exp(-0.5), scores.a / scores.b, 1e-6)
    end)
  end

  for _, name in ipairs { "compact", "exfuzzy", "rcs" } do
    local function learnt(sets)
      return state_of(fit(data, fos.learner[name] { sets = sets,
        search = fos.moea.anneal { evaluations = 200 } }))
    end

    it("of no width give " .. name .. " the model of singletons", function()
      assert.same(learnt(fos.set.interval()),
        learnt(fos.set.nonsingleton { over = "interval", width = 0 }))
    end)

    it("have the width of all training rows in " .. name, function()
      local rows = support.rows(data)
      for _, variable in ipairs(learnt(fos.set.nonsingleton { width = 0.5 }).variables) do
        local mean, squares = support.mean(rows, variable.name), 0
        for _, row in ipairs(rows) do
          squares = squares + (row[variable.name] - mean) ^ 2
        end
        assert.near(0.5 * math.sqrt(squares / (#rows - 1)), variable.input_width, 1e-9)
      end
    end)
  end

  it("are told in the report", function()
    support.contains(page_of "sets = fos.set.nonsingleton { width = 0.1 }",
      "non-singleton inputs (each a Gaussian fuzzy number whose standard deviation was 0.1 times",
      gnuplot.find() and "These are the terms themselves" or nil)
  end)

  it("refuse what cannot work", function()
    local set, script = fos.set, "return { membership = function(t) return 1 / (1 + t ^ 2) end }"
    local own = set.lua { file = support.file("own.lua", script) }
    for _, mistake in ipairs {
      { written, { widths = { X = 1 } }, "widths lacks the feature 'x'" },
      { set.nonsingleton, { widths = { 1, 2 } }, "needs the features' names" },
      { set.nonsingleton, { widths = { x = -1 } }, "'x' needs a number of at least 0" },
      { set.nonsingleton, { over = "nonsingleton" }, "cannot be given non-singleton inputs" },
      { set.nonsingleton, { over = set.interval { over = own } }, "cannot be given" },
      { set.interval, { over = "nonsingleton" }, "must be the outer set" },
    } do
      support.contains(tostring(select(2, pcall(mistake[1], mistake[2]))), mistake[3])
    end
  end)
end)

it("names a type reducer in the report", function()
  support.contains(page_of [[sets = fos.set.interval(), inference = fos.inference.type_reduction {
    reducer = fos.reducer.begian_melek_mendel { lower_weight = 0.3 } }]],
    "inference by Begian–Melek–Mendel type reduction (lower_weight = 0.3)")
end)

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
      "non-singleton inputs [",
      "(each a Gaussian fuzzy number whose standard deviation was 0.1 times",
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
    "inference by Begian–Melek–Mendel type reduction [", "] (lower_weight = 0.3)")
end)

describe("the interval of a class's score", function()
  -- Each rule fires fully on four rows and not at all on the others, so its confidence in a is 3/4
  -- for "low" and 1/4 for "high".
  local training = support.file("ends.csv", "x,class\n0,a\n0,a\n0,a\n0,b\n16,a\n16,b\n16,b\n16,b\n")
  -- At 4, "low" fires from 1/2 to 3/4 and "high" from 0 to 1/4. At 8, both fire from 0 to 1/2.
  local new = support.file("new.csv", "id,patient,x\nfour,p,4\neight,p,8\nblank,p,\n")

  local function written(inference)
    return fos.fit { data = fos.dataset(training), split = fos.split.none(), quiet = true,
      out = support.path "run", model = fos.pipeline { fos.learner.written {
        sets = fos.set.interval(), inference = inference,
        variables = { x = { low = { lower = { "-inf", 0, 8 }, upper = { "-inf", 0, 16 } },
          high = { lower = { 8, 16, "inf" }, upper = { 0, 16, "inf" } } } },
        rules = { { when = { x = "low" }, class = "a" }, { when = { x = "high" }, class = "b" } },
      } } }.model
  end

  local function predicted(model, per)
    return fos.predict { model = model, data = fos.dataset(new), intervals = true, per = per }
  end

  local function has(expected, row)
    for class, ends in pairs(expected) do
      for position, field in ipairs { "left", "scores", "right" } do
        assert.near(ends[position], row[field][class], 1e-6)
      end
    end
  end

  local function fitted(...)
    local out = support.path "run"
    support.succeeds { "fit", data, "--out", out, ... }
    return out
  end

  local function rows_of(text)
    return support.rows(support.file("predicted.csv", text))
  end

  it("is Karnik and Mendel's, and starts at 0 where no rule need fire", function()
    local rows = predicted(written(fos.inference.karnik_mendel()))
    -- The least for a is (1/2 * 3/4 + 1/4 * 1/4) / (1/2 + 1/4). The midpoints sum to 1.
    has({ a = { 7 / 12, 2 / 3, 3 / 4 }, b = { 1 / 4, 1 / 3, 5 / 12 } }, rows[1])
    has({ a = { 0, 1 / 2, 3 / 4 }, b = { 0, 1 / 2, 3 / 4 } }, rows[2])
  end)

  it("is on the scale of the shares, for cases and for patients", function()
    local model = written(fos.inference.dominance { weights = "none" })
    local rows = predicted(model)
    -- The midpoints sum to 3/4, and then to 1/2.
    has({ a = { 2 / 3, 5 / 6, 1 }, b = { 0, 1 / 6, 1 / 3 } }, rows[1])
    has({ a = { 0, 1 / 2, 1 }, b = { 0, 1 / 2, 1 } }, rows[2])
    has({ a = { 0, 0, 0 }, b = { 0, 0, 0 } }, rows[3])
    has({ a = { 1 / 3, 2 / 3, 1 }, b = { 0, 1 / 3, 2 / 3 } }, predicted(model, "patient")[1])
  end)

  it("follows the other columns, and leaves them as they are", function()
    local model = fitted("sets=general", "inference=wu_mendel", "folds=2")
    local without = support.succeeds { "predict", model, data, "coverage=0.8" }.out
    local with = support.succeeds { "predict", model, data, "coverage=0.8", "intervals=true" }.out
    local classes, next_line = native.json_decode(support.read(model .. "/model.json")).classes,
      with:gmatch "[^\n]+"
    support.contains(with, (",reason,set,left_%s,right_%s\n"):format(
      table.concat(classes, ",left_"), table.concat(classes, ",right_")))
    for line in without:gmatch "[^\n]+" do
      assert.equal(line .. ",", next_line():sub(1, #line + 1))
    end
    local widest = 0
    for _, row in ipairs(rows_of(with)) do
      for _, class in ipairs(classes) do
        local left, score, right = tonumber(row["left_" .. class]),
          tonumber(row["score_" .. class]), tonumber(row["right_" .. class])
        assert.is_true(left <= score and score <= right)
        widest = math.max(widest, right - left)
      end
    end
    assert.is_true(widest > 0)
  end)

  it("is a point for type-1 rules, and is refused without rules", function()
    for _, row in ipairs(fos.predict { model = fitted "folds=none", data = fos.dataset(data),
      intervals = true }) do
      assert.same({ row.scores, row.scores }, { row.left, row.right })
    end
    support.refuses({ "predict", fitted("learner=logistic", "folds=none"), data, "intervals=true" },
      "learner.logistic, whose scores have no interval", "sets=interval")
  end)
end)

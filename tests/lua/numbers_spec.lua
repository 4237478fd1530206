-- A number as the outcome, through every verb.
local conformal = require "foschia.statistics.conformal"
local fos = require "foschia"
local intervals = require "foschia.statistics.intervals"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local support = require "support"

-- `edit` may change a row's cells.
local function table_of(options)
  math.randomseed(options.seed or 1)
  local lines = { options.header or "patient,site,a,b,side,y" }
  for row = 1, options.rows or 150 do
    local a, b, is_left = 10 * math.random(), 10 * math.random(), math.random() < 0.5
    local cells = { ("p%d_%d"):format(options.seed or 1, row), row % 2 == 0 and "north" or "south",
      a, b, is_left and "left" or "right",
      (is_left and 2 * a or 20 - b) + math.abs(a - 5) + support.normal() }
    if options.edit then
      options.edit(cells, row)
    end
    lines[row + 1] = table.concat(cells, ",")
  end
  return support.file(options.name or "cases.csv", table.concat(lines, "\n") .. "\n")
end

local function fit(data, ...)
  local out = support.path "run"
  return out, support.succeeds { "fit", data, "target=y", "patient_names=exact", "--out", out, ... }
end

local function predicted(...)
  return support.rows(support.file("predicted.csv", support.succeeds { "predict", ... }.out))
end

local function learner_of(run)
  local stages = native.json_decode(support.read(run .. "/model.json")).stages
  return stages[#stages]
end

local function unmarked_images()
  local folder, lines = support.images(4, 2), { "image,patient,y" }
  for row, case in ipairs(support.rows(folder .. "/index.csv")) do
    lines[row + 1] = ("%s/%s,%s,%d"):format(folder, case.image, case.patient, row)
  end
  return support.file("unmarked.csv", table.concat(lines, "\n") .. "\n")
end

local training, unseen = table_of {}, table_of { seed = 2, rows = 1500 }
local run, told = fit(training, "sets=interval")

describe("fit with a target", function()
  it("scores each fold as its predictions say, beside the mean guess", function()
    local all = support.where(support.rows(run .. "/predictions.csv"), { solution = "chosen" })
    local results = support.rows(run .. "/results.csv")
    for _, result in ipairs(support.where(results, { solution = "chosen" })) do
      local own, squared, absolute, spread = support.where(all, { fold = result.fold }), 0, 0, 0
      for _, row in ipairs(own) do
        squared = squared + (row.predicted - row.target) ^ 2
        absolute = absolute + math.abs(row.predicted - row.target)
        spread = spread + (row.target - support.mean(own, "target")) ^ 2
        assert.is_true(row.left <= row.predicted and row.predicted <= row.right)
      end
      assert.near(math.sqrt(squared / #own), result.rmse, 1e-9)
      assert.near(absolute / #own, result.mae, 1e-9)
      assert.near(1 - squared / spread, result.r2, 1e-9)
      assert.is_true(result.r2 > 0.85 and result.rules <= 8 and result.slopes <= 32)
    end
    local guesses = support.rows(run .. "/baselines.csv")
    assert.equal(5, #support.where(guesses, { model = "mean" }))
    assert.near(0, support.mean(guesses, "r2"), 0.02)
    support.contains(told.out, "with an R² of 0.9", "for the mean guess")
    assert.is_true(support.mean(support.rows(run .. "/sites.csv"), "r2") > 0.85)
  end)

  it("says how much each patient moves a metric", function()
    local targets, groups = { 3, -0.5, 2, 7, 4 }, { 9, 4, 9, 1, 4 }
    local whole = native.new_table(5, {})
    whole:set_target("y", targets)
    whole:set_groups(groups)
    local model = native.load_model(fos.learner.mean(), { mean = 2 })
    local metrics, influence = model:apply(whole):measure(whole)
    for position, kept in ipairs { { 2, 4, 5 }, { 1, 3, 4 }, { 1, 2, 3, 5 } } do
      local rest = whole:take(kept)
      for _, metric in ipairs { "rmse", "mae", "r2" } do
        assert.near(model:apply(rest):tally(rest)[metric] - metrics[metric],
          influence[metric][position], 1e-12)
      end
    end
    local again = native.unpack_table(native.pack_table(whole))
    assert.same(metrics, model:apply(again):tally(again))
    again:set_target("y", { 3, -0.5, 2, 7, 5 })
    assert.are_not.equal(native.table_key(whole), native.table_key(again))
  end)

  it("writes a report that speaks of no class, and writes it again from the folder", function()
    local page = support.read(run .. "/report.html")
    support.contains(page, "The rules of tsk", "Takagi–Sugeno–Kang", "mean guess")
    local text = page:gsub("<style.-</style>", ""):gsub("<[^>]*>", " ")
    assert.is_nil(text:find "%f[%a]class" or text:find "[Aa]ccuracy of" or text:find "majority")
    support.succeeds { "report", run }
    assert.equal(page, support.read(run .. "/report.html"))
  end)

  it("says why R² is undefined where each fold tests one row", function()
    local out, result = fit(table_of { rows = 5 }, "coverage=0.9")
    support.contains(result.out, "R² is undefined", "Only an interval without ends")
    support.contains(support.read(out .. "/report.html"), "R² is undefined")
    assert.is_true(support.mean(support.rows(out .. "/results.csv"), "slopes") <= 1)
  end)

  it("gives the same results on any number of threads", function()
    local again = fit(training, "sets=interval", "--threads", "3", "--no-cache")
    assert.equal(support.read(run .. "/results.csv"), support.read(again .. "/results.csv"))
  end)

  it("scores patients whose cases share a value, and tests another cohort", function()
    local values = {}
    local out = fit(table_of { edit = function(cells, row)
      local patient = (row - 1) // 3
      values[patient] = values[patient] or cells[6]
      cells[1], cells[2], cells[3] = "q" .. patient, "north", values[patient] + support.normal()
      cells[6] = values[patient] + (row == 1 and 1 or 0)
    end }, "coverage=0.8", "test=" .. unseen)
    local rows = support.rows(out .. "/patient_predictions.csv")
    assert.equal(49, #rows)
    assert.is_true(rows[1].cases == 3 and rows[1].low < rows[1].high)
    support.contains(support.read(out .. "/summary.txt"), "differ in their target",
      "ANOTHER COHORT")
  end)

  it("takes the target of images from a clinical table, through harmonising", function()
    local index, lines = support.images(12, 1), { "patient,age" }
    for position, row in ipairs(support.rows(index .. "/index.csv")) do
      lines[position + 1] = ("%s,%d"):format(row.patient, 30 + position * 7 % 40)
    end
    local out = support.path "run"
    support.succeeds { "fit", index, "target=age", "folds=2", "--out", out,
      "clinical=" .. support.file("clinical.csv", table.concat(lines, "\n")) }
    assert.is_number(predicted(out, index, "answer=always")[1].predicted)
    support.contains(support.succeeds { "explain", out, index }.out, "age = ")
    assert.is_true(support.mean(support.rows(fit(training, "harmonise=combat") .. "/results.csv"),
      "train_r2") > 0.5)
  end)
end)

describe("a saved model of a number", function()
  it("predicts, and is evaluated, alike", function()
    local rows, header = predicted(run, unseen, "answer=always")
    assert.same({ "id", "predicted", "left", "right", "reason" }, header)
    local absolute, out = 0, support.path "evaluation"
    for position, case in ipairs(support.rows(unseen)) do
      absolute = absolute + math.abs(case.y - rows[position].predicted) / #rows
    end
    support.succeeds { "evaluate", run, unseen, "patient_names=exact", "--out", out }
    assert.near(absolute, support.rows(out .. "/results.csv")[1].mae, 1e-9)
    support.refuses({ "evaluate", run, training }, "training")
    support.refuses({ "evaluate", run, table_of { seed = 3, header = "patient,site,a,b,side,z" } },
      "no column 'y'")
  end)

  it("declines what it cannot answer, and then rules out no value", function()
    local odd = table_of { seed = 3, rows = 3, edit = function(cells, row)
      cells[3] = row == 1 and 1e6 or row == 2 and "NA" or 5
    end }
    local rows = predicted(run, odd, "coverage=0.9")
    assert.same({ "(unfamiliar)", "(undecided)", "-inf", "inf" },
      { rows[1].predicted, rows[2].predicted, rows[2].low, rows[2].high })
    assert.is_true(rows[3].low < rows[3].predicted and rows[3].predicted < rows[3].high)
    local forced = predicted(run, odd, "answer=always")[1]
    assert.is_true(math.abs(forced.predicted) < 100 and forced.reason ~= "")
  end)

  it("explains a case by rules whose shares and values give its number", function()
    local type1, few = fit(training), table_of { seed = 3, rows = 20 }
    for _, reasons in ipairs(fos.explain { model = type1, data = fos.dataset(few) }) do
      assert.near(reasons.value, lists.sum(lists.map(reasons.rules, function(rule)
        return rule.share * rule.value
      end)), 1e-4)
    end
    support.contains(support.succeeds { "explain", run, few }.out, "Case 1: y = ", "THEN y = ")
  end)

  it("is refused if its file is damaged", function()
    local text = support.read(run .. "/model.json")
    for from, part in pairs { ['"target"'] = "target", ['"reaches"'] = "calibration",
      ['"output"'] = "output", ['"constant"'] = "constant" } do
      local damaged = support.file("model.json", (text:gsub(from, '"other"')))
      support.refuses({ "predict", damaged, unseen }, part)
    end
  end)
end)

describe("prediction intervals", function()
  it("take the conformal quantile of the held-out errors", function()
    local held_out = conformal.held_out()
    local doubts = lists.map(lists.range(19), function() return 1 end)
    held_out:add(intervals.conformity(lists.range(19), doubts), lists.range(19))
    local calibrated = intervals.calibrate(held_out)
    assert.same({ 10, 18, 19, math.huge }, lists.map({ 0.5, 0.9, 0.95, 0.96 }, function(coverage)
      return intervals.reach(calibrated, coverage)
    end))
    support.contains(intervals.warning(calibrated, 0.96), "too few patients")
  end)

  it("cover new cases as asked: with either type", function()
    local many, truths = table_of { rows = 700 }, support.rows(unseen)
    for _, sets in ipairs { "gaussian", "interval" } do
      local rows = predicted(fit(many, "sets=" .. sets), unseen, "coverage=0.9", "answer=always")
      local covered, least, most = 0, math.huge, 0
      for position, row in ipairs(rows) do
        local truth = truths[position].y
        covered = covered + (row.low <= truth and truth <= row.high and 1 or 0)
        least, most = math.min(least, row.high - row.low), math.max(most, row.high - row.low)
      end
      assert.near(0.9, covered / #rows, 0.04, sets)
      assert.is_true(sets == "interval" or most - least < 1e-9)
    end
  end)
end)

describe("studies of a number", function()
  local ROLES = { target = "y", patient_names = "exact" }

  it("sweep, tune and add noise", function()
    local sizes = fos.sweep { grid = { rules = { 1, 4 } },
      model = function(point) return fos.pipeline { fos.learner.tsk { rules = point.rules } } end }
    local result = fos.compare { data = fos.dataset(training, ROLES),
      models = { swept = sizes, tuned = fos.tune { models = sizes, folds = 2 } }, noise = { 1 },
      out = support.path "run", quiet = true }
    assert.equal(5,
      #support.where(result.tuning, { candidate = "rules=4", chosen = 1, metric = "r2" }))
    local gap = support.where(result.comparison, { first = "swept rules=1",
      second = "swept rules=4", solution = "chosen", metric = "test_r2" })[1]
    assert.is_true(gap.high < 0)
    support.contains(support.read(result.folder .. "/report.html"), ">Perturbations</h2>")
    local noisy = support.rows(result.folder .. "/perturbations.csv")
    assert.is_true(support.mean(noisy, "test_r2") < 0.7)
  end)

  it("rank models over tables by R² alone", function()
    local folder = support.tree("tables", { ["one.csv"] = support.read(training),
      ["two.csv"] = support.read(table_of { seed = 4 }) })
    local result = fos.compare { data = fos.dataset(folder, ROLES),
      models = { rules = fos.pipeline { fos.learner.tsk() },
        guess = fos.pipeline { fos.learner.mean() } },
      out = support.path "run", quiet = true }
    local ranks = support.rows(result.folder .. "/ranks.csv")
    assert.same({ "rules", "test_r2", 2 }, { ranks[1].model, ranks[1].metric, #ranks })
  end)

  it("compare type-2 with every control of type-1", function()
    local out = support.path "run"
    support.succeeds { "run", "type2-vs-type1", "data=" .. training, "target=y",
      "patient_names=exact", "trials=1", "folds=2", "evaluations=1500", "--out", out }
    local results = support.where(support.rows(out .. "/results.csv"), { solution = "chosen" })
    assert.equal(12, #results)
    for _, result in ipairs(results) do
      assert(result.r2 > 0.6, result.model)
    end
  end)

  it("refuse to compare types with a learner that takes no sets", function()
    support.refuses({ "run", "type2-vs-type1", "data=" .. training, "target=y", "learner=anfis" },
      "no choice of sets", "tsk")
  end)

  it("forecast the Mackey-Glass series better with less noise", function()
    local scores = lists.map({ 0, 30 }, function(decibels)
      local out = support.path "run"
      support.succeeds { "run", "mackey-glass", "trials=1", "runs=10", "folds=2", "--out", out,
        "least_db=" .. decibels, "most_db=" .. decibels + 10 }
      return support.mean(support.where(support.rows(out .. "/results.csv"),
        { model = "type2", solution = "chosen" }), "r2")
    end)
    assert.is_true(scores[1] > 0.2 and scores[1] < 0.8 and scores[2] > 0.9)
  end)
end)

describe("fit's choice of plugins", function()
  local classes = support.file("classes.csv", support.table_text {})
  local function of_classes(...)
    local out = support.path "run"
    support.succeeds { "fit", classes, "folds=none", "--out", out, ... }
    return learner_of(out)
  end

  it("puts a type-2 set over the learner's own terms", function()
    assert.same(of_classes().params.sets, of_classes("sets=interval").params.sets.params.over)
    assert.equal("gaussian", learner_of(run).params.sets.params.over.plugin)
  end)

  it("takes a learner, a search, and an inference method or a reducer", function()
    assert.equal("forest", of_classes("learner=forest").plugin)
    assert.equal("max_min", of_classes("inference=max_min").params.inference.plugin)
    local learner = learner_of(fit(training, "learner=mamdani", "inference=nie_tan", "search=paes",
      "folds=none"))
    assert.same({ "mamdani", "nie_tan", "paes" }, { learner.plugin,
      learner.params.inference.params.reducer.plugin, learner.params.search.plugin })
  end)

  it("gives images without masks a network, as for classes", function()
    local images = unmarked_images()
    local out = fit(images, "weights=random", "epochs=1", "folds=none")
    assert.equal("network", learner_of(out).plugin)
    assert.equal(8, #predicted(out, images))
  end)

  it("gives type-2 Gaussians, which MATLAB's file refuses with a remedy", function()
    local cases = table_of { edit = function(cells) cells[6] = math.abs(cells[3] - 5) end }
    support.refuses({ "export", fit(cases, "sets=interval", "folds=none"), "format=fis" },
      "narrower Gaussian", "sets=interval over=triangle")
    local out = fit(cases, "sets=interval", "over=triangle", "folds=none")
    support.contains(support.succeeds { "export", out, "format=fis" }.out, "karnikmendel")
  end)

  it("refuses what does not go together", function()
    support.refuses({ "fit", classes, "learner=forest", "sets=interval" }, "sets= has no effect")
    support.refuses({ "fit", classes, "sets=intervall" }, "interval")
    support.refuses({ "fit", classes, "sets=gaussian", "over=triangle" }, "over= has no effect")
    support.refuses({ "fit", classes, "learner=tsk" }, "does not predict a class", "target=")
    support.refuses({ "fit", training, "target=y", "learner=compact" }, "a number", "tsk",
      "anfis")
    support.refuses({ "fit", training, "target=y", "inference=max_min" }, "type reducer")
    support.refuses({ "fit", training, "target=y", "class_weights=equal" }, "no effect")
    support.refuses({ "fit", training, "target=y", "positive=1" }, "is a number")
    support.refuses({ "fit", training, "target=y", "class=side" }, "remove one")
  end)
end)

describe("a bad target", function()
  local function with(value, rows)
    return table_of { edit = function(cells, row)
      cells[6] = (not rows or rows[row]) and value or cells[6]
    end }
  end
  local function refuses(data, ...)
    support.refuses({ "fit", data, "target=y", "patient_names=exact" }, ...)
  end

  it("is refused with its place and a remedy", function()
    support.refuses({ "fit", training, "target=yy" }, "no column 'yy'", "'y'")
    refuses(with(4), "is 4 in every row")
    refuses(with "", "empty in every row")
    refuses(with("", { [7] = true }), "missing on line 8", "missing=NA")
    refuses(with("high", { [7] = true }), "line 8", "high", "must be numbers")
    refuses(with("1e12", { [7] = true }), "line 8", "missing=1000000000000")
    refuses(table_of { edit = function(cells, row) cells[6] = ({ 3, 8, 1e30 })[row] or 0 end },
      "line 4", "most rows have 0 to 8")
    refuses(with("1e200", { [7] = true }), "line 8", "too large")
    refuses(table_of { rows = 3 }, "only 3 patients", "folds=3")
    refuses(table_of { edit = function(cells) cells[4] = -math.exp(cells[6] / 9) end },
      "'b'", "restate", "ignore=b")
  end)

  it("is left out where the user says so, and noted where it is only far", function()
    for word, missing in pairs { [""] = "NA", ["1e12"] = "1000000000000", high = "high" } do
      support.contains(select(2, fit(with(word, { [7] = true }), "missing=" .. missing)).out,
        "1 case was left out")
    end
    support.contains(select(2, fit(with(900, { [7] = true }))).out, "line 8", "trust the MAE")
  end)

  it("gets the advice target= when it is given as the class", function()
    support.refuses({ "fit", training, "class=y" }, "say target=y")
    support.refuses({ "fit", table_of { edit = function(cells) cells[6] = cells[6] // 1 end },
      "class=y", "patient_names=exact" }, "say target=y")
    support.refuses({ "fit", training }, "target=")
    local audited = support.succeeds { "audit", unmarked_images(), "target=y", "--out",
      support.path "audit" }.summary
    support.contains(audited, "this needs classes")
    assert.is_nil(audited:find "class=y")
  end)

  it("is learnt from more features than rows", function()
    math.randomseed(1)
    local columns = { y = {} }
    for feature = 1, 200 do
      columns["x" .. feature] = lists.map(lists.range(50), support.normal)
    end
    for row = 1, 50 do
      columns.y[row] = 3 * columns.x7[row] + support.normal()
    end
    local result = fos.fit { data = fos.dataset(columns, { target = "y" }), quiet = true,
      out = false, model = fos.pipeline { fos.learner.tsk() } }
    assert.is_true(support.mean(support.where(result.results, { solution = "chosen" }), "r2") > 0.7)
  end)
end)

local fos = require "foschia"
local lfs = require "lfs"
local native = require "foschia.native"
local support = require "support"

local function rules(options)
  options = options or {}
  return fos.pipeline {
    fos.learner.rcs { sets = options.sets, search = fos.moea.paes { evaluations = 600 } },
    seed = options.seed,
  }
end

local majority = fos.pipeline { fos.learner.majority() }

local function compare(text, options)
  options.data = options.data or fos.dataset(support.file("cases.csv", text))
  options.out, options.quiet = support.path "out", true
  return fos.compare(options)
end

local function accuracy(rows, wanted)
  wanted.solution, wanted.metric = "chosen", "test_accuracy"
  return support.where(rows, wanted)[1]
end

describe("the PAES-RCS recipe", function()
  local function run(threads, seed)
    local out = support.path "out"
    local result = support.succeeds { "run", support.recipe "paes-rcs", "trials=2",
      "evaluations=1500", "--threads", threads, "--seed", seed, "--out", out }
    return out, result
  end
  local out, result = run("1", "1")

  it("prints the paper's tables and rules in words, and says that the data is synthetic", function()
    support.contains(result.summary, "SYNTHETIC", "First", "Median", "Last", "Precision", "(TRL)",
      "±", "THEN", "not for diagnosis")
    support.contains(result.out, "SYNTHETIC", "THEN", "not for diagnosis")
  end)

  it("writes the fixed columns, a row for each solution, and learns", function()
    local rows, header = support.rows(out .. "/results.csv")
    assert.equal("dataset,model,fold,trial,solution,train_accuracy,test_accuracy,balanced_accuracy,"
      .. "macro_f1,mcc,auc,rules,conditions,features,parameters,brier", table.concat(header, ","))
    assert.equal(5 * 2 * 4, #rows)
    for position = 1, #rows, 4 do
      local first, median, last = table.unpack(rows, position + 1, position + 3)
      assert.is_true(first.train_accuracy >= median.train_accuracy)
      assert.is_true(median.train_accuracy >= last.train_accuracy)
      assert.is_true(first.conditions >= median.conditions and median.conditions >= last.conditions)
      assert.equal(first.features * 5 * 3 + first.conditions + first.rules, first.parameters)
    end
    local firsts = support.where(rows, { solution = "first" })
    assert.is_true(support.mean(firsts, "test_accuracy") > 0.65)
  end)

  it("scores exactly the predictions that it writes", function()
    local predictions = support.rows(out .. "/predictions.csv")
    for _, row in ipairs(support.rows(out .. "/results.csv")) do
      local own = support.where(predictions,
        { fold = row.fold, trial = row.trial, solution = row.solution })
      for _, case in ipairs(own) do
        case.right = case.class == case.predicted and 1 or 0
      end
      assert.near(support.mean(own, "right"), row.test_accuracy, 1e-12)
    end
  end)

  it("records every resolved parameter, and leaves nothing unfinished", function()
    local record = native.json_decode(support.read(out .. "/run.json"))
    assert.equal(1, record.format_version)
    assert.equal(64, record.models.paes_rcs.stages[3].params.search.params.archive)
    assert.equal(15, #record.fits[1].features)
    assert.is_true(record.datasets[1].synthetic)
    for name in lfs.dir(out) do
      assert.is_nil(name:find "partial")
    end
  end)

  it("gives the same bytes at any thread count, and others for another seed", function()
    local again = run("3", "1")
    for _, name in ipairs { "results", "predictions", "fronts", "estimates" } do
      local path = ("/%s.csv"):format(name)
      assert.equal(support.read(out .. path), support.read(again .. path))
    end
    assert.not_equal(support.read(out .. "/results.csv"),
      support.read(run("2", "2") .. "/results.csv"))
  end)

  it("never overwrites an earlier run", function()
    local before = support.read(out .. "/results.csv")
    support.refuses({ "run", support.recipe "paes-rcs", "--out", out }, out, "never overwritten")
    assert.equal(before, support.read(out .. "/results.csv"))
  end)
end)

describe("a run that cannot write", function()
  it("fails, and leaves no file that looks finished", function()
    local out = support.path "out"
    local cases = support.file("cases.csv", support.table_text { patients = 200 })
    support.refuses({ before = "ulimit -f 64 &&", "run", support.recipe "paes-rcs",
      "evaluations=50", "data=" .. cases, "--out", out }, "cannot write")
    for _, name in ipairs { "results.csv", "predictions.csv", "run.json" } do
      assert.is_false(support.exists(out .. "/" .. name))
    end
  end)
end)

describe("a comparison", function()
  local text = support.table_text { patients = 60 }

  it("finds a real difference, and none between a model and itself", function()
    local study = compare(text, { trials = 2, models = { a = rules(), b = rules(), c = majority } })
    local same = accuracy(study.comparison, { first = "a", second = "b" })
    assert.same({ 0, 0, 0, 1 }, { same.difference, same.low, same.high, same.p })

    local real = accuracy(study.comparison, { first = "a", second = "c" })
    local function mean(model)
      return support.mean(support.where(study.results, { model = model, solution = "chosen" }),
        "test_accuracy")
    end
    assert.near(mean "a" - mean "c", real.difference, 1e-12)
    assert.is_true(real.low > 0.15 and real.p < 0.001)
    assert.equal("first,second,solution,metric,difference,low,high,p",
      support.read(study.folder .. "/comparison.csv"):match "[^\n]*")
  end)

  it("gains no certainty from copies of slices, more trials or repeats", function()
    local function width(cases, trials, repeats)
      local row = accuracy(compare(cases, { trials = trials, models = { m = majority },
        split = fos.split.by_patient { repeats = repeats } }).estimates, {})
      return row.high - row.low
    end
    local rows = text:match "\n(.*)"
    -- Half of 60 patients are right, so it is 2 * 2 * sqrt(0.25 / 60 * (1 + 5 / 4)) wide.
    assert.near(0.39, width(text, 2, 1), 0.03)
    assert.near(width(text, 2, 1), width(text .. rows .. rows, 2, 1), 1e-9)
    assert.near(width(text, 2, 1), width(text, 10, 1), 1e-9)
    assert.near(width(text, 2, 1), width(text, 2, 4), 1e-9)
  end)

  it("falls to chance when classes have nothing to do with the patients' features", function()
    local cases = support.table_text { patients = 100, slices = 8, gap = 0 }
    local study = compare(cases, { trials = 2, models = { m = rules() } })
    local row = accuracy(study.estimates, {})
    assert.is_true(row.low < 0.5 and row.high > 0.5)
    assert.is_true(support.mean(support.where(study.results, { solution = "chosen" }),
      "train_accuracy") > 0.6)
  end)

  it("seldom tells apart two learners whose features are equally useless", function()
    local function on(feature)
      return fos.pipeline { fos.selector.fixed { features = { feature } },
        rules().stages[#rules().stages] }
    end
    local alarms = 0
    for seed = 1, 40 do
      local study = compare(support.table_text { patients = 60, gap = 0, seed = seed },
        { trials = 2, models = { a = on "x", b = on "mark" } })
      alarms = alarms + (accuracy(study.comparison, {}).p < 0.05 and 1 or 0)
    end
    assert.is_true(alarms <= 4)
  end)

  it("leaves folds of one class out of the metrics that need two", function()
    local cases = text:gsub("^", "fold,"):gsub("\np(%d+)", "\n%1,p%1")
    local study = compare(cases, { models = { m = rules() } })
    local mcc = support.where(study.estimates, { solution = "chosen", metric = "mcc" })[1]
    assert.is_true(mcc.mean ~= mcc.mean)
    assert.is_true(accuracy(study.estimates, {}).low > 0.6)
  end)

  it("fits on training rows alone: a fold's test rows change none of its model", function()
    local function model(change)
      local cases = text:gsub("^", "fold,"):gsub("\np(%d+),([^,]*)", function(patient, x)
        local fold = patient // 2 % 3 + 1
        return ("\n%d,p%s,%s"):format(fold, patient, fold == 1 and change(x) or x)
      end)
      local stages =
        fos.pipeline { fos.selector.tree { keep = 2 }, rules().stages[#rules().stages] }
      local folder = compare(cases, { models = { m = stages } }).folder
      return support.read(folder .. "/models/m.fold-1.trial-1.json"),
        support.read(folder .. "/models/m.fold-2.trial-1.json")
    end
    local held_out, trained_on = model(tostring)
    local held_out_again, trained_on_again = model(function(x) return x * -50 end)
    assert.equal(held_out, held_out_again)
    assert.not_equal(trained_on, trained_on_again)
  end)

  it("gives a zero footprint the type-1 results exactly", function()
    local study = compare(text, { models = {
      type1 = rules(), type2 = rules { sets = fos.set.interval { footprint = 0, tune = false } },
    } })
    assert.equal(25, #study.comparison)
    for _, row in ipairs(study.comparison) do
      assert.equal(0, row.difference)
    end
  end)

  it("gives a model with a seed of its own other fits on the same folds", function()
    local study = compare(text, { models = { a = rules { seed = 1 }, b = rules { seed = 2 } } })
    assert.not_equal(0,
      support.where(study.comparison, { metric = "test_hypervolume" })[1].difference)
  end)

  it("reports sensitivity and specificity for the positive class", function()
    local study = compare(text .. "extra,0,0,0,well\n", { positive = "ill", models = {
      usual = majority,
      wary = fos.pipeline { fos.learner.majority { class_weights = { ill = 5 } } },
    } })
    local wary = support.where(support.rows(study.folder .. "/results.csv"), { model = "wary" })
    assert.same({ 1, 0 }, { support.mean(wary, "sensitivity"), support.mean(wary, "specificity") })
    support.raises(function() compare(text, { positive = "sick", models = { m = majority } }) end,
      "'sick'", "ill, well")
  end)

  it("tests at levels of noise, of which 0 changes nothing", function()
    local study = compare(text, { noise = { 0, 3 }, models = { m = rules() } })
    local rows, clean =
      support.rows(study.folder .. "/perturbations.csv"), accuracy(study.estimates, {}).mean
    local function under(name)
      return support.mean(support.where(rows, { perturbation = name }), "test_accuracy")
    end
    assert.near(clean, under "noise_0", 1e-12)
    assert.is_true(under "noise_3" < clean - 0.15)
  end)

  it("names the model, fold and trial of a fit that fails", function()
    local stages = fos.pipeline { fos.learner.majority { class_weights = { wel = 2 } } }
    support.raises(function() compare(text, { models = { m = stages } }) end,
      "model 'm'", "fold 1, trial 1", "'well'")
  end)
end)

describe("a folder of tables", function()
  local folder = support.path "tables"
  lfs.mkdir(folder)
  for set = 1, 6 do
    local text = support.table_text { seed = set, gap = 2 + set / 2 }
    support.write(("%s/set%d.csv"):format(folder, set),
      set == 2 and text:gsub("ill", "yes") or text)
  end

  local function study_with(scores)
    return compare(nil, {
      data = fos.dataset(folder),
      models = { rules = rules(), floor = majority },
      published = support.write(folder .. "/others.csv", scores),
    })
  end

  local wide =
    "Data set;Other\nSET1;70,5%\nset2;71\nset3;72 ± 1,5\nset4;73\nset5;74\nset6;75\nx;1,5\n"

  it("is ranked with the data set as the unit, beside published scores", function()
    local study = study_with(wide)
    local ranked = support.where(support.rows(study.folder .. "/ranks.csv"),
      { solution = "chosen", metric = "test_accuracy" })
    assert.same({ "rules", "Other", "floor" },
      { ranked[1].model, ranked[2].model, ranked[3].model })
    assert.near(0.7258333, ranked[2].mean, 1e-6)
    assert.equal(2 / 2 ^ 6, accuracy(study.comparison, { first = "floor", second = "rules" }).p)
    local case = support.where(support.rows(study.folder .. "/predictions.csv"),
      { dataset = "set2", model = "floor" })[1]
    assert.same({ "", 0.5, 0.5 }, { case.score_ill, case.score_well, case.score_yes })
  end)

  it("takes published scores as one a row too", function()
    local lines = { "dataset,model,accuracy" }
    for set = 1, 6 do
      lines[set + 1] = ("set%d,Other,0.5%d"):format(set, set)
    end
    local study = study_with(table.concat(lines, "\n"))
    assert.near(-0.035,
      accuracy(study.comparison, { first = "floor", second = "Other" }).difference, 1e-12)
  end)

  it("refuses published scores that are incomplete or ambiguous", function()
    support.raises(function() study_with((wide:gsub("set4;73\n", ""))) end, "'Other'", "'set4'")
    support.raises(function() study_with((wide:gsub("74", "0,74"))) end, "line 6", "mixes")
    support.raises(function() study_with((wide:gsub("74", "good"))) end, "line 6", "'good'")
  end)
end)

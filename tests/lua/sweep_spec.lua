local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local support = require "support"

local function on_feature(point)
  return fos.pipeline { fos.selector.fixed { features = { point.feature } },
    fos.learner.logistic() }
end

local function names(sweep)
  return lists.map(sweep.models, function(one) return one.name end)
end

local function run(verb, text, options)
  options.data = options.data or fos.dataset(support.file("cases.csv", text))
  options.out, options.quiet = support.path "out", true
  return verb(options)
end

describe("a sweep", function()
  local function rules(point)
    return point.terms ~= 4 and fos.pipeline { fos.learner.rcs { sets = point.sets } } or nil
  end

  it("has a model for each point that its function keeps, named by the point", function()
    local sweep = fos.sweep { model = rules,
      grid = { terms = { "10", 4, 3 }, sets = { fos.set.gaussian(), fos.set.triangle() } } }
    assert.same({ "sets=gaussian terms=10", "sets=gaussian terms=3", "sets=triangle terms=10",
      "sets=triangle terms=3" }, names(sweep))
    assert.equal("triangle", sweep.models[3].model.stages[1].params.sets.plugin)
    assert.same({ "sets=few terms=1" }, names(fos.sweep { model = rules,
      grid = { terms = 1, sets = { few = fos.set.triangle { terms = 2 } } } }))
  end)

  it("refuses a grid that is ambiguous, unread, misspelt or vast, at the recipe's line", function()
    local function refuses(grid, ...)
      support.raises(function() fos.sweep { grid = grid, model = on_feature } end, "sweep_spec.lua",
        ...)
    end
    refuses({ feature = { "x", "x" } }, "told apart")
    refuses({ feature = {} }, "needs a list")
    refuses({ feature = { "x" }, keep = { 1, 2 } }, "never reads keep")
    refuses({ features = { "x" } }, "did you mean 'features'")
    refuses({ feature = lists.range(101), keep = lists.range(100) }, "10000 points")
  end)

  it("is compared beside other models, and its points are recorded", function()
    local study = run(fos.compare, support.table_text {}, { models = {
      floor = fos.pipeline { fos.learner.majority() },
      line = fos.sweep { grid = { feature = { "y", "x" } }, model = on_feature },
    } })
    assert.same({ { model = "line feature=y", parameter = "feature", value = "y" },
      { model = "line feature=x", parameter = "feature", value = "x" } },
      (support.rows(study.folder .. "/sweep.csv")))
    local best = support.where(study.results, { model = "line feature=x" })
    assert.is_true(support.mean(best, "test_accuracy") > 0.85)
  end)

  it("of many points compares each with its neighbours alone", function()
    local study = run(fos.compare, support.table_text { patients = 10, slices = 1 }, {
      split = fos.split.by_patient { folds = 2 },
      models = fos.sweep { grid = { ill = lists.range(4), well = lists.range(4) },
        model = function(point)
          return fos.pipeline {
            fos.learner.majority { class_weights = { ill = point.ill, well = point.well } } }
        end },
    })
    assert.equal(2 * 4 * 3, #support.where(study.comparison, { metric = "test_accuracy" }))
  end)
end)

describe("tuning", function()
  local tuned = fos.tune { folds = 3,
    models = fos.sweep { grid = { feature = { "y", "x", "mark" } }, model = on_feature } }

  it("records each fit's choice, and saves the chosen pipeline", function()
    local text = support.table_text {}
    local study = run(fos.fit, text, { model = tuned })
    local chosen = support.where(support.rows(study.folder .. "/tuning.csv"), { chosen = 1 })
    assert.same({ 1, 2, 3, 4, 5, "all" }, lists.map(chosen, function(row) return row.fold end))
    assert.equal(6, #support.where(chosen, { candidate = "feature=x" }))
    assert.equal("feature=x",
      native.json_decode(support.read(study.folder .. "/run.json")).fits[6].choice)
    local plain = run(fos.fit, text, { model = on_feature { feature = "x" } })
    assert.same(plain.results, study.results)
    assert.same(native.json_decode(support.read(plain.model)).stages,
      native.json_decode(support.read(study.model)).stages)
  end)

  it("chooses without the fold's test rows", function()
    local function scores(factor)
      local text = support.table_text {}:gsub("^", "fold,"):gsub("\np(%d+),([^,]*)", function(p, x)
        local fold = p // 2 % 2 + 1
        return ("\n%d,p%s,%s"):format(fold, p, fold == 1 and x * factor or x)
      end)
      local rows = run(fos.compare, text, { models = { m = tuned } }).tuning
      return support.where(rows, { fold = "1" }), support.where(rows, { fold = "2" })
    end
    local held_out, trained_on = scores(1)
    local held_out_again, trained_on_again = scores(0)
    assert.equal(3, #held_out)
    assert.same(held_out, held_out_again)
    assert.not_same(trained_on, trained_on_again)
  end)

  it("keeps patients whole in its inner folds, so that knowing a patient earns nothing", function()
    local function forest(feature)
      return fos.pipeline { fos.selector.fixed { features = { feature } },
        fos.learner.forest { trees = 10 } }
    end
    local study = run(fos.compare, support.table_text { patients = 60, slices = 6 },
      { models = { m = fos.tune { models = { mark = forest "mark", x = forest "x" } } } })
    local by_mark = support.where(study.tuning, { candidate = "mark" })
    assert.is_true(support.mean(by_mark, "score") < 0.65)
  end)

  it("chooses among extractors, and scores the choice on another cohort", function()
    local function measuring(point)
      return fos.pipeline { fos.extractor.radiomics { families = { point.family } },
        fos.learner.logistic() }
    end
    local folder = support.images(16, 1)
    local header, rows = support.read(folder .. "/index.csv"):match "([^\n]*\n)(.*)"
    local cut = rows:find "s13%-1,"
    local study = run(fos.fit, nil, { split = fos.split.by_patient { folds = 2 },
      data = fos.dataset(support.write(folder .. "/a.csv", header .. rows:sub(1, cut - 1))),
      test = fos.dataset(support.write(folder .. "/b.csv", header .. rows:sub(cut))),
      model = fos.tune { folds = 2,
        models = fos.sweep { grid = { family = { "shape", "firstorder" } }, model = measuring } } })
    assert.same({ "firstorder" },
      native.json_decode(support.read(study.model)).stages[1].params.families)
    assert.equal(1, study.test.results[1].test_accuracy)
  end)

  it("names the model, fold, trial, candidate and inner fold of a fit that fails", function()
    local broken = fos.pipeline { fos.learner.majority { class_weights = { wel = 2 } } }
    support.raises(function()
      run(fos.compare, support.table_text {},
        { models = { m = fos.tune { models = { a = on_feature { feature = "x" }, b = broken } } } })
    end, "model 'm'", "fold 1, trial 1", "candidate 'b', inner fold 1", "'wel'")
  end)

  it("is what `foschia fit` does with several sizes", function()
    local cases = support.file("cases.csv", support.table_text { slices = 1 })
    local result = support.succeeds { "fit", cases, "rules=2,3", "folds=2",
      "--out", support.path "out" }
    support.contains(result.summary, "rules=3", "and on all rows")
  end)
end)

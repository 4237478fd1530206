-- What a score stands beside: the majority guess, the framing control, and the other pairs.
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local native = require "foschia.native"
local reports = require "reports"
local support = require "support"

local contains, where = support.contains, support.where

local LINEAR = "models = { linear = fos.pipeline { fos.learner.logistic() } },"

local function rows_of(folder, name)
  return (support.rows(("%s/%s.csv"):format(folder, name)))
end

local function estimate(folder, name, model, metric)
  return where(rows_of(folder, name), { model = model, solution = "chosen", metric = metric })[1]
end

local function top_of(folder)
  return reports.page_of(folder):match "<header>.-</header>"
end

local function summary_of(folder)
  return support.read(folder .. "/summary.txt")
end

-- One row a patient. x is 1.6 deviations higher in the ill, and the other features are noise.
local function cohort(ill, well, prefix)
  math.randomseed(ill + well)
  local lines = { "patient,x,a,b,c,class" }
  for row = 1, ill + well do
    lines[row + 1] = ("%s%d,%.4f,%.4f,%.4f,%.4f,%s"):format(prefix or "p", row,
      (row <= ill and 1.6 or 0) + support.normal(), support.normal(), support.normal(),
      support.normal(), row <= ill and "ill" or "well")
  end
  return support.file("cohort.csv", table.concat(lines, "\n") .. "\n")
end

describe("the majority guess", function()
  it("is scored on the study's folds, apart from the recipe's models", function()
    local folder = reports.study(cohort(30, 70), "trials = 2, " .. LINEAR)
    local guessed, header = support.rows(folder .. "/baselines.csv")
    assert.same(select(2, support.rows(folder .. "/results.csv")), header)
    assert.equal(5, #where(guessed, { model = "majority", test_accuracy = 0.7 }))
    assert.equal(5, #guessed)
    assert.equal(10, #where(rows_of(folder, "results"), { model = "linear" }))
    assert.equal(10, #rows_of(folder, "results"))
    contains(summary_of(folder), "against 70.0% for the majority guess", "(majority guess)")
    contains(top_of(folder), "against 70.0% for the majority guess")
    local gain = where(rows_of(folder, "baseline_comparison"), { metric = "test_accuracy" })[1]
    assert.near(support.mean(rows_of(folder, "results"), "test_accuracy") - 0.7, gain.difference,
      1e-12)
  end)

  it("is the commonest class of the patients where they are scored", function()
    local lines = { "patient,x,class" }
    for patient = 1, 20 do -- 5 ill patients have 40 of the 55 cases
      for _ = 1, patient <= 5 and 8 or 1 do
        lines[#lines + 1] =
          ("p%d,%.4f,%s"):format(patient, support.normal(), patient <= 5 and "ill" or "well")
      end
    end
    local folder = reports.study(support.file("slices.csv", table.concat(lines, "\n")), LINEAR)
    assert.near(40 / 55, estimate(folder, "baseline_estimates", "majority", "test_accuracy").mean,
      1e-12)
    assert.near(15 / 20,
      estimate(folder, "baseline_patient_estimates", "majority", "test_accuracy").mean, 1e-12)
  end)

  it("is said to be as good as a model that has learnt nothing", function()
    local data = support.file("random.csv", support.table_text { gap = 0 })
    local folder = reports.study(data, LINEAR)
    contains(summary_of(folder), "no detectable gain over the majority guess")
    contains(top_of(folder), "no detectable gain over the majority guess")
  end)
end)

describe("a rare class", function()
  local data = cohort(20, 580)

  it("has less than a fifth of an even share", function()
    assert.is_true(native.has_rare_class { 9, 91 })
    assert.is_false(native.has_rare_class { 10, 90, 0 })
    assert.is_true(native.has_rare_class { 4, 32, 32, 32 })
    assert.is_false(native.has_rare_class { 5, 5, 5, 85 })
    assert.is_false(native.has_rare_class {})
  end)

  it("is found by the default fit, which leads with balanced accuracy", function()
    local out, equal = support.path "run", support.path "run"
    local printed = support.succeeds { "fit", data, "positive=ill", "--out", out }.summary
    assert.is_true(estimate(out, "estimates", "compact", "sensitivity").mean >= 0.5)
    contains(printed:match "\n\n([^\n]*)", "has a balanced accuracy of", "against 50.0%")
    contains(top_of(out):match "<h1>.-</h1>", "has a balanced accuracy of", "against 50.0%")
    contains(top_of(out), "is rare, with 20 of 600 cases", "accuracy of 96.7%")
    support.succeeds { "fit", data, "positive=ill", "class_weights=equal", "--out", equal }
    assert.is_true(estimate(equal, "estimates", "compact", "sensitivity").mean < 0.4)
  end)

  it("weighs as balanced classes do, and otherwise nothing is weighted", function()
    local models = [[models = fos.sweep { grid = { weights = { "auto", "balanced", "equal" } },
      model = function(at)
        return fos.pipeline { fos.learner.logistic { class_weights = at.weights } }
      end },]]
    local function scores(folder, weights)
      return lists.map(where(rows_of(folder, "predictions"), { model = "weights=" .. weights }),
        function(row) return row.score_ill end)
    end
    local rare, common = reports.study(data, models), reports.study(cohort(30, 170), models)
    assert.same(scores(rare, "balanced"), scores(rare, "auto"))
    assert.same(scores(common, "equal"), scores(common, "auto"))
    assert.are_not.same(scores(common, "balanced"), scores(common, "auto"))
  end)

  it("makes tuning choose by balanced accuracy", function()
    local folder = reports.study(data, [[models = { tuned = fos.tune { models = {
      blind = fos.pipeline { fos.learner.majority() },
      linear = fos.pipeline { fos.learner.logistic() } } } },]])
    assert.equal(5, #where(rows_of(folder, "tuning"),
      { candidate = "linear", chosen = 1, metric = "balanced_accuracy" }))
  end)
end)

describe("the framing control", function()
  local HEAD = [[models = { texture = fos.pipeline {
    fos.extractor.head { of = fos.extractor.radiomics() }, fos.learner.logistic() } },]]

  local function heads(radius)
    local contents = support.add_heads({}, "a", 1, 15, { radius = 0.42 })
    return support.tree("heads", support.add_heads(contents, "b", 16, 15, { radius = radius }))
  end

  it("explains all where the size of the head gives the class away", function()
    local folder = reports.study(heads(0.3), HEAD)
    assert.equal(1, estimate(folder, "baseline_estimates", "framing_control", "test_accuracy").mean)
    assert.equal(5, #where(rows_of(folder, "baselines"), { model = "framing_control" }))
    assert.equal(5, #rows_of(folder, "results"))
    contains(summary_of(folder), "framing could explain all of its accuracy")
    contains(top_of(folder), "framing could explain all of its accuracy")
  end)

  it("runs beside masks, and finds nothing where only the lesions differ", function()
    local folder = reports.study(support.images(20, 2) .. "/index.csv", [[models = {
      linear = fos.pipeline { fos.extractor.radiomics(), fos.learner.logistic() } },]])
    local gain = where(rows_of(folder, "baseline_comparison"),
      { first = "framing_control", metric = "test_accuracy" })[1]
    assert.is_true(gain.low <= 0)
    assert.is_nil(summary_of(folder):find "explain all")
  end)
end)

describe("an evaluation", function()
  local fitted = reports.study(cohort(60, 140), "model = fos.pipeline { fos.learner.logistic() },",
    "fit")

  local function evaluate(data)
    local out = support.path "evaluation"
    return out, support.succeeds { "evaluate", fitted, data, "--out", out }.summary
  end

  it("stands beside the cohort's own commonest class", function()
    local out, printed = evaluate(cohort(40, 10, "q"))
    assert.equal(0.8, rows_of(out, "baselines")[1].test_accuracy)
    contains(printed, "against 80.0% for the majority guess")
    contains(top_of(out), "against 80.0% for the majority guess")
  end)

  it("gives balanced accuracy first where the cohort has a rare class", function()
    local out, printed = evaluate(cohort(4, 96, "q"))
    assert.is_true(printed:find "its balanced accuracy is" < printed:find "It is right in")
    contains(top_of(out), "against 50.0% for the majority guess", "against 96.0%")
  end)

  it("leads with what it could not answer, and gives few answers as a count", function()
    local lines = { "patient,x,a,b,c,class", "r1,2.5,0,0,0,ill", "r2,-1,0.1,0,0,well" }
    for row = 3, 10 do
      lines[#lines + 1] = ("r%d,%s,0.%d,0,0,ill"):format(row, row < 6 and "" or "900", row)
    end
    local out, printed = evaluate(support.file("odd.csv", table.concat(lines, "\n") .. "\n"))
    local lead = "could not answer 8 of 10 cases (80.0%): 5 unfamiliar and 3 undecided."
    local scores = "right in 2 of the 2 that it answered, and in 2 of all 10 cases"
    contains(printed:match "\n\n([^\n]*\n[^\n]*)", lead, scores)
    contains(top_of(out):match "<h1>.-</h1>", lead)
    contains(top_of(out), scores)
    local ill = where(rows_of(out, "tables/confusion-logistic"), { ["True class"] = "ill" })[1]
    assert.same({ 1, 3, 5 }, { ill.ill, ill["(undecided)"], ill["(unfamiliar)"] })
    contains(rows_of(out, "predictions")[10].reason, "x")
  end)

  it("counts the cohort's classes, and claims no share for one class", function()
    local out, printed = evaluate(cohort(30, 0, "q"))
    contains(printed, "1 class;", "Every case is of the class 'ill'")
    contains(top_of(out), "1 class;", "cannot show that a model tells the classes apart")
    assert.is_nil(top_of(out):find "Accuracy")
    assert.equal(1, #rows_of(out, "tables/confusion-logistic"))
  end)
end)

describe("many pairs", function()
  local function pairs_with(...)
    return lists.map({ ... }, function(p, at)
      return { first = "a", second = "m" .. at, solution = "chosen", metric = "auc", p = p }
    end)
  end

  local function adjusted(rows, planned)
    return lists.map(multiplicity.adjust(rows, planned), function(row) return row.p_holm end)
  end

  it("are adjusted by Holm's method, but for the planned one", function()
    assert.same({ 0.09375, 0.046875, 0.5 }, adjusted(pairs_with(0.046875, 0.015625, 0.5)))
    assert.same({ 0.046875, 0.03125, 0.5 },
      adjusted(pairs_with(0.046875, 0.015625, 0.5), { "m1", "a" }))
    assert.equal(0.25, adjusted(pairs_with(0 / 0, 0.25))[2])
  end)

  local THREE = [[models = { a = fos.pipeline { fos.learner.logistic() },
    b = fos.pipeline { fos.learner.forest { trees = 5 } },
    c = fos.pipeline { fos.learner.majority() } },]]

  it("put no model ahead on an unadjusted p value", function()
    local folder = reports.study(cohort(50, 50), THREE)
    local tests = where(rows_of(folder, "tests"), { metric = "test_accuracy" })
    table.sort(tests, function(a, b) return a.p < b.p end)
    assert.near(3 * tests[1].p, tests[1].p_holm, 1e-15)
    contains(summary_of(folder), "p (Holm)")
    local lines = { "first,second,solution,metric,difference,low,high,p" }
    for _, pair in ipairs { "a,b", "a,c", "b,c" } do
      lines[#lines + 1] = pair .. ",chosen,test_accuracy,0.1,0.01,0.19,0.03"
    end
    support.write(folder .. "/comparison.csv", table.concat(lines, "\n") .. "\n")
    support.succeeds { "report", folder }
    contains(top_of(folder), "no detectable difference in accuracy among the 3 models")
    reports.edit_record(folder, function(record) record.planned = { "c", "a" } end)
    support.succeeds { "report", folder }
    contains(top_of(folder):match "<h1>.-</h1>", "The model a is more accurate than c")
  end)

  it("have a planned one only of models that there are", function()
    local folder = reports.study(cohort(50, 50), 'planned = { "b", "a" }, ' .. THREE)
    local test = where(rows_of(folder, "tests"), { second = "b", metric = "test_accuracy" })[1]
    assert.equal(test.p, test.p_holm)
    contains(summary_of(folder), "(planned)")
    local recipe = support.file("study.lua", 'local fos = require "foschia"\nfos.compare { data = '
      .. 'fos.dataset "phantom", planned = { "a", "d" }, ' .. THREE .. "}")
    support.refuses({ "run", recipe }, "study.lua:2", "planned names 'd'")
  end)
end)

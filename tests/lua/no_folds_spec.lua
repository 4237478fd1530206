local fos = require "foschia"
local native = require "foschia.native"
local reports = require "reports"
local studies = require "studies"
local support = require "support"

local logistic = fos.pipeline { fos.learner.logistic() }
local text = support.table_text { gap = 2 }
local other = support.table_text { gap = 2, seed = 2 }:gsub("\np", "\nq")

local function file(content)
  return support.file("cases.csv", content)
end

local function fit(path, options)
  options = options or {}
  options.data, options.model = fos.dataset(path), options.model or logistic
  options.split, options.quiet = options.split or fos.split.none(), true
  options.out = options.out == nil and support.path "out" or options.out
  return fos.fit(options)
end

local function model_in(folder)
  return assert(native.json_decode(support.read(folder .. "/model.json")))
end

-- Without the hash of the model's file, which its calibration changes.
local function seen_in(folder)
  local line, hashes = support.read(folder .. "/model.seen"):match "^([^\n]*)\n(.*)$"
  local header = assert(native.json_decode(line))
  assert(header.model)
  header.model = nil
  return { header, hashes }
end

local function assert_same_fit(recipe)
  local folded, bare = studies.run(recipe, { "--seed", "4" }),
    studies.run(recipe, { "folds=none", "--seed", "4" })
  local expected = model_in(folded)
  assert(expected.calibration)
  expected.calibration = nil
  assert.same(expected, model_in(bare))
  assert.same(seen_in(folded), seen_in(bare))
  return bare, folded
end

local function assert_no_score(folder)
  local summary, page = support.read(folder .. "/summary.txt"), reports.page_of(folder)
  support.contains(summary, "this run claims no score")
  support.contains(page, "this run claims no score", "no performance is reported")
  local said = summary .. page
  for _, of_fitting in ipairs { "<style>.-</style>", "Inner accuracy", "by its accuracy",
    "The validation rows then[^\n]*" } do
    said = said:gsub(of_fitting, "")
  end
  for _, word in ipairs { "accuracy", "majority", "95%", "jackknife", "cross-validation" } do
    assert(not said:lower():find(word, 1, true), word)
  end
  assert.truthy(support.read(folder .. "/results.csv"):find "^dataset,[^\n]*\n$")
  for _, name in ipairs { "estimates", "baselines", "predictions", "patient_results" } do
    assert.is_false(support.exists(("%s/%s.csv"):format(folder, name)))
  end
end

describe("folds=none", function()
  local RULES = "fos.fit { data = data, model = rules(300) }"

  it("saves the rules of a cross-validated fit, and claims no score", function()
    local bare = assert_same_fit(studies.recipe(RULES))
    assert_no_score(bare)
    local page = reports.page_of(bare)
    support.contains(page, "as fitted on all rows")
    support.succeeds { "report", bare }
    assert.equal(page, reports.page_of(bare))
    support.refuses({ "evaluate", bare, studies.table, "--out", support.path "out" }, "training")
  end)

  it("groups equal rows as the data's default split does", function()
    local copied = text .. text:match "\n(p1,.-\n)p11,":gsub("p", "r")
    local with_folds = copied:gsub("^patient", "fold,patient")
      :gsub("\n(%a)(%d+)", function(own, at) return ("\n%d,%s%s"):format(at % 3, own, at) end)
    for _, content in ipairs { copied, with_folds } do
      assert_same_fit(studies.recipe(
        "fos.fit { data = data, model = fos.pipeline { fos.learner.compact { rules = 2 } } }",
        file(content)))
    end
  end)

  it("trains the same network", function()
    local bare, folded = assert_same_fit(studies.recipe(
      "fos.fit { data = data, model = network(2) }", support.images(10, 2) .. "/index.csv"))
    assert.equal(support.read(folded .. "/model.safetensors"),
      support.read(bare .. "/model.safetensors"))
    assert_no_score(bare)
  end)

  it("tunes on inner folds, as the last fit of a cross-validation does", function()
    local recipe = studies.recipe
      "fos.fit { data = data, model = fos.tune { models = { a = forest(2), b = forest(9) } } }"
    local folded, bare = studies.run(recipe), studies.run(recipe, { "folds=none" })
    assert.equal(support.read(folded .. "/model.json"), support.read(bare .. "/model.json"))
    assert.same(support.where(support.rows(folded .. "/tuning.csv"), { fold = "all" }),
      (support.rows(bare .. "/tuning.csv")))
    support.contains(support.read(bare .. "/summary.txt"), "These are no test scores")
    assert_no_score(bare)
  end)

  it("has the other cohort's score as its only one", function()
    local test = fos.dataset(file(other))
    local bare = fit(file(text), { test = test })
    local folded = fit(file(text), { test = test, split = fos.split.by_patient(), out = false })
    assert.same({}, bare.estimates)
    assert.same(folded.test.results, bare.test.results)
    assert.equal(1, select(2, bare.summary:gsub("Test scores of", "")))
    support.contains(reports.page_of(bare.folder), "its only score is on the other cohort",
      "External test. Test scores", "was not cross-validated", "jackknife")
  end)

  it("compares models only on another cohort", function()
    local recipe = studies.compare "a = forest(5), b = rules(300)"
    support.refuses({ "run", recipe, "folds=none" }, "nothing to compare", "test=DATA")
    local out, result = studies.run(recipe, { "folds=none", "test=" .. file(other) })
    assert(support.rows(out .. "/test/comparison.csv")[1])
    assert(not result.err:find "report failed", result.err)
    support.contains(reports.page_of(out), "Each model was fitted on all rows",
      "First minus second", "The rules of b, as fitted on all rows")
  end)

  it("calibrates prediction sets on inner folds, if it is asked to", function()
    local big = support.table_text { gap = 1, patients = 300, slices = 1 }
    local new = fos.dataset(file((support.table_text { gap = 1, patients = 2000, slices = 1,
      seed = 2 }:gsub("\np", "\nq"))))
    local plain, asked = fit(file(big)), fit(file(big), { coverage = 0.9, test = new })
    assert.same(model_in(plain.folder).stages, model_in(asked.folder).stages)
    local covered = support.where(asked.test.estimates, { metric = "set_coverage" })[1].mean
    assert(covered > 0.88 and covered < 0.96, covered)
    support.contains(reports.page_of(asked.folder), "on inner folds of its training rows")
    support.refuses({ "predict", plain.folder, file(other), "coverage=0.9" },
      "Fit it again with coverage=0.9")
  end)

  it("fits data too small for folds, also without a folder", function()
    local tiny = file "patient,x,class\na,0.1,ill\na,0.3,ill\nb,0.2,ill\nc,5.1,well\nc,5.5,well\n"
    support.raises(function() fit(tiny, { split = fos.split.by_patient() }) end, "too few")
    local result = fit(tiny, { out = false })
    assert.is_nil(result.folder)
    local answers = fos.predict { model = result.model, answer = "always",
      data = fos.dataset(file "x\n0.2\n5.3\n") }
    assert.same({ "ill", "well" }, { answers[1].predicted, answers[2].predicted })
    support.contains(support.succeeds { "fit", tiny, "folds=none", "coverage=0.9", "--out",
      support.path "out" }.out, "too few patients calibrated")
  end)

  it("warns of unknown patients only where they matter", function()
    local unnamed = file((text:gsub("patient,", ""):gsub("\np%d+,", "\n")))
    assert.falsy(fit(unnamed, { out = false }).summary:find "Patients unknown%.")
    support.contains(fit(unnamed, { out = false, coverage = 0.9 }).summary, "inner folds flatter")
  end)

  it("carries on after a signal, and is left as it is once finished", function()
    local recipe, out = studies.recipe(RULES), support.path "run"
    local words = { "run", recipe, "folds=none", "--out", out, "--no-cache" }
    words.before = studies.at("summary.txt", "kill -KILL $PPID")
    assert.are_not.equal(0, support.run(words).status)
    words.before = nil
    support.contains(support.succeeds(words).err, "1 of 1 fit")
    studies.assert_same(studies.run(recipe, { "folds=none" }), out)
    support.contains(support.succeeds(words).err, "holds this study already")
  end)

  it("still refuses a feature that restates the class", function()
    local leaky = text:gsub("class\n", "class,code\n"):gsub(",ill\n", ",ill,1\n")
      :gsub(",well\n", ",well,0\n")
    support.raises(function() fit(file(leaky)) end, "'code'")
  end)

  it("refuses what only folds could use", function()
    for word, remedy in pairs { ["trials=3"] = "trials=1", ["repeats=2"] = "has no effect" } do
      support.refuses({ "fit", studies.table, "folds=none", word }, remedy)
    end
    support.raises(function() fit(studies.table, { noise = { 1 } }) end, "noise", "remove it")
    support.refuses({ "fit", studies.table, "folds=no" }, "given, site or none")
    support.raises(function() fos.split.none { folds = 2 } end, "takes no parameters")
  end)
end)

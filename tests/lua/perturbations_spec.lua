-- Studies that test their models under perturbations, and on the same cases measured again.
local case_rows = require "foschia.data.rows"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local fos = require "foschia"
local gnuplot = require "foschia.report.gnuplot"
local lists = require "foschia.base.lists"
local masks = require "foschia.data.masks"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local reports = require "reports"
local studies = require "studies"
local support = require "support"

local perturb = fos.perturbation
local text, images = support.table_text { gap = 2 }, support.images(12, 2)
local logistic = fos.pipeline { fos.learner.logistic() }
local radiomic = fos.pipeline {
  fos.extractor.radiomics { families = { "shape", "firstorder" } }, fos.learner.logistic() }

-- The table with ids, after `change` has had each line. It may drop one.
local function numbered(name, change)
  local lines = lists.matches(text, "[^\n]+")
  local kept = { "id," .. table.remove(lines, 1) }
  for row, line in ipairs(lines) do
    line = (change or tostring)(line, row)
    table.insert(kept, 2, line and ("c%d,%s"):format(row, line) or "")
  end
  return support.file(name .. ".csv", table.concat(kept, "\n"):gsub("\n+", "\n") .. "\n")
end

local cases = numbered "cases"

local function compare(data, perturbations, models)
  return fos.compare { data = fos.dataset(data), perturbations = perturbations, quiet = true,
    models = models or { m = logistic }, out = false }
end

local function estimate(study, suffix, name)
  return support.where(study[name or "estimates"],
    { solution = "chosen", metric = "test_accuracy" .. suffix })[1]
end

local function assert_same_estimate(first, second)
  for _, column in ipairs { "mean", "difference", "low", "high" } do
    assert.near(first[column] or 0, second[column] or 0, 1e-12)
  end
end

describe("a perturbation of images or masks", function()
  it("changes nothing at no strength, and the scores at a great one", function()
    local study = compare(images, { perturb.rician { level = 0 }, perturb.grow { distance = 0 },
      perturb.rician { level = 3 }, perturb.shift { distance = 12 } }, { m = radiomic })
    local usual = estimate(study, "")
    assert.equal(1, usual.mean)
    assert_same_estimate(usual, estimate(study, "_rician_0"))
    assert_same_estimate(usual, estimate(study, "_grow_0"))
    assert.is_true(estimate(study, "_rician_3").mean < 0.8)
    assert.is_true(estimate(study, "_shift_12").mean < 0.9)
    assert.same(compare(images, {}, { m = radiomic }).results, study.results)
  end)

  local function measured(rows, fields)
    local data = plain.merged(case_rows.subset(dataset.open(fos.dataset(images)), rows), fields)
    return extraction.run(data, { fos.extractor.radiomics() }).features:format_row(#rows)
  end

  it("depends on the case and the seed, and not on the other cases", function()
    for _, one in ipairs { perturb.rician(), perturb.roughen() } do
      local with = { perturbation = one, perturbation_seed = 1 }
      assert.equal(measured({ 1, 2, 5 }, with), measured({ 5 }, with))
      assert.not_equal(measured({ 5 }, {}), measured({ 5 }, with))
      assert.not_equal(measured({ 5 }, { perturbation = one, perturbation_seed = 2 }),
        measured({ 5 }, with))
    end
  end)

  it("reaches a segmenter", function()
    local data = dataset.open(
      fos.dataset(fos.cohort.phantom { patients = 3, slices = 1, size = 96 }))
    local function outlines()
      return masks.find(data, fos.segmenter.fuzzy()).outlines
    end
    local usual = outlines()
    data.perturbation, data.perturbation_seed = perturb.rician { level = 0.3 }, 1
    assert.not_same(usual, outlines())
  end)

  it("reaches a network's pictures, and the outlines that each fold has learnt", function()
    local layer = fos.layer
    local phantom = fos.cohort.phantom { patients = 18, slices = 2, size = 64 }
    local study = fos.compare { data = fos.dataset(phantom), quiet = true, out = false,
      split = fos.split.by_patient { folds = 2 },
      perturbations = { perturb.grow { distance = 0 }, perturb.rician { level = 10 } },
      models = {
        network = fos.pipeline { fos.extractor.picture { size = 8 }, fos.learner.network {
          network = fos.network.new { size = 8, layer.dense() }, epochs = 20, rate = 0.01 } },
        outlined = fos.pipeline { fos.segmenter.network { epochs = 8, batch = 4, rate = 0.02,
          network = fos.network.new { size = 16, layer.convolution { channels = 16, padding = 1 },
            layer.batch_norm(), layer.relu(), layer.convolution { channels = 2, kernel = 1 },
            layer.cross_entropy_dice() } },
          radiomic.stages[1], radiomic.stages[2], augment = { perturb.shift() } },
      } }
    for _, model in ipairs { "network", "outlined" } do
      local function changes(name)
        return #lists.filter(support.where(study.perturbations,
          { model = model, perturbation = name }), function(row)
          return row.test_accuracy ~= row.unperturbed_accuracy
        end)
      end
      assert.equal(0, changes "grow_0")
      assert.is_true(changes "rician_10" > 0, model)
    end
  end)

  it("gives the same files on any threads, and from the cache", function()
    local recipe = studies.recipe([[
      local perturb = fos.perturbation
      local all = { perturb.bias_field(), perturb.roughen(), perturb.noise() }
      fos.compare { data = data, perturbations = all, models = { m = fos.pipeline { augment = all,
        fos.extractor.radiomics { families = { "firstorder" } }, fos.learner.logistic() } } }]],
      images)
    local first = studies.run(recipe, { "--threads", "1", "--no-cache" })
    studies.assert_same(first, (studies.run(recipe, { "--threads", "3" })))
    studies.assert_same(first, (studies.run(recipe, { "--threads", "1" })))
  end)

  it("counts a case that it makes unmeasurable, and says so", function()
    local picky = fos.extractor.lua { file = support.file("picky.lua", [[return {
      features = { "mean" },
      extract = function(case)
        local sum = 0
        for _, value in ipairs(case.values) do sum = sum + value end
        assert(#case.values < 70 or sum / #case.values < 120, "too large")
        return { mean = sum / #case.values }
      end }]]) }
    local study = compare(images, { perturb.grow { distance = 1 } },
      { m = fos.pipeline { picky, fos.learner.logistic() } })
    support.contains(study.summary, "Under grow_1, 12 cases could not be measured")
  end)

  it("is refused for a table", function()
    support.raises(function() compare(cases, { perturb.shrink() }) end, "is a feature table",
      "perturbation.shrink changes masks")
  end)
end)

describe("a cohort among the perturbations", function()
  local two = { m = logistic, guess = fos.pipeline { fos.learner.majority() } }

  it("is paired by id, in any order", function()
    local lines = lists.matches(support.read(cases), "[^\n]+\n")
    local header = table.remove(lines, 1)
    table.sort(lines)
    local same = support.file("same.csv", header .. table.concat(lines))
    local study = compare(cases, { fos.dataset(same) }, two)
    assert_same_estimate(estimate(study, ""), estimate(study, "_same"))
    assert_same_estimate(estimate(study, "", "comparison"), estimate(study, "_same", "comparison"))
  end)

  it("is scored on the cases that it has", function()
    local out = support.path "run"
    local study = fos.compare { data = fos.dataset(cases), models = { m = logistic }, quiet = true,
      out = out, perturbations = { fos.dataset(numbered("some", function(line, row)
        return row > 30 and row % 3 > 0 and line
      end)) } }
    support.contains(study.summary, "The cohort some has 60 of the 120 cases", "some (60 cases)")
    local predicted = support.rows(out .. "/predictions.csv")
    for _, fit in ipairs(support.rows(out .. "/perturbations.csv")) do
      local own = lists.filter(support.where(predicted, { fold = fit.fold }), function(case)
        local row = tonumber(case.id:sub(2))
        return row > 30 and row % 3 > 0
      end)
      local right = #lists.filter(own, function(case) return case.predicted == case.class end)
      assert.equal(#own, fit.cases)
      assert.near(right / #own, fit.test_accuracy, 1e-9)
      assert.equal(fit.test_accuracy, fit.unperturbed_accuracy)
    end
    local whole, part = estimate(study, ""), estimate(study, "_some")
    assert.is_true(part.high - part.low > whole.high - whole.low)
  end)

  it("may leave a fold without cases", function()
    local study = compare(cases,
      { fos.dataset(numbered("few", function(line, row) return row <= 9 and line end)) }, two)
    assert.is_truthy(support.where(study.perturbations, { cases = 0 })[1])
    assert.is_true(estimate(study, "_few").mean >= 0)
  end)

  it("has its own masks measured", function()
    support.write(images .. "/corner.png", support.png(32, 32, function(x, y)
      return x < 9 and y < 9 and 255 or 0
    end))
    local second = support.write(images .. "/second.csv",
      (support.read(images .. "/index.csv"):gsub("s[%d-]+mask%.png", "corner.png")))
    local study = compare(images, { fos.dataset(second) }, { m = radiomic })
    assert.is_true(estimate(study, "_second").mean < 0.8)
  end)

  it("is refused if it is of other cases", function()
    local function refuses(cohorts, ...)
      support.raises(function() compare(cases, lists.map(cohorts, function(path)
        return fos.dataset(path)
      end)) end, ...)
    end
    refuses({ support.file("others.csv", (support.read(cases):gsub("\nc", "\nd"))) },
      "has no id", "test=")
    refuses({ numbered("swapped", function(line, row)
      return row == 2 and line:gsub("ill", "well") or line
    end) }, "the case 'c2' is 'well'", "paired by their ids")
    refuses({ numbered "twin", numbered "twin" }, "two perturbations are called 'twin'")
    refuses({ support.file("thin.csv", (support.read(cases):gsub(",y,", ",z,"))) }, "'y'")
  end)

  it("makes another study of a folder, once it has changed", function()
    local again, out = numbered "again", support.path "run"
    local words = { "fit", cases, "rules=2", "perturbations=" .. again, "--out", out }
    support.succeeds(words)
    support.write(again, (support.read(again):gsub("%.%d", ".5")))
    support.refuses(words, out)
  end)
end)

describe("the paired table", function()
  it("subtracts each model from the first of the planned pair", function()
    local folder = reports.study(cases, [[planned = { "z", "a" },
      perturbations = { fos.perturbation.noise { level = 0.5 } }, models = {
        a = fos.pipeline { fos.learner.majority() },
        z = fos.pipeline { fos.learner.logistic() } }]])
    local compared = support.where(support.rows(folder .. "/comparison.csv"),
      { first = "a", metric = "test_accuracy_noise_0.5" })[1]
    local summary = support.read(folder .. "/summary.txt")
    support.contains(summary:match "\nnoise_0%.5 +a [^\n]*", "z is higher (planned)",
      ("%+.3f (%+.3f to %+.3f)"):format(-compared.difference, -compared.high, -compared.low))
    assert.is_nil(summary:find "test_accuracy_noise")
    support.contains(reports.page_of(folder), "Perturbations", "of 0.5 standard deviations",
      gnuplot.find() and "z − a: (none) +" or nil)
  end)

  it("is made from a folder that an earlier release tested with noise", function()
    local folder = reports.study(cases,
      "noise = { 0.5 }, models = { m = fos.pipeline { fos.learner.logistic() } }")
    local before = support.read(folder .. "/tables/perturbations.csv")
    reports.edit_record(folder, function(record)
      record.perturbations, record.noise = nil, { 0.5 }
    end)
    local out = support.path "again"
    support.succeeds { "report", folder, "--out", out }
    assert.equal(before, support.read(out .. "/tables/perturbations.csv"))
  end)
end)

describe("perturbations=", function()
  it("names plugins with their values", function()
    local out = support.path "run"
    support.succeeds { "fit", cases, "rules=2", "perturbations=noise,noise:2", "--out", out }
    local record = assert(native.json_decode(support.read(out .. "/run.json")))
    assert.same({ "noise_0.25", "noise_2" },
      lists.map(record.perturbations, function(one) return one.name end))
  end)

  it("refuses what is neither a plugin nor a file", function()
    support.refuses({ "fit", cases, "perturbations=ricean" }, "'ricean' is neither", "rician")
    support.refuses({ "fit", cases, "perturbations=noise:1:2" }, "noise takes at most 1 value")
    support.refuses({ "fit", cases, "perturbations=noise:-1" }, "level must be")
    support.refuses({ "fit", cases, "perturbations=noise,noise" }, "Remove one")
    support.raises(function() compare(cases, perturb.noise()) end, "a list of perturbations")
  end)
end)

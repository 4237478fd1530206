local conformal = require "foschia.statistics.conformal"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local patients = require "foschia.outcome.patients"
local support = require "support"

-- `draw(patient)` gives the function that draws that patient's cases: a class, then three scores.
local function cohort(count, draw)
  local values, label, group = {}, {}, {}
  for patient = 1, count do
    local case, slices = draw(patient)
    for _ = 1, slices do
      local drawn = { case() }
      label[#label + 1], group[#group + 1] = drawn[1], patient
      table.move(drawn, 2, 4, #values + 1, values)
    end
  end
  return { scores = native.new_scores(3, values), label = label, group = group }
end

local function calibrate(held)
  local held_out = conformal.held_out()
  held_out:add(conformal.conformity(held.scores, held.label), held.group)
  return held_out:calibrate()
end

local function try(calibrated, test, coverage)
  local set_of, covered, size = conformal.sets(calibrated, coverage), 0, 0
  for row, class in ipairs(test.label) do
    local set = set_of(test.scores, row)
    covered, size = covered + (lists.positions(set)[class] and 1 or 0), size + #set
  end
  return covered / #test.label, size / #test.label
end

describe("prediction sets", function()
  -- A patient's slices are nearly one case, and harder patients have more of them.
  local function dependent(finish)
    return function()
      local class, own = math.random(3), { support.normal(), support.normal(), support.normal() }
      own[class] = own[class] + 1.2
      return function()
        local odds = lists.map(own, function(z) return math.exp(z + 0.2 * support.normal()) end)
        local sum = odds[1] + odds[2] + odds[3]
        return class, finish(odds[1] / sum, odds[2] / sum, odds[3] / sum)
      end, own[class] < 0.5 and 6 or math.random(3)
    end
  end

  local function assert_covers(draw, most_size)
    math.randomseed(1)
    local test, total, sizes, short = cohort(1200, draw), 0, 0, 0
    for _ = 1, 30 do
      local coverage, size = try(calibrate(cohort(100, draw)), test, 0.9)
      total, sizes, short = total + coverage, sizes + size, short + (coverage < 0.88 and 1 or 0)
    end
    assert.is_true(total / 30 > 0.9 and short <= 3 and sizes / 30 < most_size,
      ("coverage %g, size %g, %d short"):format(total / 30, sizes / 30, short))
  end

  it("cover unseen patients whose slices are dependent", function()
    assert_covers(dependent(function(...) return ... end), 2.6)
  end)

  it("cover them when scores are coarse, tied or absent", function()
    assert_covers(dependent(function(a, b, c)
      a, b, c = a // 0.4, b // 0.4, c // 0.4
      local sum = math.max(a + b + c, 1)
      return a / sum, b / sum, c / sum
    end), 2.9)
  end)

  it("add only the class that crisp rules mistake for the predicted one", function()
    local function crisp(patient)
      local class = patient % 3 + 1
      local predicted = class == 2 and patient % 2 == 0 and 1 or class
      return function()
        local scores = { 0, 0, 0 }
        scores[predicted] = 1
        return class, table.unpack(scores, 1, 3)
      end, 2
    end
    local calibrated = calibrate(cohort(60, crisp))
    local set_of = conformal.sets(calibrated, 0.9)
    assert.is_true(conformal.is_whole(calibrated))
    assert.is_false(conformal.is_whole { thresholds = calibrated.thresholds, mistakes = { false } })
    local scores = native.new_scores(3, { 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0 })
    assert.same({ { 1, 2 }, { 2 }, { 3 }, { 1, 2, 3 } },
      lists.map({ 1, 2, 3, 4 }, function(row) return set_of(scores, row) end))
  end)

  it("take the threshold that is worked by hand, however many slices a patient has", function()
    -- Of 49 patients, patient i <= 10 is wrong, with i / 100 for the truth. Missing k has the risk
    -- (k + 1) / 50 + sqrt(k (49 - k) / 48) / 49: 0.0886 for two, and 0.1146 for three.
    for _, slices in ipairs { 1, 7 } do
      local calibrated = calibrate(cohort(49, function(i)
        local truth = i <= 10 and i / 100 or 0.8
        return function() return 1, truth, 1 - truth, 0 end, slices
      end))
      local set_of = conformal.sets(calibrated, 0.9)
      local scores = native.new_scores(3, { 0.03, 0.97, 0, 0.029, 0.971, 0 })
      assert.same({ { 1, 2 }, { 2 } }, { set_of(scores, 1), set_of(scores, 2) })
      assert.is_nil(conformal.warning(calibrated, 0.98))
      support.contains(conformal.warning(calibrated, 0.985), "too few patients")
      assert.same({ 1, 2, 3 }, conformal.sets(calibrated, 0.985)(scores, 1))
    end
  end)
end)

describe("a patient's answer", function()
  it("is the mean of their covered cases", function()
    local scores = native.new_scores(2, { 0.6, 0.4, 0, 0, 0, 0, 0.1, 0.9 })
    local pooled = patients.pool(scores, lists.groups { 7, 3, 7, 7 }, 2)
    assert.same({ { 2, 0.35, 0.65 }, { 0, 0, 0 } }, { { pooled:row(1) }, { pooled:row(2) } })
  end)
end)

describe("a study with a coverage", function()
  local function text_of(patient_count, seed)
    return support.table_text { patients = patient_count, gap = 1.5, seed = seed }
  end
  local function fit(text)
    return fos.fit { data = fos.dataset(support.file("cases.csv", text)), coverage = 0.9,
      model = fos.pipeline { fos.learner.logistic() }, out = support.path "out", quiet = true }
  end
  -- p1's cases differ in class.
  local study = fit(text_of(100, 1):gsub("ill", "well", 1):gsub("ill", "a|b") .. "")
  local others =
    support.file("new.csv", text_of(400, 2):gsub("\np", "\nq"):gsub("ill", "a|b") .. "")

  local function estimate(rows, metric)
    return support.where(rows, { metric = metric })[1]
  end

  it("reports the sets that it writes", function()
    local sets, means = support.rows(study.folder .. "/sets.csv"), {}
    assert.equal(300, #sets)
    for _, row in ipairs(sets) do
      assert.equal(row.covered == 1, row.set:find(row.class:gsub("|", "\\|"), 1, true) ~= nil)
    end
    for fold = 1, 5 do
      means[fold] = { covered = support.mean(support.where(sets, { fold = fold }), "covered") }
    end
    assert.near(support.mean(means, "covered"), estimate(study.estimates, "set_coverage").mean,
      1e-12)
  end)

  it("scores each patient of one class, by the mean of their slices", function()
    local slices = support.rows(study.folder .. "/predictions.csv")
    local answers = support.rows(study.folder .. "/patient_predictions.csv")
    assert.equal(99, #answers)
    for _, answer in ipairs(answers) do
      local number = tonumber(answer.patient:sub(2))
      local own = lists.filter(slices, function(row) return (row.id + 2) // 3 == number end)
      assert.near(support.mean(own, "score_well"), answer.score_well, 1e-12)
      answer.right = answer.predicted == answer.class and 1 or 0
    end
    for _, row in ipairs(support.rows(study.folder .. "/patient_results.csv")) do
      assert.near(support.mean(support.where(answers, { fold = row.fold }), "right"),
        row.test_accuracy, 1e-12)
    end
    support.contains(support.read(study.folder .. "/summary.txt"), "for each patient",
      "1 of 100 patients", "set_coverage")
  end)

  it("saves a model whose sets cover new patients, at any coverage", function()
    local found = lists.map({ 0.9, 0.98 }, function(coverage)
      return fos.evaluate { model = study.model, data = fos.dataset(others), coverage = coverage,
        out = support.path "out", quiet = true }
    end)
    assert.is_true(estimate(found[1].estimates, "test_accuracy").mean < 0.8)
    assert.is_true(estimate(found[1].estimates, "set_coverage").mean >= 0.88)
    assert.is_true(estimate(found[1].patient_estimates, "set_coverage").mean >= 0.88)
    assert.is_true(estimate(found[1].estimates, "set_single").mean > 0.3)
    assert.is_true(estimate(found[2].estimates, "set_coverage").mean >= 0.97)
  end)

  it("adds a column to `predict`, for cases or for patients", function()
    local cases =
      support.file("n.csv", "patient,x,y,mark\nu,3.6,0,0.5\nv,0.75,0,0.5\nu,3.4,0,0.5\n")
    local function predict(...)
      return support.rows(support.file("out.csv",
        support.succeeds { "predict", study.model, cases, ... }.out))
    end
    local rows, header = predict()
    assert.same({ "id", "predicted", "score_a|b", "score_well", "reason", "set" }, header)
    assert.same({ "a\\|b", "a\\|b|well" }, { rows[1].set, rows[2].set })
    rows = predict("per=patient", "coverage=0.95")
    assert.same({ 2, "u", "a\\|b|well" }, { #rows, rows[1].id, rows[2].set })
    support.refuses({ "predict", study.model, cases, "coverage=90" }, "such as 0.9")
  end)

  it("calibrates a fold's model without its test rows", function()
    local function model(factor)
      local text = text_of(30, 1):gsub("^", "fold,"):gsub("\np(%d+),([^,]*)", function(patient, x)
        local fold = patient // 2 % 2 + 1
        return ("\n%d,p%s,%s"):format(fold, patient, fold == 1 and x * factor or x)
      end)
      return support.read(fit(text).folder .. "/models/logistic.fold-1.trial-1.json")
    end
    local text = model(1)
    support.contains(text, '"thresholds"')
    assert.equal(text, model(-3))
  end)
end)

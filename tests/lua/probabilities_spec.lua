local lists = require "foschia.base.lists"
local native = require "foschia.native"
local support = require "support"

-- The second class has each score.
local function scored(scores, truths, groups)
  local values, truth = {}, native.new_table(#scores, {})
  for _, score in ipairs(scores) do
    table.move({ 1 - score, score }, 1, 2, #values + 1, values)
  end
  truth:label({ "no", "yes" }, lists.map(truths, function(one) return one + 1 end),
    groups or lists.range(#scores))
  return native.new_scores(2, values), truth
end

local function forecasts(...)
  local scores, truth = scored(...)
  return scores:forecasts(truth, 2)
end

local function youden(scores, truths, threshold)
  local right, count = { [0] = 0, 0 }, { [0] = 0, 0 }
  for row, truth in ipairs(truths) do
    count[truth] = count[truth] + 1
    right[truth] = right[truth] + ((scores[row] > threshold) == (truth == 1) and 1 or 0)
  end
  return right[0] / count[0] + right[1] / count[1] - 1
end

describe("the calibration slope", function()
  local known = forecasts({ .9, .8, .3, .6, 1, .2, .1, .7, .4, 0, .55, .35 },
    { 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 1 }, { 1, 1, 2, 2, 3, 4, 4, 5, 5, 6, 6, 3 })

  it("equals statsmodels', and more trials do not narrow it", function()
    for _, fits in ipairs { { known }, { known, known, known } } do
      local slope, variance, patients = native.calibration_slope(fits)
      assert.near(0.8432995275387631, slope, 1e-9)
      assert.near(0.22038258385874862, variance, 1e-9)
      assert.equal(6, patients)
    end
  end)

  it("is a half where the log odds are twice too large", function()
    math.randomseed(1)
    local scores, truths = {}, {}
    for row = 1, 4000 do
      local odds = math.exp(support.normal())
      scores[row] = odds ^ 2 / (1 + odds ^ 2)
      truths[row] = math.random() < odds / (1 + odds) and 1 or 0
    end
    assert.near(0.5, native.calibration_slope { forecasts(scores, truths) }, 0.06)
  end)

  it("is undefined for scores that separate the classes, or are constant in each fit", function()
    for _, fits in ipairs { { forecasts({ .1, .4, .4, .9 }, { 0, 0, 1, 1 }) }, { "" },
      { forecasts({ .4, .4, .4 }, { 0, 1, 1 }), forecasts({ .6, .6, .6 }, { 0, 0, 1 }) } } do
      local slope = native.calibration_slope(fits)
      assert.is_true(slope ~= slope)
    end
  end)
end)

describe("the threshold", function()
  it("has the highest Youden's index of any", function()
    math.randomseed(2)
    for _ = 1, 200 do
      local scores, truths, best = {}, {}, 0
      for row = 1, math.random(2, 25) do
        scores[row], truths[row] = math.random(0, 8) / 8, row < 3 and row - 1 or math.random(0, 1)
      end
      for _, score in ipairs(scores) do
        best = math.max(best, youden(scores, truths, score))
      end
      local all, truth = scored(scores, truths)
      assert.near(best, youden(scores, truths, all:best_threshold(truth, 2)), 1e-12)
    end
  end)

  it("leans towards the positive share within a gap, and needs both sides", function()
    local all, truth = scored({ 0, .1, .1, .1, .9 }, { 0, 0, 0, 0, 1 })
    assert.near(0.3, all:best_threshold(truth, 2), 1e-12)
    all, truth = scored({ .1, .9 }, { 0, 0 })
    assert.is_nil(all:best_threshold(truth, 2))
  end)
end)

describe("a study with a positive class", function()
  local folder = support.path "runs"
  local function table_of(name, options)
    return support.file(name, support.table_text(options))
  end
  local function share_called(run, class, threshold)
    local rows = support.where(support.rows(folder .. "/" .. run .. "/predictions.csv"),
      { class = class })
    return #lists.filter(rows, function(row) return row.score_ill > threshold end) / #rows
  end
  local fitted

  lazy_setup(function()
    fitted = support.succeeds { "fit", table_of("own.csv", { gap = 1.2 }), "learner=logistic",
      "positive=ill", "--out", folder .. "/fitted" }
  end)

  it("gives the AUC, the Brier score and the slope, and is no pilot", function()
    support.contains(fitted.summary, "For the class 'ill', the model has an AUC of", "\nbrier ",
      "\ncalibration_slope ")
    assert.is_nil(fitted.out:find "TOO FEW")
    local predictions = support.rows(folder .. "/fitted/predictions.csv")
    for _, fit in ipairs((support.rows(folder .. "/fitted/results.csv"))) do
      local errors = lists.map(support.where(predictions, { fold = fit.fold }), function(row)
        return (row.score_ill - (row.class == "ill" and 1 or 0)) ^ 2
      end)
      assert.near(lists.sum(errors) / #errors, fit.brier, 1e-12)
    end
  end)

  it("tabulates the net benefit", function()
    local threes = support.rows(folder .. "/fitted/tables/net-benefit.csv")[4]
    assert.near(0.3, threes.Risk, 1e-12)
    assert.near((share_called("fitted", "ill", 0.3) - share_called("fitted", "well", 0.3) * 3 / 7)
      / 2, threes.logistic, 1e-12)
    assert.near((1 - 3 / 7) / 2, threes["Act on all"], 1e-12)
  end)

  it("takes its threshold unchanged to another cohort, for that class alone", function()
    local threshold = native.json_decode(support.read(folder .. "/fitted/model.json")).threshold
    local other = table_of("other.csv", { gap = 1.2, seed = 5, patients = 24 })
    local words =
      { "evaluate", folder .. "/fitted", other, "reused_ids=true", "answer=always", "--out" }
    local tested = support.succeeds(lists.join(words, { folder .. "/tested" }))
    local row = support.rows(folder .. "/tested/results.csv")[1]
    assert.near(share_called("tested", "ill", threshold), row.threshold_sensitivity, 1e-12)
    assert.near(1 - share_called("tested", "well", threshold), row.threshold_specificity, 1e-12)
    assert.equal(1, (tested.summary:find "TOO FEW PATIENTS TO SHOW MUCH. With 24 patients"))
    support.contains(support.read(folder .. "/tested/report.html"), "by up to 19 points")

    support.succeeds(lists.join(words, { folder .. "/reversed", "positive=well" }))
    assert.equal("", support.rows(folder .. "/reversed/results.csv")[1].threshold_sensitivity)
  end)
end)

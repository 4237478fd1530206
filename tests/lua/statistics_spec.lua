-- Expected values are SciPy 1.17's and statsmodels'.
local distributions = require "foschia.statistics.distributions"
local estimates = require "foschia.statistics.estimates"
local hypervolume = require "foschia.statistics.hypervolume"
local query = require "foschia.base.query"
local ranks = require "foschia.statistics.ranks"
local support = require "support"

local function close(expected, actual)
  assert.near(expected, actual, 1e-9 * math.abs(expected))
end

local function series(count, value)
  local values = {}
  for i = 1, count do
    values[i] = value(i)
  end
  return values
end

describe("distributions", function()
  it("have SciPy's tails", function()
    close(0.08293903711238236, distributions.t_two_sided(2.3, 4))
    close(0.9204646307871929, distributions.t_two_sided(-0.1, 166.5))
    close(0.0152837627653809, distributions.t_two_sided(7, 2.2))
    close(0.04551376195849993, distributions.t_two_sided(2, 20000))
    close(1, distributions.t_two_sided(0, 3))
    close(12.706204736174694, distributions.t_critical(0.05, 1))
    close(2.025280941194336, distributions.t_critical(0.05, 37.5))
    close(0.07363827012030258, distributions.chi_squared_tail(3.2, 1))
    close(0.04458695370235775, distributions.chi_squared_tail(8.07, 3))
    close(0.8266414672967757, distributions.chi_squared_tail(1.5, 4))
    close(3.869826300664181e-06, distributions.chi_squared_tail(60, 19))
  end)
end)

describe("rank tests", function()
  it("match SciPy's Wilcoxon, exact or not, with ties and zeros", function()
    for _, case in ipairs {
      { { 1.5, -0.4, 2.2, 3.1, -0.9, 4, 0.7, 2.6, 1.1 }, 4, 0.02734375 },
      { { 1, 2, 2, -2, 0, 3, 4, -1, 5 }, 5.5, 0.1015625 },
      { series(20, function(i) return i * 7 % 11 - 3 end), 24, 0.0072451916673987905 },
      { series(60, function(i) return math.sin(i) + 0.2 end), 584, 0.014822355953141709 },
      { series(40, function(i) return math.sin(i) + 0.2 end), 250, 0.03097046168477391 },
      { series(20, function() return 0 end), 0, 1 },
    } do
      local statistic, p = ranks.wilcoxon(case[1])
      close(case[2], statistic)
      close(case[3], p)
    end
  end)

  it("take Wilcoxon's direction from the ranks, not from the mean", function()
    assert.is_false(select(3, ranks.wilcoxon { -1, -2, -3, -4, -5, -6, 100 }))
  end)

  it("match SciPy's Friedman, with ties", function()
    local mean_ranks, statistic, p = ranks.friedman {
      { 0.9, 0.8, 0.7 }, { 0.85, 0.85, 0.6 }, { 0.7, 0.75, 0.72 }, { 0.95, 0.9, 0.91 },
      { 0.6, 0.5, 0.5 },
    }
    assert.same({ 1.5, 2, 2.5 }, mean_ranks)
    close(2.7777777777777777, statistic)
    close(0.24935220877729622, p)
    assert.equal(1, select(3, ranks.friedman { { 1, 1 }, { 0.5, 0.5 } }))
  end)

  it("adjust by Holm's steps", function()
    for position, p in ipairs(ranks.holm { 0.04, 0.01, 0.03, 0.5 }) do
      close(({ 0.09, 0.04, 0.09, 0.5 })[position], p)
    end
  end)
end)

describe("the hypervolume", function()
  it("equals a count of the dominated cells", function()
    math.randomseed(3)
    for _ = 1, 200 do
      local points = series(math.random(8), function()
        return { accuracy = math.random(), conditions = math.random(0, 25) }
      end)
      local cells = 0
      for size = 0, 19 do
        local best = 0
        for _, point in ipairs(points) do
          best = math.max(best, point.conditions <= size and point.accuracy or 0)
        end
        cells = cells + best / 20
      end
      assert.near(cells, hypervolume.of(points, 20), 1e-12)
    end
  end)
end)

describe("an interval by patient", function()
  -- A fit's score is the mean of its patients', each of which has a part that every trial shares,
  -- plus a part of the fit's own. The true mean is 0.
  local function simulate(trials, fit_noise)
    local evidence, tested = estimates.evidence(), {}
    for fold = 1, 5 do
      tested[fold] = series(12, function(i) return 12 * fold + i end)
      local lasting = series(12, support.normal)
      for _ = 1, trials do
        local scores, sum = series(12, function(i) return lasting[i] + support.normal() / 2 end), 0
        for _, score in ipairs(scores) do
          sum = sum + score
        end
        estimates.add(evidence, fold, sum / 12 + fit_noise * support.normal(),
          series(12, function(i) return (sum - scores[i]) / 11 - sum / 12 end))
      end
    end
    return estimates.by_patient(evidence, { tested = tested, repeats = 1 })
  end

  local function false_alarms(trials, fit_noise)
    local alarms = 0
    for _ = 1, 400 do
      local estimate = simulate(trials, fit_noise)
      assert.equal(estimate.p < 0.05, estimate.low > 0 or estimate.high < 0)
      alarms = alarms + (estimate.p < 0.05 and 1 or 0)
    end
    return alarms / 400
  end

  it("misses the truth at most once in twenty, and that often when the fits are noisy", function()
    math.randomseed(11)
    for _, fit_noise in ipairs { 0, 0.4, 3 } do
      assert.is_true(false_alarms(1, fit_noise) <= 0.075)
      assert.is_true(false_alarms(4, fit_noise) <= 0.075)
    end
    assert.near(0.05, false_alarms(4, 10), 0.03)
  end)

  it("gives a perfect score Clopper and Pearson's bound", function()
    local estimate = estimates.bounded({ mean = 1, low = 1, high = 1, p = 0 }, 10, 0)
    assert.near(0.6915, estimate.low, 1e-4)
    assert.equal(1, estimate.high)
  end)
end)

describe("queries of rows", function()
  it("keep equal values in their order, in both directions", function()
    assert.same({ 2, 4, 1, 3 }, query.order({ 5, 1, 5, 1 }, 1))
    assert.same({ 1, 3, 2, 4 }, query.order({ 5, 1, 5, 1 }, -1))
  end)

  it("group in order of first appearance", function()
    assert.same({ { "a", "c" }, { "b" } }, (query.grouped({ "a", "b", "c" }, { 7, 3, 7 })))
  end)

  it("list equally common items by name", function()
    assert.same({ { name = "c", count = 2 }, { name = "a", count = 1 }, { name = "b", count = 1 } },
      query.frequencies { "b", "c", "a", "c" })
  end)
end)

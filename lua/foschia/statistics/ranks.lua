-- Rank tests, with the data set as the unit. They agree with SciPy's at its defaults.
local distributions = require "foschia.statistics.distributions"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"

local ranks = {}

---Scores that differ by less are equal, since rounding alone can part them.
local TIE = 1e-10
---Wilcoxon's test is exact for up to so many differences, without and with ties or zeros.
local MOST_EXACT, MOST_EXACT_WITH_TIES = 50, 13

---@param values number[]
---@return number[] ranks from 1 for the smallest; equal values share their mean rank
---@return number ties the sum of t^3 - t over each run of t equal values
function ranks.of(values)
  local order, ranked, ties, first = query.order(values, 1), {}, 0, 1
  for last = 1, #order do
    if last == #order or values[order[last + 1]] - values[order[first]] > TIE then
      for position = first, last do
        ranked[order[position]] = (first + last) / 2
      end
      ties, first = ties + (last - first + 1) ^ 3 - (last - first + 1), last + 1
    end
  end
  return ranked, ties
end

---The share of the ways to sign the ranks whose positive ones sum to at most `limit`.
---@param ranked number[]
---@param limit number
---@return number
local function signed_rank_tail(ranked, limit)
  local chance, top, tail = { [0] = 1.0 }, math.floor(2 * limit), 0 -- by twice the sum
  for _, rank in ipairs(ranked) do
    for sum = top, 0, -1 do
      chance[sum] = ((chance[sum] or 0) + (chance[sum - 2 * rank] or 0)) / 2
    end
  end
  for sum = 0, top do
    tail = tail + chance[sum]
  end
  return tail
end

---Wilcoxon's two-sided signed-rank test. Differences of 0 are dropped.
---@param differences number[]
---@return number statistic the smaller sum of ranks
---@return number p
---@return boolean positive whether the positive ones outrank the others; the mean may disagree
function ranks.wilcoxon(differences)
  local kept = lists.filter(differences, function(value) return math.abs(value) > TIE end)
  local ranked, ties = ranks.of(lists.map(kept, math.abs))
  local n, positive = #kept, 0
  for position, value in ipairs(kept) do
    positive = positive + (value > 0 and ranked[position] or 0)
  end
  local statistic = math.min(positive, n * (n + 1) / 2 - positive)
  local is_untied = ties == 0 and n == #differences
  if n == 0 or #differences <= (is_untied and MOST_EXACT or MOST_EXACT_WITH_TIES) then
    return statistic, math.min(1, 2 * signed_rank_tail(ranked, statistic)), positive > statistic
  end
  local variance = (n * (n + 1) * (2 * n + 1) - ties / 2) / 24
  local z = (statistic - n * (n + 1) / 4) / math.sqrt(variance)
  return statistic, distributions.normal_two_sided(z), positive > statistic
end

---Friedman's test, corrected for ties.
---@param scores number[][] for each data set, each model's; higher is better
---@return number[] mean_ranks 1 is best
---@return number statistic
---@return number p
function ranks.friedman(scores)
  local sets, models, all_ties, squares = #scores, #scores[1], 0, 0
  local mean_ranks = lists.map(scores[1], function() return 0.0 end)
  for _, row in ipairs(scores) do
    local ranked, ties = ranks.of(lists.map(row, function(score) return -score end))
    all_ties = all_ties + ties
    for model, rank in ipairs(ranked) do
      mean_ranks[model] = mean_ranks[model] + rank
    end
  end
  for model, sum in ipairs(mean_ranks) do
    mean_ranks[model] = sum / sets
    squares = squares + (mean_ranks[model] - (models + 1) / 2) ^ 2
  end
  local untied = 1 - all_ties / (sets * models * (models ^ 2 - 1))
  local statistic = untied > 0 and 12 * sets * squares / (models * (models + 1) * untied) or 0.0
  return mean_ranks, statistic, distributions.chi_squared_tail(statistic, models - 1)
end

---Whether two of Friedman's mean ranks differ.
---@param difference number
---@param models integer
---@param sets integer
---@return number z
---@return number p
function ranks.difference(difference, models, sets)
  local z = difference / math.sqrt(models * (models + 1) / (6 * sets))
  return z, distributions.normal_two_sided(z)
end

---Holm's step-down adjustment for a family of tests.
---@param p number[]
---@return number[]
function ranks.holm(p)
  local adjusted, floor = {}, 0
  for step, position in ipairs(query.order(p, 1)) do
    floor = math.max(floor, math.min(1, (#p - step + 1) * p[position]))
    adjusted[position] = floor
  end
  return adjusted
end

return ranks

-- Kaplan-Meier curves, and the comparison of two of them.
local distributions = require "foschia.statistics.distributions"
local query = require "foschia.base.query"

local survival = {}

local Z = 1.959963984540054
local MOST_STEPS, LONGEST_STEP = 100, 1

---One time at which a group lost someone.
---@class foschia.SurvivalStep
---@field time number
---@field at_risk integer just before
---@field events integer
---@field censored integer
---@field survival number just after
---@field low number with `high`, its 95% interval
---@field high number

---The product of 1 - events / at risk (Kaplan and Meier 1958). The interval is Greenwood's, on the
---scale of log(-log S), which keeps it between 0 and 1.
---@param times number[]
---@param events boolean[]
---@return foschia.SurvivalStep[]
function survival.curve(times, events)
  local steps, step = {}, nil
  for position, row in ipairs(query.order(times, 1)) do
    if not (step and step.time == times[row]) then
      step = { time = times[row], at_risk = #times - position + 1, events = 0, censored = 0 }
      steps[#steps + 1] = step
    end
    local kind = events[row] and "events" or "censored"
    step[kind] = step[kind] + 1
  end
  local share, variance = 1.0, 0.0
  for _, own in ipairs(steps) do
    share = share * (1 - own.events / own.at_risk)
    variance = variance + own.events / (own.at_risk * (own.at_risk - own.events))
    local power = 0 < share and share < 1 and math.exp(-Z * math.sqrt(variance) / math.log(share))
    own.survival, own.low, own.high = share, share ^ (power or 1), share ^ (1 / (power or 1))
  end
  return steps
end

---@param curve foschia.SurvivalStep[]
---@return number time the first at which half or fewer are left; NaN if that is not reached
function survival.median(curve)
  for _, step in ipairs(curve) do
    if step.survival <= 0.5 + 1e-12 then
      return step.time
    end
  end
  return 0 / 0
end

---Each time with an event, while both groups have someone at risk. No later one compares them.
---@param first foschia.SurvivalStep[]
---@param second foschia.SurvivalStep[]
---@return { own: integer, others: integer, own_events: integer, events: integer }[]
local function risk_sets(first, second)
  local sets, i, j = {}, 1, 1
  while first[i] and second[j] do
    local a, b = first[i], second[j]
    local own_events = a.time <= b.time and a.events or 0
    local events = own_events + (b.time <= a.time and b.events or 0)
    sets[#sets + 1] = events > 0
      and { own = a.at_risk, others = b.at_risk, own_events = own_events, events = events } or nil
    i, j = i + (a.time <= b.time and 1 or 0), j + (b.time <= a.time and 1 or 0)
  end
  return sets
end

---Mantel's log-rank test.
---@param first foschia.SurvivalStep[]
---@param second foschia.SurvivalStep[]
---@return number chi_squared with one degree of freedom; NaN if no event compares the groups
---@return number p
function survival.log_rank(first, second)
  local excess, variance = 0, 0
  for _, set in ipairs(risk_sets(first, second)) do
    local all = set.own + set.others
    excess = excess + set.own_events - set.events * set.own / all
    variance = variance + set.events * set.own / all * set.others / all * (all - set.events)
      / (all - 1)
  end
  if variance == 0 then
    return 0 / 0, 0 / 0
  end
  return excess ^ 2 / variance, distributions.normal_two_sided(excess / math.sqrt(variance))
end

---Of the first group against the second, by Cox's model with Breslow's ties, and Wald's 95%
---interval. All are NaN if the events that compare the groups are all in one of them.
---@param first foschia.SurvivalStep[]
---@param second foschia.SurvivalStep[]
---@return number ratio
---@return number low
---@return number high
function survival.hazard_ratio(first, second)
  local sets, logarithm = risk_sets(first, second), 0.0
  for _ = 1, MOST_STEPS do
    local score, information, ratio = 0, 0, math.exp(logarithm)
    for _, set in ipairs(sets) do
      local share = ratio * set.own / (ratio * set.own + set.others)
      score = score + set.own_events - set.events * share
      information = information + set.events * share * (1 - share)
    end
    if information < 1e-6 then
      break
    elseif math.abs(score) < 1e-10 * information then
      local reach = math.exp(Z / math.sqrt(information))
      return ratio, ratio / reach, ratio * reach
    end
    logarithm = logarithm + math.max(math.min(score / information, LONGEST_STEP), -LONGEST_STEP)
  end
  return 0 / 0, 0 / 0, 0 / 0
end

return survival

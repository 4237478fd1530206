-- Kaplan-Meier curves, and the comparison of two of them.
local distributions = require "foschia.statistics.distributions"
local native = require "foschia.native"
local query = require "foschia.base.query"

local survival = {}

local Z = 1.959963984540054
local MOST_STEPS, LONGEST_STEP = 100, 1
local MOST_TIMES, MOST_LINES = 10000, 5000

---One time at which a group lost someone.
---@class foschia.SurvivalStep
---@field time number
---@field at_risk integer just before
---@field events integer
---@field censored integer
---@field survival number just after
---@field low number with `high`, its 95% interval
---@field high number
---@field group string? whose curve it is on, where several are listed together

---The counts at each time at which a group lost someone, as packed lists.
---@class foschia.SurvivalCurve
---@field time number[]
---@field at_risk integer[] just before
---@field events integer[]

---@param times number[]
---@param events boolean[]
---@return foschia.SurvivalCurve
function survival.curve(times, events)
  local time, at_risk, lost, steps, count = {}, {}, {}, 0, #times
  for position, row in ipairs(query.order(times, 1)) do
    if time[steps] ~= times[row] then
      steps = steps + 1
      time[steps], at_risk[steps], lost[steps] = times[row], count - position + 1, 0
    end
    lost[steps] = lost[steps] + (events[row] and 1 or 0)
  end
  return { time = native.pack_list(time), at_risk = native.pack_list(at_risk),
    events = native.pack_list(lost) }
end

---The product of 1 - events / at risk (Kaplan and Meier 1958). The interval is Greenwood's, on the
---scale of log(-log S), which keeps it between 0 and 1.
---
---Of very many times, only those on either side of each line of a grid of round times get a step,
---and count the losses since the step before. So the curve is exact at every line.
---@param curve foschia.SurvivalCurve
---@return foschia.SurvivalStep[]
function survival.steps(curve)
  local times, steps, share, variance, events, lost = curve.time, {}, 1.0, 0.0, 0, 0
  local width = #times > MOST_TIMES and 10 ^ math.ceil(math.log(times[#times] / MOST_LINES, 10))
  ---@param time number?
  ---@return number? place even on a line of the grid, and odd between two
  local function place_of(time)
    return time and math.floor(time / width + 1e-9) + math.ceil(time / width - 1e-9)
  end
  for at, time in ipairs(times) do
    local own, at_risk = curve.events[at], curve.at_risk[at]
    share, variance = share * (1 - own / at_risk), variance + own / (at_risk * (at_risk - own))
    events, lost = events + own, lost + at_risk - (curve.at_risk[at + 1] or 0)
    if not width or place_of(times[at - 1]) ~= place_of(times[at + 1]) then
      local power = 0 < share and share < 1
        and math.exp(-Z * math.sqrt(variance) / math.log(share)) or 1
      steps[#steps + 1] = { time = time, at_risk = at_risk, events = events,
        censored = lost - events, survival = share, low = share ^ power,
        high = share ^ (1 / power) }
      events, lost = 0, 0
    end
  end
  return steps
end

---@param curve foschia.SurvivalCurve
---@return number time the first at which half or fewer are left; NaN if that is not reached
function survival.median(curve)
  local share = 1.0
  for at, events in ipairs(curve.events) do
    share = share * (1 - events / curve.at_risk[at])
    if share <= 0.5 + 1e-12 then
      return curve.time[at]
    end
  end
  return 0 / 0
end

---At each time with an event, while both groups have someone at risk. No later one compares them.
---@param first foschia.SurvivalCurve
---@param second foschia.SurvivalCurve
---@return integer[] own the first group's at risk
---@return integer[] others
---@return integer[] own_events
---@return integer[] events of both
local function risk_sets(first, second)
  local own, others, own_events, events, count, i, j = {}, {}, {}, {}, 0, 1, 1
  local a, b = first.time[i], second.time[j]
  while a and b do
    local of_first = a <= b and first.events[i] or 0
    local of_both = of_first + (b <= a and second.events[j] or 0)
    if of_both > 0 then
      count = count + 1
      own[count], others[count] = first.at_risk[i], second.at_risk[j]
      own_events[count], events[count] = of_first, of_both
    end
    i, j = i + (a <= b and 1 or 0), j + (b <= a and 1 or 0)
    a, b = first.time[i], second.time[j]
  end
  return own, others, own_events, events
end

---Mantel's log-rank test.
---@param first foschia.SurvivalCurve
---@param second foschia.SurvivalCurve
---@return number chi_squared with one degree of freedom; NaN if no event compares the groups
---@return number p
function survival.log_rank(first, second)
  local excess, variance = 0, 0
  local own, others, own_events, of_both = risk_sets(first, second)
  for at, events in ipairs(of_both) do
    local all = own[at] + others[at]
    excess = excess + own_events[at] - events * own[at] / all
    variance = variance + events * own[at] / all * others[at] / all * (all - events) / (all - 1)
  end
  if variance == 0 then
    return 0 / 0, 0 / 0
  end
  return excess ^ 2 / variance, distributions.normal_two_sided(excess / math.sqrt(variance))
end

---Of the first group against the second, by Cox's model with Breslow's ties, and Wald's 95%
---interval. All are NaN if the events that compare the groups are all in one of them.
---@param first foschia.SurvivalCurve
---@param second foschia.SurvivalCurve
---@return number ratio
---@return number low
---@return number high
function survival.hazard_ratio(first, second)
  local logarithm, own, others, own_events, of_both = 0.0, risk_sets(first, second)
  for _ = 1, MOST_STEPS do
    local score, information, ratio = 0, 0, math.exp(logarithm)
    for at, events in ipairs(of_both) do
      local share = ratio * own[at] / (ratio * own[at] + others[at])
      score = score + own_events[at] - events * share
      information = information + events * share * (1 - share)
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

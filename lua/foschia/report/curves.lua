-- ROC curves, and their intervals by patient.
--
-- Scores of different fits are on different scales, so each fit gets its own curve, and those are
-- averaged at fixed rates of false positives (Fawcett 2006, vertical averaging). The interval at a
-- rate is found as a score's is, by statistics/estimates.lua, from what each patient does to it.
-- Let there be P positive and N negative cases, a sensitivity s at the rate f, and a slope k there.
-- Leaving out a case that does (h = 1) or does not (h = 0) reach the threshold changes s by
--
--     (s - h) / (P - 1)  if it is positive, and by  k (h - f) / (N - 1)  if it is negative,
--
-- since that moves the threshold. The area changes as a positive case changes s, with h the share
-- of the other side's cases against which the case is ranked rightly.
local estimates = require "foschia.statistics.estimates"
local lists = require "foschia.base.lists"
local memory = require "foschia.base.memory"
local query = require "foschia.base.query"

local curves = { STEPS = 100 }

---The steps that get an interval. They lie closer where curves are steep.
curves.BOUNDED = { 2, 5, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90 }

local AREA = #curves.BOUNDED + 1

---The cases of one fit.
---@class foschia.Ranked
---@field scores number[]
---@field is_own boolean[]
---@field place integer[] of each one's patient, among the fit's
---@field patients integer
---@field fold integer

---@class foschia.Curve
---@field sums table<integer, number> of the fits' sensitivities, at each step from 0
---@field area number summed likewise
---@field count integer of the fits that tested both the class and another
---@field private evidence foschia.Evidence[] of each bounded step, and then of the area
local Curve = {}
Curve.__index = Curve

---A run of equal scores is a straight piece, so the area is Mann and Whitney's.
---@param own number[] sorted
---@param others number[] sorted
---@return table<integer, number> sensitivities at each step from 0
---@return number area
---@return table<number, integer> pieces by score: the corner at which its piece starts
---@return number[] xs of the corners
---@return number[] ys
local function trace(own, others)
  local heights, area, pieces, steps = { [curves.STEPS] = 1 }, 0, {}, curves.STEPS
  local i, j, step, x, y, xs, ys = #own, #others, 0, 0, 0, { 0 }, { 0 }
  while i > 0 or j > 0 do
    local threshold = math.max(own[i] or -math.huge, others[j] or -math.huge)
    while own[i] == threshold do
      i = i - 1
    end
    while others[j] == threshold do
      j = j - 1
    end
    local next_x, next_y = (#others - j) / #others, (#own - i) / #own
    while step / steps < next_x do
      heights[step], step = y + (next_y - y) * (step / steps - x) / (next_x - x), step + 1
    end
    area, pieces[threshold] = area + (next_x - x) * (y + next_y) / 2, #xs
    x, y = next_x, next_y
    xs[#xs + 1], ys[#ys + 1] = x, y
  end
  return heights, area, pieces, xs, ys
end

---A curve is a staircase, so its slope is taken over a window, which narrows as cases grow.
---@param heights table<integer, number>
---@param step integer
---@param negatives integer
---@return number
local function slope_at(heights, step, negatives)
  local rate = step / curves.STEPS
  local reach = math.ceil(2 * curves.STEPS * math.sqrt(rate * (1 - rate) / negatives))
  local from, to = math.max(0, step - reach), math.min(curves.STEPS, step + reach)
  return (heights[to] - heights[from]) * curves.STEPS / (to - from)
end

---@param fit foschia.Ranked
function Curve:add(fit)
  local own, others = {}, {}
  for at, score in ipairs(fit.scores) do
    local side = fit.is_own[at] and own or others
    side[#side + 1] = score
  end
  if not (own[1] and others[1]) then
    return
  end
  own, others = lists.pick(own, query.order(own, 1)), lists.pick(others, query.order(others, 1))
  memory.tidy(#fit.scores)
  local heights, area, pieces, xs, ys = trace(own, others)
  for step = 0, curves.STEPS do
    self.sums[step] = (self.sums[step] or 0) + heights[step]
  end
  self.area, self.count = self.area + area, self.count + 1

  local rates = lists.map(curves.BOUNDED, function(step) return step / curves.STEPS end)
  local values = lists.pick(heights, curves.BOUNDED)
  local slopes = lists.map(curves.BOUNDED, function(at) return slope_at(heights, at, #others) end)
  local changes = lists.map(self.evidence, function()
    return lists.map(lists.range(fit.patients), function() return 0.0 end)
  end)
  local positives, negatives = math.max(#own - 1, 1), math.max(#others - 1, 1)
  for at, score in ipairs(fit.scores) do
    local piece, place, is_own = pieces[score], fit.place[at], fit.is_own[at]
    local from, to = xs[piece], xs[piece + 1]
    for index = 1, #rates do
      local rate, of_patients = rates[index], changes[index]
      local reached = rate >= to and 1 or rate <= from and 0 or (rate - from) / (to - from)
      of_patients[place] = of_patients[place] + (is_own and (values[index] - reached) / positives
        or slopes[index] * (reached - rate) / negatives)
    end
    changes[AREA][place] = changes[AREA][place]
      + (is_own and (area - 1 + (from + to) / 2) / positives
        or (area - (ys[piece] + ys[piece + 1]) / 2) / negatives)
  end
  values[AREA] = area
  for index, evidence in ipairs(self.evidence) do
    estimates.add(evidence, fit.fold, values[index], changes[index])
  end
end

---@return number[][] rows of a rate of false positives and the mean sensitivity
function Curve:rows()
  local rows = { { 0, 0 } }
  for step = 0, self.count > 0 and curves.STEPS or -1 do
    rows[#rows + 1] = { step / curves.STEPS, self.sums[step] / self.count }
  end
  return rows
end

---@param design foschia.Design
---@param patients integer who have a case of the class
---@return foschia.Estimate[] sensitivities at each of `curves.BOUNDED`
---@return foschia.Estimate area
function Curve:intervals(design, patients)
  local found = lists.map(self.evidence, function(evidence, index)
    local estimate, all = estimates.by_patient(evidence, design)
    return estimates.bounded(estimate, index == AREA and math.max(all, patients) or patients, 0)
  end)
  return found, table.remove(found)
end

---@param folds integer
---@return foschia.Curve
function curves.new(folds)
  return setmetatable({ sums = {}, area = 0, count = 0,
    evidence = lists.map(lists.range(AREA), function() return estimates.evidence(folds) end),
  }, Curve)
end

return curves

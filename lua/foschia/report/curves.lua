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
local native = require "foschia.native"
local query = require "foschia.base.query"

local curves = { STEPS = 100 }

---The steps that get an interval. They lie closer where curves are steep.
curves.BOUNDED = { 2, 5, 10, 15, 20, 30, 40, 50, 60, 70, 80, 90 }

local AREA = #curves.BOUNDED + 1

---The cases of one fit.
---@class foschia.Ranked
---@field scores number[] floats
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

---Gets the places in the ranking of a run of equal scores, and the corners of its piece of curve.
---@alias foschia.PieceVisitor fun(first: integer, last: integer, x: number, y: number,
---  next_x: number, next_y: number)

---A run of equal scores is a straight piece, so the area is Mann and Whitney's.
---@param scores number[] from the highest
---@param is_own boolean[] of each
---@param positives integer
---@param visit foschia.PieceVisitor
local function each_piece(scores, is_own, positives, visit)
  local negatives, first, own, x, y = #scores - positives, 1, 0, 0, 0
  for last, score in ipairs(scores) do
    own = own + (is_own[last] and 1 or 0)
    if scores[last + 1] ~= score then
      local next_x, next_y = (last - own) / negatives, own / positives
      visit(first, last, x, y, next_x, next_y)
      first, x, y = last + 1, next_x, next_y
    end
  end
end

---@param scores number[] from the highest
---@param is_own boolean[] of each
---@param positives integer
---@return table<integer, number> sensitivities at each step from 0
---@return number area
local function trace(scores, is_own, positives)
  local heights, area, step, steps = { [curves.STEPS] = 1 }, 0, 0, curves.STEPS
  each_piece(scores, is_own, positives, function(_, _, x, y, next_x, next_y)
    while step / steps < next_x do
      heights[step], step = y + (next_y - y) * (step / steps - x) / (next_x - x), step + 1
    end
    area = area + (next_x - x) * (y + next_y) / 2
  end)
  return heights, area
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
  local own = lists.tally(fit.is_own)[true] or 0
  local others = #fit.scores - own
  if own == 0 or others == 0 then
    return
  end
  local order = query.order(fit.scores, -1)
  local scores, is_own = native.pack_list(fit.scores, order), native.pack_list(fit.is_own, order)
  local places = native.pack_list(fit.place, order)
  local heights, area = trace(scores, is_own, own)
  for step = 0, curves.STEPS do
    self.sums[step] = (self.sums[step] or 0) + heights[step]
  end
  self.area, self.count = self.area + area, self.count + 1

  local rates = lists.map(curves.BOUNDED, function(step) return step / curves.STEPS end)
  local values = lists.pick(heights, curves.BOUNDED)
  local slopes = lists.map(curves.BOUNDED, function(at) return slope_at(heights, at, others) end)
  local changes = lists.map(self.evidence, function()
    return lists.map(lists.range(fit.patients), function() return 0.0 end)
  end)
  local positives, negatives = math.max(own - 1, 1), math.max(others - 1, 1)
  each_piece(scores, is_own, own, function(first, last, from, y, to, next_y)
    for at = first, last do
      local place, is_positive = places[at], is_own[at]
      for index = 1, #rates do
        local rate, of_patients = rates[index], changes[index]
        local reached = rate >= to and 1 or rate <= from and 0 or (rate - from) / (to - from)
        of_patients[place] = of_patients[place] + (is_positive
          and (values[index] - reached) / positives or slopes[index] * (reached - rate) / negatives)
      end
      changes[AREA][place] = changes[AREA][place]
        + (is_positive and (area - 1 + (from + to) / 2) / positives
          or (area - (y + next_y) / 2) / negatives)
    end
  end)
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

-- Prediction sets, calibrated on patients that the model was not fitted on.
--
-- A set holds the predicted class, and every class that scores at least a threshold t. A case that
-- fires no rule gets every class. So a held-out case is missed when its conformity, the score of
-- its true class, is below t; it is 1 for a case that no threshold can miss. Equal scores enter
-- together, which can only add coverage.
--
-- Slices of one patient are missed together, so the unit is the patient. If patient i of n has m_i
-- of c_i cases missed, the risks of a threshold are
--
--     (sum m_i / c_i + 1) / (n + 1)    and    (n sum m_i / sum c_i + 1) / (n + 1):
--
-- each patient alike, and each case alike, with one more patient who is missed altogether. That is
-- the usual conformal quantile when each patient has one case. It holds on average over calibration
-- sets, so half of all models would fall short. Each risk therefore gains MARGIN standard errors by
-- patient, and t is the highest threshold that keeps both within 1 - coverage.
local lists = require "foschia.lists"

local conformal = {}

local MARGIN = 1.2816 -- nine calibrations in ten then reach their coverage

---A model keeps the thresholds of coverages from 0.5 to 0.995, in steps of 0.005.
local STEPS, FIRST, LAST = 200, 100, 199

---@type foschia.Rule
conformal.coverage = {
  domain = "a number from 0.5 to 0.995, such as 0.9 for 90%",
  accepts = function(value)
    return type(value) == "number" and value >= FIRST / STEPS and value <= LAST / STEPS
  end,
}

---The thresholds for single cases, and for patients' mean scores.
---@class foschia.Calibration
---@field cases number[]
---@field patients number[]?

---@param scores foschia.Scores
---@param label integer[]
---@return string packed doubles
function conformal.conformity(scores, label)
  return table.concat(lists.map(label, function(class, row)
    local winner = scores:row(row)
    return ("d"):pack((winner == class or winner == 0) and 1 or (select(class + 1, scores:row(row))))
  end))
end

---The conformities of held-out cases.
---@class foschia.HeldOut
---@field cases table<integer, integer> of each patient
---@field patients integer[]
---@field at_risk { conformity: number, patient: integer, order: integer }[]
local HeldOut = {}
HeldOut.__index = HeldOut

---@return foschia.HeldOut
function conformal.held_out()
  return setmetatable({ cases = {}, patients = {}, at_risk = {} }, HeldOut)
end

---@param conformity string
---@param group integer[] each case's patient
function HeldOut:add(conformity, group)
  for row, patient in ipairs(group) do
    local value = ("d"):unpack(conformity, 8 * row - 7)
    self.patients[#self.patients + 1] = not self.cases[patient] and patient or nil
    self.cases[patient] = (self.cases[patient] or 0) + 1
    if value < 1 then
      table.insert(self.at_risk, { conformity = value, patient = patient, order = #self.at_risk })
    end
  end
end

---Returns the function that misses one more case of a patient, and gives the risk so far.
---@param weight_of fun(cases: integer): number how much a patient counts
---@return fun(patient: integer): number
function HeldOut:risk(weight_of)
  local n, missed, total, weights = #self.patients, {}, 0, 0
  for _, patient in ipairs(self.patients) do
    local weight = weight_of(self.cases[patient])
    total, weights = total + weight, weights + weight ^ 2
  end
  local sum, squares, products = 0, 0, 0 -- of each patient's weighted loss
  return function(patient)
    local weight, before = weight_of(self.cases[patient]), missed[patient] or 0
    local step = weight / self.cases[patient]
    missed[patient], sum = before + step, sum + step
    squares, products = squares + step * (2 * before + step), products + step * weight
    local rate = sum / total
    local scatter = math.max(squares - 2 * rate * products + rate ^ 2 * weights, 0)
    return (n * rate + 1) / (n + 1) + MARGIN * math.sqrt(scatter * n / math.max(n - 1, 1)) / total
  end
end

---@return number[]? thresholds nil without cases; 0 where only the set of all classes will do
function HeldOut:thresholds()
  if #self.patients == 0 then
    return nil
  end
  table.sort(self.at_risk, function(a, b)
    return a.conformity < b.conformity or a.conformity == b.conformity and a.order < b.order
  end)
  local by_patient = self:risk(function() return 1 end)
  local by_case = self:risk(function(cases) return cases end)
  local thresholds, passed, threshold = {}, 0, 0.0
  local risk = 1 / (#self.patients + 1) -- of missing the cases that have been passed
  for step = LAST, FIRST, -1 do
    while threshold < 1 and risk <= 1 - step / STEPS + 1e-12 do
      local case = self.at_risk[passed + 1]
      threshold, passed = case and case.conformity or 1.0, passed + 1
      risk = case and math.max(by_patient(case.patient), by_case(case.patient)) or risk
    end
    thresholds[step - FIRST + 1] = threshold
  end
  return thresholds
end

---@param value any
---@return boolean
function conformal.are_thresholds(value)
  return type(value) == "table" and LAST - FIRST + 1 == #lists.filter(value, function(threshold)
    return type(threshold) == "number" and threshold >= 0 and threshold <= 1
  end)
end

---@param thresholds number[]
---@param coverage number between two steps, it takes the higher
---@return number
function conformal.threshold(thresholds, coverage)
  return thresholds[math.ceil(coverage * STEPS - 1e-9) - FIRST + 1]
end

---What a threshold of 0 means.
---@param coverage number
---@return string
function conformal.every_class(coverage)
  return ("Only the set of all classes reaches %g%% coverage: too few patients calibrated the "
    .. "model, or it too often gave their true class a score of 0."):format(100 * coverage)
end

---@param scores foschia.Scores
---@param row integer
---@param threshold number
---@return integer[] classes in their usual order
function conformal.set(scores, row, threshold)
  local values, set = { scores:row(row) }, {}
  for class = 1, #values - 1 do
    if values[1] == class or values[1] == 0 or values[class + 1] >= threshold then
      set[#set + 1] = class
    end
  end
  return set
end

return conformal

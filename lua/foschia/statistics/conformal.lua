-- Prediction sets, calibrated on patients that the model was not fitted on.
--
-- A set holds the predicted class, and every class that scores at least a threshold t. A case that
-- fires no rule gets every class. So a held-out case is missed when its conformity, the score of
-- its true class, is below t; it is 1 for a case that no threshold can miss. Equal scores enter
-- together, which can only add coverage.
--
-- A rule base gives many classes a score of 0, and a threshold of 0 would let in every class. So
-- such a class scores s - 1 instead, where s is how often it was the truth, and scored 0, among the
-- held-out cases with the same predicted class. A held-out case's own patient is left out of its s.
--
-- Slices of one patient are missed together, so the unit is the patient. If patient i of n has m_i
-- of c_i cases missed, the risks of a threshold are
--
--     (sum m_i / c_i + 1) / (n + 1)    and    (n sum m_i / sum c_i + 1) / (n + 1):
--
-- each patient alike, and each case alike, with one more patient who is missed altogether. That is
-- the usual conformal quantile when each patient has one case. It holds on average over calibration
-- sets, so half of all models would fall short. Each risk therefore gains one standard error by
-- patient, and t is the highest threshold that keeps both within 1 - coverage.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local query = require "foschia.base.query"

local conformal = {}

local MARGIN = 1 -- about five calibrations in six then reach their coverage

---A model keeps the thresholds of coverages from 0.5 to 0.995, in steps of 0.005.
local STEPS, FIRST, LAST = 200, 100, 199
conformal.COVERAGES = LAST - FIRST + 1

---@type foschia.Validator
conformal.coverage = {
  domain = "a number from 0.5 to 0.995, such as 0.9 for 90%",
  accepts = function(value)
    return type(value) == "number" and value >= FIRST / STEPS and value <= LAST / STEPS
  end,
}

---@class foschia.Thresholds
---@field thresholds number[] for each coverage, from -1, where a set holds every class, to 1
---@field mistakes { predicted: integer, class: integer, share: number }[]? each s above 0

---For single cases, and for patients' mean scores.
---@class foschia.Calibration
---@field cases table foschia.Thresholds, or what another outcome calibrates
---@field patients table?

---Of some held-out cases, packed.
---@class foschia.Conformity
---@field values number[]
---@field winners integer[]? the predicted classes
---@field label integer[]? and the true ones

---@param scores foschia.Scores
---@param label integer[]
---@return foschia.Conformity
function conformal.conformity(scores, label)
  local winners = scores:winners()
  local values = lists.map(label, function(class, row)
    local winner = winners[row]
    return (winner == class or winner == 0) and 1.0 or (select(class + 1, scores:row(row)))
  end)
  return { values = native.pack_list(values), winners = winners, label = native.pack_list(label) }
end

---The conformities of held-out cases.
---@class foschia.HeldOut
---@field parts { conformity: foschia.Conformity, group: integer[] }[]
local HeldOut = {}
HeldOut.__index = HeldOut

---@return foschia.HeldOut
function conformal.held_out()
  return setmetatable({ parts = {} }, HeldOut)
end

---@param conformity foschia.Conformity
---@param group integer[] each case's patient
function HeldOut:add(conformity, group)
  self.parts[#self.parts + 1] =
    group[1] and { conformity = conformity, group = native.pack_list(group) }
end

---Counts of cases, in all and by patient.
---@class foschia.Counts
---@field all integer
---@field [integer] integer

---@param by_key table<integer, foschia.Counts>
---@param key integer
---@param patient integer?
---@return foschia.Counts
local function count(by_key, key, patient)
  local counts = by_key[key] or { all = 0 }
  by_key[key], counts.all = counts, counts.all + 1
  if patient then
    counts[patient] = (counts[patient] or 0) + 1
  end
  return counts
end

---Gives each case whose true class scored 0 its conformity of s - 1.
---@return table[] mistakes
function HeldOut:rank_zeros()
  local of_pair, of_winner, has_zero, mistakes = {}, {}, {}, {}
  for _, part in ipairs(self.parts) do
    local own = part.conformity
    for row, value in ipairs(own.values) do
      if value <= 0 then
        local winner, class, patient = own.winners[row], own.label[row], part.group[row]
        if count(of_pair, winner << 16 | class, patient).all == 1 then
          mistakes[#mistakes + 1] = { predicted = winner, class = class }
        end
        has_zero[patient] = true
      end
    end
  end
  local parts = mistakes[1] and self.parts or {}
  for _, part in ipairs(parts) do
    for row, patient in ipairs(part.group) do
      count(of_winner, part.conformity.winners[row], has_zero[patient] and patient)
    end
  end
  for _, part in ipairs(parts) do
    local own = part.conformity
    part.conformity = { values = native.pack_list(lists.map(own.values, function(value, row)
      if value > 0 then
        return value
      end
      local winner, patient = own.winners[row], part.group[row]
      local wrong, predicted = of_pair[winner << 16 | own.label[row]], of_winner[winner]
      return (wrong.all - wrong[patient]) / math.max(predicted.all - predicted[patient], 1) - 1
    end)) }
  end
  for _, one in ipairs(mistakes) do
    one.share = of_pair[one.predicted << 16 | one.class].all / of_winner[one.predicted].all
  end
  return mistakes
end

---Returns the function that misses one more case of a patient, and gives the risk so far.
---@param cases table<integer, integer> of each patient
---@param is_by_case boolean a patient counts by their cases, and not once
---@param margin number in standard errors
---@return fun(patient: integer): number
---@return integer patients
local function risk_of(cases, is_by_case, margin)
  local n, missed, total, weights = 0, {}, 0, 0
  for _, own in pairs(cases) do -- sums of whole numbers, which no order changes
    local weight = is_by_case and own or 1
    n, total, weights = n + 1, total + weight, weights + weight ^ 2
  end
  local sum, squares, products = 0, 0, 0 -- of each patient's weighted loss
  return function(patient)
    local own = cases[patient]
    local weight, before = is_by_case and own or 1, missed[patient] or 0
    local step = weight / own
    missed[patient], sum = own > 1 and before + step or nil, sum + step
    squares, products = squares + step * (2 * before + step), products + step * weight
    local rate = sum / total
    local scatter = math.max(squares - 2 * rate * products + rate ^ 2 * weights, 0)
    return (n * rate + 1) / (n + 1) + margin * math.sqrt(scatter * n / math.max(n - 1, 1)) / total
  end, n
end

---@param margin number
---@param lowest number the threshold that misses no case, not even an unseen one
---@param highest number
---@return number[] for each coverage, the highest threshold that keeps to it
function HeldOut:thresholds(margin, lowest, highest)
  local cases, values, patients = {}, {}, {} -- the last two, of cases that some threshold misses
  for _, part in ipairs(self.parts) do
    for row, value in ipairs(part.conformity.values) do
      local patient = part.group[row]
      cases[patient] = (cases[patient] or 0) + 1
      if value < highest then
        values[#values + 1], patients[#values + 1] = value, patient
      end
    end
  end
  local order = query.order(values, 1)
  local by_case, by_patient, n = risk_of(cases, true, margin), risk_of(cases, false, margin)
  local thresholds, passed, threshold = {}, 0, lowest
  local risk = 1 / (n + 1) -- of missing the cases that have been passed
  for step = LAST, FIRST, -1 do
    while threshold < highest and risk <= 1 - step / STEPS + 1e-12 do
      local case = order[passed + 1]
      threshold, passed = case and values[case] or highest, passed + 1
      risk = case and math.max(by_patient(patients[case]), by_case(patients[case])) or risk
    end
    thresholds[step - FIRST + 1] = threshold
  end
  return thresholds
end

---@return foschia.Thresholds? calibrated nil without cases
function HeldOut:calibrate()
  if not self.parts[1] then
    return nil
  end
  local mistakes = self:rank_zeros()
  return { thresholds = self:thresholds(MARGIN, -1.0, 1.0), mistakes = mistakes[1] and mistakes }
end

---@param value any
---@return boolean
function conformal.is_whole(value)
  if type(value) ~= "table" or type(value.thresholds) ~= "table"
    or type(value.mistakes or {}) ~= "table" then
    return false
  end
  local sound = lists.filter(value.thresholds, function(threshold)
    return type(threshold) == "number" and math.abs(threshold) <= 1
  end)
  for _, mistake in ipairs(value.mistakes or {}) do
    if not (type(mistake) == "table" and math.type(mistake.predicted) == "integer"
      and math.type(mistake.class) == "integer" and type(mistake.share) == "number") then
      return false
    end
  end
  return #sound == conformal.COVERAGES
end

---@param values number[] one for each coverage
---@param coverage number between two steps, it takes the higher
---@return number
function conformal.at(values, coverage)
  return values[math.ceil(coverage * STEPS - 1e-9) - FIRST + 1]
end

---@param calibrated foschia.Thresholds
---@param coverage number
---@return string? warning if every set holds every class
function conformal.warning(calibrated, coverage)
  return conformal.at(calibrated.thresholds, coverage) == -1
    and ("Only the set of all classes reaches %g%% coverage, since too few patients calibrated the "
      .. "model."):format(100 * coverage) or nil
end

---Returns the function that gives a row's set: its classes, in their usual order.
---@param calibrated foschia.Thresholds
---@param coverage number
---@return fun(scores: foschia.Scores, row: integer): integer[]
function conformal.sets(calibrated, coverage)
  local threshold, shares = conformal.at(calibrated.thresholds, coverage), {}
  for _, mistake in ipairs(calibrated.mistakes or {}) do
    shares[mistake.predicted << 16 | mistake.class] = mistake.share
  end
  return function(scores, row)
    local values, set = { scores:row(row) }, {}
    local winner = values[1]
    for class = 1, #values - 1 do
      local score = values[class + 1]
      score = score > 0 and score or (shares[winner << 16 | class] or 0) - 1
      set[#set + 1] = (winner == class or winner == 0 or score >= threshold) and class or nil
    end
    return set
  end
end

return conformal

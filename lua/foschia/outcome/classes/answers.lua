-- A saved model's answer for each case or patient: a class, or the reason why it gives none.
local lists = require "foschia.base.lists"
local patients = require "foschia.outcome.patients"
local predictions = require "foschia.outcome.classes.predictions"

local answers = {}

---@class foschia.Declined
---@field marker string one of predictions.MARKERS
---@field reason string

---@class foschia.Answered
---@field classes string[]
---@field scores foschia.Scores as the model gave them
---@field trusted foschia.Scores the same, but all 0 where it declined
---@field declined table<integer, foschia.Declined> by row
---@field fallback integer? with answer=always: the class of a row that has no scores

---@type foschia.Declined
local UNCOVERED = { marker = predictions.UNCOVERED, reason = "no rule fires" }

---@param classes string[]
---@param scores foschia.Scores
---@param count integer of rows
---@param declined table<integer, foschia.Declined> gains the rows that have no scores
---@param fallback integer?
---@return foschia.Answered
function answers.new(classes, scores, count, declined, fallback)
  local none = {}
  for row = 1, count do
    if not declined[row] and scores:row(row) == 0 then
      declined[row] = UNCOVERED
    end
    none[row] = declined[row] and 0
  end
  return { classes = classes, scores = scores, trusted = scores:overruled(none),
    declined = declined, fallback = fallback }
end

---Why a patient gets no answer, if most of their cases are in doubt. The few that passed are then
---likely to be of the same kind, and must not decide.
---@param of_cases foschia.Answered
---@param cases integer[]
---@return foschia.Declined?
local function declined_patient(of_cases, cases)
  local doubted = lists.filter(cases, function(case)
    return of_cases.declined[case] and of_cases.declined[case] ~= UNCOVERED
  end)
  local covered = lists.filter(cases, function(case)
    return of_cases.declined[case] ~= UNCOVERED
  end)
  if 2 * #doubted <= #covered then
    return nil
  end
  local first = of_cases.declined[doubted[1]]
  return { marker = first.marker, reason = ("no answer for %d of %s; for one, %s"):format(#doubted,
    lists.counted(#cases, "case"), first.reason) }
end

---A patient's scores are the mean of their answered cases', or of all if the patient is declined.
---@param of_cases foschia.Answered
---@param cases_of integer[][]
---@return foschia.Answered
function answers.of_patients(of_cases, cases_of)
  local declined = {}
  local counted = lists.map(cases_of, function(cases, patient)
    declined[patient] = declined_patient(of_cases, cases)
    local sure = lists.filter(cases, function(case) return not of_cases.declined[case] end)
    return not declined[patient] and sure[1] and sure or cases
  end)
  return answers.new(of_cases.classes, patients.pool(of_cases.scores, counted, #of_cases.classes),
    #cases_of, declined, of_cases.fallback)
end

---What stands in a row's `predicted`.
---@param answered foschia.Answered
---@param row integer
---@return string
function answers.predicted(answered, row)
  local declined = answered.declined[row]
  if declined and not answered.fallback then
    return declined.marker
  end
  return answered.classes[answered.scores:row(row)] or answered.classes[answered.fallback]
end

---Scores whose winners are the classes that were given, for measuring.
---@param answered foschia.Answered
---@return foschia.Scores
function answers.given(answered)
  if not answered.fallback then
    return answered.trusted
  end
  local winners = {}
  for row in pairs(answered.declined) do
    winners[row] = answered.scores:row(row) == 0 and answered.fallback or nil
  end
  return answered.scores:overruled(winners)
end

---@param answered foschia.Answered
---@return table<string, integer> counts of the declined rows, by marker
function answers.count_declined(answered)
  local counts = {}
  for _, declined in pairs(answered.declined) do
    counts[declined.marker] = (counts[declined.marker] or 0) + 1
  end
  return counts
end

return answers

-- What stands for the answer of a case that gets none, whatever the outcome.
local lists = require "foschia.base.lists"

---No rule fires; the answer hangs on an unknown value; the case is unlike those of training.
local markers =
  { UNCOVERED = "(uncovered)", UNDECIDED = "(undecided)", UNFAMILIAR = "(unfamiliar)" }
markers.ALL = { markers.UNFAMILIAR, markers.UNDECIDED, markers.UNCOVERED }

---@class foschia.Declined
---@field marker string one of markers.ALL
---@field reason string

---A saved model's answer for each case or patient. Its outcome may add fields.
---@class foschia.Answered
---@field truth foschia.Truth the model's
---@field scores foschia.Scores as the model gave them
---@field declined table<integer, foschia.Declined> by row
---@field is_always boolean with answer=always, a row that is declined gets an answer too

---@type foschia.Declined
markers.NO_RULE = { marker = markers.UNCOVERED, reason = "no rule fires" }

---Why a patient gets no answer, if most of their cases are in doubt. The few that passed are then
---likely to be of the same kind, and must not decide.
---@param of_cases table<integer, foschia.Declined>
---@param cases integer[]
---@return foschia.Declined?
local function declined_patient(of_cases, cases)
  local covered = lists.filter(cases, function(case) return of_cases[case] ~= markers.NO_RULE end)
  local doubted = lists.filter(covered, function(case) return of_cases[case] end)
  if 2 * #doubted <= #covered then
    return nil
  end
  local first = of_cases[doubted[1]]
  return { marker = first.marker, reason = ("no answer for %d of %s; for one, %s"):format(#doubted,
    lists.counted(#cases, "case"), first.reason) }
end

---@param of_cases table<integer, foschia.Declined>
---@param cases_of integer[][]
---@return table<integer, foschia.Declined> declined by patient
---@return integer[][] counted each patient's answered cases, or all if the patient is declined
function markers.of_patients(of_cases, cases_of)
  local declined = {}
  return declined, lists.map(cases_of, function(cases, patient)
    declined[patient] = declined_patient(of_cases, cases)
    local sure = lists.filter(cases, function(case) return not of_cases[case] end)
    return not declined[patient] and sure[1] and sure or cases
  end)
end

---@param answered foschia.Answered
---@param row integer
---@return string? marker that stands in the row's `predicted`, if it has no answer
function markers.of(answered, row)
  local declined = not answered.is_always and answered.declined[row]
  return declined and declined.marker or nil
end

---@param answered foschia.Answered
---@return table<integer, string> markers of the rows that have one
function markers.by_row(answered)
  local found = {}
  for row in pairs(answered.declined) do
    found[row] = markers.of(answered, row)
  end
  return found
end

---@param answered foschia.Answered
---@return foschia.CsvColumn reasons of the rows that are declined
function markers.reasons(answered)
  local found = {}
  for row, declined in pairs(answered.declined) do
    found[row] = declined.reason
  end
  return { values = found }
end

---@param answered foschia.Answered
---@return table<string, integer> counts of the declined rows, by marker
function markers.count(answered)
  local counts = {}
  for _, declined in pairs(answered.declined) do
    counts[declined.marker] = (counts[declined.marker] or 0) + 1
  end
  return counts
end

return markers

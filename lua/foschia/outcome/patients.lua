-- One answer for each patient, from the scores of their cases.
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local patients = {}

---The patients of some rows whose cases all have the same truth.
---@param sample foschia.Sample
---@param rows integer[]
---@param truths any[] of each row of the sample
---@return integer[][] cases of each, as positions in `rows`
---@return integer[] first_rows
function patients.agreeing(sample, rows, truths)
  local all = lists.groups(sample.patient and lists.pick(sample.patient, rows) or {})
  local kept = lists.filter(all, function(cases)
    for _, case in ipairs(cases) do
      if truths[rows[case]] ~= truths[rows[cases[1]]] then
        return false
      end
    end
    return true
  end)
  return kept, lists.map(kept, function(cases) return rows[cases[1]] end)
end

---The mean over each patient's covered cases. A patient who has none is uncovered.
---@param scores foschia.Scores
---@param cases_of integer[][]
---@param classes integer
---@param averaged foschia.Scores? in place of the scores, and 0 wherever those cover no case
---@return foschia.Scores
function patients.pool(scores, cases_of, classes, averaged)
  local means = {}
  for position, cases in ipairs(cases_of) do
    local first, covered = (position - 1) * classes, 0
    for _, case in ipairs(cases) do
      local values = { scores:row(case) }
      covered = covered + (values[1] > 0 and 1 or 0)
      values = averaged and { averaged:row(case) } or values
      for class = 1, classes do
        means[first + class] = (means[first + class] or 0) + values[class + 1]
      end
    end
    for class = 1, classes do
      means[first + class] = means[first + class] / math.max(covered, 1)
    end
  end
  return native.new_scores(classes, means)
end

return patients

-- One answer for each patient, from the scores of their cases.
local native = require "foschia.native"

local patients = {}

---The mean over each patient's covered cases. A patient who has none is uncovered.
---@param scores foschia.Scores
---@param cases_of integer[][]
---@param classes integer
---@return foschia.Scores
function patients.pool(scores, cases_of, classes)
  local means = {}
  for position, cases in ipairs(cases_of) do
    local first, covered = (position - 1) * classes, 0
    for _, case in ipairs(cases) do
      local values = { scores:row(case) }
      covered = covered + (values[1] > 0 and 1 or 0)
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

-- One answer for each patient, from the scores of their cases.
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local patients = {}

---The patients of some rows whose cases all have the same truth.
---@param sample foschia.Sample
---@param rows integer[]
---@param truths any[] of each row of the sample
---@param further any[]? of each row: a second part of its truth
---@return integer[] first_rows
function patients.agreeing(sample, rows, truths, further)
  if not sample.patient then
    return {}
  end
  local firsts, is_mixed, kept = lists.firsts(native.pack_list(sample.patient, rows)), {}, {}
  for case, first in ipairs(firsts) do
    local own, other = rows[case], rows[first]
    if truths[own] ~= truths[other] or further and further[own] ~= further[other] then
      is_mixed[first] = true
    end
  end
  for case, first in ipairs(firsts) do
    kept[#kept + 1] = first == case and not is_mixed[case] and rows[case] or nil
  end
  return native.pack_list(kept)
end

---@param sample foschia.Sample
---@param rows integer[]
---@param first_rows integer[] of some of their patients
---@return integer[] positions of each row's patient among those, or 0
function patients.of_cases(sample, rows, first_rows)
  return first_rows[1] and native.find_items(native.pack_list(sample.patient, rows),
    native.pack_list(sample.patient, first_rows)) or {}
end

---@param sample foschia.Sample
---@param rows integer[]
---@param first_rows integer[] of some of their patients
---@return integer[][] cases of each of those, as positions in `rows`
function patients.cases_of(sample, rows, first_rows)
  local cases_of = lists.map(first_rows, function() return {} end)
  for case, patient in ipairs(patients.of_cases(sample, rows, first_rows)) do
    if patient > 0 then
      table.insert(cases_of[patient], case)
    end
  end
  return cases_of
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

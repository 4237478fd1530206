-- What a knowledge base, consulted as it is written, says of each patient: grades.csv.
local csv = require "foschia.base.csv"
local lists = require "foschia.base.lists"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

---Their bounds lie in pairs between the facts and the last column.
---@param columns string[]
---@return string[]
local function grades_among(columns)
  local grades = {}
  for at = #columns - 2, 1, -2 do
    local grade = csv.unguard(columns[at]):match "^low_(.*)"
    if not grade or columns[at + 1] ~= "high_" .. grade then
      break
    end
    table.insert(grades, 1, grade)
  end
  return grades
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local sheet = run:sheet "grades"
  if not sheet then
    return
  end
  local rows, grades = run:rows "grades", grades_among(sheet:names())
  local right = #lists.filter(rows, function(row) return row.grade == row.class end)
  page:section "Grades"
  page:say("Consulted as it is written, with no training and with all its grades (%s), the "
    .. "knowledge base gives %s of %s their true class. reasons.txt says why.",
    table.concat(grades, ", "), words.whole(right), words.counted(#rows, "case"))
  page:table { name = "grades", header = lists.join({ "Case", "True class", "Grade" }, grades),
    caption = "How far the knowledge base supports each grade: a midpoint, with its lower and "
      .. "upper bound. These are fuzzy degrees, not probabilities or confidence intervals. The "
      .. "highest midpoint wins, and a missing fact widens the bounds. Cases are numbered in "
      .. "the order of grades.csv.",
    rows = lists.map(rows, function(row, number)
      return lists.join({ tostring(number), row.class, row.grade },
        lists.map(grades, function(grade)
          local low, high = row["low_" .. grade], row["high_" .. grade]
          return tables.interval { mean = (low + high) / 2, low = low, high = high }
        end))
    end) }
end

-- What the outcomes share whose models give each row one number: a number, and survival.
local estimates = require "foschia.statistics.estimates"
local markers = require "foschia.outcome.markers"
local memory = require "foschia.base.memory"
local native = require "foschia.native"
local patients = require "foschia.outcome.patients"

local estimated = {}

---@param answered foschia.Answered it gains the rows that no rule covers
---@param count integer of rows
---@return foschia.Answered
function estimated.complete(answered, count)
  for row = 1, count do
    if not (answered.declined[row] or select(2, answered.scores:row(row))) then
      answered.declined[row] = markers.NO_RULE
    end
  end
  return answered
end

---@param of_cases foschia.Answered
---@param cases_of integer[][]
---@return foschia.Answered
function estimated.answers_of_patients(of_cases, cases_of)
  local declined, counted = markers.of_patients(of_cases.declined, cases_of)
  local scores = of_cases.scores --[[@as foschia.Estimated]]
  return estimated.complete({ truth = of_cases.truth, declined = declined,
    is_always = of_cases.is_always, scores = scores:pooled(counted) }, #cases_of)
end

---A response with the truth about each of its rows, which are cases or patients.
---@class foschia.EstimatedLevel
---@field name string of the solution
---@field scores foschia.Estimated
---@field values number[] the targets, or the times
---@field events boolean[]?
---@field group integer[]
---@field answered foschia.Answered?

---@param of foschia.Sample
---@param rows integer[]
---@param response foschia.Response
---@return foschia.EstimatedLevel
function estimated.of_cases(of, rows, response)
  return { name = response.name, answered = response.answered,
    scores = response.scores --[[@as foschia.Estimated]], group = native.pack_list(of.group, rows),
    values = native.pack_list(of.truth.values, rows),
    events = of.truth.events and native.pack_list(of.truth.events, rows) }
end

---@param of foschia.Sample
---@param rows integer[]
---@param response foschia.Response
---@param first_rows integer[] of the patients who can be scored
---@return foschia.EstimatedLevel
function estimated.of_patients(of, rows, response, first_rows)
  local cases_of = patients.cases_of(of, rows, first_rows)
  local answered = response.answered and estimated.answers_of_patients(response.answered, cases_of)
  local scores = response.scores --[[@as foschia.Estimated]]
  return estimated.of_cases(of, first_rows, { name = response.name, answered = answered,
    scores = answered and answered.scores or scores:pooled(cases_of) })
end

---@param level foschia.EstimatedLevel
---@return foschia.Metrics
---@return table<string, number[]> influence
function estimated.measure(level)
  memory.tidy(#level.values)
  local truth <close> = native.new_table(#level.values, {})
  truth:set_target("", level.values, level.events)
  truth:set_groups(level.group)
  return level.scores:measure(truth)
end

---@param on foschia.HeldOutRows
---@param scores foschia.Scores
---@param metric string
---@return number
function estimated.value(on, scores, metric)
  local level = estimated.of_cases(on.sample, on.rows, { name = "", scores = scores })
  return estimated.measure(level)[metric]
end

---@param level foschia.EstimatedLevel
---@param row integer
---@return string?
function estimated.marker_of(level, row)
  return level.answered and markers.of(level.answered, row)
end

---The columns of a prediction's numbers.
---@param scores foschia.Estimated
---@param answered foschia.Answered? whose markers stand in the first of them
---@return foschia.CsvValues value
---@return foschia.CsvValues left
---@return foschia.CsvValues right
function estimated.cells(scores, answered)
  local value, left, right = scores:column "value", scores:column "left", scores:column "right"
  return { values = value, is_exact = true, instead = answered and markers.by_row(answered) },
    { values = left, is_exact = true }, { values = right, is_exact = true }
end

---How often a saved model declined.
---@param level foschia.EstimatedLevel
---@param answered foschia.Answered
---@param into foschia.Marked
---@return integer[] is_answered 1 or 0 for each row
function estimated.add_declined(level, answered, into)
  local is_unanswered, is_answered = {}, {}
  for row = 1, #level.values do
    is_answered[row] = estimated.marker_of(level, row) and 0 or 1
    is_unanswered[row] = 1 - is_answered[row]
  end
  into.declined = answered.is_always and {} or markers.count(answered)
  estimates.add_measure(into, level.name, "unanswered",
    estimates.of_rows(is_unanswered, level.group))
  return is_answered
end

---@param sample foschia.Sample
---@param features foschia.Table
function estimated.attach(sample, features)
  local truth, has_rows = sample.truth, features:rows() > 0
  features:set_target(truth.name, has_rows and truth.values or {}, truth.events)
  features:set_groups(has_rows and sample.group or {})
end

return estimated

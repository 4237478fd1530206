-- Marks predicted classes against the true ones: case by case, and patient by patient.
local answers = require "foschia.outcome.classes.answers"
local conformal = require "foschia.statistics.conformal"
local estimates = require "foschia.statistics.estimates"
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local memory = require "foschia.base.memory"
local native = require "foschia.native"
local patients = require "foschia.outcome.patients"
local predictions = require "foschia.outcome.classes.predictions"
local reported = require "foschia.outcome.classes.metrics"

local marking = {}

local add_measure = estimates.add_measure

---A response with the truth about each of its rows, which are cases or patients.
---@class foschia.Level
---@field name string of the solution
---@field scores foschia.Scores whose winners are the classes that were given
---@field label integer[]
---@field group integer[]
---@field answered foschia.AnsweredClasses?
---@field threshold number? on the positive class's score

---A patient can be scored if all their cases have one class.
---@param sample foschia.Sample
---@param rows integer[]
---@return integer[] first_rows
function marking.patients(sample, rows)
  return patients.agreeing(sample, rows, sample.truth.label)
end

---@param sample foschia.Sample
---@param rows integer[]
---@param response foschia.Response
---@return foschia.Level
local function of_cases(sample, rows, response)
  local answered = response.answered --[[@as foschia.AnsweredClasses?]]
  return { name = response.name, answered = answered,
    scores = answered and answers.given(answered) or response.scores,
    label = native.pack_list(sample.truth.label, rows),
    group = native.pack_list(sample.group, rows) }
end

---@param sample foschia.Sample
---@param rows integer[]
---@param response foschia.Response
---@return foschia.Level
local function of_patients(sample, rows, response)
  local first_rows, pooled = marking.patients(sample, rows), { name = response.name }
  local cases_of = patients.cases_of(sample, rows, first_rows)
  if response.answered then
    pooled.answered =
      answers.of_patients(response.answered --[[@as foschia.AnsweredClasses]], cases_of)
  else
    pooled.scores = patients.pool(response.scores, cases_of, #sample.truth.classes)
  end
  return of_cases(sample, first_rows, pooled)
end

---@param truth foschia.ClassTruth
---@param level foschia.Level
---@return foschia.Table
local function table_of(truth, level)
  local labelled = native.new_table(#level.label, {})
  labelled:label(truth.classes, level.label, level.group)
  return labelled
end

---@param truth foschia.ClassTruth
---@param level foschia.Level
---@return foschia.Metrics
---@return table<string, number> values those that may enter a mean, or NaN
---@return table<string, number[]> influence
local function measure(truth, level)
  memory.tidy(#level.label)
  local labelled <close> = table_of(truth, level)
  local metrics, influence = level.scores:measure(labelled, truth.positive)
  local values = { accuracy = metrics.accuracy, brier = metrics.brier }
  -- By convention a fold of one class has an MCC of 0, but that must not enter a mean.
  local present = lists.filter(metrics.of_class, function(own) return own.recall >= 0 end)
  for _, metric in ipairs(reported.across_classes) do
    values[metric] = #present > 1 and metrics[metric] or 0 / 0
  end
  for _, metric in ipairs(reported.by_positive_class) do
    values[metric] = metrics[metric]
  end
  if level.threshold then
    local called, changes =
      level.scores:at_threshold(truth.positive, level.threshold):measure(labelled, truth.positive)
    for position, metric in ipairs(reported.by_positive_class) do
      local name = reported.at_threshold[position]
      metrics[name], values[name], influence[name] = called[metric], called[metric], changes[metric]
    end
  end
  return metrics, values, influence
end

---@param on foschia.HeldOutRows
---@param scores foschia.Scores
---@param metric string
---@return number
function marking.value(on, scores, metric)
  local level = of_cases(on.sample, on.rows, { name = "", scores = scores })
  return select(2, measure(on.sample.truth --[[@as foschia.ClassTruth]], level))[metric]
end

---@param truth foschia.ClassTruth
---@param level foschia.Level
---@param into foschia.Marked
local function add_solution(truth, level, into)
  local metrics, values, influence = measure(truth, level)
  add_measure(into, level.name, "test_accuracy", values.accuracy, influence.accuracy)
  for _, metric in ipairs(reported.of(truth.positive)) do
    if values[metric] then
      add_measure(into, level.name, metric, values[metric], influence[metric])
    end
  end
  table.insert(into.metrics, metrics)
  table.insert(into.cells, level.answered and answers.cells(level.answered, truth.all_classes)
    or lists.join({ predictions.predicted(truth.classes, level.scores) },
      predictions.scores(truth.classes, level.scores, truth.all_classes)))
end

---How often a saved model declined, and how it did on the rest.
---@param level foschia.Level
---@param answered foschia.Answered
---@param into foschia.Marked with its hits
local function add_declined(level, answered, into)
  local is_unanswered, is_answered = {}, {}
  for row = 1, #level.label do
    is_answered[row] = level.scores:row(row) > 0 and 1 or 0
    is_unanswered[row] = 1 - is_answered[row]
  end
  into.declined = answered.is_always and {} or markers.count(answered)
  add_measure(into, level.name, "unanswered", estimates.of_rows(is_unanswered, level.group))
  add_measure(into, level.name, "answered_accuracy",
    estimates.of_rows(into.hits, level.group, is_answered))
end

---@param truth foschia.ClassTruth
---@param level foschia.Level
---@param set_of fun(scores: foschia.Scores, row: integer): integer[]
---@param is_whole boolean whether a line has all of `set_columns`, or the set alone
---@param into foschia.Marked
local function add_sets(truth, level, set_of, is_whole, into)
  local of_rows = { set_coverage = {}, set_size = {}, set_single = {} }
  local texts = lists.map(level.label, function(class, row)
    local set = set_of(level.answered and level.answered.trusted or level.scores, row)
    local covered = lists.positions(set)[class] and 1 or 0
    of_rows.set_coverage[row], of_rows.set_size[row] = covered, #set
    of_rows.set_single[row] = #set == 1 and 1 or 0
    return predictions.set(truth.classes, set)
  end)
  local sets = { values = native.pack_list(texts) }
  for metric, values in pairs(of_rows) do
    of_rows[metric] = native.pack_list(values)
  end
  into.set_cells = is_whole and { into.cells[1][1], sets,
    { values = of_rows.set_size },
    { values = of_rows.set_coverage } } or { sets }
  for _, metric in ipairs(reported.of_sets) do
    add_measure(into, level.name, metric, estimates.of_rows(of_rows[metric], level.group))
  end
end

---@param on foschia.HeldOutRows
---@param levels foschia.Level[]
---@param unit "cases"|"patients"
---@return foschia.Marked
local function mark_levels(on, levels, unit)
  local truth, first = on.sample.truth --[[@as foschia.ClassTruth]], levels[1]
  local marked, winners = { measures = {}, metrics = {}, cells = {} }, first.scores:winners()
  marked.hits = native.pack_list(lists.map(first.label, function(class, row)
    return winners[row] == class and 1 or 0
  end))
  if not first.label[1] then
    return marked
  end
  first.threshold = on.threshold
  for _, level in ipairs(levels) do
    add_solution(truth, level, marked)
  end
  if truth.positive or #truth.classes == 2 then
    local labelled <close> = table_of(truth, first)
    marked.pooled = first.scores:forecasts(labelled, truth.positive or 2)
  end
  if first.answered then
    add_declined(first, first.answered, marked)
  end
  marked.conformity = conformal.conformity(first.scores, first.label)
  if on.coverage and on.calibration[unit] then
    add_sets(truth, first, conformal.sets(on.calibration[unit], on.coverage), unit == "cases",
      marked)
  end
  return marked
end

---@param on foschia.HeldOutRows
---@param responses foschia.Response[] the chosen solution's first
---@return foschia.Marked cases
---@return foschia.Marked patients
function marking.mark(on, responses)
  local levels = lists.map(responses, function(response)
    return of_cases(on.sample, on.rows, response)
  end)
  return mark_levels(on, levels, "cases"),
    mark_levels(on, { of_patients(on.sample, on.rows, responses[1]) }, "patients")
end

---@param sample foschia.Sample
---@return foschia.Calibrator
function marking.calibrator(sample)
  local cases, pooled = conformal.held_out(), conformal.held_out()
  return {
    add = function(rows, marked_cases, marked_patients)
      cases:add(marked_cases.conformity, native.pack_list(sample.group, rows))
      pooled:add(marked_patients.conformity,
        native.pack_list(sample.group, marking.patients(sample, rows)))
    end,
    add_scores = function(rows, scores)
      for held_out, level_of in pairs { [cases] = of_cases, [pooled] = of_patients } do
        local level = level_of(sample, rows, { name = "", scores = scores })
        held_out:add(conformal.conformity(level.scores, level.label), level.group)
      end
    end,
    finish = function()
      local calibrated = cases:calibrate()
      return calibrated and { cases = calibrated, patients = pooled:calibrate() }
    end,
  }
end

return marking

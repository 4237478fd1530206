-- Scores a model on rows that it was not fitted on: case by case, and patient by patient.
local answers = require "foschia.pipeline.answers"
local conformal = require "foschia.statistics.conformal"
local estimates = require "foschia.statistics.estimates"
local hypervolume = require "foschia.statistics.hypervolume"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local patients = require "foschia.outcome.patients"
local predictions = require "foschia.outcome.predictions"
local reported = require "foschia.study.metrics"

local scoring = {}

---@class foschia.Point
---@field train foschia.Metrics? nil for a frozen model
---@field test foschia.Metrics
---@field size foschia.Size

---@class foschia.Solution
---@field name string
---@field position integer in the front
---@field bytes integer of its model file and weights
---@field lines string[] its prediction of each test row, as CSV

---A test score with what an interval needs.
---@class foschia.Measure
---@field solution string
---@field metric string
---@field value number
---@field influence string

---How the chosen solution did on the cases, or on the patients.
---@class foschia.Answers
---@field measures foschia.Measure[] for the cases, those of every solution
---@field conformity string
---@field lines string[]? the patients' predictions
---@field winners integer[]? the cases' predicted classes
---@field predicted string[]? of a saved model: each row's class, or its marker
---@field reasons string[]? why it declined each row, or ""
---@field declined table<string, integer>? how many rows it gave each marker
---@field sets integer[][]?

---@class foschia.Scored
---@field front foschia.Point[]
---@field solutions foschia.Solution[]
---@field hypervolume { train: number, test: number }? nil for a frozen model
---@field noisy number[] the chosen solution's test accuracy at each level of noise
---@field cases foschia.Answers
---@field patients foschia.Answers

---Scores with the truth about each: of cases, or of patients.
---@class foschia.Level
---@field scores foschia.Scores
---@field label integer[]
---@field group integer[]
---@field answered foschia.Answered? of a saved model, which may decline

---@param data foschia.SharedData
---@param rows integer[]
---@param scores foschia.Scores
---@return foschia.Level
local function level_of(data, rows, scores)
  return { scores = scores, label = lists.pick(data.label, rows),
    group = lists.pick(data.group, rows) }
end

---@param data foschia.SharedData
---@param rows integer[]
---@param answered foschia.Answered
---@return foschia.Level
local function answered_level(data, rows, answered)
  local level = level_of(data, rows, answers.given(answered))
  level.answered = answered
  return level
end

---@type table<string, fun(data: foschia.SharedData, rows: integer[], scores): foschia.Level>
scoring.levels = {
  cases = level_of,
  patients = function(data, rows, scores)
    local cases_of, first_rows = patients.to_score(data, rows)
    return level_of(data, first_rows, patients.pool(scores, cases_of, #data.classes))
  end,
}

---@param data foschia.SharedData
---@param level foschia.Level
---@return foschia.Metrics
---@return table<string, number> values those that may enter a mean, or NaN
---@return table<string, string> influence
local function measure(data, level)
  local truth <close> = native.new_table(#level.label, {})
  truth:label(data.classes, level.label, level.group)
  local metrics, influence = level.scores:measure(truth, data.positive)
  local values = { accuracy = metrics.accuracy }
  -- By convention a fold of one class has an MCC of 0, but that must not enter a mean.
  local present = lists.filter(metrics.of_class, function(own) return own.recall >= 0 end)
  for _, metric in ipairs(reported.across_classes) do
    values[metric] = #present > 1 and metrics[metric] or 0 / 0
  end
  for _, metric in ipairs(reported.by_positive_class) do
    values[metric] = metrics[metric]
  end
  return metrics, values, influence
end

---@param data foschia.SharedData
---@param level foschia.Level
---@param name string
---@return number
function scoring.metric(data, level, name)
  return select(2, measure(data, level))[name]
end

---What is scored, and where the scores go.
---@class foschia.HeldOutRows
---@field shared foschia.Shared
---@field data foschia.SharedData
---@field rows integer[]
---@field test foschia.Table those rows, as the learner sees them
---@field calibration foschia.Calibration?
---@field outcome table

---@param into foschia.Answers
---@param solution string
---@param metric string
---@param value number
---@param influence string
local function add_measure(into, solution, metric, value, influence)
  table.insert(into.measures,
    { solution = solution, metric = metric, value = value, influence = influence })
end

---How often a saved model declined, and how it did on the rest.
---@param level foschia.Level
---@param answered foschia.Answered
---@param into foschia.Answers
local function score_declining(level, answered, into)
  local is_unanswered, is_answered, is_right = {}, {}, {}
  into.predicted, into.reasons = {}, {}
  for row, class in ipairs(level.label) do
    local winner, declined = level.scores:row(row), answered.declined[row]
    is_answered[row], is_right[row] = winner > 0 and 1 or 0, winner == class and 1 or 0
    is_unanswered[row] = 1 - is_answered[row]
    into.predicted[row] = answers.predicted(answered, row)
    into.reasons[row] = declined and declined.reason or ""
  end
  into.declined = answered.fallback and {} or answers.count_declined(answered)
  add_measure(into, "chosen", "unanswered", estimates.of_rows(is_unanswered, level.group))
  add_measure(into, "chosen", "answered_accuracy",
    estimates.of_rows(is_right, level.group, is_answered))
end

---@param held_out foschia.HeldOutRows
---@param level foschia.Level
---@param solution string
---@param into foschia.Answers
---@return foschia.Metrics
---@return string[] lines
local function score_level(held_out, level, solution, into)
  local data = held_out.data
  local metrics, values, influence = measure(data, level)
  add_measure(into, solution, "test_accuracy", values.accuracy, influence.accuracy)
  for _, metric in ipairs(reported.of(data.positive)) do
    add_measure(into, solution, metric, values[metric], influence[metric])
  end
  local format = predictions.formatter(data.classes, held_out.shared.all_classes)
  local scores = level.scores
  if level.answered then
    score_declining(level, level.answered, into)
    scores = level.answered.scores
  end
  return metrics, lists.map(level.label, function(_, row)
    return format(scores, row, into.predicted and into.predicted[row])
  end)
end

---@param held_out foschia.HeldOutRows
---@param level foschia.Level
---@param name "cases"|"patients"
local function score_sets(held_out, level, name)
  local into, coverage = held_out.outcome[name], held_out.shared.coverage
  into.conformity = conformal.conformity(level.scores, level.label)
  if not (coverage and held_out.calibration[name]) then
    return
  end
  local set_of = conformal.sets(held_out.calibration[name], coverage)
  local of_rows = { set_coverage = {}, set_size = {}, set_single = {} }
  into.sets = lists.map(level.label, function(class, row)
    local set = set_of(level.answered and level.answered.trusted or level.scores, row)
    of_rows.set_coverage[row] = lists.positions(set)[class] and 1 or 0
    of_rows.set_size[row], of_rows.set_single[row] = #set, #set == 1 and 1 or 0
    return set
  end)
  for _, metric in ipairs(reported.of_sets) do
    add_measure(into, "chosen", metric, estimates.of_rows(of_rows[metric], level.group))
  end
end

---Scores the named solutions, of which the chosen one is first.
---@param held_out foschia.HeldOutRows
---@param levels foschia.Level[] the cases under each position in the front
---@param pooled foschia.Level the patients under the chosen solution
local function score_solutions(held_out, levels, pooled)
  local outcome = held_out.outcome
  outcome.cases, outcome.patients = { measures = {} }, { measures = {}, conformity = "" }
  for _, solution in ipairs(outcome.solutions) do
    outcome.front[solution.position].test, solution.lines =
      score_level(held_out, levels[solution.position], solution.name, outcome.cases)
  end
  local chosen = levels[outcome.solutions[1].position]
  outcome.cases.winners =
    lists.map(held_out.rows, function(_, row) return (chosen.scores:row(row)) end)
  score_sets(held_out, chosen, "cases")
  if pooled.label[1] then
    outcome.patients.lines = select(2, score_level(held_out, pooled, "chosen", outcome.patients))
    score_sets(held_out, pooled, "patients")
  end
end

---@param held_out foschia.HeldOutRows
---@param fitted foschia.Fitted
---@param scores foschia.Scores[]
local function score_hypervolume(held_out, fitted, scores)
  ---@param side "train"|"test"
  ---@return number volume
  ---@return number[] weights
  local function of(side)
    return hypervolume.of(lists.map(held_out.outcome.front, function(point)
      return { accuracy = point[side].accuracy, conditions = point.size.conditions }
    end), held_out.shared.reference_conditions)
  end
  local volume, weights = of "test"
  held_out.outcome.hypervolume = { train = of "train", test = volume }
  if not fitted.is_front then
    return
  end
  local sums = ""
  for position, weight in ipairs(weights) do
    if weight > 0 or position == 1 then
      local _, influence = scores[position]:measure(held_out.test)
      sums = native.add_packed(sums, influence.accuracy, weight)
    end
  end
  add_measure(held_out.outcome.cases, "front", "test_hypervolume", volume, sums)
end

---The model was fitted on clean rows. Every model meets the same noise.
---@param held_out foschia.HeldOutRows
---@param fitted foschia.Fitted
---@param seed integer
local function score_noise(held_out, fitted, seed)
  seed = native.derive_seed(seed, "noise", 0)
  held_out.outcome.noisy = lists.map(held_out.shared.noise, function(level)
    local noisy <close> = held_out.test:with_noise(fitted.training, level, seed)
    local metrics, influence = fitted.models[fitted.chosen]:apply(noisy):measure(noisy)
    add_measure(held_out.outcome.cases, "chosen", ("test_accuracy_noise_%g"):format(level),
      metrics.accuracy, influence.accuracy)
    return metrics.accuracy
  end)
end

---@param fitted foschia.Fitted
---@param encode fun(position: integer): string
---@return foschia.Solution[]
local function name_solutions(fitted, encode)
  local named = lists.join({ { "chosen", fitted.chosen } }, fitted.is_front
    and { { "first", 1 }, { "median", #fitted.models // 2 + 1 }, { "last", #fitted.models } })
  return lists.map(named, function(pair)
    -- A network cannot predict without its frozen weights either, though another file holds them.
    local model = fitted.models[pair[2]]
    local trained = model:arrays()
    return { name = pair[1], position = pair[2],
      bytes = #encode(pair[2]) + (trained and math.max(trained, 4 * model:size().parameters) or 0) }
  end)
end

---Fills the outcome's foschia.Scored fields.
---@param held_out foschia.HeldOutRows
---@param fitted foschia.Fitted
---@param seed integer
---@param encode fun(position: integer): string
function scoring.of_fit(held_out, fitted, seed, encode)
  local scores = lists.map(fitted.models, function(model) return model:apply(held_out.test) end)
  held_out.outcome.front = lists.map(fitted.models, function(model, position)
    return {
      train = model:apply(fitted.training):tally(fitted.training),
      test = scores[position]:tally(held_out.test),
      size = model:size(),
    }
  end)
  held_out.outcome.solutions = name_solutions(fitted, encode)
  local levels = {}
  for _, solution in ipairs(held_out.outcome.solutions) do
    levels[solution.position] = level_of(held_out.data, held_out.rows, scores[solution.position])
  end
  score_solutions(held_out, levels,
    scoring.levels.patients(held_out.data, held_out.rows, scores[fitted.chosen]))
  score_hypervolume(held_out, fitted, scores)
  score_noise(held_out, fitted, seed)
end

---The same for a saved model, whose training rows are gone.
---@param held_out foschia.HeldOutRows
---@param model foschia.Model
---@param answered foschia.Answered
function scoring.of_frozen(held_out, model, answered)
  held_out.outcome.front, held_out.outcome.noisy = { { size = model:size() } }, {}
  held_out.outcome.solutions = { { name = "chosen", position = 1, bytes = 0 } }
  local cases_of, first_rows = patients.to_score(held_out.data, held_out.rows)
  score_solutions(held_out, { answered_level(held_out.data, held_out.rows, answered) },
    answered_level(held_out.data, first_rows, answers.of_patients(answered, cases_of)))
end

return scoring

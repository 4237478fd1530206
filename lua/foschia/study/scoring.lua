-- Scores a fit on rows that it was not fitted on: its front, its named solutions, and perturbed.
local estimates = require "foschia.statistics.estimates"
local hypervolume = require "foschia.statistics.hypervolume"
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"
local perturbations = require "foschia.data.perturbations"

local scoring = {}

local BYTES_OF_A_WEIGHT = 4

---A larger study keeps each case's prediction by the chosen solution alone.
local MOST_CASES_FOR_ALL_SOLUTIONS = 100000

---@class foschia.Point
---@field train foschia.Metrics? nil for a saved model
---@field test foschia.Metrics
---@field size foschia.Size

---@class foschia.Solution
---@field name string
---@field position integer in the front
---@field bytes integer of its model file and weights

---@class foschia.Scored
---@field front foschia.Point[]
---@field solutions foschia.Solution[] the chosen one first
---@field hypervolume { train: number, test: number }? nil for a saved model
---The chosen solution's main metric under each perturbation, and without it on the same cases.
---@field perturbed { cases: integer, value: number?, unperturbed: number? }[]
---@field cases foschia.Marked
---@field patients foschia.Marked
---@field reasons foschia.CsvColumn? why a saved model declined some cases

---@class foschia.Test: foschia.HeldOutRows
---@field features foschia.Table those rows, as the learner sees them
---@field perturbations foschia.Perturbation[]
---@field perturb? fun(one: foschia.Perturbation): foschia.Copy?
---@field reference_conditions integer
---@field trained foschia.Scores? the chosen solution's of its training rows, if they are at hand

---@param test foschia.Test
---@param is_front boolean?
---@param scores foschia.Scores[]
---@param into foschia.Scored
local function score_hypervolume(test, is_front, scores, into)
  local main = outcomes.of(test.sample.truth).main
  ---@param side "train"|"test"
  ---@return number volume
  ---@return number[] weights
  local function of(side)
    return hypervolume.of(lists.map(into.front, function(point)
      return { accuracy = point[side][main], conditions = point.size.conditions }
    end), test.reference_conditions)
  end
  local volume, weights = of "test"
  into.hypervolume = { train = of "train", test = volume }
  if not is_front then
    return
  end
  local sums = {}
  for position, weight in ipairs(weights) do
    if weight > 0 or position == 1 then
      local _, influence = scores[position]:measure(test.features)
      sums = native.add_influence(sums, influence[main], weight)
    end
  end
  estimates.add_measure(into.cases, "front", "test_hypervolume", volume, sums)
end

---@param influence number[] of the patients of some of the test rows
---@param test foschia.Test
---@param positions integer[] of those rows
---@return number[] influence of all the test's patients, of whom the others have none
local function among_all(influence, test, positions)
  local groups = lists.pick(test.sample.group, test.rows)
  local place = lists.positions(lists.distinct(lists.pick(groups, positions)))
  return native.pack_list(lists.map(lists.distinct(groups), function(group)
    return influence[place[group] or 0] or 0.0
  end))
end

---@param test foschia.Test
---@param model foschia.Model
---@param into foschia.Scored
local function score_perturbed(test, model, into)
  local main = outcomes.of(test.sample.truth).main
  into.perturbed = lists.map(test.perturbations, function(one)
    local copy, metric = test.perturb(one), perturbations.metric(main, one.name)
    if not copy then
      estimates.add_measure(into.cases, "chosen", metric, 0 / 0, among_all({}, test, {}))
      return { cases = 0 }
    end
    local features <close> = copy.features
    local metrics, influence = model:apply(features):measure(features)
    estimates.add_measure(into.cases, "chosen", metric, metrics[main],
      among_all(influence[main], test, copy.positions))
    local unperturbed = into.cases.metrics[1]
    if #copy.positions < #test.rows then
      local same <close> = test.features:take(copy.positions)
      unperturbed = model:apply(same):tally(same)
    end
    return { cases = #copy.positions, value = metrics[main], unperturbed = unperturbed[main] }
  end)
end

---@param last foschia.Stage
---@param file_bytes fun(position: integer): integer
---@return foschia.Solution[]
local function name_solutions(last, file_bytes)
  local named = lists.join({ { "chosen", last.chosen } }, last.is_front
    and { { "first", 1 }, { "median", #last.models // 2 + 1 }, { "last", #last.models } })
  return lists.map(named, function(pair)
    -- A network cannot predict without its frozen weights either, though another file holds them.
    local model = last.models[pair[2]]
    local trained = model:arrays()
    local weights = trained and math.max(trained, BYTES_OF_A_WEIGHT * model:size().parameters) or 0
    return { name = pair[1], position = pair[2], bytes = file_bytes(pair[2]) + weights }
  end)
end

---@param test foschia.Test
---@param fitted foschia.NewlyFitted
---@param file_bytes fun(position: integer): integer of each model's file
---@return foschia.Scored
function scoring.of_fit(test, fitted, file_bytes)
  local models = fitted.last.models --[[@as foschia.Model[] ]]
  local scored, scores = { solutions = name_solutions(fitted.last, file_bytes) }, {}
  scored.front = lists.map(models, function(model, position)
    local trained <close> = position == fitted.last.chosen and test.trained
      or model:apply(fitted.training)
    scores[position] = model:apply(test.features)
    return { train = trained:tally(fitted.training), test = scores[position]:tally(test.features),
      size = model:size() }
  end)
  scored.cases, scored.patients = outcomes.of(test.sample.truth).mark(test,
    lists.map(scored.solutions, function(solution)
      return { name = solution.name, scores = scores[solution.position] }
    end))
  for number, solution in ipairs(scored.solutions) do
    scored.front[solution.position].test = scored.cases.metrics[number]
  end
  if #test.sample.group > MOST_CASES_FOR_ALL_SOLUTIONS then
    scored.cases.cells = { scored.cases.cells[1] }
  end
  score_hypervolume(test, fitted.last.is_front, scores, scored)
  for _, own in ipairs(scores) do
    local _ <close> = own
  end
  score_perturbed(test, fitted.model, scored)
  return scored
end

---@class foschia.FrontMember
---@field size foschia.Size
---@field metric string the outcome's main one
---@field value number on the training rows
---@field words string
---@field is_chosen boolean

---@param fitted foschia.NewlyFitted
---@param truth foschia.Truth
---@return foschia.FrontMember[]
function scoring.of_front(fitted, truth)
  local main = outcomes.of(truth).main
  return lists.map(fitted.last.models, function(model, position)
    local scores <close> = model:apply(fitted.training)
    return { size = model:size(), metric = main, value = scores:tally(fitted.training)[main],
      words = model:describe(truth.classes), is_chosen = position == fitted.last.chosen }
  end)
end

---As `of_fit`, for a saved model, whose training rows are gone.
---@param test foschia.HeldOutRows
---@param model foschia.Model
---@param answered foschia.Answered
---@return foschia.Scored
function scoring.of_saved(test, model, answered)
  local scored = { solutions = { { name = "chosen", position = 1, bytes = 0 } }, perturbed = {} }
  scored.cases, scored.patients = outcomes.of(test.sample.truth).mark(test,
    { { name = "chosen", scores = answered.scores, answered = answered } })
  scored.front = { { test = scored.cases.metrics[1], size = model:size() } }
  scored.reasons = markers.reasons(answered)
  return scored
end

return scoring

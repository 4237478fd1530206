-- One fit and its scores. This runs in a worker's own Lua state, or for a large learner in the main
-- one.
local csv = require "foschia.csv"
local estimates = require "foschia.statistics.estimates"
local files = require "foschia.files"
local hosts = require "foschia.hosts"
local hypervolume = require "foschia.statistics.hypervolume"
local lists = require "foschia.lists"
local model_file = require "foschia.model_file"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline"
local plain = require "foschia.plain"
local predictions = require "foschia.predictions"
local reported = require "foschia.study.metrics"

---What the tasks on one data set need.
---@class foschia.SharedData
---@field name string
---@field synthetic boolean
---@field has_images boolean
---@field classes string[]
---@field positive integer?
---@field folds foschia.Folds
---@field ids string[]
---@field label integer[]

---@class foschia.Shared
---@field datasets foschia.SharedData[]
---@field entrants foschia.Entrant[]
---@field all_classes string[] those that have a column in predictions.csv
---@field noise number[]
---@field reference_conditions integer
---@field keep_weights boolean

---@class foschia.Task
---@field dataset integer
---@field entrant integer
---@field fold integer the one held out; 0 to fit on all rows
---@field trial integer
---@field seed integer
---@field path string of its model file

---@class foschia.Point
---@field train foschia.Metrics
---@field test foschia.Metrics
---@field size foschia.Size

---@class foschia.Solution
---@field name string
---@field position integer in the front
---@field bytes integer of its model file and weights

---A test score with what an interval needs.
---@class foschia.Measure
---@field solution string
---@field metric string
---@field value number
---@field influence string

---@class foschia.Outcome
---@field model string the chosen solution's model file
---@field words string that solution, described
---@field features string[]
---@field seconds number
---@field front foschia.Point[]
---@field solutions foschia.Solution[]
---@field hypervolume { train: number, test: number }
---@field noisy number[] the chosen solution's test accuracy at each level of noise
---@field measures foschia.Measure[]
---@field predictions string rows of predictions.csv

---A fit, and the rows that score it.
---@class foschia.Trial
---@field shared foschia.Shared
---@field data foschia.SharedData
---@field task foschia.Task
---@field fitted foschia.Fitted
---@field training foschia.Table
---@field test foschia.Table
---@field scores foschia.Scores[] each model's on the test rows
---@field outcome foschia.Outcome
local Trial = {}
Trial.__index = Trial

---@param solution string
---@param metric string
---@param value number
---@param influence string
function Trial:measured(solution, metric, value, influence)
  table.insert(self.outcome.measures,
    { solution = solution, metric = metric, value = value, influence = influence })
end

---@param solution string
---@param scores foschia.Scores
---@return string
function Trial:prediction_rows(solution, scores)
  local data, task = self.data, self.task
  local lead = csv.row { data.name, self.shared.entrants[task.entrant].name,
    data.folds.names[task.fold], task.trial, solution }
  local classes = lists.map(data.classes, csv.cell)
  local format = predictions.formatter(data.classes, self.shared.all_classes)
  return table.concat(lists.map(data.folds.test_rows[task.fold], function(row, position)
    return ("%s,%s,%s,%s\n"):format(lead, csv.cell(data.ids[row]), classes[data.label[row]],
      format(scores, position))
  end))
end

---@param encode fun(position: integer): string
function Trial:score_solutions(encode)
  local fitted, outcome = self.fitted, self.outcome
  -- A network cannot predict without its frozen weights either, though another file holds them.
  local chosen = fitted.models[fitted.chosen]
  local trained = chosen:arrays()
  local bytes = #outcome.model + (trained and math.max(trained, 4 * chosen:size().parameters) or 0)
  outcome.solutions = { { name = "chosen", position = fitted.chosen, bytes = bytes } }
  local named =
    { { "first", 1 }, { "median", #fitted.models // 2 + 1 }, { "last", #fitted.models } }
  for _, pair in ipairs(fitted.is_front and named or {}) do
    local name, position = pair[1], pair[2]
    table.insert(outcome.solutions, { name = name, position = position,
      bytes = position == fitted.chosen and bytes or #encode(position) })
  end
  outcome.predictions = table.concat(lists.map(outcome.solutions, function(solution)
    local scores = self.scores[solution.position]
    local metrics, influence = scores:measure(self.test, self.data.positive)
    outcome.front[solution.position].test = metrics
    self:measured(solution.name, "test_accuracy", metrics.accuracy, influence.accuracy)
    -- By convention a fold of one class has an MCC of 0, but that must not enter a mean.
    local present = lists.filter(metrics.of_class, function(own) return own.recall >= 0 end)
    for _, metric in ipairs(reported.across_classes) do
      self:measured(solution.name, metric, #present > 1 and metrics[metric] or 0 / 0,
        influence[metric])
    end
    for _, metric in ipairs(self.data.positive and reported.by_positive_class or {}) do
      self:measured(solution.name, metric, metrics[metric], influence[metric])
    end
    return self:prediction_rows(solution.name, scores)
  end))
end

---@param side "train"|"test"
---@return number volume
---@return number[] weights
function Trial:hypervolume(side)
  return hypervolume.of(lists.map(self.outcome.front, function(point)
    return { accuracy = point[side].accuracy, conditions = point.size.conditions }
  end), self.shared.reference_conditions)
end

function Trial:tally_front()
  self.scores = lists.map(self.fitted.models, function(model) return model:apply(self.test) end)
  self.outcome.front = lists.map(self.fitted.models, function(model, position)
    return {
      train = model:apply(self.training):tally(self.training),
      test = self.scores[position]:tally(self.test),
      size = model:size(),
    }
  end)
end

function Trial:score_hypervolume()
  local volume, weights = self:hypervolume "test"
  self.outcome.hypervolume = { train = self:hypervolume "train", test = volume }
  if not self.fitted.is_front then
    return
  end
  local sums = {}
  for position, weight in ipairs(weights) do
    if weight > 0 or position == 1 then
      local _, influence = self.scores[position]:measure(self.test)
      estimates.accumulate(sums, influence.accuracy, weight)
    end
  end
  self:measured("front", "test_hypervolume", volume,
    table.concat(lists.map(sums, function(sum) return ("d"):pack(sum) end)))
end

---The model was fitted on clean rows. Every model meets the same noise.
function Trial:score_noise()
  local seed = native.derive_seed(self.task.seed, "noise", 0)
  self.outcome.noisy = lists.map(self.shared.noise, function(level)
    local noisy <close> = self.test:with_noise(self.training, level, seed)
    local metrics, influence = self.fitted.models[self.fitted.chosen]:apply(noisy):measure(noisy)
    self:measured("chosen", ("test_accuracy_noise_%g"):format(level), metrics.accuracy,
      influence.accuracy)
    return metrics.accuracy
  end)
end

---@param shared foschia.Shared
---@param features foschia.Table
---@param task foschia.Task
---@param host foschia.Host?
---@return foschia.Outcome
local function run(shared, features, task, host)
  local started, data = native.now(), shared.datasets[task.dataset]
  local test_rows, training_rows = data.folds.test_rows[task.fold] or {}, {}
  local is_test = lists.positions(test_rows)
  for row = 1, #data.ids do
    training_rows[#training_rows + 1] = not is_test[row] and row or nil
  end
  local stages = shared.entrants[task.entrant].stages
  if not data.has_images then
    -- Nobody knows how a feature table was made, so its models must not claim an extractor.
    stages = pipeline.without_extractors(stages)
  end
  local training <close> = features:take(training_rows)
  local fitted = pipeline.fit(stages, training, task.seed, host)
  ---@param position integer
  ---@return string
  local function encode(position)
    return model_file.encode(stages, fitted, position, data)
  end
  local outcome = {
    seconds = native.now() - started,
    model = encode(fitted.chosen),
    words = fitted.models[fitted.chosen]:describe(data.classes),
    features = fitted.features,
    measures = {},
  }
  local chosen = fitted.models[fitted.chosen]
  if chosen:arrays() and (task.fold == 0 or shared.keep_weights or fitted.failure) then
    chosen:write_arrays(model_file.arrays_path(task.path))
  end
  if fitted.failure then
    files.write(task.path, outcome.model)
    error(("%s\nThe best weights so far are kept as the model %s"):format(fitted.failure,
      task.path), 0)
  end
  if task.fold > 0 then
    local test <close> = features:take(test_rows, fitted.features)
    local trial = setmetatable({ shared = shared, data = data, task = task, fitted = fitted,
      training = fitted.training, test = test, outcome = outcome }, Trial)
    trial:tally_front()
    trial:score_solutions(encode)
    trial:score_hypervolume()
    trial:score_noise()
  end
  return outcome
end

---@param shared_text string
---@param tables foschia.Table[] data set after data set, one for each entrant
---@param store foschia.Store? for large learners
---@return fun(task: string): string
return function(shared_text, tables, store)
  ---@type foschia.Shared
  local shared = plain.decode(shared_text)
  return function(text)
    ---@type foschia.Task
    local task = plain.decode(text)
    local data, entrant = shared.datasets[task.dataset], shared.entrants[task.entrant]
    local features = tables[(task.dataset - 1) * #shared.entrants + task.entrant]
    local rows = task.fold == 0 and "all rows"
      or ("fold %s, trial %d"):format(data.folds.names[task.fold], task.trial)
    local host = hosts.of_learner(entrant.stages.learner, entrant.name .. ", " .. rows, store)
    local done, outcome = pcall(run, shared, features, task, host)
    if not done then
      error(("model '%s' on %s, %s: %s"):format(entrant.name, data.name, rows, outcome), 0)
    end
    return plain.encode(outcome)
  end
end

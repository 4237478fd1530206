-- One fit and its scores. This runs in a worker's own Lua state.
local csv = require "foschia.csv"
local lists = require "foschia.lists"
local model_file = require "foschia.model_file"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline"
local plain = require "foschia.plain"
local predictions = require "foschia.predictions"

---What every task of a study needs.
---@class foschia.Shared
---@field dataset string
---@field synthetic boolean
---@field entrants foschia.Entrant[]
---@field classes string[]
---@field folds foschia.Folds
---@field ids string[]
---@field label integer[]

---@class foschia.Task
---@field entrant integer
---@field fold integer the one held out; 0 to fit on all rows
---@field trial integer
---@field seed integer

---@class foschia.Point
---@field train foschia.Metrics
---@field test foschia.Metrics
---@field size foschia.Size

---@class foschia.Solution
---@field name string
---@field position integer in the front
---@field bytes integer of its model file

---@class foschia.Outcome
---@field model string the chosen solution's model file
---@field words string that solution, described
---@field features string[]
---@field seconds number
---@field front foschia.Point[]
---@field solutions foschia.Solution[]
---@field predictions string rows of predictions.csv

---@param fitted foschia.Fitted
---@return foschia.Solution[]
local function solutions_of(fitted)
  local solutions = { { name = "chosen", position = fitted.chosen } }
  if fitted.is_front then
    solutions[2] = { name = "first", position = 1 }
    solutions[3] = { name = "median", position = #fitted.models // 2 + 1 }
    solutions[4] = { name = "last", position = #fitted.models }
  end
  return solutions
end

---@param shared foschia.Shared
---@param task foschia.Task
---@param solution string
---@param rows integer[]
---@param scores foschia.Scores
---@return string
local function prediction_rows(shared, task, solution, rows, scores)
  local lead = csv.row { shared.dataset, shared.entrants[task.entrant].name,
    shared.folds.names[task.fold], task.trial, solution }
  local classes, format = lists.map(shared.classes, csv.cell), predictions.formatter(shared.classes)
  return table.concat(lists.map(rows, function(row, position)
    return ("%s,%s,%s,%s\n"):format(lead, csv.cell(shared.ids[row]), classes[shared.label[row]],
      format(scores, position))
  end))
end

---@param shared foschia.Shared
---@param features foschia.Table
---@param task foschia.Task
---@return foschia.Outcome
local function run(shared, features, task)
  local started = native.now()
  local training_rows, test_rows = {}, {}
  for row, fold in ipairs(shared.folds.of_row) do
    table.insert(fold == task.fold and test_rows or training_rows, row)
  end
  local stages = shared.entrants[task.entrant].stages
  local training <close> = features:take(training_rows)
  local fitted = pipeline.fit(stages, training, task.seed)
  local outcome = {
    seconds = native.now() - started,
    model = model_file.encode(stages, fitted, fitted.chosen, shared),
    words = fitted.models[fitted.chosen]:describe(shared.classes),
    features = fitted.features,
  }
  if task.fold == 0 then
    return outcome
  end

  local test <close> = features:take(test_rows)
  outcome.front = lists.map(fitted.models, function(model)
    return {
      train = model:apply(training):tally(training),
      test = model:apply(test):measure(test) --[[@as foschia.Metrics]],
      size = model:size(),
    }
  end)
  outcome.solutions = solutions_of(fitted)
  outcome.predictions = table.concat(lists.map(outcome.solutions, function(solution)
    solution.bytes = #model_file.encode(stages, fitted, solution.position, shared)
    local scores = fitted.models[solution.position]:apply(test)
    return prediction_rows(shared, task, solution.name, test_rows, scores)
  end))
  return outcome
end

---@param shared_text string
---@param tables foschia.Table[]
---@return fun(task: string): string
return function(shared_text, tables)
  ---@type foschia.Shared
  local shared = plain.decode(shared_text)
  return function(text)
    ---@type foschia.Task
    local task = plain.decode(text)
    local done, outcome = pcall(run, shared, tables[task.entrant], task)
    if not done then
      error(("model '%s', %s: %s"):format(shared.entrants[task.entrant].name,
        task.fold == 0 and "on all rows"
          or ("fold %s, trial %d"):format(shared.folds.names[task.fold], task.trial), outcome), 0)
    end
    return plain.encode(outcome)
  end
end

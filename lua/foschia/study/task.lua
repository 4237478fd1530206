-- One fit and its scores. This runs in a worker's own Lua state. An outcome depends on the task's
-- inputs alone, and names no case, patient, data set or model.
local files = require "foschia.base.files"
local inner = require "foschia.study.inner"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local profile = require "foschia.pipeline.profile"
local resources = require "foschia.pipeline.resources"
local scoring = require "foschia.study.scoring"
local seen = require "foschia.pipeline.seen"

---What the tasks on one data set need.
---@class foschia.SharedData
---@field name string
---@field synthetic boolean
---@field has_images boolean
---@field reading table? how its images were read
---@field classes string[]
---@field positive integer?
---@field folds foschia.Folds
---@field label integer[]
---@field group integer[] shared by the rows that stay together
---@field patient integer[]?
---@field origins foschia.Origins

---@class foschia.Shared
---@field datasets foschia.SharedData[]
---@field arms foschia.Arm[]
---@field all_classes string[] those that have a column in predictions.csv
---@field noise number[]
---@field reference_conditions integer
---@field keep_weights boolean
---@field coverage number?

---@class foschia.Task
---@field dataset integer
---@field arm integer
---@field fold integer the one held out; 0 to fit on all rows
---@field trial integer
---@field seed integer
---@field tables integer[] the position of each candidate's features among the study's tables
---@field path string of its model file
---@field baseline string? its name, in place of `arm`

---A fit on all rows has none of the fields of foschia.Scored.
---@class foschia.Outcome: foschia.Scored
---@field model string the chosen solution's model file
---@field words string that solution, described
---@field seen foschia.Seen as yet of its training rows alone
---@field features string[] those that its learner saw
---@field seconds number
---@field choice integer the candidate that was fitted
---@field inner_scores number[]? of each candidate
---@field calibration foschia.Calibration? from the inner folds
---@field tuned_by string? the metric that chose the candidate
---@field declined table<string, integer>? how many cases a saved model gave each marker

---@param data foschia.SharedData
---@param rows integer[] those that trained
---@param training foschia.Table their features
---@param fitted foschia.Fitted
---@return foschia.Profile
local function profile_of(data, rows, training, fitted)
  -- Images give their unselected features for nothing, but a table need not have those columns.
  local is_all_measured = data.has_images and not fitted.transformers[1]
  return profile.of {
    features = fitted.training,
    measured = is_all_measured and training or fitted.training,
    relied_on = model_file.relied_on(fitted.models[fitted.chosen], data.classes, fitted.features),
    classes = lists.pick(data.classes, lists.pick(data.label, rows)),
    group = lists.pick(data.group, rows),
  }
end

---@param shared foschia.Shared
---@param tables foschia.Table[] of each candidate
---@param task foschia.Task
---@param resources_for fun(learner: foschia.Spec, inner_fit: string?): foschia.Resources?
---@return foschia.Outcome
local function run(shared, tables, task, resources_for)
  local started = native.now()
  local data, arm = shared.datasets[task.dataset], shared.arms[task.arm]
  local test_rows = data.folds.test_rows[task.fold] or {}
  local rows = lists.others(test_rows, #data.label)
  local outcome = { choice = 1 }
  -- Untuned, the fit on all rows is calibrated by the study's own folds.
  if arm.tuning or shared.coverage and task.fold > 0 then
    outcome.choice, outcome.inner_scores, outcome.calibration =
      inner.run(arm, data, tables, rows, task.seed, resources_for)
  end
  local stages, features = arm.candidates[outcome.choice].stages, tables[outcome.choice]
  if not data.has_images then
    -- Nobody knows how a feature table was made, so its models must not claim an extractor.
    stages = pipeline.with(stages, { extractors = {} })
  end
  local training <close> = features:take(rows)
  local origins = pipeline.origins_of(data.origins, rows, data.folds.method == "by_patient")
  local fitted = pipeline.fit(stages, training, origins, task.seed, resources_for(stages.learner))
  outcome.seconds = native.now() - started
  local text = model_file.encode(stages, fitted, fitted.chosen, data)
  ---@param position integer
  ---@return string
  local function encode(position)
    return position == fitted.chosen and text or model_file.encode(stages, fitted, position, data)
  end
  local chosen = fitted.models[fitted.chosen]
  outcome.model = model_file.with(text, { profile = profile_of(data, rows, training, fitted) })
  outcome.words = chosen:describe(data.classes)
  outcome.features = fitted.features
  -- A salt from the model's own text differs between models, and keeps a run repeatable.
  outcome.seen = seen.of_rows(native.hash(outcome.model), training, fitted.inputs,
    model_file.features_in_rules { transformers = fitted.transformers, model = chosen,
      classes = data.classes })
  if chosen:arrays() and (task.fold == 0 or shared.keep_weights or fitted.failure) then
    chosen:write_arrays(model_file.arrays_path(task.path))
  end
  if fitted.failure then
    files.write(task.path, outcome.model)
    error(("%s\nThe best weights so far are kept as the model %s"):format(fitted.failure,
      task.path), 0)
  end
  if task.fold > 0 then
    local test <close> = pipeline.preprocess(fitted, features, data.origins, test_rows)
    scoring.of_fit({ shared = shared, data = data, rows = test_rows, test = test,
      calibration = outcome.calibration, outcome = outcome }, fitted, task.seed, encode)
  end
  return outcome
end

---@param shared_text string
---@param tables foschia.Table[]
---@param store foschia.Store? for large learners
---@return fun(task: string, checkpoint: string?): string
return function(shared_text, tables, store)
  ---@type foschia.Shared
  local shared = plain.decode(shared_text)
  return function(text, checkpoint)
    ---@type foschia.Task
    local task = plain.decode(text)
    local data, arm = shared.datasets[task.dataset], shared.arms[task.arm]
    local rows = task.fold == 0 and "all rows"
      or ("fold %s, trial %d"):format(data.folds.names[task.fold], task.trial)
    local done, outcome = pcall(run, shared, lists.pick(tables, task.tables), task,
      function(learner, inner_fit)
        local label = table.concat({ arm.name, rows, inner_fit }, ", ")
        return resources.of_learner(learner, label, store, not inner_fit and checkpoint or nil)
      end)
    if not done then
      error(("model '%s' on %s, %s: %s"):format(arm.name, data.name, rows, outcome), 0)
    end
    return plain.encode(outcome)
  end
end

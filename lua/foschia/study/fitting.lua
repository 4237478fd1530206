-- Cuts a study into tasks, one for each data set, model, fold and trial, and runs them.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local models = require "foschia.study.models"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local preparation = require "foschia.study.preparation"
local progress = require "foschia.base.progress"
local resources = require "foschia.pipeline.resources"
local schedule = require "foschia.study.schedule"
local teaching = require "foschia.study.teaching"

local fitting = {}

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return foschia.Shared
local function shared_of(plan, prepared)
  return {
    datasets = lists.map(prepared, preparation.shared),
    arms = lists.map(plan.arms, function(one) return plain.without(one, "point") end),
    perturbations = plan.perturbations,
    reference_conditions = plan.reference_conditions,
    keep_front = plan.keep_front,
    keep_weights = plan.keep_weights,
    coverage = plan.coverage,
  }
end

---A stage that learns from images is fitted here, once a fold and on all the threads. The fold's
---trials, and all models that start with the same stages, share what it gives.
---@param on foschia.Prepared
---@param whole foschia.Pipeline
---@param fold integer
---@param seed integer
---@param fit foschia.Fitter
---@return foschia.Table features of all rows
---@return foschia.Spec[] stages that made them
local function learn_from_images(on, whole, fold, seed, fit)
  local key = plain.encode { pipeline.feature_set(whole), whole.seed or false, fold }
  on.learnt[key] = on.learnt[key] or pipeline.feature_set(fit(whole, fold, seed))
  local features = on.measurements:extract(on.learnt[key])
  outcomes.of(on.truth).attach(on, features)
  return features, on.learnt[key].stages
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param journal foschia.Journal
---@return foschia.Task[] tasks those on all rows come last
---@return foschia.Table[] tables
local function tasks_of(plan, prepared, journal)
  local tasks, finals, tables, position_of = {}, {}, {}, {}
  local fitters = lists.map(prepared, function(on)
    return teaching.fitter(on.cases, on.folds, plan.final, journal)
  end)
  ---@param features foschia.Table
  ---@return integer position among the study's tables
  local function enrol(features)
    if not position_of[features] then
      table.insert(tables, features)
      position_of[features] = #tables
    end
    return position_of[features]
  end
  ---Every model gets the same seed for a fold and a trial, so their results pair up.
  ---@param set integer
  ---@param arm integer
  ---@param fold integer
  ---@param trial integer
  ---@return foschia.Task
  local function new_task(set, arm, fold, trial)
    local on, of_fold = prepared[set], native.derive_seed(plan.seed, "fold", fold)
    local task = { dataset = set, arm = arm, fold = fold, trial = trial, learnt = {},
      seed = native.derive_seed(of_fold, "trial", trial) }
    task.tables = lists.map(plan.arms[arm].candidates, function(candidate, number)
      local features = on.tables[arm][number]
      if on.has_images and pipeline.learns_from_images(candidate.pipeline) then
        features, task.learnt[number] =
          learn_from_images(on, candidate.pipeline, fold, of_fold, fitters[set])
      end
      return enrol(features)
    end)
    task.remeasured = lists.map(plan.arms[arm].candidates, function(candidate, number)
      local whole, listed = candidate.pipeline, {}
      local stages = task.learnt[number] and pipeline.with_image_stages(whole, task.learnt[number])
      local under = on.remeasuring:of(whole, pipeline.feature_set(stages or whole),
        tables[task.tables[number]], fold > 0)
      for _, name in ipairs(lists.sorted_keys(under)) do
        table.insert(task.tables, enrol(under[name].features))
        listed[name] =
          plain.merged(plain.without(under[name], "features"), { table = #task.tables })
      end
      return listed
    end)
    task.file = models.file_name(plan, prepared, task)
    return task
  end
  for set, on in ipairs(prepared) do
    for arm = 1, #plan.arms do
      for fold = 1, #on.folds.names do
        for trial = 1, plan.trials do
          table.insert(tasks, new_task(set, arm, fold, trial))
        end
      end
      finals[#finals + 1] = plan.final and new_task(set, arm, 0, 1) or nil
    end
  end
  return lists.join(tasks, finals), tables
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param recorder foschia.Recorder
---@param collect fun(fit: foschia.Fit) gets them in the tasks' order
function fitting.run(plan, prepared, recorder, collect)
  local journal = recorder:journal()
  local tasks, tables = tasks_of(plan, prepared, journal)
  for _, task in ipairs(tasks) do
    if plan.arms[task.arm].takes_all_threads then
      task.arrays = recorder:place(resources.arrays_path(task.file))
    end
  end
  local keep = models.keeper(plan, prepared, recorder)
  local advance = progress.start("Fitting models", #tasks)
  schedule {
    shared = shared_of(plan, prepared),
    tables = tables,
    tasks = tasks,
    journal = journal,
    collect = function(index, result)
      local fit = { task = tasks[index], result = result }
      keep(fit)
      collect(fit)
      advance(index)
    end,
    fail = function(index, result)
      keep { task = tasks[index], result = result }
      check.fail("%s%s", result.failure, recorder.path
        and "\nThe best weights so far are kept as the model " .. recorder:place(tasks[index].file)
        or "")
    end,
  }
end

return fitting

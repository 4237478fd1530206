-- What a study's scores stand beside, on the same folds: the majority guess, and for images the
-- framing control. That sees the head's outline and how the image frames it, and no lesion. Both
-- are quick and neither is saved, so they are fitted here, once a fold, and are no tasks.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local patients = require "foschia.outcome.patients"
local pipeline = require "foschia.pipeline.pipeline"
local plugins = require "foschia.plugins.plugins"
local scoring = require "foschia.study.scoring"

---Their names in the run's files.
local baselines = { MAJORITY = "majority", FRAMING = "framing_control" }

local TITLES =
  { [baselines.MAJORITY] = "(majority guess)", [baselines.FRAMING] = "(framing control)" }
local TREES, LEAST_LEAF = 25, 3

---@return foschia.Pipeline
function baselines.control()
  return pipeline.new { plugins.configure("extractor", "outline"),
    plugins.configure("learner", "forest", { trees = TREES, min_leaf = LEAST_LEAF }),
    images_only = true }
end

---A baseline gets a title, which sets it apart from a model of the same name.
---@param rows table[] of the recipe's models, with `model`
---@param of_baselines table[] the same of the baselines
---@return table[] rows of both, for one table
function baselines.beside(rows, of_baselines)
  return lists.join(rows, lists.map(of_baselines, function(row)
    return setmetatable({ model = TITLES[row.model], is_baseline = true }, { __index = row })
  end))
end

---@param shared foschia.Shared
---@param data foschia.SharedData
---@param stages foschia.Pipeline
---@param features foschia.Table
---@param task { fold: integer, seed: integer, baseline: string }
---@return foschia.Outcome
local function fit_and_score(shared, data, stages, features, task)
  local rows = data.folds.test_rows[task.fold]
  local test <close> = features:take(rows)
  ---@param fitted_on integer[]
  ---@return foschia.Outcome
  local function outcome_of(fitted_on)
    local training <close>, outcome = features:take(fitted_on), {}
    scoring.of_fit({ shared = shared, data = data, rows = rows, test = test, outcome = outcome },
      pipeline.fit(stages, training, data.origins, task.seed), task.seed, function() return "" end)
    return outcome
  end
  -- On another cohort, the guess to beat is that cohort's own commonest class.
  local is_external = data.folds.method == "external"
  local training = is_external and rows or lists.others(rows, #data.label)
  local outcome = outcome_of(training)
  if is_external then
    outcome.front[1].train = nil
  end
  -- The class with the most cases need not have the most patients.
  local _, one_each = patients.to_score(data, training)
  if task.baseline == baselines.MAJORITY and one_each[1] and #one_each < #training then
    outcome.patients = outcome_of(one_each).patients
  end
  return outcome
end

---@class foschia.BaselineFit
---@field task { dataset: integer, baseline: string, fold: integer, trial: integer, seed: integer }
---@field outcome foschia.Outcome

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param shared foschia.Shared
---@param collect fun(fit: foschia.BaselineFit)
function baselines.score(plan, prepared, shared, collect)
  local plainly = { all_classes = shared.all_classes, noise = {}, reference_conditions = 1 }
  for set, on in ipairs(prepared) do
    ---@param name string
    ---@param stages foschia.Pipeline
    ---@param features foschia.Table
    local function cross_validate(name, stages, features)
      features:label(on.classes, on.label, on.group)
      for fold = 1, #on.folds.names do
        local task = { dataset = set, baseline = name, fold = fold, trial = 1,
          seed = native.derive_seed(plan.seed or 0, "fold", fold) }
        collect { task = task,
          outcome = fit_and_score(plainly, shared.datasets[set], stages, features, task) }
      end
    end
    local featureless <close> = native.new_table(on.cases.count, {})
    cross_validate(baselines.MAJORITY, pipeline.new { plugins.configure("learner", "majority") },
      featureless)
    if on.framing then
      cross_validate(baselines.FRAMING, plan.control, on.framing)
    end
  end
end

return baselines

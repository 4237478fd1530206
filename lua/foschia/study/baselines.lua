-- What a study's scores stand beside, on the same folds: the trivial guess, and for images the
-- framing control. That sees the head's outline and how the image frames it, and no lesion. Both
-- are quick and neither is saved, so they are fitted here, once a fold, and are no tasks.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"
local pipeline = require "foschia.pipeline.pipeline"
local plugins = require "foschia.plugins.plugins"
local scoring = require "foschia.study.scoring"

---The control's name in the run's files. The guess has that of its outcome's `baseline`.
local baselines = { FRAMING = "framing_control" }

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
    local title = row.model == baselines.FRAMING and "(framing control)"
      or ("(%s guess)"):format(row.model)
    return setmetatable({ model = title, is_baseline = true }, { __index = row })
  end))
end

---@param on foschia.Prepared
---@param whole foschia.Pipeline
---@param features foschia.Table
---@param task foschia.Task
---@return foschia.Scored
local function fit_and_score(on, whole, features, task)
  local rows = on.folds.test_rows[task.fold]
  local tested <close> = features:take(rows)
  ---@param fitted_on integer[]
  ---@return foschia.Scored
  local function score(fitted_on)
    local training <close> = features:take(fitted_on)
    return scoring.of_fit({ sample = on, rows = rows, features = tested, perturbations = {},
      reference_conditions = 1 },
      pipeline.fit(whole, { features = training }, task.seed), function() return 0 end)
  end
  -- Another cohort has no training rows. A guess from its own is the hardest to beat.
  local is_external = on.folds.method == "external"
  local training = is_external and rows or native.pack_list(lists.others(rows, on.cases.count))
  local scored = score(training)
  if is_external then
    scored.front[1].train = nil
  end
  -- The best guess for the cases need not be the best for the patients.
  local one_each = outcomes.of(on.truth).patients(on, training)
  if task.baseline ~= baselines.FRAMING and one_each[1] and #one_each < #training then
    scored.patients = score(one_each).patients
  end
  return scored
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param collect fun(fit: foschia.Fit)
function baselines.run(plan, prepared, collect)
  local outcome = outcomes.of(plan)
  for set, on in ipairs(prepared) do
    ---@param name string
    ---@param whole foschia.Pipeline
    ---@param features foschia.Table
    local function cross_validate(name, whole, features)
      outcome.attach(on, features)
      for fold = 1, #on.folds.names do
        local task = { dataset = set, baseline = name, fold = fold, trial = 1,
          seed = native.derive_seed(plan.seed or 0, "fold", fold) }
        collect { task = task,
          result = fit_and_score(on, whole, features, task) --[[@as foschia.FitResult]] }
      end
    end
    local featureless <close> = native.new_table(on.cases.count, {})
    cross_validate(outcome.baseline,
      pipeline.new { plugins.configure("learner", outcome.baseline) }, featureless)
    if on.framing and native.learner_predicts(pipeline.last(baselines.control()), plan.outcome) then
      cross_validate(baselines.FRAMING, baselines.control(), on.framing)
    end
  end
end

return baselines

-- The verbs that cross-validate: compare, compare_splits and fit.
local analysis = require "foschia.study.analysis"
local arguments = require "foschia.cli.arguments"
local baselines = require "foschia.study.baselines"
local check = require "foschia.base.check"
local completion = require "foschia.study.completion"
local dataset = require "foschia.data.dataset"
local evaluation = require "foschia.study.evaluation"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plans = require "foschia.study.plan"
local preparation = require "foschia.study.preparation"
local progress = require "foschia.base.progress"
local record = require "foschia.run.record"
local run_folder = require "foschia.run.run_folder"
local runs = require "foschia.run.run"
local schedule = require "foschia.study.schedule"
local split = require "foschia.data.split"
local summary = require "foschia.study.summary"

local study = {}

---@class foschia.Fit
---@field task foschia.Task
---@field outcome foschia.Outcome

---The fits on all rows come last.
---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return foschia.Task[]
local function tasks_of(plan, prepared)
  local tasks, finals, tables_so_far = {}, {}, 0
  for set, one in ipairs(prepared) do
    for arm, own in ipairs(plan.arms) do
      local tables = lists.map(own.candidates, function(_, index) return tables_so_far + index end)
      tables_so_far = tables_so_far + #tables
      ---Every model gets the same seed for a fold and a trial, so their results pair up.
      ---@param fold integer
      ---@param trial integer
      ---@return foschia.Task
      local function task(fold, trial)
        local seed = native.derive_seed(native.derive_seed(plan.seed, "fold", fold), "trial", trial)
        return { dataset = set, arm = arm, fold = fold, trial = trial, seed = seed,
          tables = tables }
      end
      for fold = 1, #one.folds.names do
        for trial = 1, plan.trials do
          tasks[#tasks + 1] = task(fold, trial)
        end
      end
      finals[#finals + 1] = plan.final and task(0, 1) or nil
    end
  end
  return lists.join(tasks, finals)
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param shared foschia.Shared
---@param written foschia.Record
---@return foschia.Fit[]
---@return foschia.Findings
local function fit_all(plan, prepared, shared, written)
  local tables = lists.join(table.unpack(lists.map(prepared, function(one) return one.tables end)))
  local tasks, fits, seal = tasks_of(plan, prepared), {}, completion(plan, prepared)
  for _, task in ipairs(tasks) do
    task.path = written:model_path(task)
  end
  local add_evidence, conclude = analysis.start(plan, prepared)
  local advance = progress.start("Fitting models", #tasks)
  schedule(shared, tables, tasks, function(index, outcome)
    local fit = { task = tasks[index], outcome = outcome }
    files.write(fit.task.path, seal(fit))
    if fit.task.fold > 0 then
      add_evidence(fit)
    end
    written:add(fit)
    fits[index] = fit
    advance(index)
  end, written.folder)
  baselines.score(plan, prepared, shared, function(fit)
    add_evidence(fit)
    written:add_baseline(fit)
  end)
  return fits, conclude()
end

---@param plan foschia.Plan
---@return foschia.Study
local function run(plan)
  arguments.refuse_unread()
  run_folder.check(plan.out)
  local started = native.now()
  local prepared = lists.map(plan.datasets, function(data) return preparation.run(data, plan) end)
  local cohort = plan.test and evaluation.prepare_test(plan, prepared[1])
  local seconds = { preparation = native.now() - started }

  return runs.run(plan, lists.join(prepared, { cohort }), function(folder)
    local shared = runs.shared(plan, prepared)
    local written = record.start(folder, plan, prepared, shared.all_classes)
    local fits, findings = fit_all(plan, prepared, shared, written)
    local result, sections = written:result(findings), summary.of(plan, prepared, fits, findings)
    if cohort then
      local finals = lists.filter(fits, function(fit) return fit.task.fold == 0 end)
      local scored, of_test = evaluation.score_test(folder, plan, cohort, finals)
      result.test, sections = scored, lists.join(sections, { summary.TEST }, of_test)
    end
    seconds.total = native.now() - started
    local text = summary.text(sections)
    written:finish(fits, findings, text, seconds)
    return result, text
  end)
end

---Cross-validates each model on the same folds and seeds.
---@param options foschia.CompareOptions
---@return foschia.Study
function study.compare(options)
  return run(plans.to_compare(options))
end

---Cross-validates as `compare` does. If the data has its own rows for training and testing, it then
---scores that split too, whatever it leaks, and sets the two side by side.
---@param options foschia.CompareOptions
---@return foschia.Study grouped
---@return foschia.Study? own
function study.compare_splits(options)
  local plan = plans.to_compare(options)
  local sides = #plan.datasets == 1 and split.own(dataset.open(plan.datasets[1]))
  if not (sides and sides.is_hold_out) then
    return run(plan)
  elseif plan.split and plan.split.method == "given" then
    check.fail "this study scores the data's own split already; ask for a number of folds, or none"
  end
  plan.split = plan.split or split.by_patient()
  local grouped = run(plan)
  plan.split, plan.out = split.given { allow_leak = true }, grouped.folder .. "/study-2"
  plan.test, plan.final = nil, false -- the models of all rows would be the same ones
  local own = run(plan)
  local text = summary.of_splits(plan, grouped, own)
  files.write(grouped.folder .. "/splits.txt", text)
  require("foschia.report.report").finish(grouped.folder)
  if not plan.quiet then
    files.print("\n", text)
  end
  return grouped, own
end

---Cross-validates one model, then fits it on all rows and saves it as model.json.
---@param options foschia.FitOptions
---@return foschia.Study
function study.fit(options)
  return run(plans.to_fit(options))
end

return study

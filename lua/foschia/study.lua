-- The verbs that cross-validate: compare, compare_splits and fit.
local analysis = require "foschia.study.analysis"
local arguments = require "foschia.arguments"
local check = require "foschia.check"
local dataset = require "foschia.data.dataset"
local files = require "foschia.files"
local lists = require "foschia.lists"
local native = require "foschia.native"
local plans = require "foschia.study.plan"
local preparation = require "foschia.study.preparation"
local progress = require "foschia.progress"
local record = require "foschia.study.record"
local run_folder = require "foschia.study.run_folder"
local schedule = require "foschia.study.schedule"
local settings = require "foschia.settings"
local split = require "foschia.data.split"
local summary = require "foschia.study.summary"

local study = {}

---@class foschia.Fit
---@field task foschia.Task
---@field outcome foschia.Outcome

---@class foschia.Study
---@field folder string
---@field results table[] the rows of results.csv, by column name
---@field estimates table[] those of estimates.csv
---@field comparison table[] those of comparison.csv
---@field leaks integer the patients or images on both sides of the first data set's split
---@field model string? the path of model.json, after `fit`

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return foschia.Task[]
local function tasks_of(plan, prepared)
  local tasks = {}
  ---Every model gets the same seed for a fold and a trial, so their results pair up.
  ---@param set integer
  ---@param entrant integer
  ---@param fold integer
  ---@param trial integer
  local function add(set, entrant, fold, trial)
    local seed = native.derive_seed(native.derive_seed(plan.seed, "fold", fold), "trial", trial)
    tasks[#tasks + 1] =
      { dataset = set, entrant = entrant, fold = fold, trial = trial, seed = seed }
  end
  for set, one in ipairs(prepared) do
    for entrant = 1, #plan.entrants do
      for fold = 1, #one.folds.names do
        for trial = 1, plan.trials do
          add(set, entrant, fold, trial)
        end
      end
    end
  end
  if plan.final then
    add(1, 1, 0, 1)
  end
  return tasks
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return foschia.Shared
local function shared_of(plan, prepared)
  local classes = lists.map(prepared, function(one) return one.classes end)
  return {
    datasets = lists.map(prepared, function(one)
      return {
        name = one.cases.name,
        synthetic = one.cases.cohort ~= nil,
        has_images = dataset.has_images(one.cases),
        classes = one.classes,
        positive = one.positive,
        folds = one.folds,
        ids = one.cases.ids,
        label = one.label,
      }
    end),
    entrants = plan.entrants,
    all_classes = lists.distinct(lists.join(table.unpack(classes))),
    noise = plan.noise,
    reference_conditions = plan.reference_conditions,
    keep_weights = plan.keep_weights,
  }
end

---@param plan foschia.Plan
---@return foschia.Study
local function run(plan)
  arguments.refuse_unread()
  run_folder.check(plan.out)
  local started = native.now()
  local prepared = lists.map(plan.datasets, function(data) return preparation.run(data, plan) end)
  local seconds = { preparation = native.now() - started }

  local label = settings.recipe and files.stem(settings.recipe.path) or "study"
  local folder, shared = run_folder.claim(plan.out, label), shared_of(plan, prepared)
  local written = record.start(folder, plan, prepared, shared.all_classes)
  local evidence = analysis.start(plan, prepared)
  local tables = lists.join(table.unpack(lists.map(prepared, function(one) return one.tables end)))
  local tasks, fits = tasks_of(plan, prepared), {}
  for _, task in ipairs(tasks) do
    task.path = written:model_path(task)
  end
  local advance = progress.start("Fitting models", #tasks)
  schedule(shared, tables, tasks, function(index, outcome)
    fits[index] = { task = tasks[index], outcome = outcome }
    written:add(fits[index])
    evidence:add(fits[index])
    advance(index)
  end)
  local findings = evidence:conclude()
  seconds.total = native.now() - started

  local text = summary.of(plan, prepared, fits, findings)
  written:finish(fits, findings, text, seconds)
  if not plan.quiet then
    files.print(text)
    progress.say("\nThe results are in %s", folder)
  end
  return {
    folder = folder,
    results = written.results,
    estimates = findings.estimates,
    comparison = findings.comparison,
    leaks = prepared[1].folds.leaks,
    model = plan.final and folder .. "/model.json" or nil,
  }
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
  local own = run(plan)
  local text = summary.of_splits(plan, grouped, own)
  files.write(grouped.folder .. "/splits.txt", text)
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

-- The verbs that cross-validate: compare, and fit.
local arguments = require "foschia.arguments"
local check = require "foschia.check"
local dataset = require "foschia.dataset"
local files = require "foschia.files"
local lists = require "foschia.lists"
local native = require "foschia.native"
local plain = require "foschia.plain"
local preparation = require "foschia.preparation"
local progress = require "foschia.progress"
local record = require "foschia.record"
local run_folder = require "foschia.run_folder"
local settings = require "foschia.settings"
local split = require "foschia.split"
local summary = require "foschia.summary"

local study = {}

---@class foschia.Plan
---@field data foschia.Dataset
---@field entrants foschia.Entrant[]
---@field split foschia.Split?
---@field trials integer
---@field seed integer
---@field out string?
---@field quiet boolean?
---@field final boolean? also fits on all rows

---@class foschia.Fit
---@field task foschia.Task
---@field outcome foschia.Outcome

---@class foschia.Study
---@field folder string
---@field results table[] the rows of results.csv, by column name
---@field model string? the path of model.json, after `fit`

---@param plan foschia.Plan
---@param folds integer
---@return foschia.Task[]
local function tasks_of(plan, folds)
  local tasks = {}
  ---Every model gets the same seed for a fold and a trial, so their results pair up.
  ---@param entrant integer
  ---@param fold integer
  ---@param trial integer
  local function add(entrant, fold, trial)
    local seed = native.derive_seed(native.derive_seed(plan.seed, "fold", fold), "trial", trial)
    tasks[#tasks + 1] = { entrant = entrant, fold = fold, trial = trial, seed = seed }
  end
  for entrant = 1, #plan.entrants do
    for fold = 1, folds do
      for trial = 1, plan.trials do
        add(entrant, fold, trial)
      end
    end
  end
  if plan.final then
    add(1, 0, 1)
  end
  return tasks
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared
---@return foschia.Shared
local function shared_of(plan, prepared)
  local cases = prepared.cases
  return {
    dataset = cases.name,
    synthetic = cases.cohort ~= nil,
    entrants = lists.map(plan.entrants, function(entrant)
      local stages = entrant.stages
      -- Nobody knows how a feature table was made, so its models must not claim an extractor.
      local extractors = dataset.has_images(cases) and stages.extractors or {}
      return {
        name = entrant.name,
        stages = { extractors = extractors, selectors = stages.selectors, learner = stages.learner },
      }
    end),
    classes = prepared.classes,
    folds = prepared.folds,
    ids = cases.ids,
    label = prepared.label,
  }
end

---@param plan foschia.Plan
---@return foschia.Study
local function run(plan)
  plan.split = split.requested(plan.split)
  plan.seed = settings.seed or plan.seed or 1
  arguments.refuse_unread()
  run_folder.check(plan.out)

  local started = native.now()
  local prepared = preparation.run(plan.data, plan.entrants, plan.split, plan.seed)
  local seconds = { preparation = native.now() - started }
  local label = settings.recipe and files.stem(settings.recipe.path) or "fit"
  local folder = run_folder.claim(plan.out, label)
  local written = record.start(folder, plan, prepared)

  local tasks, fits = tasks_of(plan, #prepared.folds.names), {}
  local advance = progress.start("Fitting models", #tasks)
  native.run_tasks("foschia.task", plain.encode(shared_of(plan, prepared)), prepared.tables,
    lists.map(tasks, plain.encode), settings.threads, function(index, text)
      fits[index] = { task = tasks[index], outcome = plain.decode(text) }
      written:add(fits[index])
      advance(index)
    end)
  seconds.total = native.now() - started

  local text = summary.of(plan, prepared, fits)
  written:finish(fits, text, seconds)
  if not plan.quiet then
    files.print(text)
    progress.say("\nThe results are in %s", folder)
  end
  return {
    folder = folder,
    results = written.results,
    model = plan.final and folder .. "/model.json" or nil,
  }
end

---@param name string
---@param options any
---@param own table<string, foschia.Rule>
---@return table
local function checked(name, options, own)
  own.data = check.required(check.made_by "dataset")
  own.split = check.made_by "split"
  own.trials = check.integer(1, 10000)
  own.seed = check.integer(0, math.maxinteger)
  own.out, own.quiet = check.text, check.boolean
  local plan = check.options(name, options, own)
  plan.trials = plan.trials or 1
  return plan
end

---@class foschia.StudyOptions
---@field data foschia.Dataset
---@field split foschia.Split?
---@field trials integer?
---@field seed integer?
---@field out string?
---@field quiet boolean?

---@class foschia.CompareOptions: foschia.StudyOptions
---@field models table<string, foschia.Pipeline>

---@class foschia.FitOptions: foschia.StudyOptions
---@field model foschia.Pipeline

---Cross-validates each model on the same folds and seeds.
---@param options foschia.CompareOptions
---@return foschia.Study
function study.compare(options)
  local plan = checked("fos.compare", options, { models = check.required(check.table) })
  local is_pipeline = check.made_by("pipeline").accepts
  for name, stages in pairs(plan.models) do
    if type(name) ~= "string" or not utf8.len(name) or not is_pipeline(stages) then
      check.refuse("models", "fos.compare: models must be named pipelines, as in "
        .. "models = { type1 = fos.pipeline { ... } }")
    end
  end
  plan.entrants = lists.map(lists.sorted_keys(plan.models), function(name)
    return { name = name, stages = plan.models[name] }
  end)
  if #plan.entrants == 0 then
    check.refuse("models", "fos.compare: there are no models")
  end
  return run(plan)
end

---Cross-validates one model, then fits it on all rows and saves it as model.json.
---@param options foschia.FitOptions
---@return foschia.Study
function study.fit(options)
  local plan = checked("fos.fit", options, { model = check.required(check.made_by "pipeline") })
  plan.entrants = { { name = plan.model.learner.plugin, stages = plan.model } }
  plan.final = true
  return run(plan)
end

return study

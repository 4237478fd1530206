-- What surrounds the work of every study and evaluation: claiming the run folder, skipping what an
-- earlier run of the same command finished, and printing the summary.
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local plain = require "foschia.base.plain"
local preparation = require "foschia.study.preparation"
local progress = require "foschia.base.progress"
local run_folder = require "foschia.run.run_folder"
local settings = require "foschia.base.settings"

local runs = {}

---What a verb returns. Each list is the rows of the file of that name, by column.
---@class foschia.Study
---@field folder string
---@field results table[]
---@field baselines table[]
---@field estimates table[]
---@field baseline_estimates table[]
---@field comparison table[]
---@field patient_estimates table[]
---@field sites table[]
---@field tuning table[]
---@field leaks integer the patients or images on both sides of the first data set's split
---@field model string? the path of model.json, after `fit`
---@field test foschia.Study? with `test`

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return foschia.Shared
function runs.shared(plan, prepared)
  local classes = lists.map(prepared, function(one) return one.classes end)
  return {
    datasets = lists.map(prepared, preparation.shared),
    arms = lists.map(plan.arms, function(one) return plain.without(one, "point") end),
    all_classes = lists.distinct(lists.join(table.unpack(classes))),
    noise = plan.noise,
    reference_conditions = plan.reference_conditions,
    keep_weights = plan.keep_weights,
    coverage = plan.coverage,
  }
end

---@param plan foschia.Plan
---@param cohorts foschia.Prepared[] every one that the work reads
---@param work fun(folder: string): foschia.Study, string writes the files, and gives the summary
---@return foschia.Study
function runs.run(plan, cohorts, work)
  local label = settings.recipe and files.stem(settings.recipe.path)
    or plan.verb == "evaluate" and plan.verb or "study"
  local tables = lists.join(table.unpack(lists.map(cohorts, function(one) return one.tables end)))
  local names = lists.map(cohorts, function(one)
    return { ids = one.cases.ids, patients = one.cases.patients, sites = one.cases.sites,
      hashes = one.hashes }
  end)
  local claim <close> =
    run_folder.open(plan.out, label, plan, runs.shared(plan, cohorts), tables, names)
  local finished = claim.finished
  if not finished then
    finished = {}
    finished.result, finished.text = work(claim.path)
    claim:finish(finished)
  end
  if not plan.quiet then
    files.print(finished.text)
    progress.say("\nThe results are in %s", claim.path)
  end
  local result = finished.result
  result.folder = claim.path
  result.model = plan.verb == "fit" and claim.path .. "/model.json" or nil
  if result.test then
    result.test.folder = claim.path .. "/test"
  end
  return result
end

return runs

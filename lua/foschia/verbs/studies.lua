-- The verbs that score models: compare, compare_splits, fit and evaluate.
local baselines = require "foschia.study.baselines"
local brief = require "foschia.report.brief"
local builds = require "foschia.cache.builds"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local estimates = require "foschia.report.estimates"
local evaluation = require "foschia.study.evaluation"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local multiplicity = require "foschia.statistics.multiplicity"
local native = require "foschia.native"
local options = require "foschia.verbs.options"
local outcomes = require "foschia.outcome.outcomes"
local outlines = require "foschia.verbs.outlines"
local outlining = require "foschia.data.outlining"
local perturbations = require "foschia.data.perturbations"
local plain = require "foschia.base.plain"
local plans = require "foschia.study.plan"
local preparation = require "foschia.study.preparation"
local query = require "foschia.base.query"
local record = require "foschia.run.record"
local runs = require "foschia.run.run"
local split = require "foschia.data.split"
local study = require "foschia.study.study"
local summary = require "foschia.report.summary"
local sweep = require "foschia.study.sweep"
local task_keys = require "foschia.study.task_keys"

local studies = {}

---@class foschia.ScoringOptions
---@field data foschia.Dataset
---@field positive string|number? the class that sensitivity is about
---@field coverage number? of the prediction sets
---@field answer "sure"|"always"|nil whether a model may decline a case of another cohort
---@field reused_ids boolean? its patients who share a name with one in training are other people
---@field adapt boolean? overrides whether transformers adapt to an unseen site
---@field note string? a line for the top of the summary
---@field out string|boolean|nil the run folder; true for a new one, and false for none
---@field quiet boolean? a recipe then prints no summary
---@field lines integer? the most that a recipe prints of it; 40 by default

---@class foschia.StudyOptions: foschia.ScoringOptions
---@field split foschia.Split?
---@field trials integer?
---@field seed integer?
---@field perturbations foschia.GivenPerturbation[]? to test each fit under
---@field noise (number|string)[]? short for more of those: perturbation.noise at each level
---@field reference_conditions integer? of the hypervolume
---@field keep_weights boolean? saves the trained weights of every fold's network too
---@field outlines string|foschia.Spec|foschia.KeptModel|nil what outlines lesions, instead of masks
---@field test foschia.Dataset? another cohort, to score each model on once it is fitted on all rows

---@class foschia.CompareOptions: foschia.StudyOptions
---@field models foschia.Sweep|table<string, foschia.Pipeline|foschia.Tuned|foschia.Sweep>
---@field planned string[]? the two models whose comparison the study is about
---@field published string? a CSV file of others' accuracies

---@class foschia.DataKind
---@field outcome "classes"|"number"|"survival"
---@field is_unmarked boolean its images have no masks, boxes or seeds
---@field has_images boolean

---@class foschia.FitOptions: foschia.StudyOptions
---@field model foschia.Pipeline|foschia.Tuned|fun(data: foschia.DataKind): any
---@field keep_front boolean? with no folder, its `model` also describes the others of its search

---@class foschia.EvaluateOptions: foschia.ScoringOptions
---@field model string|foschia.KeptModel a model file, the run folder of a fit, or a fit's `model`
---@field weights string? where its pretrained weights are now

---Each list is the rows of the file of that name, by column.
---@class foschia.StudyResult
---@field folder string?
---@field summary string
---@field brief foschia.Brief what a terminal shows of it
---@field notes string[] on the data, which the summary also holds
---@field results table[]
---@field baselines table[]
---@field estimates table[]
---@field baseline_estimates table[]
---@field comparison table[]
---@field patient_estimates table[]
---@field sites table[]
---@field unseen table[]
---@field tuning table[]
---@field perturbations table[]
---@field risk_groups table[]? of survival, as is the next
---@field kaplan_meier table[]?
---@field leaks integer the patients or images on both sides of the first data set's split
---@field model string|foschia.KeptModel|nil after `fit`: its path, or with no folder the model
---@field test foschia.StudyResult? with `test`

local RETURNED = { "results", "baselines", "estimates", "baseline_estimates", "comparison",
  "patient_estimates", "sites", "unseen", "tuning", "perturbations", "risk_groups", "kaplan_meier" }
local SCORING = { "adapt", "answer", "coverage", "data", "note", "out", "positive", "quiet",
  "reused_ids" }
local MOST_NOISE = 100

---@type foschia.Validator
local LEVELS = {
  domain = ("a list of different numbers from 0 to %d"):format(MOST_NOISE),
  accepts = function(value)
    if type(value) ~= "table" or next(value) ~= nil and #value == 0 then
      return false
    end
    local names = {}
    for position, item in ipairs(value) do
      local level = tonumber(item)
      if not (level and level >= 0 and level <= MOST_NOISE) then
        return false
      end
      names[position] = ("%g"):format(level)
    end
    return #lists.distinct(names) == #value
  end,
}

local FITTING = {
  split = check.made_by "split",
  test = check.made_by "dataset",
  trials = check.integer(1, 10000),
  seed = check.integer(0, math.maxinteger),
  reference_conditions = check.integer(1, 1000000),
  perturbations = perturbations.validator,
  noise = LEVELS,
  outlines = outlines.validator,
  keep_weights = options.validators.keep_weights,
}

---@param plan foschia.Plan
---@param cohorts foschia.Prepared[] every one that the study reads
---@return foschia.Identity
local function identity_of(plan, cohorts)
  ---@param value any
  ---@return string
  local function key_of(value) return native.key(plain.encode(value)) end
  local chosen = plain.without(plan, "datasets", "test", "perturbers")
  return {
    options = key_of(chosen),
    data = key_of(lists.map(cohorts, function(one)
      local tables = lists.distinct(lists.join(table.unpack(one.tables or {})))
      return { shared = preparation.shared(one), tables = lists.map(tables, native.table_key),
        ids = one.cases.ids, patients = one.cases.patients, sites = one.cases.sites,
        hashes = preparation.hashes(one), cohorts = one.remeasuring and one.remeasuring:identity() }
    end)),
    -- A saved model names the hash of its own.
    weights = key_of(plan.verb == "evaluate" or lists.map(plan.arms, task_keys.of_weights)),
    build = builds.behind(chosen),
  }
end

---Ends a study's run with its summary, its record and its report.
---@param run foschia.Run
---@param done foschia.Study
---@param invocation foschia.Invocation
---@param clock { started: number, preparation: number? } when it began, and seconds of preparing
---@param test foschia.Run?
---@return foschia.StudyResult
local function finish(run, done, invocation, clock, test)
  local seconds = { preparation = clock.preparation, total = native.now() - clock.started }
  local text, found = run:conclude(record.of_study(done, invocation, seconds), done.rows, test)
  local result = { leaks = done.prepared[1].folds.leaks, summary = text, brief = brief.of(found),
    notes = lists.join(table.unpack(lists.map(done.prepared, function(one)
      return one.cases.notes
    end))) }
  for _, name in ipairs(RETURNED) do
    result[name] = done.rows[name]
  end
  run:report()
  return result
end

---@param plan foschia.Plan
---@param cohorts foschia.Prepared[]
---@param out string|boolean|nil
---@param invocation foschia.Invocation
---@param work fun(run: foschia.Run): foschia.StudyResult unless an earlier run has done it
---@return foschia.StudyResult
local function in_run(plan, cohorts, out, invocation, work)
  local label = plan.verb == "evaluate" and plan.verb or "study"
  local run <close> = runs.open(out, invocation.recipe and files.stem(invocation.recipe.path)
    or label, invocation, function() return identity_of(plan, cohorts) end)
  local result = run.finished
  if not result then
    result = work(run)
    run:mark_done(plain.without(result, "model"))
  end
  if run.path then
    result.folder, result.model = run.path, plan.verb == "fit" and run.path .. "/model.json" or nil
    if result.test then
      result.test.folder = run.path .. "/test"
    end
  end
  return result
end

---@param plan foschia.Plan
---@param given foschia.StudyOptions
---@param invocation foschia.Invocation?
---@param opened foschia.Cases? of its one data set
---@return foschia.Plan plan
local function outlined(plan, given, invocation, opened)
  if given.outlines then
    runs.check(given.out, invocation or {})
    if not lists.find(plan.datasets, function(data)
      return dataset.has_images(opened or preparation.open(data))
    end) then
      check.fail "outlines= has no effect, since the data has no images; remove it"
    end
    plans.outline(plan, function() return (outlines.segmenter(given.outlines, studies.fit)) end)
  end
  return plan
end

---@param plan foschia.Plan
---@param out string|boolean|nil
---@param invocation foschia.Invocation?
---@param opened { cases: foschia.Cases, at: number }? its data, and when that was opened
---@return foschia.StudyResult
local function cross_validate(plan, out, invocation, opened)
  invocation = invocation or {}
  runs.check(out, invocation)
  local started = opened and opened.at or native.now()
  local prepared = preparation.run(plan, opened and opened.cases)
  local cohort = plan.test and evaluation.open_test(plan, prepared[1])
  local clock = { started = started, preparation = native.now() - started }
  return in_run(plan, lists.join(prepared, { cohort }), out, invocation, function(run)
    local done = study.run(plan, prepared, run)
    local finals =
      query.column(lists.filter(done.fits, function(fit) return fit.model end), "model")
    local test, tested = cohort and run:within "test", nil
    if cohort and test then -- by the very files that were saved, exactly as `evaluate` would
      local saved = lists.map(finals, function(model) return model_file.load(model) end)
      local test_plan = plans.to_evaluate(plan, saved)
      evaluation.admit(cohort, test_plan, saved)
      local own_clock = { started = native.now() }
      tested = finish(test, study.run(test_plan, { cohort }, test), invocation, own_clock)
    end
    local result = finish(run, done, invocation, clock, test)
    result.test, result.model = tested, plan.verb == "fit" and finals[1] or nil
    return result
  end)
end

---@param given any
---@return foschia.CompareOptions
local function checked_to_compare(given)
  return options.checked("compare", given, lists.join(SCORING, { "published" }),
    plain.merged(FITTING, { models = check.required(check.table), planned = multiplicity.pair }))
end

---Cross-validates each model on the same folds and seeds.
---@param given foschia.CompareOptions
---@param invocation foschia.Invocation?
---@return foschia.StudyResult
function studies.compare(given, invocation)
  given = checked_to_compare(given)
  return cross_validate(outlined(plans.to_compare(given), given, invocation), given.out,
    invocation)
end

---Cross-validates as `compare` does. If the data has its own rows for training and testing, it then
---scores that split too, whatever it leaks, and sets the two side by side.
---@param given foschia.CompareOptions
---@param invocation foschia.Invocation?
---@return foschia.StudyResult grouped
---@return foschia.StudyResult? own
---@return string? summary of both
---@return foschia.Brief? brief of both
function studies.compare_splits(given, invocation)
  given = checked_to_compare(given)
  local plan = outlined(plans.to_compare(given), given, invocation)
  local sides = #plan.datasets == 1 and split.own(dataset.open(plan.datasets[1]))
  if not (sides and sides.is_hold_out) then
    return cross_validate(plan, given.out, invocation)
  elseif plan.split and plan.split.method == "given" then
    check.fail "this study scores the data's own split already; ask for a number of folds"
  elseif plan.split and plan.split.method == "none" then
    check.fail "this study sets folds beside the data's own split; ask for a number of folds"
  end
  plan.split = plan.split or split.by_patient()
  local grouped = cross_validate(plan, given.out, invocation)
  plan.split = split.given { allow_leak = true }
  plan.test, plan.final = nil, false -- the models of all rows would be the same ones
  local own = cross_validate(plan, grouped.folder and grouped.folder .. "/study-2", invocation)
  local both = estimates.by_split(outcomes.of(plan),
    baselines.beside(grouped.estimates, grouped.baseline_estimates),
    baselines.beside(own.estimates, own.baseline_estimates), own.leaks)
  local run = runs.reopen(grouped.folder)
  local text = summary.text(summary.sections(lists.join(both, { plan.note })))
  run:write("splits.txt", text)
  run:report()
  return grouped, own, text, plain.merged(grouped.brief, {
    overview = brief.overview(both[1] --[[@as foschia.FoundTable]], "model"),
    answer = lists.join(grouped.brief.answer, { "The table sets those folds beside the data's own "
      .. "split, whose study is in study-2/." }),
    warnings = lists.join(both[2] and { { title = "", text = both[2] } }, grouped.brief.warnings),
  })
end

---@type foschia.Validator
local MODEL = check.required {
  domain = sweep.model.domain .. ", or a function that returns one",
  accepts = function(value) return type(value) == "function" or sweep.model.accepts(value) end,
}

---Cross-validates one model, then fits it on all rows. A function chooses the model by the data.
---@param given foschia.FitOptions
---@param invocation foschia.Invocation?
---@return foschia.StudyResult
function studies.fit(given, invocation)
  given = options.checked("fit", given, SCORING,
    plain.merged(FITTING, { model = MODEL, keep_front = check.boolean }))
  runs.check(given.out, invocation or {})
  local opened = { at = native.now(), cases = preparation.open(given.data) }
  if type(given.model) == "function" then
    local has_images = dataset.has_images(opened.cases)
    given.model = given.model { outcome = outcomes.asked_by(given.data), has_images = has_images,
      is_unmarked = has_images and not outlining.is_marked(opened.cases) }
    check.options("fos.fit", { model = given.model }, { model = check.required(sweep.model) })
  end
  return cross_validate(outlined(plans.to_fit(given), given, invocation, opened.cases), given.out,
    invocation, opened)
end

---Scores a saved model on cases that it has never seen, with intervals.
---@param given foschia.EvaluateOptions
---@param invocation foschia.Invocation?
---@return foschia.StudyResult
function studies.evaluate(given, invocation)
  given = options.checked("evaluate", given, lists.join(SCORING, { "weights" }),
    { model = model_file.validator })
  invocation = invocation or {}
  local started, saved = native.now(), model_file.load(given.model, given)
  given.coverage = model_file.coverage(saved, given.coverage)
  runs.check(given.out, invocation)
  local plan = plans.to_evaluate(given, { saved })
  local cohort = preparation.open_cohort(given.data, plan, saved)
  evaluation.admit(cohort, plan, { saved })
  return in_run(plan, { cohort }, given.out, invocation, function(run)
    return finish(run, study.run(plan, { cohort }, run), invocation, { started = started })
  end)
end

return studies

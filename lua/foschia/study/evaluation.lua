-- Scores frozen models on another cohort: the verb `evaluate`, and a study's `test`. The cohort is
-- one test fold, and its run folder is laid out as a study's is.
local analysis = require "foschia.study.analysis"
local answers = require "foschia.pipeline.answers"
local arguments = require "foschia.cli.arguments"
local baselines = require "foschia.study.baselines"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local measurements = require "foschia.pipeline.measurements"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local options = require "foschia.verbs.options"
local pipeline = require "foschia.pipeline.pipeline"
local preparation = require "foschia.study.preparation"
local record = require "foschia.run.record"
local roles = require "foschia.data.roles"
local run_folder = require "foschia.run.run_folder"
local runs = require "foschia.run.run"
local scoring = require "foschia.study.scoring"
local seen = require "foschia.pipeline.seen"
local seen_file = require "foschia.pipeline.seen_file"
local summary = require "foschia.study.summary"

local evaluation = {}

---@class foschia.EvaluateOptions
---@field model string a model file, or the run folder of a fit
---@field data foschia.Dataset
---@field positive string|number? by default, the fit's
---@field coverage number? of the prediction sets; by default, the fit's
---@field answer "sure"|"always"? the latter gives a class even where the model would decline
---@field adapt boolean? to an unseen site, without its classes
---@field reused_ids boolean? patients who share a name with one in training are other people
---@field note string?
---@field out string?
---@field quiet boolean?

---@param name string
---@param saved foschia.Saved
---@return foschia.Arm
local function arm_of(name, saved)
  return { name = name, stages = saved.stages, candidates = { { stages = saved.stages } },
    file = { path = files.printable(saved.path), hash = saved.hash } }
end

---@param from table a study's plan, or an evaluation's options
---@param arms foschia.Arm[]
---@return foschia.Plan
local function plan_of(from, arms)
  return { verb = "evaluate", arms = arms, datasets = {}, trials = 1, noise = {},
    published_scores = {}, positive = from.positive, coverage = from.coverage, note = from.note,
    adapt = from.adapt, answer = from.answer, reused_ids = from.reused_ids,
    out = from.out, quiet = from.quiet }
end

---A frozen model, ready to be scored.
---@class foschia.Frozen
---@field saved foschia.Saved
---@field test foschia.Table the cohort, as its learner sees it

---@param cohort foschia.Prepared
---@param saved foschia.Saved
---@param features foschia.Table
---@return foschia.Frozen
local function freeze(cohort, saved, features)
  return { saved = saved, test = measurements.preprocess(cohort.cases, saved, features, cohort.origins) }
end

---@param folder string
---@param plan foschia.Plan
---@param cohort foschia.Prepared
---@param models foschia.Frozen[] of each arm
---@param started number
---@return foschia.Study
---@return string[] sections of the summary
local function score(folder, plan, cohort, models, started)
  local shared = runs.shared(plan, { cohort })
  local written = record.start(folder, plan, { cohort }, cohort.classes)
  local add_evidence, conclude = analysis.start(plan, { cohort })
  local fits = lists.map(models, function(model, arm)
    local saved = model.saved
    local fit = { task = { dataset = 1, arm = arm, fold = 1, trial = 1 },
      outcome = { features = saved.features, calibration = saved.calibration } }
    scoring.of_frozen({ shared = shared, data = shared.datasets[1], test = model.test,
      rows = cohort.folds.test_rows[1], calibration = saved.calibration, outcome = fit.outcome },
      saved.model, answers.of(saved, model.test,
        dataset.has_images(cohort.cases) and cohort.measurements:extract(saved.extractors) or nil,
        plan.answer))
    add_evidence(fit)
    written:add(fit)
    if native.plane_weights(saved.model) then -- a rule base, which the report shows
      files.make_folder(folder .. "/models")
      files.write(written:model_path(fit.task), seen_file.model_alone(saved))
    end
    cohort.cases.notes = lists.distinct(lists.join(cohort.cases.notes,
      pipeline.adaptations(saved, cohort.origins),
      saved.synthetic and { "The model was fitted on SYNTHETIC DATA." }))
    return fit
  end)
  baselines.score(plan, { cohort }, shared, function(fit)
    add_evidence(fit)
    written:add_baseline(fit)
  end)
  local findings = conclude()
  local sections = summary.of_evaluation(plan, cohort, fits, findings)
  written:finish(fits, findings, summary.text(sections), { total = native.now() - started })
  return written:result(findings), sections
end

---Scores a saved model on cases that it has never seen, with intervals.
---@param given foschia.EvaluateOptions
---@return foschia.Study
function evaluation.evaluate(given)
  given = options.checked("fos.evaluate", given, {
    model = check.required(check.text), data = check.required(check.made_by "dataset"),
    note = check.text, out = check.text, quiet = check.boolean,
  }, { "adapt", "answer", "coverage", "positive", "reused_ids" })
  local started, saved = native.now(), model_file.load(given.model, given.adapt)
  given.positive = given.positive or saved.positive
  given.coverage = model_file.coverage(saved, given.coverage)
  arguments.refuse_unread()
  local plan = plan_of(given, { arm_of(saved.learner.plugin, saved) })
  run_folder.check(plan.out)
  local trained, why_unchecked = seen_file.load(saved)
  local is_whole, features
  local cohort = preparation.external(given.data, plan, saved, function(source)
    features, is_whole = source:saved_inputs(given.model, saved)
    return { features }
  end)
  cohort.overlap = trained and seen.refuse_known(is_whole and trained or seen.in_rules(trained),
    cohort.cases, seen.marks(cohort.measurements), features, plan.reused_ids) or { why_unchecked }
  local frozen = is_whole and freeze(cohort, saved, features) or { saved = saved, test = features }
  return runs.run(plan, { cohort }, function(folder)
    local result, sections = score(folder, plan, cohort, { frozen }, started)
    return result, summary.text(sections)
  end)
end

---Opens a study's `test`, and refuses now whatever would stop it from being scored.
---@param plan foschia.Plan
---@param training foschia.Prepared
---@return foschia.Prepared cohort with a table for each of the training data's
function evaluation.prepare_test(plan, training)
  local candidates, has_images =
    preparation.candidates(plan.arms), dataset.has_images(training.cases)
  local model = { classes = training.classes, reading = dataset.reading(training.cases),
    roles = roles.of(plan.datasets[1]) }
  local cohort = preparation.external(plan.test, plan, model, function(source)
    if has_images and dataset.has_images(source.cases) then
      source:extract_all(lists.map(candidates, function(one)
        return { extractors = one.stages.extractors }
      end))
    end
    return lists.map(candidates, function(one, position)
      local needs = training.needs[position]
      return source:inputs(("the model '%s'"):format(one.name),
        has_images and one.stages.extractors or {}, needs,
        pipeline.categorical(training.tables[position], needs))
    end)
  end)
  local known, marks = seen.marks(training.measurements), seen.marks(cohort.measurements)
  for position, one in ipairs(candidates) do
    local features, needs = training.tables[position], training.needs[position]
    local trained = seen.add_marks(seen.of_rows("", features, needs), known)
    local overlap =
      seen.refuse_known(trained, cohort.cases, marks, cohort.tables[position], plan.reused_ids)
    cohort.overlap = cohort.overlap or overlap
    known.perceptual = nil -- every model has the same images, so one search will do
    if pipeline.transformers(one.stages)[1] then
      measurements.preprocess(cohort.cases,
        pipeline.fit_steps(one.stages, features, training.origins, plan.seed),
        cohort.tables[position], cohort.origins)
    end
  end
  return cohort
end

---Scores the files that a study saved, exactly as `evaluate` would, into its folder `test`.
---@param folder string the study's
---@param plan foschia.Plan
---@param cohort foschia.Prepared
---@param finals foschia.Fit[] each arm's on all rows
---@return foschia.Study
---@return string[] sections of the summary
function evaluation.score_test(folder, plan, cohort, finals)
  local started, arms = native.now(), {}
  local models = lists.map(finals, function(fit, arm)
    local saved = model_file.load(fit.task.path)
    arms[arm] = arm_of(plan.arms[arm].name, saved)
    return freeze(cohort, saved, cohort.tables[fit.task.tables[fit.outcome.choice]])
  end)
  files.make_folder(folder .. "/test")
  return score(folder .. "/test", plan_of(plan, arms), cohort, models, started)
end

return evaluation

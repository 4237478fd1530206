-- Scores saved models on another cohort: the verb `evaluate`, and a study's `test`. The cohort is
-- one test fold.
local adaptation = require "foschia.pipeline.adaptation"
local dataset = require "foschia.data.dataset"
local declining = require "foschia.pipeline.declining"
local lists = require "foschia.base.lists"
local models = require "foschia.study.models"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local preparation = require "foschia.study.preparation"
local scoring = require "foschia.study.scoring"
local seen = require "foschia.pipeline.seen"
local seen_file = require "foschia.pipeline.seen_file"

local evaluation = {}

---Gives a cohort its models, and refuses it if it holds their training cases.
---@param cohort foschia.Prepared
---@param plan foschia.Plan
---@param all foschia.Saved[] of each arm
function evaluation.admit(cohort, plan, all)
  local inputs = lists.map(all, function(saved)
    return { cohort.measurements:saved_inputs(saved) }
  end)
  cohort.tables = lists.map(inputs, function(own) return { own[1] } end)
  preparation.finish_cohort(cohort, plan)
  cohort.saved = lists.map(all, function(saved, arm)
    local features, is_whole = table.unpack(inputs[arm])
    if not cohort.overlap then
      local trained, why_unchecked = seen_file.load(saved)
      cohort.overlap = trained and seen.refuse_known(is_whole and trained or seen.in_rules(trained),
        cohort.cases, seen.marks(cohort.measurements, true), features, plan.reused_ids)
        or { why_unchecked }
    end
    if is_whole then
      features = cohort.measurements:transform(saved, features, cohort.origins)
    end
    return { model = saved, features = features }
  end)
end

---Opens a study's `test`, and refuses now whatever would stop it from being scored, so that no fit
---is wasted.
---@param plan foschia.Plan
---@param training foschia.Prepared
---@return foschia.Prepared cohort as yet without models
function evaluation.open_test(plan, training)
  local cohort = preparation.open_cohort(plan.test, plan, { truth = training.truth,
    reading = dataset.reading(training.cases), roles = training.roles })
  local source, known = cohort.measurements, seen.marks(training.measurements)
  local candidates = lists.filter(preparation.candidates(plan, training), function(one)
    return not (training.has_images and cohort.has_images
      and pipeline.learns_from_images(one.pipeline))
  end)
  ---@param candidate foschia.PreparedCandidate
  ---@return foschia.FeatureSet
  local function set_of(candidate)
    return { stages = training.has_images and pipeline.feature_set(candidate.pipeline).stages
      or {} }
  end
  if training.has_images and cohort.has_images then
    source:extract_all(lists.map(candidates, set_of))
  end
  -- Without features yet, the images can still be read and compared.
  local none = not candidates[1] and source:extract { stages = {}, images_only = true }
  local marks = seen.marks(source, true)
  if none then
    seen.refuse_known(seen.add_marks({ salt = "" }, known), cohort.cases, marks, none,
      plan.reused_ids)
  end
  for _, one in ipairs(candidates) do
    local needs = pipeline.rehearse(one.pipeline, one.features)
    local features = source:inputs(("the model '%s'"):format(one.name), set_of(one).stages, needs,
      pipeline.categorical(one.features, needs))
    local trained = seen.add_marks(seen.of_rows("", one.features, needs), known)
    local overlap = seen.refuse_known(trained, cohort.cases, marks, features, plan.reused_ids)
    cohort.overlap = cohort.overlap or overlap
    known.perceptual = nil -- every model has the same images, so one search will do
    if pipeline.needing(one.pipeline, "columns") then
      -- There are no retests yet, and a selector that needs them would only take features away.
      local steps = lists.filter({ table.unpack(one.pipeline.stages, 1, #one.pipeline.stages - 1) },
        function(spec)
          return not pipeline.needing(pipeline.with(one.pipeline, { spec }), "retests")
        end)
      source:transform(pipeline.fit(pipeline.with(one.pipeline, steps),
        { features = one.features, origins = training.origins }, plan.seed), features,
        cohort.origins)
    end
  end
  return cohort
end

---As fitting.run, with nothing to fit.
---@param plan foschia.Plan
---@param prepared foschia.Prepared[] one cohort, with its models
---@param recorder foschia.Recorder
---@param collect fun(fit: foschia.Fit)
function evaluation.run(plan, prepared, recorder, collect)
  local cohort = prepared[1]
  for arm, own in ipairs(cohort.saved) do
    local saved, task = own.model, { dataset = 1, arm = arm, fold = 1, trial = 1 }
    local answered = declining.answer(saved, own.features, cohort.measurements, plan.answer)
    local threshold = saved.truth.positive == cohort.truth.positive and saved.truth.threshold or nil
    local result = scoring.of_saved({ sample = cohort, rows = cohort.folds.test_rows[1],
      coverage = plan.coverage, calibration = saved.calibration, threshold = threshold },
      saved.model, answered)
    ---@cast result foschia.FitResult
    result.features, result.calibration, result.threshold =
      saved.features, saved.calibration, threshold
    collect { task = task, result = result }
    if native.plane_weights(saved.model) then -- a rule base, which the report shows
      recorder:write(models.file_name(plan, prepared, task), saved.text)
    end
    cohort.cases.notes = lists.distinct(lists.join(cohort.cases.notes,
      adaptation.notes(saved.stages, cohort.origins),
      saved.synthetic and { "The model was fitted on SYNTHETIC DATA." }))
  end
end

return evaluation

-- One fit and its scores. This runs in a worker's own Lua state. A result depends on the task's
-- inputs alone, and names no case, patient, data set or model.
local declining = require "foschia.pipeline.declining"
local hub = require "foschia.cache.hub"
local inner = require "foschia.study.inner"
local lists = require "foschia.base.lists"
local memory = require "foschia.base.memory"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local origins = require "foschia.pipeline.origins"
local outcomes = require "foschia.outcome.outcomes"
local perturbed = require "foschia.study.perturbed"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local profile = require "foschia.pipeline.profile"
local scoring = require "foschia.study.scoring"
local seen = require "foschia.pipeline.seen"

---What the tasks on one data set need.
---@class foschia.SharedData: foschia.Sample
---@field name string
---@field synthetic boolean
---@field has_images boolean
---@field reading table? how its images were read
---@field roles foschia.Roles?
---@field folds foschia.Folds
---@field origins foschia.Origins
---@field tones foschia.Tones[]? of each row's image

---@class foschia.Shared
---@field datasets foschia.SharedData[]
---@field arms foschia.Arm[]
---@field perturbations foschia.Perturbation[] to test under
---@field reference_conditions integer
---@field keep_front boolean?
---@field keep_weights boolean
---@field coverage number?

---@class foschia.Task
---@field dataset integer
---@field arm integer?
---@field baseline string? its name, in place of `arm`
---@field fold integer the one held out; 0 to fit on all rows
---@field trial integer
---@field seed integer?
---@field tables integer[]? the position of each candidate's features among the study's tables
---Of each candidate: where its perturbed features come in `tables`, after all the plain ones.
---@field remeasured table<string, { table: integer, lacks: integer[]?, spoilt: integer[]? }>[]?
---@field learnt table<integer, foschia.Spec[]>? the stages that made them, where those have learnt
---@field file string? the name of its model among the run's files
---@field arrays string? where it may put arrays that are too large to hand back

---A fit on all rows has none of the fields of foschia.Scored.
---@class foschia.FitResult: foschia.Scored
---@field text string? the chosen solution's model file
---@field document table? instead, as data, if it has yet to be calibrated
---@field failure string? why the fit stopped early, with that as its best model so far
---@field members foschia.FrontMember[]? of a fit on all rows, with `keep_front`
---@field words string that solution, described
---@field seen foschia.Seen as yet of its training rows alone
---@field features string[] those that its learner saw
---@field seconds number
---@field choice integer the candidate that was fitted
---@field inner_scores number[]? of each candidate
---@field calibration foschia.Calibration? from the inner folds
---@field threshold number? on the positive class's score, from the training rows
---@field tuned_by string? the metric that chose the candidate
---@field declined table<string, integer>? how many cases a saved model gave each marker

---@param data foschia.SharedData
---@param rows integer[] those that trained
---@param whole foschia.Pipeline
---@param versions foschia.Versions
---@param training foschia.Table those rows' features
---@param fitted foschia.NewlyFitted
---@return foschia.Profile
local function profile_of(data, rows, whole, versions, training, fitted)
  local outcome = outcomes.of(data.truth)
  -- Images give their unselected features for nothing, but a table need not have those columns.
  local is_all_measured = data.has_images and not fitted.is_transformed
  local answerer = declining.answerer(fitted, data, fitted.training, data.has_images)
  local with_copies <close>, of_rows = perturbed.familiar(whole, versions, rows, training)
  local familiar = with_copies or training
  local transformed <close> = not is_all_measured
    and (fitted.is_transformed or #fitted.features < #familiar:names())
    and pipeline.transform(fitted, familiar, origins.take(data.origins, of_rows))
  local made = profile.of {
    features = fitted.training,
    measured = transformed or familiar,
    relied_on = answerer.relied_on,
    classes = data.truth.classes and native.pack_list(outcome.known(data.truth)[1], rows) or {},
    group = native.pack_list(data.group, of_rows),
    tones = data.tones and lists.pick(data.tones, rows),
  }
  made.may_be_missing = declining.excused(answerer, fitted.training)
  return made
end

---@param data foschia.SharedData
---@param candidate foschia.Candidate
---@param learnt foschia.Spec[]?
---@return foschia.Pipeline
local function pipeline_of(data, candidate, learnt)
  if not data.has_images then
    -- Nobody knows how a feature table was made, so its models must not claim an extractor.
    return pipeline.with_image_stages(candidate.pipeline, {})
  end
  return learnt and pipeline.with_image_stages(candidate.pipeline, learnt) or candidate.pipeline
end

---@param shared foschia.Shared
---@param tables foschia.Table[] the task's
---@param task foschia.Task
---@param workplace foschia.Workplace
---@return foschia.FitResult
local function run(shared, tables, task, workplace)
  local started = native.now()
  local data, arm = shared.datasets[task.dataset], shared.arms[task.arm]
  local test_rows = data.folds.test_rows[task.fold] or {}
  local rows = native.pack_list(lists.others(test_rows, #data.group))
  local result, all = { choice = 1 }, perturbed.versions(task, tables)
  -- Untuned, the fit on all rows is calibrated by the study's own folds, if it has any.
  if arm.tuning or shared.coverage and (task.fold > 0 or data.folds.method == "none") then
    result = inner.run(arm, data, all, rows, task.seed, workplace)
  end
  local versions, features = all[result.choice], tables[result.choice]
  memory.tidy(#rows)
  local training <close> = features:take(rows)
  local whole = pipeline_of(data, arm.candidates[result.choice], task.learnt[result.choice])
  local fitted = pipeline.fit(whole,
    { features = training, workplace = workplace,
      copies = perturbed.to_teach(whole, versions, rows, training, task.seed),
      origins = origins.take(data.origins, rows, data.folds.method == "by_patient") }, task.seed)
  result.seconds, result.features = native.now() - started, fitted.features

  memory.tidy(#rows)
  local last, document = fitted.last, model_file.document(fitted, fitted.last.chosen, data)
  local chosen, bare = fitted.model, model_file.encode(document)
  result.words, result.failure = chosen:describe(data.truth.classes), last.failure
  -- A salt from the model's own text differs between models, and keeps a run repeatable.
  result.seen = seen.of_rows(native.hash(bare), training, fitted.inputs,
    model_file.features_in_rules(fitted, data.truth))
  document.profile, document.roles =
    profile_of(data, rows, whole, versions, training, fitted), data.roles
  document.calibration, document.coverage = result.calibration, shared.coverage
  local threshold_of = outcomes.of(data.truth).threshold
  local trained <close> = threshold_of and chosen:apply(fitted.training)
  result.threshold =
    threshold_of and trained and threshold_of(data.truth, trained, fitted.training)
  document.threshold = result.threshold
  if task.fold == 0 then
    result.document = document
    result.members = shared.keep_front and scoring.of_front(fitted, data.truth) or nil
  else
    result.text = model_file.encode(document)
  end
  if chosen:arrays() and (task.fold == 0 or shared.keep_weights or last.failure) then
    chosen:write_arrays(task.arrays)
  end
  if task.fold == 0 or last.failure then
    return result
  end

  memory.tidy(#rows)
  local test <close> = pipeline.transform(fitted, features, data.origins, test_rows)
  local scored = scoring.of_fit({ sample = data, rows = test_rows, features = test,
    coverage = shared.coverage, calibration = result.calibration, threshold = result.threshold,
    perturbations = shared.perturbations, perturb = perturbed.to_test(fitted, versions,
      { rows = test_rows, origins = data.origins, seed = task.seed }, training),
    reference_conditions = shared.reference_conditions, trained = trained }, fitted,
    function(position)
      return position == last.chosen and #bare
        or #model_file.encode(model_file.document(fitted, position, data))
    end)
  return plain.merged(result, scored)
end

---What a worker of a study starts with.
---@param shared_text string
---@param tables foschia.Table[]
---@return fun(order: string): string
return function(shared_text, tables)
  ---@type foschia.Shared
  local shared, store = plain.decode(shared_text), native.new_store(hub.cache_folder())
  local has_failed = false
  return function(text)
    if has_failed then -- which only an error tells the pool
      error("an earlier fit failed", 0)
    end
    ---@type { task: foschia.Task, checkpoint: string?, forecast: foschia.Forecast? }
    local order = plain.decode(text)
    local task = order.task
    local data, arm = shared.datasets[task.dataset], shared.arms[task.arm]
    local rows = task.fold == 0 and "all rows"
      or ("fold %s, trial %d"):format(data.folds.names[task.fold], task.trial)
    local place = ("model '%s' on %s, %s: "):format(arm.name, data.name, rows)
    native.note_task(place:sub(1, -3))
    local done, result = pcall(run, shared, lists.pick(tables, task.tables), task,
      { label = arm.name .. ", " .. rows, store = store, checkpoint = order.checkpoint,
        forecast = order.forecast })
    if not done then
      error(place .. tostring(result), 0)
    end
    if result.failure then
      result.failure, has_failed = place .. result.failure, true
    end
    memory.tidy(#data.group)
    -- The text takes the table's place, so that the table can be collected.
    result = plain.encode(result) --[[@as any]]
    memory.tidy(#data.group)
    return result --[[@as string]]
  end
end

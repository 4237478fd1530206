-- Everything that happens once, before any model is fitted: reading, extracting and splitting.
local baselines = require "foschia.study.baselines"
local borrowing = require "foschia.pipeline.borrowing"
local case_rows = require "foschia.data.rows"
local check = require "foschia.base.check"
local copies = require "foschia.data.copies"
local dataset = require "foschia.data.dataset"
local files = require "foschia.base.files"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local measurements = require "foschia.pipeline.measurements"
local memory = require "foschia.base.memory"
local native = require "foschia.native"
local origins = require "foschia.pipeline.origins"
local outcomes = require "foschia.outcome.outcomes"
local outlining = require "foschia.data.outlining"
local passes = require "foschia.data.passes"
local pipeline = require "foschia.pipeline.pipeline"
local places = require "foschia.data.places"
local query = require "foschia.base.query"
local remeasuring = require "foschia.study.remeasuring"
local request = require "foschia.data.request"
local roles = require "foschia.data.roles"
local split = require "foschia.data.split"
local survey = require "foschia.data.survey"

local preparation = {}

local FEWEST_ROWS_TO_TELL_COPIES = 20

---@class foschia.Prepared: foschia.LeakSubject
---@field measurements foschia.Measurements
---@field has_images boolean
---@field roles foschia.Roles?
---@field listed integer cases, before any were merged
---@field sheet_hashes string[] taken before the work, since a file may be edited during it
---@field survey foschia.Survey
---@field origins foschia.Origins
---@field folds foschia.Folds
---@field tables foschia.Table[][] the labelled features of each candidate of each arm
---@field stand_ins table<foschia.Table, true> those in which true masks stand in for learnt ones
---@field learnt table<string, foschia.FeatureSet> the stages that have learnt from its images
---@field remeasuring foschia.Remeasuring? of a study that fits
---@field unseen integer[]? the rows that are new to a borrowed segmenter, unless all are
---@field framing foschia.Table? the features of the study's control, if the images gave them
---@field saved { model: foschia.Saved, features: foschia.Table }[]? another cohort's, of each arm
---@field overlap string[]? for another cohort: what was checked against the training cases

---@class foschia.PreparedCandidate: foschia.Candidate
---@field name string its arm's
---@field arm integer
---@field features foschia.Table? once there are any

---Those of all the arms.
---@param plan foschia.Plan
---@param prepared foschia.Prepared
---@return foschia.PreparedCandidate[]
function preparation.candidates(plan, prepared)
  local all = {}
  for position, arm in ipairs(plan.arms) do
    for number, candidate in ipairs(arm.candidates) do
      table.insert(all, { name = arm.name, arm = position, pipeline = candidate.pipeline,
        features = prepared.tables and prepared.tables[position][number] })
    end
  end
  return all
end

---@param cases foschia.Cases with images
---@param candidate foschia.PreparedCandidate
local function rehearse_on_images(cases, candidate)
  local set = pipeline.unlearnt_set(candidate.pipeline)
  if #set.stages == 0 then
    check.fail("%s lists images, but the model '%s' has no extractor. Start its pipeline with "
      .. "fos.extractor.radiomics()", cases.source, candidate.name)
  end
  outlining.require_regions(cases, request.sort(set.stages))
  borrowing.require_sequences(cases, set.stages)
  pipeline.rehearse(candidate.pipeline, passes.columns(cases, set))
end

---Fetches a network's weights and builds it, so that no fault of its own waits for its turn.
---@param prepared foschia.Prepared
---@param candidate foschia.PreparedCandidate
local function rehearse_on_pictures(prepared, candidate)
  if not prepared.has_images then
    check.fail("%s is a feature table, and the model '%s' looks at pictures. Give it images",
      prepared.cases.source, candidate.name)
  end
  local columns = passes.columns(prepared.cases, pipeline.unlearnt_set(candidate.pipeline))
  outcomes.of(prepared.truth).attach(prepared, columns)
  local done, problem = pcall(pipeline.rehearse, candidate.pipeline, columns, candidate.name)
  if not done then
    check.fail("model '%s': %s", candidate.name, problem)
  end
end

---Equal rows are copies of one case if some feature is measured finely enough that they cannot be
---chance. In a table of a few coarse features, they are different cases that happen to agree.
---@param features foschia.Table
---@return integer[]? a value that copies share
local function copies_among(features)
  local firsts, distinct = features:first_equals()
  if distinct == #firsts or distinct < FEWEST_ROWS_TO_TELL_COPIES then
    return nil
  end
  for column = 1, #features:names() do
    local values = lists.map(features:column(column), function(value)
      return value == value and value or 0
    end)
    if 2 * #lists.distinct(values) >= distinct then
      return firsts
    end
  end
  return nil
end

---What a study and an evaluation do alike before they have features.
---@param cases foschia.Cases
---@param data foschia.Dataset
---@param plan foschia.Plan
---@param fitted foschia.Truth? a saved model's
---@return foschia.Prepared prepared as yet without groups, folds and tables
local function begin(cases, data, plan, fitted)
  local outcome = outcomes.of(plan)
  if not dataset.has_images(cases) then
    case_rows.pack(cases)
    memory.tidy(cases.count)
  end
  local prepared = { cases = cases, data = data, listed = cases.count, learnt = {},
    has_images = dataset.has_images(cases), roles = roles.of(data),
    truth = outcome.read(cases, fitted),
    measurements =
      measurements.new(cases, fitted and "nothing was scored" or "nothing was fitted") }
  dataset.refuse_unnamed_patients(cases)
  local needy
  for _, candidate in ipairs(preparation.candidates(plan, prepared)) do
    if prepared.has_images and not fitted then
      rehearse_on_images(cases, candidate)
    end
    needy = needy or pipeline.needing(candidate.pipeline, "sites")
  end
  prepared.survey = survey.run(cases, data)
  if cases.from.sources then
    prepared.truth = outcome.read(cases, fitted) -- of the rows that are left
  end
  if plan.positive then
    outcome.focus(prepared.truth, cases, plan.positive)
  end
  prepared.patient = cases.patients
    and native.pack_list((labels.number(cases, cases.patients, "patient")))
  prepared.origins = origins.of(cases, needy)
  prepared.sheet_hashes = lists.map(dataset.sheet_paths(cases), files.hash)
  memory.tidy(cases.count)
  return prepared
end

---Joins the groups that hold copies of one image, and notes it.
---@param prepared foschia.Prepared with its groups, once its images have been read
---@return string? note
local function join_copies(prepared)
  local hashes, note = prepared.measurements:images().perceptual_hashes, nil
  if hashes then
    prepared.group, note = copies.join(prepared.cases, prepared.group, hashes)
  end
  prepared.cases.notes[#prepared.cases.notes + 1] = note
  return note
end

---@param prepared foschia.Prepared with its groups and tables
---@param plan foschia.Plan
local function finish(prepared, plan)
  prepared.unseen = borrowing.unseen(
    query.column(preparation.candidates(plan, prepared), "pipeline"), prepared.measurements,
    prepared.group)
  prepared.stand_ins = {}
  for _, one in ipairs(prepared.has_images and preparation.candidates(plan, prepared) or {}) do
    prepared.stand_ins[one.features] = pipeline.learns_from_images(one.pipeline) or nil
  end
  for _, features in ipairs(lists.distinct(lists.join(table.unpack(prepared.tables)))) do
    if not prepared.stand_ins[features] then
      places.report_gaps(prepared.cases, features)
    end
    outcomes.of(prepared.truth).attach(prepared, features)
  end
end

---@param prepared foschia.Prepared
---@param plan foschia.Plan
---@param candidates foschia.PreparedCandidate[]
---@return foschia.Table[] of each candidate
local function split_and_measure(prepared, plan, candidates)
  local cases, seen = prepared.cases, prepared.survey
  local is_given = split.is_given(plan.split, cases)
  ---A given split must keep copies together. Look-alikes are a guess, and only shape our own.
  ---@param ... any[]? further values that the rows of a group share
  local function assign(...)
    prepared.group = labels.groups(cases, seen.copies, not is_given and seen.lookalikes, ...)
    prepared.folds = split.assign(plan.split, cases, outcomes.of(plan).strata(prepared.truth),
      prepared.group, plan.seed)
    memory.tidy(cases.count)
  end
  assign() -- A bad split is refused before extraction, which takes a while and may join more rows.
  for _, candidate in ipairs(candidates) do
    if pipeline.needing(candidate.pipeline, "all_threads") then
      rehearse_on_pictures(prepared, candidate)
    end
  end
  if not prepared.has_images then
    local features = dataset.features(cases)
    local copied = not is_given and copies_among(features)
    if copied then
      assign(copied)
    end
    return lists.map(candidates, function() return features end)
  end
  local tables, framing = prepared.measurements:extract_all(
    lists.map(candidates, function(one) return pipeline.unlearnt_set(one.pipeline) end),
    pipeline.feature_set(baselines.control()))
  local note = join_copies(prepared)
  local done, problem = pcall(assign, prepared.group, prepared.measurements:images().image_hashes)
  if not done then
    check.fail("%s%s", problem, note and "\n" .. note or "")
  end
  prepared.group, prepared.framing = labels.groups(cases, prepared.group, seen.lookalikes), framing
  return tables
end

---@param data foschia.Dataset
---@return foschia.Cases
function preparation.open(data)
  return dataset.open(data, { labelled = true })
end

---@param data foschia.Dataset
---@param plan foschia.Plan
---@param opened foschia.Cases?
---@return foschia.Prepared
local function prepare(data, plan, opened)
  local prepared = begin(opened or preparation.open(data), data, plan)
  remeasuring.require_images(plan, prepared.cases)
  local candidates = preparation.candidates(plan, prepared)
  local tables = split_and_measure(prepared, plan, candidates)
  prepared.tables = lists.map(plan.arms, function() return {} end)
  outcomes.of(plan).refuse_leaks(prepared, lists.map(candidates, function(one, position)
    table.insert(prepared.tables[one.arm], tables[position])
    return { features = tables[position], needs = pipeline.rehearse(one.pipeline, tables[position]),
      stages = pipeline.unlearnt_set(one.pipeline).stages }
  end))
  if plan.final and plan.coverage and prepared.folds.leaks > 0 then
    check.fail("%s: a split that leaks cannot calibrate prediction sets. Say folds=5",
      prepared.cases.source)
  end
  finish(prepared, plan)
  prepared.remeasuring = remeasuring.start(plan, prepared, preparation.candidates(plan, prepared))
  return prepared
end

---@param plan foschia.Plan
---@param opened foschia.Cases? of its one data set, if the caller had to open that
---@return foschia.Prepared[] of each data set
function preparation.run(plan, opened)
  local all = lists.map(plan.datasets, function(data) return prepare(data, plan, opened) end)
  outcomes.of(plan).unite(query.column(all, "truth"))
  return all
end

---Another cohort, all of which is one test fold.
---@param data foschia.Dataset
---@param plan foschia.Plan
---@param model { truth: foschia.Truth, reading: table?, roles: foschia.Roles? }
---@return foschia.Prepared cohort as yet without groups and tables
function preparation.open_cohort(data, plan, model)
  data = roles.recall(data, model.roles)
  local cases = dataset.open(data, { labelled = true, reading = model.reading, is_scored = true })
  local cohort = begin(cases, data, plan, model.truth)
  cohort.folds = { method = "external", is_hold_out = true, names = { "test" }, repeats = 1,
    test_rows = { lists.range(cases.count) }, leaks = 0 }
  return cohort
end

---@param cohort foschia.Prepared with its tables
---@param plan foschia.Plan
function preparation.finish_cohort(cohort, plan)
  cohort.group = labels.groups(cohort.cases, cohort.survey.copies, cohort.survey.lookalikes,
    cohort.measurements:images().image_hashes or copies_among(cohort.tables[1][1]))
  join_copies(cohort)
  finish(cohort, plan)
end

---Once a data set has all its features, a study needs none of its sheets' cells.
---@param prepared foschia.Prepared
function preparation.settle(prepared)
  local cases = prepared.cases
  if not prepared.has_images then
    for _, sheet in ipairs(dataset.sheets(cases)) do
      sheet:drop_cells()
    end
  end
  memory.tidy(cases.count)
end

---Of its sheets, and of the images that have been read.
---@param prepared foschia.Prepared
---@return { file: string?, images: string? }
function preparation.hashes(prepared)
  local sheets = prepared.sheet_hashes
  local images = query.values(prepared.measurements.extracted, "hash")
  return { file = sheets[1] and table.concat(sheets, ","),
    images = images[1] and table.concat(images, ",") }
end

---What tasks need of a data set. It names no case or patient.
---@param prepared foschia.Prepared
---@return foschia.SharedData
function preparation.shared(prepared)
  return {
    name = prepared.cases.name,
    synthetic = prepared.cases.from.cohort ~= nil,
    has_images = prepared.has_images,
    reading = dataset.reading(prepared.cases),
    roles = prepared.roles,
    truth = prepared.truth,
    folds = prepared.folds,
    group = prepared.group,
    patient = prepared.patient,
    origins = prepared.origins,
    tones = prepared.measurements:images().tones,
  }
end

return preparation

-- Everything that happens once, before any model is fitted: reading, extracting and splitting.
local check = require "foschia.base.check"
local copies = require "foschia.data.copies"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local files = require "foschia.base.files"
local labels = require "foschia.data.labels"
local leaks = require "foschia.study.leaks"
local lists = require "foschia.base.lists"
local measurements = require "foschia.pipeline.measurements"
local native = require "foschia.native"
local passes = require "foschia.data.passes"
local pipeline = require "foschia.pipeline.pipeline"
local places = require "foschia.data.places"
local progress = require "foschia.base.progress"
local resources = require "foschia.pipeline.resources"
local roles = require "foschia.data.roles"
local spelling = require "foschia.data.spelling"
local split = require "foschia.data.split"
local survey = require "foschia.data.survey"

local preparation = {}

---@class foschia.Prepared
---@field cases foschia.Cases
---@field measurements foschia.Measurements
---@field listed integer cases, before any were merged
---@field survey foschia.Survey
---@field classes string[]
---@field positive integer?
---@field label integer[]
---@field group integer[]
---@field patient integer[]?
---@field origins foschia.Origins
---@field folds foschia.Folds
---@field tables foschia.Table[] the labelled features of each candidate of each arm
---@field framing foschia.Table? the features of the study's control, if the images gave them
---@field needs string[][] of each table, the features that a fit may read
---@field hashes table<string, string>
---@field overlap string[]? for another cohort: what was checked against the training cases

---A candidate of a model.
---@class foschia.Candidate
---@field name string the arm's
---@field stages foschia.Pipeline

---In the order of a data set's tables.
---@param arms foschia.Arm[]
---@return foschia.Candidate[]
function preparation.candidates(arms)
  local all = {}
  for _, arm in ipairs(arms) do
    for _, candidate in ipairs(arm.candidates) do
      all[#all + 1] = { name = arm.name, stages = candidate.stages }
    end
  end
  return all
end

---@param cases foschia.Cases
---@param candidates foschia.Candidate[]
local function rehearse_extractors(cases, candidates)
  for _, one in ipairs(dataset.has_images(cases) and candidates or {}) do
    if #one.stages.extractors == 0 then
      check.fail("%s lists images, but the model '%s' has no extractor. Start its pipeline with "
        .. "fos.extractor.radiomics()", cases.source, one.name)
    end
    extraction.require_masks(cases, one.stages.extractors)
    pipeline.rehearse(one.stages, passes.columns(cases, one.stages))
  end
end

---Fetches each network's weights and builds it, so that no fault of theirs waits for its turn.
---@param cases foschia.Cases
---@param candidates foschia.Candidate[]
---@param classes string[]
local function rehearse_large(cases, candidates, classes)
  for _, one in ipairs(candidates) do
    local stages = one.stages
    if native.learner_needs(stages.learner) then
      if not dataset.has_images(cases) then
        check.fail("%s is a feature table, and the model '%s' looks at pictures. Give it images",
          cases.source, one.name)
      end
      local columns = passes.columns(cases, stages)
      columns:label(classes, {}, {})
      local granted = resources.of_learner(stages.learner, one.name)
      local done, problem = pcall(native.rehearse, stages.learner, columns, granted)
      if not done then
        check.fail("model '%s': %s", one.name, problem)
      end
    end
  end
end

---Equal rows are copies of one case if some feature is measured finely enough that they cannot be
---chance. In a table of a few coarse features, they are different cases that happen to agree.
---@param features foschia.Table
---@return integer[]? a value that copies share
local function copies_among(features)
  local hashes = features:row_hashes()
  local distinct = #lists.distinct(hashes)
  for column = 1, distinct < #hashes and distinct >= 20 and #features:names() or 0 do
    local values = lists.map(hashes, function(_, row)
      local value = features:value(row, column)
      return value == value and value or 0
    end)
    if 2 * #lists.distinct(values) >= distinct then
      return hashes
    end
  end
  return nil
end

---@param cases foschia.Cases
---@param classes string[]
---@param name string
---@return integer
local function find_class(cases, classes, name)
  return lists.positions(lists.map(classes, spelling.key))[spelling.key(name)]
    or check.fail("%s: the positive class '%s' is none of %s", cases.source, name,
      lists.excerpt(classes, 20, ", "))
end

---What a study and an evaluation do alike before they have features.
---@param cases foschia.Cases
---@param data foschia.Dataset
---@param study foschia.Plan
---@param outcome string what becomes of the run if a case cannot be read
---@param known string[]? the classes of a fitted model
---@return foschia.Prepared prepared as yet without groups, folds and tables
local function begin(cases, data, study, outcome, known)
  ---@return integer[]
  ---@return string[]
  local function number_classes()
    if known then
      return labels.among(cases, known), known
    end
    return labels.classes(cases)
  end
  local prepared = { cases = cases, listed = cases.count, measurements = measurements.new(cases, outcome) }
  prepared.label, prepared.classes = number_classes()
  dataset.refuse_unnamed_patients(cases)
  local candidates, transformers = preparation.candidates(study.arms), {}
  rehearse_extractors(cases, known and {} or candidates)
  prepared.survey = survey.run(cases, data)
  if cases.sources then
    prepared.label, prepared.classes = number_classes() -- of the rows that are left
  end
  for _, note in ipairs(study.quiet and cases.notes or {}) do
    progress.say("%s", note) -- otherwise the summary says it
  end
  prepared.positive = study.positive and find_class(cases, prepared.classes, study.positive)
  prepared.patient = cases.patients and labels.number(cases, cases.patients, "patient")
  for _, one in ipairs(candidates) do
    local own = pipeline.transformers(one.stages)
    table.move(own, 1, #own, #transformers + 1, transformers)
  end
  prepared.origins = prepared.measurements:origins(transformers)
  return prepared
end

---Joins the groups that hold copies of one image, and notes it.
---@param prepared foschia.Prepared with its groups, once its images have been read
---@param study foschia.Plan
---@return string? note
local function join_copies(prepared, study)
  local hashes, note = prepared.measurements:perceptual_hashes(), nil
  if hashes then
    prepared.group, note = copies.join(prepared.cases, prepared.group, hashes)
  end
  if note then
    table.insert(prepared.cases.notes, note)
    if study.quiet then
      progress.say("%s", note)
    end
  end
  return note
end

---@param prepared foschia.Prepared with its groups and tables
---@return foschia.Prepared
local function finish(prepared)
  local cases = prepared.cases
  local sheets = lists.map(dataset.sheet_paths(cases), files.hash)
  local images = lists.map(prepared.measurements.extracted, function(one) return one.hash end)
  prepared.hashes = { file = sheets[1] and table.concat(sheets, ","),
    images = images[1] and table.concat(lists.distinct(images), ",") }
  for _, features in ipairs(lists.distinct(prepared.tables)) do
    places.report_gaps(cases, features)
    features:label(prepared.classes, prepared.label, prepared.group)
  end
  return prepared
end

---@param data foschia.Dataset
---@param study foschia.Plan
---@return foschia.Prepared
function preparation.run(data, study)
  local cases = dataset.open(data, { labelled = true })
  local prepared = begin(cases, data, study, "nothing was fitted")
  local candidates, seen = preparation.candidates(study.arms), prepared.survey
  local is_given = split.is_given(study.split, cases)
  ---A given split must keep copies together. Look-alikes are a guess, and only shape our own.
  ---@param ... any[]? further values that the rows of a group share
  local function assign(...)
    prepared.group = labels.groups(cases, seen.copies, not is_given and seen.lookalikes, ...)
    prepared.folds =
      split.assign(study.split, cases, prepared.label, prepared.classes, prepared.group, study.seed)
  end
  assign() -- A bad split is refused before extraction, which takes a while and may join more rows.
  rehearse_large(cases, candidates, prepared.classes)
  if dataset.has_images(cases) then
    prepared.tables, prepared.framing = prepared.measurements:extract_all(
      lists.map(candidates, function(one) return one.stages end), study.control)
    local note = join_copies(prepared, study)
    local done, problem = pcall(assign, prepared.group, prepared.measurements:image_hashes())
    if not done then
      check.fail("%s%s", problem, note and "\n" .. note or "")
    end
    prepared.group = labels.groups(cases, prepared.group, seen.lookalikes)
  else
    local features = dataset.features(cases)
    prepared.tables = lists.map(candidates, function() return features end)
    if not is_given then
      assign(copies_among(features))
    end
  end
  prepared.needs = lists.map(candidates, function(one, position)
    return pipeline.rehearse(one.stages, prepared.tables[position])
  end)
  leaks.refuse(prepared, data, candidates)
  if study.final and study.coverage and prepared.folds.leaks > 0 then
    check.fail("%s: a split that leaks cannot calibrate prediction sets. Say folds=5", cases.source)
  end
  return finish(prepared)
end

---Another cohort, all of which is one test fold.
---@param data foschia.Dataset
---@param study foschia.Plan
---@param model { classes: string[], reading: table?, roles: foschia.Roles? }
---@param tables_of fun(source: foschia.Measurements): foschia.Table[]
---@return foschia.Prepared
function preparation.external(data, study, model, tables_of)
  data = roles.recall(data, model.roles)
  local cases = dataset.open(data, { labelled = true, reading = model.reading, is_scored = true })
  local prepared = begin(cases, data, study, "nothing was scored", model.classes)
  prepared.tables = tables_of(prepared.measurements)
  prepared.group = labels.groups(cases, prepared.survey.copies, prepared.survey.lookalikes,
    prepared.measurements:image_hashes() or copies_among(prepared.tables[1]))
  join_copies(prepared, study)
  prepared.folds = { method = "external", is_hold_out = true, names = { "test" }, repeats = 1,
    test_rows = { lists.range(cases.count) }, leaks = 0 }
  return finish(prepared)
end

---What tasks need of a data set. It names no case or patient.
---@param prepared foschia.Prepared
---@return foschia.SharedData
function preparation.shared(prepared)
  local cases = prepared.cases
  return {
    name = cases.name,
    synthetic = cases.cohort ~= nil,
    has_images = dataset.has_images(cases),
    reading = dataset.reading(cases),
    classes = prepared.classes,
    positive = prepared.positive,
    folds = prepared.folds,
    label = prepared.label,
    group = prepared.group,
    patient = prepared.patient,
    origins = prepared.origins,
  }
end

return preparation

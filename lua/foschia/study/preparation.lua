-- Everything that happens once, before any model is fitted: reading, extracting and splitting.
local check = require "foschia.check"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local files = require "foschia.files"
local hosts = require "foschia.hosts"
local labels = require "foschia.data.labels"
local lists = require "foschia.lists"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline"
local places = require "foschia.data.places"
local progress = require "foschia.progress"
local spelling = require "foschia.data.spelling"
local split = require "foschia.data.split"
local survey = require "foschia.data.survey"

local preparation = {}

---@class foschia.Prepared
---@field cases foschia.Cases
---@field classes string[]
---@field positive integer?
---@field label integer[]
---@field group integer[]
---@field folds foschia.Folds
---@field tables foschia.Table[] the labelled features of each entrant
---@field hashes table<string, string>

---@param cases foschia.Cases
---@param entrants foschia.Entrant[]
local function rehearse_extractors(cases, entrants)
  for _, entrant in ipairs(dataset.has_images(cases) and entrants or {}) do
    if #entrant.stages.extractors == 0 then
      check.fail("%s lists images, but the model '%s' has no extractor. Start its pipeline with "
        .. "fos.extractor.radiomics()", cases.source, entrant.name)
    end
    extraction.require_masks(cases, entrant.stages.extractors)
    pipeline.rehearse(entrant.stages, extraction.columns(entrant.stages.extractors))
  end
end

---@param cases foschia.Cases
---@param entrants foschia.Entrant[]
---@return foschia.Extracted[] of each entrant; those with the same extractors share one
local function extract(cases, entrants)
  local done = {}
  return lists.map(entrants, function(entrant)
    local key = native.json_encode(entrant.stages.extractors)
    done[key] = done[key] or extraction.run(cases, entrant.stages.extractors)
    extraction.refuse_failures(cases, done[key], "nothing was fitted")
    return done[key]
  end)
end

---Fetches each network's weights and builds it, so that no fault of theirs waits for its turn.
---@param cases foschia.Cases
---@param entrants foschia.Entrant[]
---@param classes string[]
local function rehearse_large(cases, entrants, classes)
  for _, entrant in ipairs(entrants) do
    local stages = entrant.stages
    if entrant.is_large then
      if not dataset.has_images(cases) then
        check.fail("%s is a feature table, and the model '%s' looks at pictures. Give it images",
          cases.source, entrant.name)
      end
      local columns = extraction.columns(stages.extractors)
      columns:label(classes, {}, {})
      local host = hosts.of_learner(stages.learner, entrant.name)
      local done, problem = pcall(native.rehearse, stages.learner, columns, host)
      if not done then
        check.fail("model '%s': %s", entrant.name, problem)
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

---@param data foschia.Dataset
---@param study foschia.Plan|{ entrants: foschia.Entrant[], seed: integer }
---@return foschia.Prepared
function preparation.run(data, study)
  local entrants, plan, seed = study.entrants, study.split, study.seed
  local cases = dataset.open(data)
  local label, classes = labels.classes(cases)
  dataset.refuse_unnamed_patients(cases)
  rehearse_extractors(cases, entrants)
  local seen = survey.run(cases, data)
  if cases.sources then
    label, classes = labels.classes(cases) -- of the rows that are left
  end
  for _, note in ipairs(study.quiet and cases.notes or {}) do
    progress.say("%s", note) -- otherwise the summary says it
  end
  local positive = study.positive and find_class(cases, classes, study.positive)
  local sheets = lists.map(dataset.sheets(cases), function(sheet) return files.hash(sheet.path) end)
  local hashes = { file = sheets[1] and table.concat(sheets, ",") }
  -- A given split must keep copies together. Look-alikes are a guess, and only shape our own.
  local guessed = not split.is_given(plan, cases) and seen.lookalikes
  -- A bad split is refused before extraction, which takes a while and may then join more rows.
  local group = labels.groups(cases, seen.copies, guessed)
  local folds = split.assign(plan, cases, label, classes, group, seed)
  rehearse_large(cases, entrants, classes)

  local tables
  if dataset.has_images(cases) then
    local extracted = extract(cases, entrants)
    tables = lists.map(extracted, function(one) return one.features end)
    hashes.images =
      table.concat(lists.distinct(lists.map(extracted, function(one) return one.hash end)), ",")
    group = labels.groups(cases, seen.copies, guessed, extracted[1].image_hashes)
    folds = split.assign(plan, cases, label, classes, group, seed)
    group = labels.groups(cases, group, seen.lookalikes)
  else
    local features = cases.columns:features()
    tables = lists.map(entrants, function(entrant)
      pipeline.rehearse(entrant.stages, features)
      return features
    end)
    if not split.is_given(plan, cases) then
      group = labels.groups(cases, copies_among(features))
      folds = split.assign(plan, cases, label, classes, group, seed)
    end
  end
  for _, features in ipairs(lists.distinct(tables)) do
    places.report_gaps(cases, features)
    features:label(classes, label, group)
  end
  return {
    cases = cases,
    classes = classes,
    positive = positive,
    label = label,
    group = group,
    folds = folds,
    tables = tables,
    hashes = hashes,
  }
end

return preparation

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
local spelling = require "foschia.data.spelling"
local split = require "foschia.data.split"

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
---@param find_lookalikes boolean
---@return foschia.Extracted[] of each entrant; those with the same extractors share one
local function extract(cases, entrants, find_lookalikes)
  for _, entrant in ipairs(entrants) do
    if #entrant.stages.extractors == 0 then
      check.fail("%s lists images, but the model '%s' has no extractor. Start its pipeline with "
        .. "fos.extractor.radiomics()", cases.source, entrant.name)
    end
    pipeline.rehearse(entrant.stages, extraction.columns(entrant.stages.extractors))
  end
  local done = {}
  return lists.map(entrants, function(entrant, position)
    local key = native.json_encode(entrant.stages.extractors)
    done[key] = done[key]
      or extraction.run(cases, entrant.stages.extractors, find_lookalikes and position == 1)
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
        check.fail("%s is a feature table, and the model '%s' looks at pictures. Give it the images",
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
  local positive = study.positive and find_class(cases, classes, study.positive)
  local hashes = {}
  if cases.columns then
    cases.columns:refuse_unnamed_patient()
    hashes.file = files.hash(cases.source)
  end
  -- A bad split is refused before extraction, which takes a while and may then join more rows.
  local group = labels.groups(cases)
  local folds = split.assign(plan, cases, label, classes, group, seed)
  rehearse_large(cases, entrants, classes)

  local tables
  if dataset.has_images(cases) then
    local guess_patients = not cases.patients and not split.is_given(plan, cases)
    local extracted = extract(cases, entrants, guess_patients)
    tables = lists.map(extracted, function(one) return one.features end)
    hashes.images = extracted[1].hash
    group = labels.groups(cases, extracted[1].image_hashes, extracted[1].lookalikes)
    folds = split.assign(plan, cases, label, classes, group, seed)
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

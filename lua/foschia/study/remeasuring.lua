-- Measures a study's cases again under its perturbations, once for all its fits. Each case is
-- perturbed on its own, so a training row's copy tells nothing of a test row.
local augmentation = require "foschia.pipeline.augmentation"
local case_rows = require "foschia.data.rows"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local lists = require "foschia.base.lists"
local measurements = require "foschia.pipeline.measurements"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"
local perturbations = require "foschia.data.perturbations"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local progress = require "foschia.base.progress"
local query = require "foschia.base.query"
local remarks = require "foschia.data.remarks"
local roles = require "foschia.data.roles"

local remeasuring = {}

---Those of a cohort's cases that are the study's.
---@class foschia.PairedCohort
---@field measurements foschia.Measurements
---@field row_of integer[] its row for each of the study's, and 1 for one that it lacks
---@field lacks integer[]

---@class foschia.Remeasuring
---@field cohorts table<string, foschia.PairedCohort>
---@field private plan foschia.Plan
---@field private on foschia.Prepared
---@field private made table<foschia.Table, table<string, foschia.Remeasured>> by the plain table
---@field package keys string[] of what the cohorts have given
local Remeasuring = {}
Remeasuring.__index = Remeasuring

---@param on foschia.Prepared
---@param data foschia.Dataset
---@return foschia.PairedCohort
local function pair(on, data)
  local cases = dataset.open(roles.recall(data, on.roles),
    { labelled = true, reading = dataset.reading(on.cases), is_scored = true })
  local own_row, listed = lists.positions(on.cases.ids), cases.count
  local shared =
    lists.filter(lists.range(listed), function(row) return own_row[cases.ids[row]] end)
  if not shared[1] then
    check.fail("%s has no id that %s has. A cohort among the perturbations is the same cases, "
      .. "measured again; to score other patients, say test=", cases.source, on.cases.source)
  end
  case_rows.keep(cases, shared)
  local outcome = outcomes.of(on.truth)
  local truth, row_of = outcome.read(cases, on.truth), lists.positions(cases.ids)
  local known, known_there = outcome.known(on.truth)[1], outcome.known(truth)[1]
  for row, id in ipairs(cases.ids) do
    local here, there = known[own_row[id]], known_there[row]
    if here ~= there then
      check.fail("%s: the case '%s' is '%s', but in %s it is '%s'. Cases are paired by their ids, "
        .. "so give each the same id in both", cases.source, id, there, on.cases.source, here)
    end
  end
  if cases.count < math.max(listed, on.cases.count) then
    remarks.tell(on.cases, ("The cohort %s has %d of the %d cases%s."):format(data.name,
      cases.count, on.cases.count, listed > cases.count
        and (", and %d others that are left out"):format(listed - cases.count) or ""))
  end
  return { measurements = measurements.new(cases, "nothing was fitted"),
    row_of = lists.map(on.cases.ids, function(id) return row_of[id] or 1 end),
    lacks = lists.others(lists.pick(own_row, cases.ids), on.cases.count) }
end

---@private
---@param name string
---@param set foschia.FeatureSet
---@param like foschia.Table
---@return foschia.Remeasured
function Remeasuring:from_cohort(name, set, like)
  local cohort, names = self.cohorts[name], like:names()
  local own <close> = cohort.measurements:inputs("each model", self.on.has_images and set.stages
    or {}, names, pipeline.categorical(like, names))
  table.insert(self.keys, native.table_key(own))
  return { features = own:take(cohort.row_of), lacks = cohort.lacks[1] and cohort.lacks }
end

---@param copies foschia.Table
---@param originals foschia.Table
---@return integer[] rows whose copy lacks more features
local function spoilt_among(copies, originals)
  local met = { may_be_missing = {}, categories = {} }
  local before, after = native.find_unknown(originals, met), native.find_unknown(copies, met)
  return lists.filter(lists.range(copies:rows()), function(row)
    return #(after[row] or {}) > #(before[row] or {})
  end)
end

---A case that a perturbation makes unmeasurable is a result, and no fault of the data.
---@private
---@param one foschia.Perturbation
---@param set foschia.FeatureSet
---@param like foschia.Table
---@return foschia.Remeasured
function Remeasuring:from_images(one, set, like)
  local cases = self.on.cases
  local altered = plain.merged(cases, { notes = lists.join(cases.notes), perturbation = one.spec,
    perturbation_seed = native.derive_seed(self.plan.seed, "perturbation", 0) })
  local extracted = extraction.run(altered, set.stages, { images_only = set.images_only })
  local failed = extracted.failures
  if #failed >= cases.count then
    check.fail("%s: no case can be measured under %s: %s", cases.source, one.name, failed[1])
  elseif failed[1] and lists.positions(query.column(self.plan.perturbations, "name"))[one.name] then
    progress.warn("Under %s: %s", one.name, failed[1])
    remarks.tell(cases, ("Under %s, %s could not be measured, and counted with every feature "
      .. "missing."):format(one.name, lists.counted(#failed, "case")))
  end
  return { features = extracted.features, spoilt = spoilt_among(extracted.features, like) }
end

---@param whole foschia.Pipeline
---@param set foschia.FeatureSet its stages that take images, with whatever they have learnt
---@param like foschia.Table what those gave
---@param is_tested boolean? or else only what it learns from is needed
---@return table<string, foschia.Remeasured> all but the perturbations of features, by name
function Remeasuring:of(whole, set, like, is_tested)
  self.made[like] = self.made[like] or {}
  local made, found = self.made[like], {}
  for _, one in ipairs(lists.join(is_tested and self.plan.perturbations,
    augmentation.perturbations(whole))) do
    if not made[one.name] and perturbations.target(one) ~= "features" then
      made[one.name] =
        one.spec and self:from_images(one, set, like) or self:from_cohort(one.name, set, like)
      outcomes.of(self.plan).attach(self.on, made[one.name].features)
    end
    found[one.name] = made[one.name]
  end
  return found
end

---@return string[] keys of the cohorts' content; a plugin's copies follow from the cases
function Remeasuring:identity()
  return self.keys
end

---Does now all that need not wait for a fold's segmenter, so that a fault comes before any fit.
---@param plan foschia.Plan
---@param on foschia.Prepared with its tables
---@param candidates foschia.PreparedCandidate[]
---@return foschia.Remeasuring
function remeasuring.start(plan, on, candidates)
  local self =
    setmetatable({ plan = plan, on = on, cohorts = {}, made = {}, keys = {} }, Remeasuring)
  for _, name in ipairs(lists.sorted_keys(plan.perturbers)) do
    local given = plan.perturbers[name]
    if given.kind == "dataset" then
      self.cohorts[name] = pair(on, given --[[@as foschia.Dataset]])
    end
  end
  local waits = false
  for _, one in ipairs(candidates) do
    if on.has_images and pipeline.learns_from_images(one.pipeline) then
      waits = true
    else
      self:of(one.pipeline, pipeline.feature_set(one.pipeline), one.features, true)
    end
  end
  for _, name in ipairs(lists.sorted_keys(self.cohorts)) do
    local source = self.cohorts[name].measurements
    if waits and dataset.has_images(source.cases) then
      source:extract { stages = {}, images_only = true }
      table.insert(self.keys, source.extracted[1].hash)
    end
  end
  return self
end

---Refuses a perturbation of images or masks, where there are none.
---@param plan foschia.Plan
---@param cases foschia.Cases
function remeasuring.require_images(plan, cases)
  for _, name in ipairs(dataset.has_images(cases) and {} or lists.sorted_keys(plan.perturbers)) do
    local given = plan.perturbers[name]
    local target = given.kind == "perturbation"
      and native.perturbation_target(given --[[@as foschia.Spec]])
    if target and target ~= "features" then
      check.fail("%s is a feature table, and perturbation.%s changes %s. Give the images, or "
        .. "perturb the features", cases.source, given.plugin, target)
    end
  end
end

return remeasuring

-- How well the class follows from what cannot show a tumour. A small forest learns each clue on
-- folds that keep patients and look-alikes whole, and is compared with the commonest class of the
-- same training rows. A clue is a shortcut if the 95% interval of its gain lies above 0.
local baselines = require "foschia.study.baselines"
local case_rows = require "foschia.data.rows"
local estimates = require "foschia.statistics.estimates"
local lfs = require "lfs"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local query = require "foschia.base.query"

---Enough to show a shortcut that matters. The search for look-alikes grows with its square.
local shortcuts = { MOST_IMAGES = 10000 }

local SIZE = { "image_width", "image_height" }

---@class foschia.Clue
---@field name string
---@field features foschia.Table

---@class foschia.Probe
---@field classes string[]
---@field label integer[]
---@field group integer[]
---@field folds foschia.Folds
---@field sample integer[]?

---@class foschia.Shortcut
---@field name string
---@field accuracy number
---@field gain foschia.Estimate over the commonest class

---@param count integer
---@param seed integer
---@return integer[]? rows in order, on which shortcuts are measured; nil for all
function shortcuts.sample(count, seed)
  if count <= shortcuts.MOST_IMAGES then
    return nil
  end
  local rows = lists.range(count)
  native.shuffle(rows, native.derive_seed(seed, "sample", 0))
  rows = table.move(rows, 1, shortcuts.MOST_IMAGES, 1, {})
  table.sort(rows)
  return rows
end

---@param folds foschia.Folds
---@param sample integer[]
---@return foschia.Folds folds of positions in the sample
local function within(folds, sample)
  local position = lists.positions(sample)
  local test_rows = lists.map(folds.test_rows, function(rows)
    return lists.pick(position, lists.filter(rows, function(row) return position[row] end))
  end)
  return plain.merged(folds, { test_rows = lists.filter(test_rows, next) })
end

---@param name string
---@param values number[]
---@return foschia.Clue
local function clue_of(name, values)
  local features = native.new_table(#values, { name })
  features:set_numbers(1, values)
  return { name = name, features = features }
end

---@param cases foschia.Cases
---@param outline foschia.Table the features of extractor.outline
---@return foschia.Clue[]
local function clues_of(cases, outline)
  local size, is_size = outline:take(nil, SIZE), lists.positions(SIZE)
  local framing = lists.filter(outline:names(), function(name) return not is_size[name] end)
  return lists.join({
    { name = "image size", features = size },
    { name = "head's outline and framing", features = outline:take(nil, framing) },
  }, case_rows.image_files(cases) and {
    clue_of("file's bytes a pixel", lists.map(cases.images, function(path, row)
      return (lfs.attributes(path, "size") or 0) / (size:value(row, 1) * size:value(row, 2))
    end)),
  }, cases.from.sources and #cases.from.sources > 1 and {
    clue_of("source", query.column(cases.origins, "source")),
  })
end

---@param learner foschia.Spec
---@param features foschia.Table labelled
---@param folds foschia.Folds
---@param seed integer
---@return foschia.Evidence
local function cross_validate(learner, features, folds, seed)
  local evidence = estimates.evidence()
  for fold, rows in ipairs(folds.test_rows) do
    local training <close> = features:take(lists.others(rows, features:rows()))
    local test <close> = features:take(rows)
    local model = native.fit(learner, training, native.derive_seed(seed, "fold", fold))[1]
    local metrics, influence = model:apply(test):measure(test)
    estimates.add(evidence, fold, metrics.accuracy, influence.accuracy)
  end
  return evidence
end

---@param cases foschia.Cases
---@param outline foschia.Table
---@param on foschia.Probe
---@param seed integer
---@return foschia.Shortcut[]
---@return number accuracy of the commonest class
function shortcuts.measure(cases, outline, on, seed)
  local sample = on.sample or lists.range(cases.count)
  local folds = within(on.folds, sample)
  local design = estimates.design(folds, lists.pick(on.group, sample))
  ---@param learner foschia.Spec
  ---@param features foschia.Table
  ---@return foschia.Evidence
  local function evidence_of(learner, features)
    features:label(on.classes, on.label, on.group)
    local sampled <close> = features:take(sample)
    return cross_validate(learner, sampled, folds, seed)
  end
  local floor = evidence_of(plugins.configure("learner", "majority"), outline)
  local forest = pipeline.last(baselines.control())
  return lists.map(clues_of(cases, outline), function(clue)
    local evidence = evidence_of(forest, clue.features)
    return {
      name = clue.name,
      accuracy = estimates.by_patient(evidence, design).mean,
      gain = estimates.by_patient(estimates.difference(evidence, floor), design),
    }
  end), estimates.by_patient(floor, design).mean
end

return shortcuts

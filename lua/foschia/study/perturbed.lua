-- A fit's rows under perturbations: copies of its training rows to learn from, and of its test rows
-- to be scored on. This runs in a worker.
local augmentation = require "foschia.pipeline.augmentation"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local origins = require "foschia.pipeline.origins"
local pipeline = require "foschia.pipeline.pipeline"
local query = require "foschia.base.query"

local perturbed = {}

---All the rows of a data set, measured under a perturbation.
---@class foschia.Remeasured
---@field features foschia.Table
---@field lacks integer[]? the rows that a cohort does not have, whose values here mean nothing
---@field spoilt integer[]? those that the perturbation has cost a feature, which teach nothing

---A candidate's features.
---@class foschia.Versions
---@field features foschia.Table
---@field under table<string, foschia.Remeasured> all but the perturbations of features, by name

---@param task foschia.Task
---@param tables foschia.Table[] the task's
---@return foschia.Versions[] of each candidate
function perturbed.versions(task, tables)
  return lists.map(task.remeasured, function(listed, candidate)
    local under = {}
    for name, own in pairs(listed) do
      under[name] = { features = tables[own.table], lacks = own.lacks, spoilt = own.spoilt }
    end
    return { features = tables[candidate], under = under }
  end)
end

---@param one foschia.Perturbation
---@param versions foschia.Versions
---@param rows integer[]
---@param training foschia.Table
---@param seed integer
---@param is_taught boolean?
---@return foschia.Copy
local function copy_of(one, versions, rows, training, seed, is_taught)
  local again = versions.under[one.name]
  local is_lacking = lists.positions(lists.join(again and again.lacks,
    is_taught and again and again.spoilt))
  local positions =
    lists.filter(lists.range(#rows), function(position) return not is_lacking[rows[position]] end)
  local features = (again or versions).features:take(lists.pick(rows, positions))
  if not again then
    native.perturb_features(features, training, one.spec, seed)
  end
  return { features = features, positions = positions }
end

---@param whole foschia.Pipeline
---@param versions foschia.Versions
---@param rows integer[] those that train
---@param training foschia.Table their features
---@param seed integer the fit's
---@return table<string, foschia.Copy>? copies for pipeline.fit, which closes them
function perturbed.to_teach(whole, versions, rows, training, seed)
  local listed, copies = augmentation.perturbations(whole), {}
  local is_taught = lists.positions(query.column(whole.augment or {}, "name"))
  for _, one in ipairs(listed) do
    local copy = copy_of(one, versions, rows, training, native.derive_seed(seed, one.name, 1),
      is_taught[one.name] ~= nil)
    copies[one.name] = copy.positions[1] and copy
  end
  return listed[1] and copies
end

---A model has been taught to answer for its copies, so cases like them are familiar. Noise on
---features stands for no case that could come.
---@param whole foschia.Pipeline
---@param versions foschia.Versions
---@param rows integer[] those that trained
---@param training foschia.Table their features
---@return foschia.Table? features of those rows, and then of their copies; nil without any
---@return integer[] rows that each is of
function perturbed.familiar(whole, versions, rows, training)
  local copies, all = {}, rows
  for _, one in ipairs(whole.augment or {}) do
    local copy = versions.under[one.name] and copy_of(one, versions, rows, training, 0, true)
    if copy and copy.positions[1] then
      copies[#copies + 1], all = copy, lists.join(all, lists.pick(rows, copy.positions))
    end
  end
  local joined = copies[1] and augmentation.joined(training, copies)
  for _, copy in ipairs(copies) do
    local _ <close> = copy.features
  end
  return joined, all
end

---Every model meets the same draws, and so does every strength of one plugin.
---@param fitted foschia.Fitted
---@param versions foschia.Versions
---@param test { rows: integer[], origins: foschia.Origins, seed: integer }
---@param training foschia.Table
---@return fun(one: foschia.Perturbation): foschia.Copy? as the learner sees it; none without rows
function perturbed.to_test(fitted, versions, test, training)
  local seed = native.derive_seed(test.seed, "noise", 0)
  return function(one)
    local copy = copy_of(one, versions, test.rows, training, seed)
    local features <close> = copy.features
    local of_rows = origins.take(test.origins, lists.pick(test.rows, copy.positions))
    return copy.positions[1]
      and { features = pipeline.transform(fitted, features, of_rows), positions = copy.positions }
  end
end

return perturbed

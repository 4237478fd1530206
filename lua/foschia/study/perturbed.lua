-- A fit's rows under perturbations: copies of its training rows to learn from, and of its test rows
-- to be scored on. This runs in a worker.
local augmentation = require "foschia.pipeline.augmentation"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local origins = require "foschia.pipeline.origins"
local pipeline = require "foschia.pipeline.pipeline"

local perturbed = {}

---All the rows of a data set, measured under a perturbation.
---@class foschia.Remeasured
---@field features foschia.Table
---@field lacks integer[]? the rows that a cohort does not have, whose values here mean nothing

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
      under[name] = { features = tables[own.table], lacks = own.lacks }
    end
    return { features = tables[candidate], under = under }
  end)
end

---@param one foschia.Perturbation
---@param versions foschia.Versions
---@param rows integer[]
---@param training foschia.Table
---@param seed integer
---@return foschia.Copy
local function copy_of(one, versions, rows, training, seed)
  local again = versions.under[one.name]
  local is_lacking = lists.positions(again and again.lacks or {})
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
  for _, one in ipairs(listed) do
    local copy = copy_of(one, versions, rows, training, native.derive_seed(seed, one.name, 1))
    copies[one.name] = copy.positions[1] and copy
  end
  return listed[1] and copies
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

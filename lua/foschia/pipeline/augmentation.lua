-- What a learner gets from perturbed copies of its training rows: more rows, with `augment`, and
-- each feature's spread, with `uncertainty`. The stages before it learn from the rows as they are,
-- but a selector may compare those with the copies in `retest`.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"
local query = require "foschia.base.query"

local augmentation = {}

---Some of a list of rows, perturbed.
---@class foschia.Copy
---@field features foschia.Table
---@field positions integer[] in that list

---@param whole foschia.Pipeline of a plan
---@return foschia.Perturbation[] each once
function augmentation.perturbations(whole)
  local all = lists.join(whole.augment, whole.uncertainty, whole.retest)
  return lists.map(query.grouped_by(all, "name"), function(same) return same[1] end)
end

---@param copies table<string, foschia.Copy> by name; none if it has no rows
---@param listed foschia.Perturbation[]?
---@return foschia.Copy[]
function augmentation.copies_of(copies, listed)
  return lists.pick(copies, lists.filter(query.column(listed or {}, "name"), function(name)
    return copies[name]
  end))
end

---@param learner foschia.Spec
---@return table[] values of the parameters, at any depth, that take the features' spreads
function augmentation.takers(learner)
  local found = {}
  plugins.edited(learner, function(part) found[#found + 1] = plugins.value_of(part, "spreads") end)
  return found
end

---A change counts from the row's own value, so a bias is uncertainty too. Within a perturbation the
---usual change is a quantile, which a few wild cases cannot inflate. Across them it is the root
---mean square.
---@param features foschia.Table
---@param copies foschia.Copy[]
---@return table<string, number> by feature
function augmentation.spreads(features, copies)
  local changes = lists.map(copies, function(copy)
    local own <close> = features:take(copy.positions)
    return native.usual_changes(own, copy.features)
  end)
  local spreads = {}
  for column, name in ipairs(features:names()) do
    local known = lists.filter(query.column(changes, column), function(one) return one == one end)
    local largest = math.max(0, table.unpack(known))
    local squares = lists.map(known, function(one) return (one / largest) ^ 2 end)
    spreads[name] = largest > 0 and largest * math.sqrt(lists.sum(squares) / #known) or 0
  end
  return spreads
end

---A copy keeps its row's outcome and patient, and is marked, so it passes for no new evidence.
---@param features foschia.Table
---@param copies foschia.Copy[]
---@return foschia.Table
function augmentation.joined(features, copies)
  local first = features:rows() + 1
  local all = features:take(lists.join(lists.range(features:rows()),
    table.unpack(query.column(copies, "positions"))))
  for _, copy in ipairs(copies) do
    native.paste_rows(all, first, copy.features)
    first = first + #copy.positions
  end
  return all
end

---@param whole foschia.Pipeline
---@param features foschia.Table the training rows, as the learner sees them
---@param copies table<string, foschia.Copy> likewise, by name; none if it has no rows
---@return foschia.Spec learner
---@return foschia.Table rows a new table
function augmentation.lesson(whole, features, copies)
  local learner = whole.stages[#whole.stages]
  if whole.uncertainty then
    local measured = augmentation.copies_of(copies, whole.uncertainty)
    if not measured[1] then
      error("uncertainty cannot be measured: no cohort that it lists has any training case", 0)
    end
    local spreads = augmentation.spreads(features, measured)
    learner = plugins.edited(learner, function(part)
      local _, name = plugins.value_of(part, "spreads")
      if name then
        part.params[name] = spreads
      end
    end)
  end
  return learner, augmentation.joined(features, augmentation.copies_of(copies, whole.augment))
end

return augmentation

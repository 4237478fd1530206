-- Refuses a feature that restates the target: a copy in another unit, its logarithm, its rank, or a
-- rounded form. Each of those puts the rows in the target's own order.
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"

local leaks = {}

---A column that rises with the target in fewer steps may be a cause of it, or chance.
local FEWEST_STEPS = 12

---@param features foschia.Table
---@param column integer
---@param order integer[] the rows, from the least target
---@param values number[] of the target
---@param sign 1|-1
---@return boolean
local function follows(features, column, order, values, sign)
  local before, highest, steps = -math.huge, -math.huge, 0
  for at, row in ipairs(order) do
    local value = sign * features:value(row, column) -- NaN fails every comparison
    if value < before then
      return false
    end
    highest = value > highest and value or highest
    if values[row] ~= values[order[at + 1] or 0] then
      before, steps = highest, steps + (highest > before and 1 or 0)
    end
  end
  return steps >= FEWEST_STEPS
end

---@param subject foschia.LeakSubject
---@param tables foschia.LeakTable[]
function leaks.refuse(subject, tables)
  local is_kept, truth = dataset.kept_columns(subject.data, subject.cases), subject.truth
  local order = query.order(truth.values, 1)
  for _, one in ipairs(tables) do
    local column_of = lists.positions(one.features:names())
    for _, name in ipairs(one.needs) do
      local column = not is_kept[name:lower()] and column_of[name]
      if column and (follows(one.features, column, order, truth.values, 1)
        or follows(one.features, column, order, truth.values, -1)) then
        check.fail("%s: the column '%s' puts the rows in the same order as the target '%s', so it "
          .. "seems to restate it. Leave it out with ignore=%s, or say keep_columns=%s if it is "
          .. "known before the target is", subject.cases.source, name, truth.name, name, name)
      end
    end
  end
end

return leaks

-- The share of a box that a front dominates. The box runs from 0 to a reference point: an error of
-- 1, and a number of conditions.
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"

local hypervolume = {}

---@alias foschia.FrontPoint { accuracy: number, conditions: integer }

---The volume is a weighted mean of the points' accuracies: each has the width of its step.
---@param points foschia.FrontPoint[]
---@param reference integer conditions
---@return number volume
---@return number[] weights of each point
function hypervolume.of(points, reference)
  local order = query.order(query.column(points, "conditions"), 1)
  local weights, volume, best = lists.map(points, function() return 0.0 end), 0.0, order[1]
  for step, position in ipairs(order) do
    best = points[position].accuracy > points[best].accuracy and position or best
    local till = math.min(order[step + 1] and points[order[step + 1]].conditions or reference,
      reference)
    local width = math.max(till - points[position].conditions, 0) / reference
    weights[best], volume = weights[best] + width, volume + width * points[best].accuracy
  end
  return volume, weights
end

return hypervolume

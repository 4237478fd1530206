local lists = require "foschia.base.lists"

---@type foschia.Companion
return {
  -- The cuts close in by equal steps, so the one at alpha = 0 lies a step outside the first.
  footprint = function(planes)
    local bounds = lists.map({ 1, 2 }, function(bound)
      return lists.map(planes[bound], function(height, at)
        return math.max(0, math.min(1, 2 * height - planes[bound + 2][at]))
      end)
    end)
    return bounds[1], bounds[2]
  end,
}

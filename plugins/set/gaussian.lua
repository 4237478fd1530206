local shapes = require "foschia.exchange.shapes"

---@param side foschia.Side
---@return number|false
local function half_width(side)
  return side.curve == "gaussian" and side.width * shapes.HALF_WIDTH
    or shapes.is_shoulder(side) and math.huge
end

---@type foschia.Companion
return {
  describe = function(_, points)
    local left, core, right = table.unpack(points)
    local shape = shapes.gaussians(core, (core - left) / shapes.HALF_WIDTH, core,
      (right - core) / shapes.HALF_WIDTH)
    return shape and { shape = shape }, "an infinite core"
  end,
  adopt = function(terms)
    return shapes.adopt(terms, function(left, right)
      local before, after = half_width(left), half_width(right)
      return before and after and left.top == right.top
        and { left.top - before, left.top, left.top + after }
    end)
  end,
}

-- mixed.c says how a side's points tell its curve.
local shapes = require "foschia.exchange.shapes"

local LOG_7 = math.log(7)

---@param foot number
---@param eighth number
---@param half number
---@param top number
---@return foschia.Side
local function side_of(foot, eighth, half, top)
  local run, width = math.abs(half - eighth), math.abs(top - half)
  if math.abs(foot) < math.huge then
    return math.abs(eighth - foot) > 3 / 16 * math.abs(top - foot)
      and { curve = "spline", top = top, width = math.abs(top - foot) }
      or { top = top, foot = foot }
  elseif math.abs(eighth) == math.huge then
    return { curve = "gaussian", top = top, width = width / shapes.HALF_WIDTH }
  elseif width == 0 then
    return { curve = "sigmoid", top = top, width = run / LOG_7 }
  end
  return { curve = "bell", top = top, width = width, power = LOG_7 / 2 / math.log(1 + run / width) }
end

---@param side foschia.Side
---@param sign integer -1 on the left, and 1 on the right
---@return number foot
---@return number eighth
---@return number half
local function points_of(side, sign)
  local function at(widths) return side.top + sign * widths * side.width end
  if side.curve == "spline" then
    return at(1), at(3 / 4), at(1 / 2)
  elseif side.curve == "gaussian" then
    return sign * math.huge, sign * math.huge, at(shapes.HALF_WIDTH)
  elseif side.curve == "bell" then
    return sign * math.huge, at(7 ^ (0.5 / side.power)), at(1)
  elseif side.curve == "sigmoid" then
    return sign * math.huge, at(LOG_7), side.top
  end
  local run = side.foot - side.top
  return side.foot, side.top + 7 / 8 * run, side.top + run / 2
end

---@type foschia.Companion
return {
  describe = function(_, p)
    return { shape = shapes.new(side_of(p[1], p[2], p[3], p[4]), side_of(p[8], p[7], p[6], p[5])) }
  end,
  adopt = function(terms)
    return shapes.adopt(terms, function(left, right)
      local points = { [4] = left.top, [5] = right.top }
      points[1], points[2], points[3] = points_of(left, -1)
      points[8], points[7], points[6] = points_of(right, 1)
      return points
    end)
  end,
}

-- The set has one height for all lower bounds. A triangle of less height is a trapezoid whose tops
-- have crossed, so that its sides meet below them.
local lists = require "foschia.base.lists"
local members = require "foschia.exchange.members"
local shapes = require "foschia.exchange.shapes"

---@param points number[] of a lower bound, whose tops it puts where its sides meet
---@return number height there
local function uncross(points)
  local rise, fall = points[2] - points[1], points[#points] - points[3]
  if #points < 4 or points[2] <= points[3] or rise + fall == math.huge then
    return 1
  end
  local height = (points[4] - points[1]) / (rise + fall)
  points[2] = points[1] + height * rise
  points[3] = points[2]
  return height
end

---@param term foschia.SystemTerm
---@param greatest number of the lower bounds' heights
---@return foschia.Shape? lower nil if it would need a top of less height
local function crossed(term, greatest)
  local left, right, share = term.lower.left, term.lower.right, term.height / greatest
  if term.height == greatest then
    return term.lower
  end
  return share > 0 and left.top == right.top and shapes.is_straight(left)
    and shapes.is_straight(right) and left.foot < right.foot and {
      left = { foot = left.foot, top = left.foot + (left.top - left.foot) / share },
      right = { foot = right.foot, top = right.foot + (right.top - right.foot) / share },
    } or nil
end

---@type foschia.Companion
return {
  describe = function(params, points)
    if params.uncertain == "mean" then
      return nil, "an uncertain mean"
    end
    local lower = table.move(points, 1, #points // 2, 1, {})
    local term = members.describe(params.over, table.move(points, #lower + 1, #points, 1, {}))
    term.height = params.lower_height * uncross(lower)
    term.lower = members.describe(params.over, lower).shape
    return term
  end,
  adopt = function(terms)
    local greatest, bounds = 0, {}
    for _, term in ipairs(terms) do
      if not term.lower then
        return nil
      end
      greatest = math.max(greatest, term.height)
    end
    for position, term in ipairs(terms) do
      bounds[2 * position - 1] = { shape = crossed(term, greatest) }
      bounds[2 * position] = { shape = term.shape }
      if not bounds[2 * position - 1].shape then
        return nil
      end
    end
    local over, points = members.adopt("set", bounds)
    if not (over and points) or #points[1] > 4 then
      return nil
    end
    return { over = over, lower_height = greatest }, lists.map(terms, function(_, at)
      return lists.join(points[2 * at - 1], points[2 * at])
    end)
  end,
}

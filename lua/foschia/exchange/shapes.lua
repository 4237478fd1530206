-- The membership functions that exchange files and Foschia's sets have in common. Each is 1 between
-- two tops, and falls on either side in a straight line, along a curve, or not at all.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local system = require "foschia.exchange.system"

local shapes = {}

---A straight side has a `foot`, and a shoulder an infinite one. Any other has a `curve` and a
---`width`: a Gaussian's standard deviation, a spline's whole run, a bell's distance to half height,
---or 1 over a sigmoid's rate. A sigmoid never reaches 1, so its `top` is where it is one half.
---@class foschia.Side
---@field top number
---@field foot number?
---@field curve ("gaussian"|"spline"|"bell"|"sigmoid")?
---@field width number?
---@field power number? b of the bell 1 / (1 + (distance / width)^2b)

---@alias foschia.Shape { left: foschia.Side, right: foschia.Side }

---Stands for infinity in a format that has none. It fits a float.
local FAR = 1e30

---In standard deviations, where a Gaussian has fallen to one half.
shapes.HALF_WIDTH = math.sqrt(2 * math.log(2))

---@param side foschia.Side
---@return boolean
function shapes.is_shoulder(side)
  return math.abs(side.foot or 0) == math.huge
end

---@param side foschia.Side
---@return boolean
function shapes.is_straight(side)
  return side.foot ~= nil and not shapes.is_shoulder(side)
end

---@param shape foschia.Shape
---@return boolean
function shapes.has_curve(shape)
  return (shape.left.curve or shape.right.curve) ~= nil
end

---@param shape foschia.Shape
---@return boolean
function shapes.has_step(shape)
  return shape.left.foot == shape.left.top or shape.right.foot == shape.right.top
end

---A shoulder takes the other side's top, so that every top is finite.
---@param left foschia.Side
---@param right foschia.Side
---@return foschia.Shape
function shapes.new(left, right)
  local function is_open(side)
    return math.max(math.abs(side.foot or side.width), math.abs(side.top)) >= FAR
  end
  local top = not is_open(left) and left.top or not is_open(right) and right.top or 0
  local function side_of(side, infinity)
    if is_open(side) then
      return { top = top, foot = infinity }
    end
    return side.top + (side.width or math.huge) / 2 == side.top
      and { top = side.top, foot = side.top } or side
  end
  return { left = side_of(left, -math.huge), right = side_of(right, math.huge) }
end

---@param a number
---@param b number
---@param c number
---@param d number
---@return foschia.Shape? shape nil unless the corners ascend
function shapes.trapezoid(a, b, c, d)
  return a <= b and b <= c and c <= d and b < FAR and c > -FAR
    and shapes.new({ foot = a, top = b }, { top = c, foot = d }) or nil
end

---@param a number
---@param b number
---@param c number
---@return foschia.Shape?
function shapes.triangle(a, b, c)
  return shapes.trapezoid(a, b, b, c)
end

---@param a number
---@param b number
---@return foschia.Shape?
function shapes.rectangle(a, b)
  return shapes.trapezoid(a, a, b, b)
end

---@param foot number
---@param top number
---@return foschia.Shape?
function shapes.rising(foot, top)
  return shapes.trapezoid(foot, top, math.huge, math.huge)
end

---@param top number
---@param foot number
---@return foschia.Shape?
function shapes.falling(top, foot)
  return shapes.trapezoid(-math.huge, -math.huge, top, foot)
end

---@param foot number
---@param top number
---@return foschia.Shape?
function shapes.ramp(foot, top)
  return foot < top and shapes.rising(foot, top) or foot > top and shapes.falling(top, foot) or nil
end

---@param left_top number
---@param left_sigma number
---@param right_top number
---@param right_sigma number
---@return foschia.Shape? shape nil if the tops cross
function shapes.gaussians(left_top, left_sigma, right_top, right_sigma)
  return left_top <= right_top and left_top < FAR and right_top > -FAR
    and shapes.new({ curve = "gaussian", top = left_top, width = math.abs(left_sigma) },
      { curve = "gaussian", top = right_top, width = math.abs(right_sigma) }) or nil
end

---@param mean number
---@param sigma number
---@return foschia.Shape?
function shapes.gaussian(mean, sigma)
  return shapes.gaussians(mean, sigma, mean, sigma)
end

---Each side is two parabolas that meet at half height.
---@param a number
---@param b number
---@param c number
---@param d number
---@return foschia.Shape? shape nil unless the corners ascend
function shapes.pi(a, b, c, d)
  local shape = shapes.trapezoid(a, b, c, d)
  local function curved(side)
    return shapes.is_straight(side) and side.foot ~= side.top
      and { curve = "spline", top = side.top, width = math.abs(side.foot - side.top) } or side
  end
  return shape and { left = curved(shape.left), right = curved(shape.right) }
end

---@param foot number
---@param top number
---@return foschia.Shape?
function shapes.s(foot, top)
  return shapes.pi(foot, top, math.huge, math.huge)
end

---@param top number
---@param foot number
---@return foschia.Shape?
function shapes.z(top, foot)
  return shapes.pi(-math.huge, -math.huge, top, foot)
end

---@param centre number
---@param width number
---@param power number
---@return foschia.Shape? shape nil for a power so low or so high that no points could tell it
function shapes.bell(centre, width, power)
  local side = { curve = "bell", top = centre, width = math.abs(width), power = power }
  return math.abs(centre) < FAR and power >= 0.1 and power <= 1000 and shapes.new(side, side) or nil
end

---@param centre number
---@param rate number
---@return foschia.Shape?
function shapes.sigmoid(centre, rate)
  local side = { curve = "sigmoid", top = centre, width = 1 / math.abs(rate) }
  local open = { top = centre, foot = math.huge }
  return math.abs(centre) < FAR and side.width > 0 and side.width < FAR
    and shapes.new(rate > 0 and side or open, rate > 0 and open or side) or nil
end

---Straight lines through points, with the outer heights held beyond them.
---@param numbers number[] a place and a height for each
---@return foschia.Shape? shape nil unless they draw a trapezoid of height 1
function shapes.polyline(numbers)
  local heights = {}
  for at = 2, #numbers, 2 do
    heights[#heights + 1] = (numbers[at - 3] or -math.huge) > numbers[at - 1] and "?"
      or numbers[at] == 0 and "0" or numbers[at] == 1 and "1" or "?"
  end
  local first, after = table.concat(heights):match "^0*()1+()0*$"
  if not first or #numbers % 2 == 1 then
    return nil
  end
  return shapes.trapezoid(numbers[2 * first - 3] or -math.huge, numbers[2 * first - 1],
    numbers[2 * after - 3], numbers[2 * after - 1] or math.huge)
end

---A format's membership functions by their names in lower case: how many numbers each takes, or
---false for a list of any length, and what makes it.
---@alias foschia.ShapeNames table<string, { [1]: integer|false, [2]: fun(...): foschia.Shape? }>

---@param known foschia.ShapeNames
---@param name string
---@param numbers number[]
---@param line integer
---@return foschia.Shape
function shapes.read(known, name, numbers, line)
  local count, make = table.unpack(known[name:lower()] or system.fail(line, "Foschia has no "
    .. "membership function '%s'. In this format it has %s", name,
    table.concat(lists.sorted_keys(known), ", ")))
  if not count then
    return make(numbers) or system.fail(line, "Foschia takes a list of points only if they draw a "
      .. "triangle, a trapezoid or a ramp of height 1")
  elseif #numbers ~= count then
    system.fail(line, "%s takes %d numbers, and has %d", name, count, #numbers)
  end
  return make(table.unpack(numbers))
    or system.fail(line, "the numbers of this %s are out of order, or out of range", name)
end

---@param shape foschia.Shape without a curved side
---@param far number? where a shoulder's top is put, with its foot twice as far; by default finite
---@return number[] corners of a trapezoid
function shapes.corners(shape, far)
  local left, right = shape.left, shape.right
  far = far or FAR
  return lists.join(shapes.is_shoulder(left) and { -2 * far, -far } or { left.foot, left.top },
    shapes.is_shoulder(right) and { far, 2 * far } or { right.top, right.foot })
end

---@param a number?
---@param b number?
---@return boolean
local function is_near(a, b)
  return a == b or a ~= nil and b ~= nil and math.abs(a - b) <= 1e-9 * a
end

---Beside a Gaussian, a step is one of next to no width, as it is to Foschia.
---@param side foschia.Side
---@param other foschia.Side
---@return foschia.Side
local function beside(side, other)
  return side.foot == side.top and other.curve == "gaussian"
    and { curve = other.curve, top = side.top, width = 1 / FAR } or side
end

---@param term foschia.SystemTerm
---@return string form the name of the simplest function of this module that draws its shape
---@return number[] arguments of that function
function shapes.form(term)
  local shape = term.shape --[[@as foschia.Shape]]
  local left, right = beside(shape.left, shape.right), beside(shape.right, shape.left)
  local curve, is_pointed = left.curve or right.curve, left.top == right.top
  local is_even = is_pointed and is_near(left.width, right.width)
    and is_near(left.power, right.power)
  if not curve then
    local is_triangle = is_pointed and shapes.is_straight(left) and shapes.is_straight(right)
    return is_triangle and "triangle" or "trapezoid",
      is_triangle and { left.foot, left.top, right.foot } or shapes.corners(shape)
  elseif shapes.is_straight(left) or shapes.is_straight(right) or (right.curve or curve) ~= curve
    or curve == "bell" and not is_even or curve == "sigmoid" and left.curve == right.curve then
    check.fail("no exchange format has a membership function with the two sides of the term '%s'",
      term.name)
  elseif curve == "spline" then
    return left.curve and (right.curve and "pi" or "s") or "z",
      lists.join(left.curve and { left.top - left.width, left.top },
        right.curve and { right.top, right.top + right.width })
  elseif curve == "sigmoid" then
    return curve, left.curve and { left.top, 1 / left.width } or { right.top, -1 / right.width }
  elseif is_even then
    return curve, { left.top, left.width, left.power }
  end
  return "gaussians", { left.curve and left.top or -FAR, left.width or 1,
    right.curve and right.top or FAR, right.width or 1 }
end

---What a shape becomes if its input is first confined to a range.
---@param shape foschia.Shape
---@param low number
---@param high number
---@return foschia.Shape? shape nil if it is neither 0 nor 1 at an end
function shapes.confined(shape, low, high)
  local slack = 1e-7 * math.min(high - low, FAR) -- a learner's points are floats
  local function is_full(place)
    return shape.left.curve ~= "sigmoid" and shape.right.curve ~= "sigmoid"
      and (shapes.is_shoulder(shape.left) or shape.left.top <= place + slack)
      and (shapes.is_shoulder(shape.right) or shape.right.top >= place - slack)
  end
  local function side_at(side, place, sign)
    if is_full(place) then
      return { top = side.top, foot = sign * math.huge }
    end
    return shapes.is_straight(side) and sign * (side.foot - place) <= slack and side or nil
  end
  local left, right = side_at(shape.left, low, -1), side_at(shape.right, high, 1)
  return left and right and shapes.new(left, right)
end

---Ramps that never overlap, and add up to 1 minus the shape.
---@param shape foschia.Shape
---@return { below: foschia.Shape?, above: foschia.Shape? }? ramps nil if there are no such
function shapes.complement(shape)
  local left, right = shape.left, shape.right
  return not shapes.has_curve(shape) and not shapes.has_step(shape) and {
    below = shapes.is_straight(left) and shapes.falling(left.foot, left.top) or nil,
    above = shapes.is_straight(right) and shapes.rising(right.top, right.foot) or nil,
  } or nil
end

---For a set's `adopt`: each term's points, if the terms are type-1 and every one has some.
---@param terms foschia.SystemTerm[]
---@param points_of fun(left: foschia.Side, right: foschia.Side): number[]|false|nil
---@return table? params
---@return number[][]? points
function shapes.adopt(terms, points_of)
  local all = {}
  for position, term in ipairs(terms) do
    all[position] = not term.lower and points_of(term.shape.left, term.shape.right)
    if not all[position] then
      return nil
    end
  end
  return {}, all
end

return shapes

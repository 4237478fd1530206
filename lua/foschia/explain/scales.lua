-- Where a rule base's terms lie along each feature. The model's own set gives the memberships, so
-- this holds for a set of any shape.
local base_words = require "foschia.base.words"
local lists = require "foschia.base.lists"
local terms = require "foschia.plugins.terms"

local scales = {}

local STEPS = 300
local INFINITIES = { ["-inf"] = -math.huge, inf = math.huge }

---The values that match a term at least half as well as the best do; for a type-2 set, by its upper
---bound. An open end is absent.
---@class foschia.TermRange
---@field name string
---@field from number?
---@field to number?

---@class foschia.Scale
---@field low number the least of the terms' finite points
---@field span number from there to the greatest; above 0
---@field terms foschia.TermRange[] from the lowest
---@field ranges table<string, foschia.TermRange> the same, by name
---@field trace fun(term: string, low: number, high: number, steps: integer): number[], number[]

---@param points number[]
---@param unit number
---@return number low
---@return number span
local function extent(points, unit)
  local finite = lists.filter(points, base_words.is_defined)
  table.sort(finite)
  local low, high = finite[1] or 0, finite[#finite] or 0
  return low, math.max(high > low and high - low or unit, 1e-12 * math.abs(low))
end

---@param heights number[] at even steps from `low` to `high`
---@param low number
---@param high number
---@return number? from
---@return number? to
local function half_heights(heights, low, high)
  local half, first, last = math.max(table.unpack(heights)) / 2, nil, nil
  for step, height in ipairs(heights) do
    if height >= half then
      first, last = first or step, step
    end
  end
  local function crossing(inner, outer)
    local step = heights[outer]
      and inner + (outer - inner) * (heights[inner] - half) / (heights[inner] - heights[outer])
    return step and low + (high - low) * (step - 1) / STEPS
  end
  return crossing(first, first - 1), crossing(last, last + 1)
end

---@param a foschia.TermRange
---@param b foschia.TermRange
---@return boolean
local function is_lower(a, b)
  local x, y = a.from or -math.huge, b.from or -math.huge
  if x == y then
    x, y = a.to or math.huge, b.to or math.huge
  end
  return x < y or x == y and a.name < b.name
end

---@param model foschia.Model
---@param variable table a numeric one
---@return foschia.Scale
local function scale_of(model, variable)
  local scale, points, all = { ranges = {} }, {}, {}
  for _, term in ipairs(variable.terms) do
    points[term.name] = lists.map(term.points, function(at) return INFINITIES[at] or at end)
    all = lists.join(all, points[term.name])
  end
  scale.low, scale.span = extent(all, variable.unit)
  function scale.trace(term, low, high, steps)
    local planes = terms.trace(model, points[term], low, high, steps)
    return planes[1], planes[2] or planes[1]
  end
  scale.terms = lists.map(variable.terms, function(term)
    local low, span = extent(points[term.name], scale.span / STEPS)
    local _, upper = scale.trace(term.name, low - span, low + 2 * span, STEPS)
    local from, to = half_heights(upper, low - span, low + 2 * span)
    scale.ranges[term.name] = { name = term.name, from = from, to = to }
    return scale.ranges[term.name]
  end)
  table.sort(scale.terms, is_lower)
  return scale
end

---@param model foschia.Model a rule base
---@param variables table[] of its state
---@return table<string, foschia.Scale> scales of the numeric ones, each made when it is first read
function scales.of(model, variables)
  local numeric = {}
  for _, variable in ipairs(variables) do
    numeric[variable.name] = variable.terms and variable
  end
  return setmetatable({}, { __index = function(made, name)
    made[name] = numeric[name] and scale_of(model, numeric[name])
    return rawget(made, name)
  end })
end

return scales

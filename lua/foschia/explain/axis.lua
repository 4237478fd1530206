-- A feature's terms along a small axis, with the case's value marked. The condition's own term is
-- in colour. The pale part of a type-2 term lies between its bounds.
local base_words = require "foschia.base.words"
local lists = require "foschia.base.lists"
local numbers = require "foschia.explain.numbers"
local page = require "foschia.explain.page"
local words = require "foschia.explain.words"

local axis = { WIDTH = 280, HEIGHT = 106 }

local TOP, FLOOR = 24, 70 -- the heights of memberships 1 and 0
local STEPS, SLACK = 140, 0.15
local OWN, PALE, OTHER, MARKER = "#0072b2", "#cfe4f2", "#a8a8a8", "#c23b00"
local STYLES = {
  tick = { size = 10, colour = "#595959", anchor = "middle" },
  term = { size = 11, colour = "#595959", anchor = "middle" },
  own = { size = 11, colour = OWN, bold = true, anchor = "middle" },
  value = { size = 12, colour = MARKER, bold = true, anchor = "middle" },
}

---Points on a straight piece are left out.
---@param heights number[]
---@return string
local function points_of(heights)
  local points = {}
  for step, height in ipairs(heights) do
    local before, after = heights[step - 1], heights[step + 1]
    if not (before and after) or math.abs(before + after - 2 * height) > 1e-4 then
      points[#points + 1] = ("%.0f,%.1f"):format((step - 1) * axis.WIDTH / STEPS,
        FLOOR - height * (FLOOR - TOP))
    end
  end
  return table.concat(points, " ")
end

---Writes a text near `x`, within the axis, unless that would overprint another of its line.
---@param on foschia.SvgPage
---@param taken number[][]
---@param x number
---@param y number
---@param text string
---@param style foschia.TextStyle
local function place(on, taken, x, y, text, style)
  text = base_words.shortened(text, 22)
  local half = page.width(text, style) / 2
  x = math.max(half, math.min(axis.WIDTH - half, x))
  if not lists.find(taken, function(other) return math.abs(x - other[1]) < half + other[2] + 4 end)
  then
    taken[#taken + 1] = { x, half }
    on:label(x, y, text, style)
  end
end

---@param scale foschia.Scale
---@param value number
---@return number
local function position(scale, value)
  return axis.WIDTH * ((value - scale.low) / scale.span + SLACK) / (1 + 2 * SLACK)
end

---@param scale foschia.Scale
---@param own foschia.TermRange
---@return string markup all but the case's value
local function terms_of(scale, own)
  local on, names, ticks = page.new(), {}, {}
  local low, high = scale.low - SLACK * scale.span, scale.low + (1 + SLACK) * scale.span
  local lower, upper = scale.trace(own.name, low, high, STEPS)
  on:draw('<polygon points="0,%d %s %d,%d" fill="%s"/>', FLOOR, points_of(upper), axis.WIDTH, FLOOR,
    PALE)
  on:draw('<polygon points="0,%d %s %d,%d" fill="%s" opacity=".4"/>', FLOOR, points_of(lower),
    axis.WIDTH, FLOOR, OWN)
  -- "At least" and "at most" only add a shoulder to a term that is drawn.
  local others = lists.filter(scale.terms, function(term)
    return term ~= own and not term.name:find "^at %a+st "
  end)
  for _, term in ipairs(others) do
    on:draw('<polyline points="%s" fill="none" stroke="%s"/>',
      points_of(select(2, scale.trace(term.name, low, high, STEPS))), OTHER)
  end
  on:draw('<polyline points="%s" fill="none" stroke="%s" stroke-width="1.8"/>',
    points_of(upper), OWN)
  on:box(0, FLOOR, axis.WIDTH, 1, "#595959")
  on:box(axis.WIDTH - 1, TOP, 1, FLOOR - TOP, "#595959")
  on:label(axis.WIDTH + 6, TOP + 4, "1", STYLES.tick)
  on:label(axis.WIDTH + 6, FLOOR + 4, "0", STYLES.tick)
  local shown = lists.join({ own }, others)
  for _, term in ipairs(shown) do
    local middle = (math.max(term.from or low, low) + math.min(term.to or high, high)) / 2
    place(on, names, position(scale, middle), FLOOR + 31, term.name,
      term == own and STYLES.own or STYLES.term)
  end
  local values = lists.join({ own.from }, { own.to }, { scale.low, scale.low + scale.span })
  for _, value in ipairs(values) do
    local x, count = position(scale, value), #ticks
    if x >= 0 and x <= axis.WIDTH then
      place(on, ticks, x, FLOOR + 16, numbers.rounded(value, scale.span), STYLES.tick)
    end
    if #ticks > count then
      on:box(x - 0.5, FLOOR, 1, 5, "#595959")
    end
  end
  return table.concat(on.parts)
end

---A value beyond the axis stands at its end, with an arrow.
---@param on foschia.SvgPage
---@param scale foschia.Scale
---@param condition foschia.Condition
local function mark_value(on, scale, condition)
  local value, text = condition.value, words.value(condition)
  if type(value) ~= "number" then
    place(on, {}, axis.WIDTH / 2, TOP - 11, text, STYLES.value)
    return
  end
  local x = position(scale, value)
  text = x < 0 and "← " .. text or x > axis.WIDTH and text .. " →" or text
  x = math.max(0, math.min(axis.WIDTH, x))
  on:draw('<path d="M%.1f %dV%dm-5 -7h10l-5 7z" fill="%s" stroke="%s" stroke-width="1.6"/>', x,
    FLOOR, TOP, MARKER, MARKER)
  place(on, {}, x, TOP - 11, text, STYLES.value)
end

---@param scales table<string, foschia.Scale>
---@return fun(on: foschia.SvgPage, x: number, y: number, condition: foschia.Condition)
function axis.drawer(scales)
  local drawn = {}
  return function(on, x, y, condition)
    local scale, own = scales[condition.feature], assert(condition.range)
    drawn[own] = drawn[own] or terms_of(scale, own)
    on:draw('<g transform="translate(%.0f %.0f)">%s', x, y, drawn[own])
    mark_value(on, scale, condition)
    on:draw "</g>\n"
  end
end

return axis

-- Axes, colours, and the kinds of panel that several parts of a report draw.
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local script = require "foschia.report.script"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local charts = {}

-- After Okabe and Ito's colours for all kinds of colour vision, darkened to show on white.
local COLOURS =
  { "#0b6aa2", "#c85200", "#00835f", "#a34d9c", "#9a7400", "#3d9fd6", "#7a4a32", "#566270" }
local SHAPES = { 7, 5, 9, 13, 11, 15 } -- gnuplot's filled points; one less is the same, hollow
local DASHES = { false, "14,8", "2,6", "16,6,2,6", "6,7", "16,6,2,6,2,6", "28,8" }
local ROW, NAME_LINE = 34, 13 -- pixels for a name and the mark under it, and for a second line
local MOST_SERIES = 6 -- in a panel

---@param index integer
---@return string
function charts.colour(index)
  return COLOURS[(index - 1) % #COLOURS + 1]
end

---@param index integer
---@return integer shape of a trace's points: filled, and after those hollow
function charts.shape(index)
  return SHAPES[(index - 1) % #SHAPES + 1] - (index - 1) // #SHAPES % 2
end

---A line that is known by its dashes and its marks as well as by its colour. Without colour, those
---tell 84 series apart.
---@param index integer
---@param rows number[][]
---@param marked number[][] the places of its marks
---@param key string?
---@return foschia.Trace line
---@return foschia.Trace marks
function charts.series(index, rows, marked, key)
  local colour, shape = charts.colour(index), charts.shape(index)
  return { style = "line", rows = rows, colour = colour, shape = shape, key = key, weight = 1.5,
    dash = DASHES[(index - 1) % #DASHES + 1] or nil },
    { style = "points", rows = marked, colour = colour, shape = shape, weight = 0.95 }
end

---@param intervals number[][] rows of x, low and high
---@param colour string
---@return foschia.Trace
function charts.whiskers(intervals, colour)
  return { style = "line", colour = colour, weight = 0.9,
    rows = lists.join(table.unpack(lists.map(intervals, function(row)
      return { { row[1], row[2] }, { row[1], row[3] }, {} }
    end))) }
end

---More series would be a tangle, so they are dealt evenly to panels that have the same axes.
---@generic T
---@param series T[]
---@param title string?
---@param draw fun(own: T[]): foschia.Panel
---@param outline (fun(one: T): number[][])? the line of a series, to lie pale behind the others'
---@return foschia.Panel[]
function charts.dealt(series, title, draw, outline)
  local count = math.ceil(#series / MOST_SERIES)
  return lists.map(lists.range(count), function(part)
    local first, last = (part - 1) * #series // count + 1, part * #series // count
    local panel, behind = draw { table.unpack(series, first, last) }, {}
    for at, one in ipairs(outline and series or {}) do
      behind[#behind + 1] = (at < first or at > last)
        and { style = "line", rows = assert(outline)(one), colour = "#d5dae0", weight = 1 } or nil
    end
    panel.traces = lists.join(behind, panel.traces)
    panel.title = count > 1 and ("%s (%d of %d)"):format(title or "Models", part, count) or title
    return panel
  end)
end

---A round step that cuts a length into about so many parts.
---@param length number
---@param parts integer
---@return number
function charts.step(length, parts)
  local power = 10 ^ math.floor(math.log(length / parts, 10))
  local ratio = length / parts / power
  return power * (ratio < 1.001 and 1 or ratio < 2.2 and 2 or ratio < 5.5 and 5 or 10)
end

---An axis with round ends that holds the values.
---@param values number[]
---@param label string?
---@param least_step number? 1 for counts
---@return foschia.Axis
function charts.axis(values, label, least_step)
  local low, high = math.huge, -math.huge
  for _, value in ipairs(lists.filter(values, words.is_defined)) do
    low, high = math.min(low, value), math.max(high, value)
  end
  if low > high then
    low, high = 0, 1
  elseif high - low < 1e-6 then
    low = low - (least_step or 0.05)
  end
  local step = math.max(charts.step(high - low, 5), least_step or 0)
  -- The slack keeps a point on an end from being clipped by rounding.
  return { low = (math.floor(low / step + 1e-9) - 1e-6) * step,
    high = (math.ceil(high / step - 1e-9) + 1e-6) * step, step = step, label = label }
end

---@param label string?
---@return foschia.Axis
function charts.shares(label)
  return { low = -0.004, high = 1.004, step = 0.2, label = label }
end

---One coordinate of all the rows of some traces.
---@param traces foschia.Trace[]
---@param coordinate integer
---@return number[]
function charts.values(traces, coordinate)
  local values = {}
  for _, trace in ipairs(traces) do
    for _, row in ipairs(trace.rows) do
      values[#values + 1] = row[coordinate]
    end
  end
  return values
end

---A line to read others against.
---@param from number[]
---@param to number[]
---@return foschia.Trace
function charts.guide(from, to)
  return { style = "line", rows = { from, to }, colour = script.MUTED, weight = 0.8, dash = "6,8" }
end

---@param left number
---@param right number
---@param bottom number
---@param top number
---@param colour string
---@param opacity number?
---@return foschia.Trace
function charts.box(left, right, bottom, top, colour, opacity)
  return { style = "band", rows = { { left, bottom, top }, { right, bottom, top } },
    colour = colour, opacity = opacity }
end

---A panel with a line for each item. Names lie above their marks, where long ones have room. The
---vertical unit is the pixel.
---@param title string
---@param x foschia.Axis
---@param items { name: string, text: string }[] `text` is the value in words
---@return foschia.Panel panel without traces
---@return number[] heights of each item's line
local function listing(title, x, items)
  local labels, heights, y = {}, {}, 8
  for index, item in ipairs(items) do
    local lines = script.wrapped(item.name, script.WIDTH - 36, item.text)
    y = y - ROW - NAME_LINE * (#lines - 1)
    for number, text in ipairs(lines) do
      labels[#labels + 1] =
        { text = text, x = x.low, y = y, up = 14 + NAME_LINE * (#lines - number), right = 2 }
    end
    labels[#labels + 1] = { text = item.text, x = x.high, y = y, up = 14, right = -2,
      align = "right", colour = script.MUTED }
    heights[index] = y
  end
  local told = lists.map(items, function(item) return item.name .. " " .. item.text end)
  return { title = title, summary = title .. ": " .. table.concat(told, "; "), x = x,
    y = { low = y - 12, high = 0 }, height = 12 - y, traces = {}, labels = labels }, heights
end

---@class foschia.IntervalItem
---@field name string
---@field row table with `low`, `high`, and a `mean` or a `difference`
---@field colour string
---@field is_hollow boolean? tells it from the others without colour

---@param name string
---@param row table a difference
---@param is_notable boolean
---@return foschia.IntervalItem item filled and orange if it is notable, and else hollow and grey
function charts.difference(name, row, is_notable)
  return { name = name, row = row, colour = is_notable and COLOURS[2] or script.MUTED,
    is_hollow = not is_notable }
end

---@param rows table[] with `low`, `high`, and a `mean` or a `difference`
---@param label string?
---@return foschia.Axis axis that holds them, and 0 for differences
function charts.interval_axis(rows, label)
  local values = {}
  for _, row in ipairs(rows) do
    for _, value in pairs { row.low, row.high, row.mean, row.difference, row.difference and 0 } do
      values[#values + 1] = value
    end
  end
  return charts.axis(values, label)
end

---@param title string
---@param items foschia.IntervalItem[]
---@param x foschia.Axis?
---@return foschia.Panel
function charts.intervals(title, items, x)
  x = x or charts.interval_axis(query.column(items, "row"))
  local panel, heights = listing(title, x, lists.map(items, function(item)
    return { name = item.name, text = tables.interval(item.row).text }
  end))
  for index, item in ipairs(items) do
    local row, y = item.row, heights[index]
    local mark = { { row.difference or row.mean, y } }
    panel.traces = lists.join(panel.traces,
      { { style = "line", colour = script.FAINT, weight = 0.6, -- a rail from the name to its mark
        rows = { { x.low, y }, { x.high, y } } } },
      row.difference and { { style = "line", colour = script.INK, weight = 1,
        rows = { { 0, y - 7 }, { 0, y + 7 } } } },
      { { style = "line", colour = item.colour, weight = 2.4,
        rows = words.is_defined(row.low) and { { row.low, y }, { row.high, y } } or {} },
        { style = "points", colour = item.colour, rows = mark } },
      item.is_hollow and { { style = "points", colour = "#ffffff", weight = 0.55, rows = mark } })
  end
  return panel
end

---@param title string
---@param items { name: string, share: number }[]
---@param label string
---@param colour string
---@return foschia.Panel
function charts.bars(title, items, label, colour)
  local panel, heights = listing(title, charts.shares(label), lists.map(items, function(item)
    return { name = item.name, text = ("%.0f%%"):format(100 * item.share) }
  end))
  panel.traces = lists.map(items, function(item, index)
    return charts.box(0, item.share, heights[index] - 5, heights[index] + 5, colour)
  end)
  return panel
end

return charts

-- Axes, colours, and the kinds of panel that several parts of a report draw.
local lists = require "foschia.base.lists"
local script = require "foschia.report.script"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local charts = {}

-- After Okabe and Ito's colours for all kinds of colour vision, darkened to show on white.
local COLOURS =
  { "#0b6aa2", "#c85200", "#00835f", "#a34d9c", "#9a7400", "#3d9fd6", "#7a4a32", "#566270" }
local SHAPES = { 7, 5, 9, 13, 11, 15 } -- gnuplot's filled points; one less is the same, hollow
local ROW = 34 -- pixels for a name and the mark under it

charts.DISTINCT_COLOURS, charts.NOTABLE = #COLOURS, COLOURS[2]

---@param index integer
---@return string
function charts.colour(index)
  return COLOURS[(index - 1) % #COLOURS + 1]
end

---With `charts.colour`, it tells 24 series apart, and the first six without colour.
---@param index integer
---@param is_hollow boolean?
---@return integer shape of a trace's points
function charts.shape(index, is_hollow)
  return SHAPES[(index - 1) % #SHAPES + 1] - (is_hollow and 1 or 0)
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
  return { style = "line", rows = { from, to }, colour = script.MUTED, weight = 0.8, dashed = true }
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

---A panel with a line for each item. Names lie above their marks, where long ones have room.
---@param title string
---@param x foschia.Axis
---@param items { name: string, text: string }[] `text` is the value in words
---@return foschia.Panel
local function listing(title, x, items)
  local labels = {}
  for index, item in ipairs(items) do
    labels[#labels + 1] = { text = words.shortened(item.name, 48 - utf8.len(item.text)), x = x.low,
      y = -index, up = 14, right = 2 }
    labels[#labels + 1] = { text = item.text, x = x.high, y = -index, up = 14, right = -2,
      align = "right", colour = script.MUTED }
  end
  local told = lists.map(items, function(item) return item.name .. " " .. item.text end)
  return { title = title, summary = title .. ": " .. table.concat(told, "; "), x = x,
    y = { low = -#items - 0.4, high = -0.3 }, height = ROW * (#items + 0.1), traces = {},
    labels = labels }
end

---@class foschia.IntervalItem
---@field name string
---@field row table with `low`, `high`, and a `mean` or a `difference`
---@field colour string

---@param title string
---@param items foschia.IntervalItem[]
---@param label string?
---@return foschia.Panel
function charts.intervals(title, items, label)
  local is_difference, traces = items[1].row.difference ~= nil, {}
  for index, item in ipairs(items) do
    local row = item.row
    traces[#traces + 1] = { style = "line", colour = item.colour, weight = 2.4,
      rows = words.is_defined(row.low) and { { row.low, -index }, { row.high, -index } } or {} }
    traces[#traces + 1] = { style = "points", colour = item.colour,
      rows = { { row.difference or row.mean, -index } } }
  end
  for index = 1, is_difference and #items or 0 do
    table.insert(traces, 1, { style = "line", colour = script.INK, weight = 1,
      rows = { { 0, -index - 0.22 }, { 0, -index + 0.22 } } })
  end
  local panel = listing(title, charts.axis(charts.values(traces, 1), label),
    lists.map(items, function(item)
      return { name = item.name, text = tables.interval(item.row).text }
    end))
  panel.traces = lists.join(lists.map(items, function(_, index) -- a rail from each name to its mark
    return { style = "line", colour = script.FAINT, weight = 0.6,
      rows = { { panel.x.low, -index }, { panel.x.high, -index } } }
  end), traces)
  return panel
end

---@param title string
---@param items { name: string, share: number }[]
---@param label string
---@param colour string
---@return foschia.Panel
function charts.bars(title, items, label, colour)
  local panel = listing(title, charts.shares(label), lists.map(items, function(item)
    return { name = item.name, text = ("%.0f%%"):format(100 * item.share) }
  end))
  panel.traces = lists.map(items, function(item, index)
    return charts.box(0, item.share, -index - 0.16, -index + 0.14, colour)
  end)
  return panel
end

return charts

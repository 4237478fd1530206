-- The main score along a sweep's parameter, with a line for each setting of its others. The study's
-- other models and its baselines are level lines to read them against.
local charts = require "foschia.report.charts"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local script = require "foschia.report.script"
local sweeps = require "foschia.report.sweeps"
local tables = require "foschia.report.tables"

local HEIGHT = 220 -- pixels
local MOST_LINES, MOST_REFERENCES = 24, 4
local LOGARITHMIC = 50 -- the ratio of the ends of an axis that is
local REFERENCE_DASHES = { "20,6", "6,8", "2,6", "12,6,2,6" }

---@param values string[] in the grid's order
---@param label string
---@return foschia.Axis
---@return table<string, number> places
local function axis_of(values, label)
  local numbers = lists.map(values, function(value) return tonumber(value) or (0 / 0) end)
  local low, high = math.min(table.unpack(numbers)), math.max(table.unpack(numbers))
  local is_numeric = not lists.find(values, function(value) return not tonumber(value) end)
  local is_logarithmic = is_numeric and low > 0 and high >= LOGARITHMIC * low
  local tics, places = {}, {}
  for index, value in ipairs(values) do
    places[value] = is_logarithmic and math.log(numbers[index]) or is_numeric and numbers[index]
      or index
    tics[index] = { at = places[value],
      text = is_numeric and value or script.fitted(value, math.max(28, 280 / #values)) }
  end
  table.sort(tics, function(a, b) return a.at < b.at end)
  local span = math.max(tics[#tics].at - tics[1].at, 1e-12)
  local slack = is_numeric and 0.06 * span or 0.5
  local axis = { low = tics[1].at - slack, high = tics[#tics].at + slack, step = span, tics = {},
    label = is_logarithmic and label .. " (logarithmic)" or label }
  local free = -math.huge -- where the last tic's text ends
  for _, tic in ipairs(tics) do
    local half = (script.length_of(tic.text) + 4) / 2 * (axis.high - axis.low) / (script.WIDTH - 68)
    if tic.at - half >= free or not is_numeric then
      axis.tics[#axis.tics + 1], free = tic, tic.at + half
    end
  end
  return axis, places
end

---@param references table[] estimates
---@param x foschia.Axis
---@return foschia.Trace[]
local function levels(references, x)
  local traces = {}
  for index, row in ipairs(references) do
    if index == 1 and not row.is_baseline then
      traces[1] = charts.box(x.low, x.high, row.low, row.high, script.MUTED, 0.1)
    end
    traces[#traces + 1] = { style = "line", colour = index == 1 and script.INK or script.MUTED,
      weight = 1, dash = REFERENCE_DASHES[index], key = row.model,
      aside = tables.interval(row).text, rows = { { x.low, row.mean }, { x.high, row.mean } } }
  end
  return traces
end

---The parameter with most values lies along the axis.
---@param run foschia.RunFolder
---@param sweep foschia.RecordedSweep
---@param references table[]
---@return foschia.Panel[]
local function panels_of(run, sweep, references)
  local along, points = 1, {}
  for at, axis in ipairs(sweep.axes) do
    along = #axis.values >= #sweep.axes[along].values and at or along
  end
  local parameter = sweep.axes[along].parameter
  local x, places = axis_of(sweep.axes[along].values, parameter)
  for _, point in ipairs(sweep.points) do
    local others = lists.map(point.values, function(value, at)
      return sweep.axes[at].parameter .. "=" .. value
    end)
    table.remove(others, along)
    local score =
      run:rows("estimates", { model = point.model, solution = "chosen", metric = run.main })[1]
    points[#points + 1] =
      score and { score = score, x = places[point.values[along]], line = table.concat(others, " ") }
  end
  local lines, title = query.grouped_by(points, "line"), ("Sweep " .. sweep.name):match ".*%S"
  local y = charts.interval_axis(lists.join(query.column(points, "score"), lists.map(references,
    function(row) return row.is_baseline and { mean = row.mean } or row end)), run.main_title)
  local position = lists.positions(lines)
  return charts.dealt(#lines <= MOST_LINES and lines or {}, title, function(own)
    local traces = {}
    for at, line in ipairs(own) do
      local shift = (at - (#own + 1) / 2) * 0.012 * (x.high - x.low) -- parts their whiskers
      local bounds = lists.map(line, function(point)
        local score = point.score
        return { point.x + shift, score.low, score.high, score.mean }
      end)
      table.sort(bounds, function(a, b) return a[1] < b[1] end)
      local rows = lists.map(bounds, function(row) return { row[1], row[4] } end)
      local curve, marks =
        charts.series(position[line], rows, rows, line[1].line:match ".+" or "the sweep")
      traces = lists.join({ charts.whiskers(bounds, curve.colour) }, traces, { curve, marks })
    end
    return { x = x, y = y, height = HEIGHT, traces = lists.join(levels(references, x), traces),
      summary = ("Test %s against %s"):format(run.outcome.main, parameter) }
  end)
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local references = lists.filter(
    run:beside_baselines("estimates", { solution = "chosen", metric = run.main }),
    function(row) return row.is_baseline or not run:rows("sweep", { model = row.model })[1] end)
  local baselines = query.where(references, "is_baseline", true)
  local others = lists.filter(references, function(row) return not row.is_baseline end)
  references = lists.join({ table.unpack(others, 1, MOST_REFERENCES - #baselines) }, baselines)
  page:section "Sweep"
  page:figure { name = "sweep",
    panels = lists.join(table.unpack(lists.map(sweeps.of(run), function(sweep)
      return panels_of(run, sweep, references)
    end))),
    caption = ("Test %s at each point of the sweep, with 95%% intervals. Level lines are the "
      .. "references%s."):format(run.outcome.main,
      others[1] and ", and the band is the interval of " .. others[1].model or "") }
end

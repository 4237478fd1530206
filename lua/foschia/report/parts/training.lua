-- How the models came about: learning curves, tuning and sweeps.
local charts = require "foschia.report.charts"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local script = require "foschia.report.script"
local words = require "foschia.base.words"

local MOST_CURVES = 10 -- of a model
local HEIGHT = 190

---@param title string
---@param states table[] of a network's fits
---@return foschia.Panel
local function learning_curves(title, states)
  local traces, kept = {}, {}
  for number, state in ipairs(states) do
    for index, side in ipairs { { "loss", "training" }, { "validation_loss", "validation" } } do
      local rows = lists.map(state.history, function(epoch, at) return { at, epoch[side[1]] } end)
      traces[#traces + 1] = { style = #rows > 1 and "line" or "points", rows = rows, weight = 1.2,
        colour = charts.colour(index), opacity = 0.75,
        key = number == 1 and words.is_defined(rows[1][2]) and side[2] or nil }
    end
    local best = state.history[state.kept_epoch]
    kept[#kept + 1] = best and { state.kept_epoch, best.validation_loss or best.loss }
  end
  traces[#traces + 1] = { style = "points", colour = script.MUTED, weight = 0.6, rows = kept,
    key = "kept" }
  return { title = title, height = HEIGHT, traces = traces,
    x = charts.axis(lists.join({ 0 }, charts.values(traces, 1)), "Epoch", 1),
    y = charts.axis(lists.join({ 0 }, charts.values(traces, 2)), "Loss"),
    summary = ("Training and validation loss of %s by epoch, for %s"):format(title,
      words.counted(#states, "fit")) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_learning(run, page)
  local panels = {}
  for _, subject in ipairs(run:detailed()) do
    local fits =
      run:state(subject.fits[1]).history and { table.unpack(subject.fits, 1, MOST_CURVES) }
    local states = lists.filter(lists.map(fits or {}, function(fit) return run:state(fit) end),
      function(state) return state.history and state.history[1] end)
    panels[#panels + 1] = states[1] and learning_curves(subject.title, states)
  end
  page:section "Learning curves"
  page:figure { name = "learning curves", panels = panels,
    caption = ("Loss after each epoch, for up to %d fits. Validation rows come from the training "
      .. "rows, and a dot marks the epoch whose weights were kept."):format(MOST_CURVES) }
end

---The main score along a number, as a line in a band of intervals.
---@param run foschia.RunFolder
---@param label string
---@param points { x: number, row: table }[]
---@return foschia.Panel
local function along(run, label, points)
  table.sort(points, function(a, b) return a.x < b.x end)
  local colour = charts.colour(1)
  local rows = lists.map(points, function(point) return { point.x, point.row.mean } end)
  local band = lists.map(points, function(at) return { at.x, at.row.low, at.row.high } end)
  local traces = { { style = "band", colour = colour, opacity = 0.1, rows = band },
    { style = "line", colour = colour, rows = rows },
    { style = "points", colour = colour, rows = rows, weight = 0.6 } }
  return { title = "Sweep", x = charts.axis(charts.values(traces, 1), label), height = HEIGHT,
    y = charts.axis(lists.join(charts.values({ traces[1] }, 3), charts.values(traces, 2)),
      "Test " .. run.outcome.main),
    traces = traces, summary = ("Test %s against %s"):format(run.outcome.main, label) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_sweep(run, page)
  local rows = run:rows "sweep"
  if #query.values(rows, "parameter") ~= 1 or #query.values(rows, "value") < #rows then
    return
  end
  local points = {}
  for _, row in ipairs(rows) do
    local estimate =
      run:rows("estimates", { model = row.model, solution = "chosen", metric = run.main })[1]
    points[#points + 1] =
      estimate and tonumber(row.value) and { x = tonumber(row.value), row = estimate }
  end
  page:section "Sweep"
  page:figure { name = "sweep",
    panels = { #points == #rows and along(run, rows[1].parameter, points) or nil },
    caption = ("Test %s at each value, with 95%% intervals."):format(run.outcome.main) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
return function(run, page, found)
  if not run.datasets[2] then
    add_learning(run, page)
    add_sweep(run, page)
  end
  page:section "Tuning"
  page:show(found.topics.tuning)
end

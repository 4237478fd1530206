-- Pareto fronts of the main score against size, with the solutions First, Median and Last.
-- The models of one data set share their axes.
local charts = require "foschia.report.charts"
local estimates = require "foschia.report.estimates"
local lists = require "foschia.base.lists"
local plain = require "foschia.base.plain"
local query = require "foschia.base.query"
local words = require "foschia.base.words"

local SOLUTIONS = { "first", "median", "last" }
local MOST_FRONTS = 50 -- in a panel
local HEIGHT = 240 -- pixels

---@class foschia.MeanSolution
---@field name string
---@field conditions number
---@field train number
---@field test number
---@field interval number[]? its size, and the bounds of its test score

---@class foschia.ModelFronts
---@field dataset string
---@field subject foschia.Subject
---@field fronts table[][] each fit's rows of fronts.csv, from First to Last
---@field means foschia.MeanSolution[] from First to Last

---@param fronts table[][]
---@param column string of the score on the training rows
---@return foschia.Trace[] one for each fit
local function each_front(fronts, column)
  return lists.map({ table.unpack(fronts, 1, MOST_FRONTS) }, function(front, index)
    return { style = "line", colour = "#8793a1", weight = 1, opacity = #fronts > 12 and 0.35 or 0.7,
      key = index == 1 and "each fit's training front" or nil,
      rows = lists.map(front, function(row) return { row.conditions, row[column] } end) }
  end)
end

---At each size, the mean over the fits of the score of their best rule base within that size. It
---starts where every fit has one.
---@param fronts table[][]
---@param column string of the score on the training rows
---@return number[][] steps from the largest size
local function mean_front(fronts, column)
  local sizes, steps, best = {}, {}, {}
  for _, front in ipairs(fronts) do
    table.move(query.column(front, "conditions"), 1, #front, #sizes + 1, sizes)
  end
  sizes = lists.distinct(sizes)
  table.sort(sizes, function(a, b) return a > b end)
  for index, size in ipairs(sizes) do
    local within = {}
    for fit, front in ipairs(fronts) do
      local at = best[fit] or 1
      while front[at] and front[at].conditions > size do
        at = at + 1
      end
      if not front[at] then
        return steps
      end
      best[fit], within[fit] = at, front[at]
    end
    local score = estimates.mean(within, column)
    steps[#steps + 1] = index > 1 and { sizes[index - 1], score } or nil
    steps[#steps + 1] = { size, score }
  end
  return steps
end

---@param means foschia.MeanSolution[]
---@param side "train"|"test"
---@return number[][]
local function points_of(means, side)
  return lists.map(means, function(mean) return { mean.conditions, mean[side] } end)
end

---@param means foschia.MeanSolution[]
---@return number[][]
local function intervals_of(means)
  return query.values(means, "interval")
end

---Each name hangs below its test point, and lower still if the one before is in its way.
---@param means foschia.MeanSolution[] from the largest
---@param x foschia.Axis
---@param y foschia.Axis
---@return foschia.Label[]
local function names(means, x, y)
  local labels, width = {}, x.high - x.low
  for index, mean in ipairs(means) do
    local before = labels[index - 1]
    local is_crowded = before and before.x - mean.conditions < 0.2 * width
      and math.abs(before.y - mean.test) < 0.06 * (y.high - y.low)
    labels[index] = { text = mean.name, x = mean.conditions, y = mean.test, right = 5,
      up = is_crowded and before.up - 13 or -12,
      align = mean.conditions > x.low + 0.85 * width and "right" or "left" }
  end
  return labels
end

---@param run foschia.RunFolder
---@param models foschia.ModelFronts[]
---@return string
local function summary_of(run, models)
  return table.concat(lists.map(models, function(model)
    return ("Pareto fronts of %s. %s"):format(model.subject.title,
      table.concat(lists.map(model.means, function(mean)
        return ("%s: %.1f conditions, test %s %.3f"):format(mean.name, mean.conditions,
          run.outcome.main, mean.test)
      end), "; "))
  end), ". ")
end

---Gives panels the same axes, which hold all that they draw.
---@param run foschia.RunFolder
---@param panels table[] that lack only their axes and height
---@return foschia.Panel[] panels
local function with_axes(run, panels)
  local traces = lists.join(table.unpack(query.column(panels, "traces")))
  for _, panel in ipairs(panels) do
    panel.x = charts.axis(lists.join({ 0 }, charts.values(traces, 1)), "Conditions in all rules", 1)
    panel.y, panel.height = charts.axis(charts.values(traces, 2), run.main_title), HEIGHT
  end
  return panels
end

---@param run foschia.RunFolder
---@param model foschia.ModelFronts
---@return foschia.Panel[]
local function own_panel(run, model)
  local traces = each_front(model.fronts, "train_" .. run.outcome.main)
  traces[#traces + 1] = charts.whiskers(intervals_of(model.means), charts.colour(2))
  for index, side in ipairs { "train", "test" } do
    local rows = points_of(model.means, side)
    traces = lists.join(traces,
      { charts.series(index, rows, rows, side == "test" and "test" or "training") })
  end
  local panel = with_axes(run,
    { { title = model.subject.title, traces = traces, summary = summary_of(run, { model }) } })[1]
  -- Room for the names, which hang below their points.
  local y, lowest = panel.y, math.min(table.unpack(query.values(model.means, "test")))
  y.low = math.min(y.low, lowest - 0.15 * (y.high - y.low))
  panel.labels = names(model.means, panel.x, y)
  return { panel }
end

---Every fit's front would be a tangle here, so each model shows its mean front.
---@param run foschia.RunFolder
---@param models foschia.ModelFronts[] of one data set
---@return foschia.Panel[]
local function shared_panels(run, models)
  local rows_on = {
    Training = function(model) return mean_front(model.fronts, "train_" .. run.outcome.main) end,
    Test = function(model) return points_of(model.means, "test") end,
  }
  local panels = lists.map({ "Training", "Test" }, function(side)
    local title = run.datasets[2] and ("%s: %s"):format(side, models[1].dataset) or side
    return charts.dealt(models, title, function(own)
      local traces = {}
      for _, model in ipairs(own) do
        local rows = rows_on[side](model)
        local line, marks = charts.series(model.subject.position, rows,
          side == "Test" and rows or { rows[1], rows[#rows] }, model.subject.model)
        traces = lists.join(
          side == "Test" and { charts.whiskers(intervals_of(model.means), line.colour) }, traces,
          { line, marks })
      end
      return { traces = traces, summary = side .. ". " .. summary_of(run, own) }
    end, rows_on[side])
  end)
  return with_axes(run, lists.join(table.unpack(panels)))
end

---@param run foschia.RunFolder
---@param models foschia.ModelFronts[]
---@return foschia.Figure
local function figure_of(run, models)
  local main, groups = run.outcome.main, query.grouped_by(models, "dataset")
  local is_shared = #groups < #models
  local caption = is_shared
    and "Pareto fronts, on the same axes. Training: the mean %s of the fits' best rule bases \z
      within each size, up to the largest that any fit found. Test: the mean size and %s of \z
      First, Median and Last, from right to left."
    or "Pareto fronts, and the mean size and %s of First, Median and Last. The gap between \z
      training and test %s shows how much a size overfits."
  return { name = "fronts", columns = is_shared and 2 or nil,
    caption = caption:format(main, main) .. " Whiskers are 95% intervals.",
    panels = lists.join(table.unpack(lists.map(groups, function(group)
      return is_shared and shared_panels(run, group) or own_panel(run, group[1])
    end))) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local models, lines, main = {}, {}, run.outcome.main
  for _, subject in ipairs(run:detailed()) do
    local own, means = { dataset = subject.dataset, model = subject.model }, {}
    local results = run:rows("results", own)
    for _, solution in ipairs(SOLUTIONS) do
      local rows = query.where(results, "solution", solution)
      if rows[1] then
        local name = words.capitalised(solution)
        lines[#lines + 1] = lists.join({ subject.title, name }, estimates.sizes(run, rows))
        local size, score = estimates.mean(rows, "conditions"), run:rows("estimates",
          plain.merged(own, { solution = solution, metric = run.main }))[1]
        means[#means + 1] = { name = name, conditions = size,
          interval = score and { size, score.low, score.high },
          train = estimates.mean(rows, "train_" .. main), test = estimates.mean(rows, run.main) }
      end
    end
    if means[1] and words.is_defined(means[1].test) then
      local points = run:rows("fronts", own)
      local fits = lists.map(points, function(row) return row.fold .. "\0" .. row.trial end)
      models[#models + 1] = { dataset = subject.dataset, subject = subject, means = means,
        fronts = query.grouped(points, fits) }
    end
  end
  if not lines[1] then
    return
  end
  page:section(run.main_title .. " against size")
  page:say "Each fit finds a Pareto front: rule bases of which none is both smaller and more \z
    accurate than another. First is the most accurate on the training rows, Last is the smallest, \z
    and Median lies halfway along the front."
  page:figure(figure_of(run, models))
  page:table { name = "fronts", rows = lines,
    caption = run.main_title .. " and size of First, Median and Last: mean ± SD over the fits.",
    header = lists.join({ "Model", "Solution" }, estimates.SIZES) }
end

-- Pareto fronts of the main score against size, with the solutions First, Median and Last.
-- The models of one data set share a panel.
local charts = require "foschia.report.charts"
local estimates = require "foschia.report.estimates"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local script = require "foschia.report.script"
local words = require "foschia.base.words"

local SOLUTIONS = { "first", "median", "last" }
local MOST_FRONTS = 50 -- in a panel

---@alias foschia.MeanSolution { name: string, conditions: number, train: number, test: number }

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
---@param title string?
---@param models foschia.ModelFronts[]
---@param traces foschia.Trace[]
---@param height number
---@return foschia.Panel
local function panel_of(run, title, models, traces, height)
  local told = lists.map(models, function(model)
    return ("Pareto fronts of %s. %s"):format(model.subject.title,
      table.concat(lists.map(model.means, function(mean)
        return ("%s: %.1f conditions, test %s %.3f"):format(mean.name, mean.conditions,
          run.outcome.main, mean.test)
      end), "; "))
  end)
  return { title = title, height = height, traces = traces, summary = table.concat(told, ". "),
    x = charts.axis(lists.join({ 0 }, charts.values(traces, 1)), "Conditions in all rules", 1),
    y = charts.axis(charts.values(traces, 2), run.main_title) }
end

---@param run foschia.RunFolder
---@param model foschia.ModelFronts
---@return foschia.Panel
local function own_panel(run, model)
  local traces = each_front(model.fronts, "train_" .. run.outcome.main)
  for index, side in ipairs { "train", "test" } do
    local rows, colour = points_of(model.means, side), charts.colour(index)
    traces[#traces + 1] = { style = "line", colour = colour, rows = rows }
    traces[#traces + 1] = { style = "points", colour = colour, rows = rows,
      shape = charts.shape(index), key = side == "test" and "test" or "training" }
  end
  local panel = panel_of(run, model.subject.title, { model }, traces, 210)
  -- Room for the names, which hang below their points.
  local y, lowest = panel.y, math.min(table.unpack(query.values(model.means, "test")))
  y.low = math.min(y.low, lowest - 0.15 * (y.high - y.low))
  panel.labels = names(model.means, panel.x, y)
  return panel
end

---Every fit's front would be a tangle here, so each model shows its mean front.
---@param run foschia.RunFolder
---@param models foschia.ModelFronts[] of one data set
---@return foschia.Panel
local function shared_panel(run, models)
  local lines, marks = {}, {}
  for _, model in ipairs(models) do
    local position = model.subject.position
    local colour, test = charts.colour(position), points_of(model.means, "test")
    local steps = mean_front(model.fronts, "train_" .. run.outcome.main)
    lines[#lines + 1] = { style = "line", colour = colour, rows = steps, weight = 1.4 }
    lines[#lines + 1] = { style = "line", colour = colour, rows = test, weight = 1, dashed = true }
    marks[#marks + 1] = { style = "points", colour = colour, rows = { steps[1] },
      shape = charts.shape(position, true) }
    marks[#marks + 1] = { style = "points", colour = colour, rows = test,
      shape = charts.shape(position), key = model.subject.model }
  end
  local legend = {
    { style = "line", colour = script.MUTED, rows = {}, weight = 1.4, key = "training" },
    { style = "line", colour = script.MUTED, rows = {}, weight = 1, dashed = true, key = "test" },
  }
  return panel_of(run, run.datasets[2] and models[1].dataset, models,
    lists.join(legend, lines, marks), 280)
end

---@param run foschia.RunFolder
---@param models foschia.ModelFronts[]
---@return foschia.Figure
local function figure_of(run, models)
  local main, groups = run.outcome.main, query.grouped_by(models, "dataset")
  local is_shared = #groups < #models
  local caption = is_shared
    and "Pareto fronts. A solid line is the mean training %s of the fits' best rule bases within \z
      each size, and ends at the largest that any fit found. A dashed line joins the mean size \z
      and test %s of First, Median and Last, from right to left."
    or "Pareto fronts, and the mean size and %s of First, Median and Last. The gap between \z
      training and test %s shows how much a size overfits."
  return { name = "fronts", caption = caption:format(main, main),
    panels = lists.map(groups, function(group)
      return is_shared and shared_panel(run, group) or own_panel(run, group[1])
    end) }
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
        means[#means + 1] = { name = name, conditions = estimates.mean(rows, "conditions"),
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

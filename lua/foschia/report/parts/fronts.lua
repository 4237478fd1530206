-- Pareto fronts of the main score against size, with the solutions First, Median and Last.
local charts = require "foschia.report.charts"
local estimates = require "foschia.report.estimates"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local words = require "foschia.base.words"

local SOLUTIONS = { "first", "median", "last" }
local MOST_FRONTS = 50 -- in a panel

---@param points table[] rows of fronts.csv
---@param column string of the score on the training rows
---@return foschia.Trace[] one for each fit
local function each_front(points, column)
  local fronts =
    query.grouped(points, lists.map(points, function(row) return row.fold .. "\0" .. row.trial end))
  return lists.map({ table.unpack(fronts, 1, MOST_FRONTS) }, function(front, index)
    return { style = "line", colour = "#8793a1", weight = 1, opacity = #fronts > 12 and 0.35 or 0.7,
      key = index == 1 and "each fit's training front" or nil,
      rows = lists.map(front, function(row) return { row.conditions, row[column] } end) }
  end)
end

---@alias foschia.MeanSolution { name: string, conditions: number, train: number, test: number }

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
---@param title string
---@param points table[]
---@param means foschia.MeanSolution[]
---@return foschia.Panel
local function panel_of(run, title, points, means)
  local main = run.outcome.main
  local traces = each_front(points, "train_" .. main)
  for index, side in ipairs { "train", "test" } do
    local rows = lists.map(means, function(mean) return { mean.conditions, mean[side] } end)
    local colour = charts.colour(index)
    traces[#traces + 1] = { style = "line", colour = colour, rows = rows }
    traces[#traces + 1] = { style = "points", colour = colour, rows = rows, shape = 9 - 2 * index,
      key = side == "test" and "test" or "training" }
  end
  local x = charts.axis(lists.join({ 0 }, charts.values(traces, 1)), "Conditions in all rules", 1)
  local y = charts.axis(charts.values(traces, 2), run.main_title)
  -- Room for the names, which hang below their points.
  local lowest = math.min(table.unpack(query.values(means, "test")))
  y.low = math.min(y.low, lowest - 0.15 * (y.high - y.low))
  local told = lists.map(means, function(mean)
    return ("%s: %.1f conditions, test %s %.3f"):format(mean.name, mean.conditions, main, mean.test)
  end)
  return { title = title, x = x, y = y, height = 210, traces = traces, labels = names(means, x, y),
    summary = ("Pareto fronts of %s. %s"):format(title, table.concat(told, "; ")) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local panels, lines, main = {}, {}, run.outcome.main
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
    if means[1] then
      panels[#panels + 1] = panel_of(run, subject.title, run:rows("fronts", own), means)
    end
  end
  if not lines[1] then
    return
  end
  page:section(run.main_title .. " against size")
  page:say "Each fit finds a Pareto front: rule bases of which none is both smaller and more \z
    accurate than another. First is the most accurate on the training rows, Last is the smallest, \z
    and Median lies halfway along the front."
  page:figure { name = "fronts", panels = panels,
    caption = ("Pareto fronts, and the mean size and %s of First, Median and Last. The gap "
      .. "between training and test %s shows how much a size overfits."):format(main, main) }
  page:table { name = "fronts", rows = lines,
    caption = run.main_title .. " and size of First, Median and Last: mean ± SD over the fits.",
    header = lists.join({ "Model", "Solution" }, estimates.SIZES) }
end

-- Differences between models with their intervals, and over many data sets their ranks.
local charts = require "foschia.report.charts"
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local plain = require "foschia.base.plain"
local query = require "foschia.base.query"
local script = require "foschia.report.script"
local verdicts = require "foschia.report.verdicts"

local NAME_ROW, NAME_LINE, NAME_WIDTH, BAR_ROW = 22, 13, 170, 8 -- pixels
local MOST_PAIRS = 15 -- that are all drawn

---The longest runs of neighbours in rank of which no two differ.
---@param ordered table[]
---@param tests table[]
---@return integer[][] runs their first and last positions
local function cliques(ordered, tests)
  ---@param first integer
  ---@param candidate integer
  ---@return boolean
  local function joins(first, candidate)
    for member = first, candidate - 1 do
      local test = verdicts.between(tests, ordered[member].model, ordered[candidate].model)
      if test and multiplicity.is_detectable(test) then
        return false
      end
    end
    return true
  end
  local found, reached = {}, 0
  for first = 1, #ordered do
    local last = first
    while last < #ordered and joins(first, last + 1) do
      last = last + 1
    end
    found[#found + 1] = last > first and last > reached and { first, last } or nil
    reached = math.max(reached, last)
  end
  return found
end

---Demšar's diagram: an axis of ranks, a stem from each model's rank to its name, and bars that tie
---those alike. The vertical unit is the pixel, down from the axis.
---@param ordered table[]
---@param tests table[]
---@param metric string in words
---@return foschia.Panel
local function critical_difference(ordered, tests, metric)
  local count, bars, longest = #ordered, cliques(ordered, tests), 0
  local row_height = NAME_ROW
  local names = lists.map(ordered, function(row)
    local lines = script.wrapped(("%s (%.2f)"):format(row.model, row.mean_rank), NAME_WIDTH)
    for _, line in ipairs(lines) do
      longest = math.max(longest, math.ceil(script.length_of(line)))
    end
    row_height = math.max(row_height, NAME_ROW + NAME_LINE * (#lines - 1))
    return lines
  end)
  local for_names, names_top = longest + 6, BAR_ROW * #bars + row_height + 6
  local rank_a_pixel = (count - 1) / (script.WIDTH - 40 - for_names)
  local x = { low = 1 - for_names * rank_a_pixel, high = count + 8 * rank_a_pixel }
  local traces =
    { { style = "line", colour = script.INK, weight = 1, rows = { { 1, 0 }, { count, 0 } } } }
  local labels = {}
  for rank = 1, count, math.ceil(count / 8) do
    table.insert(traces, { style = "line", colour = script.INK, weight = 1,
      rows = { { rank, 0 }, { rank, 4 } } })
    table.insert(labels, { text = tostring(rank), x = rank, y = 13, align = "center",
      colour = script.MUTED })
  end
  for position, row in ipairs(ordered) do
    local y = -names_top - row_height * (position - 1)
    table.insert(traces, { style = "line", colour = script.MUTED, weight = 1,
      rows = { { row.mean_rank, 0 }, { row.mean_rank, y }, { x.low, y } } })
    for number, line in ipairs(names[position]) do
      table.insert(labels,
        { text = line, x = x.low, y = y, up = 8 + NAME_LINE * (#names[position] - number) })
    end
  end
  for index, bar in ipairs(bars) do
    local y, reach = -BAR_ROW * index - 2, 3 * rank_a_pixel
    table.insert(traces, { style = "line", colour = charts.colour(1), weight = 4, rows = {
      { ordered[bar[1]].mean_rank - reach, y }, { ordered[bar[2]].mean_rank + reach, y } } })
  end
  local y = { low = -names_top - row_height * (count - 1) - 2, high = 20 }
  return { title = ("Mean rank by %s (1 is best)"):format(metric), x = x, y = y,
    height = y.high - y.low, margins = { bottom = 4 }, traces = traces, labels = labels,
    summary = "Critical-difference diagram. From the best: " .. table.concat(lists.map(ordered,
      function(row) return ("%s %.2f"):format(row.model, row.mean_rank) end), ", ") }
end

---Each other model minus one.
---@param rows table[] differences
---@param model string
---@return table[]
local function against(rows, model)
  local own = lists.filter(rows, function(row) return row.first == model or row.second == model end)
  return lists.map(own, function(row)
    return plain.merged(row, row.second == model and { name = row.first }
      or { name = row.second, difference = -row.difference, low = -row.high, high = -row.low })
  end)
end

---Of many pairs, only those with one model: a planned one, or else the first that has most pairs.
---@param run foschia.RunFolder
---@param page foschia.Page
---@param rows table[]
local function draw_differences(run, page, rows)
  local main, subject = query.where(rows, "metric", run.main), "The first model minus the second"
  if #main > MOST_PAIRS then
    local pairs_of =
      lists.tally(lists.join(query.column(main, "first"), query.column(main, "second")))
    local model = main[1].first
    for _, other in ipairs(run:models()) do
      model = (pairs_of[other] or 0) > pairs_of[model] and other or model
    end
    model = (query.where(main, "is_planned", true)[1] or {}).second or model
    rows, subject = against(rows, model), "Each model minus " .. model
  end
  page:figure { name = "differences", panels = estimates.panels(rows, run.phrases.drawn),
    caption = subject .. ", with 95% intervals. The upright stroke marks no difference; a "
      .. "detectable one is filled and orange"
      .. (run.datasets[2] and ", by Wilcoxon's test" or "")
      .. (main[2] and ". That allows for the number of pairs, and the intervals do not." or ".") }
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
return function(run, page, found)
  if design.is_untested(run) and run.test then
    run, found = run.test --[[@as foschia.RunFolder]], found.test --[[@as foschia.Findings]]
  end
  local rows = lists.filter(run:differences "comparison", estimates.is_shown)
  if not rows[1] then
    return
  end
  page:section "Differences"
  if not run.datasets[2] then
    page:say("Models share their folds and seeds, so each difference is paired. %s The intervals "
      .. "are not adjusted, and nothing is for the number of metrics: go by the one that was "
      .. "chosen beforehand.", design.multiplicity(run))
  elseif found.topics.ranks[1] then
    page:say "The unit is the data set."
    local ordered = run:scores "ranks"
    page:figure { name = "critical difference",
      panels = { critical_difference(ordered, run:scores "tests", run.outcome.main) },
      caption = "Critical-difference diagram. A bar joins models of which no two differ by "
        .. "Wilcoxon's signed-rank test, with Holm's correction, at 0.05." }
    page:show(found.topics.ranks)
  end
  draw_differences(run, page, rows)
  page:show(found.topics.differences)
  page:show(found.topics.patient_differences)
end

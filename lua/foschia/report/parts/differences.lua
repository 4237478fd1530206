-- Differences between models with their intervals, and over many data sets their ranks.
local charts = require "foschia.report.charts"
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local script = require "foschia.report.script"
local tables = require "foschia.report.tables"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

local DRAWN = { "test_accuracy", "balanced_accuracy", "auc" }
local NAME_ROW, BAR_ROW = 22, 8 -- pixels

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
---@return foschia.Panel
local function critical_difference(ordered, tests)
  local count, bars, longest = #ordered, cliques(ordered, tests), 0
  local names = lists.map(ordered, function(row)
    local name = ("%s (%.2f)"):format(words.shortened(row.model, 22), row.mean_rank)
    longest = math.max(longest, math.ceil(script.length_of(name)))
    return name
  end)
  local for_names, names_top = longest + 6, BAR_ROW * #bars + 28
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
    local y = -names_top - NAME_ROW * (position - 1)
    table.insert(traces, { style = "line", colour = script.MUTED, weight = 1,
      rows = { { row.mean_rank, 0 }, { row.mean_rank, y }, { x.low, y } } })
    table.insert(labels, { text = names[position], x = x.low, y = y, up = 8 })
  end
  for index, bar in ipairs(bars) do
    local y, reach = -BAR_ROW * index - 2, 3 * rank_a_pixel
    table.insert(traces, { style = "line", colour = charts.colour(1), weight = 4, rows = {
      { ordered[bar[1]].mean_rank - reach, y }, { ordered[bar[2]].mean_rank + reach, y } } })
  end
  local y = { low = -names_top - NAME_ROW * (count - 1) - 2, high = 20 }
  return { title = "Mean rank by accuracy (1 is best)", x = x, y = y, height = y.high - y.low,
    margins = { bottom = 4 }, traces = traces, labels = labels,
    summary = "Critical-difference diagram. From the best: " .. table.concat(lists.map(ordered,
      function(row) return ("%s %.2f"):format(row.model, row.mean_rank) end), ", ") }
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param rows table[] of comparison.csv, which gain their leader
local function add_ranks(run, page, rows)
  for _, row in ipairs(rows) do
    row.leader = verdicts.leader(run, row)
  end
  local ordered = verdicts.ordered(run:rows("ranks", verdicts.ACCURACY), "mean_rank", -1)
  local tests = run:rows("tests", verdicts.ACCURACY)
  local friedman = lists.filter(tests, function(row) return row.test == "friedman" end)[1]
  if not friedman then
    return
  end
  page:say("The unit is the data set. Friedman's test that all models rank alike gives χ² = %s, "
    .. "p %s.%s", words.number("%.2f", friedman.statistic),
    tables.p_value(friedman.p).text:gsub("^%d", "= %0"):gsub("^<", "< "),
    #run.datasets < 6 and " Fewer than six data sets cannot show a difference of two models." or "")
  page:figure { name = "critical difference", panels = { critical_difference(ordered, tests) },
    caption = "Critical-difference diagram. A bar joins models of which no two differ by "
      .. "Wilcoxon's signed-rank test, with Holm's correction, at 0.05." }
  page:table { name = "ranks", header = { "Model", "Mean accuracy", "Mean rank" },
    caption = "Ranks by test accuracy over the data sets.",
    rows = lists.map(ordered, function(row)
      return { row.model, tables.number(row.mean), tables.number(row.mean_rank, "%.2f") }
    end) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local rows = lists.filter(run:differences "comparison", function(row)
    return row.solution == "chosen" or row.solution == "front"
  end)
  if not rows[1] then
    return
  end
  page:section "Differences"
  if run.datasets[2] then
    add_ranks(run, page, rows)
  else
    page:say("Models share their folds and seeds, so each difference is paired. %s The intervals "
      .. "are not adjusted, and nothing is for the number of metrics: go by the one that was "
      .. "chosen beforehand.", design.multiplicity(run))
  end
  page:figure { name = "differences", panels = estimates.panels(rows, DRAWN),
    caption = "The first model minus the second, with 95% intervals. The upright stroke marks no "
      .. "difference; a detectable one is orange"
      .. (run.datasets[2] and ", by Wilcoxon's test." or ".") }
  local leading = run.datasets[2] and "test_accuracy" or run:headline().metric
  local name = words.metric(leading):lower()
  ---@param row table
  ---@return boolean
  local function is_leading(row)
    return row.metric == leading
  end
  page:table(estimates.differences("differences",
    ("Differences in test %s, with 95%% intervals."):format(name), lists.filter(rows, is_leading)))
  page:table(estimates.differences("differences by patient",
    ("Differences in %s with one prediction for each patient, with 95%% intervals."):format(name),
    design.has_patient_results(run)
      and run:differences("patient_comparison", { solution = "chosen", metric = leading }) or {}))
  page:folded("Differences in the other metrics", page:captioned(estimates.differences(
    "other differences", "Differences in the other metrics, with 95% intervals.",
    lists.filter(rows, function(row) return not is_leading(row) end))))
end

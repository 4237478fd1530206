-- Rows of results, estimates and comparisons, as tables and panels.
local charts = require "foschia.report.charts"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local query = require "foschia.base.query"
local sample = require "foschia.statistics.sample"
local script = require "foschia.report.script"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local estimates = {}

local MOST_ITEMS = 64 -- in a panel

estimates.SIZES = { "Training", "Test", "Rules", "Conditions", "Features", "Parameters" }

---@param run foschia.RunFolder
---@param results table[] rows of results.csv
---@return foschia.NumberCell[] cells under `SIZES`
function estimates.sizes(run, results)
  return lists.map({ { "train_" .. run.outcome.main, "%.3f" }, { run.main, "%.3f" },
    { "rules", "%.1f" }, { "conditions", "%.1f" }, { "features", "%.1f" }, { "parameters", "%.0f" },
  }, function(column) return tables.spread(results, column[1], column[2]) end)
end

---@param row table
---@return boolean is_shown whether it is about a chosen solution, or a whole front
function estimates.is_shown(row)
  return row.solution == "chosen" or row.solution == "front"
end

---@param leading string a metric
---@param rows table[] with `metric`
---@return table[] rows with those of that metric first, unless it is the one that they start with
function estimates.led_by(leading, rows)
  if not rows[1] or rows[1].metric == leading then
    return rows
  end
  return lists.join(query.where(rows, "metric", leading),
    lists.filter(rows, function(row) return row.metric ~= leading end))
end

---@param rows table[]
---@param column string
---@return number
function estimates.mean(rows, column)
  return sample.mean(query.column(rows, column))
end

---A line for each value of `down`, and a column for each value of `across`.
---@param rows table[]
---@param down string
---@param across string
---@param shown table with a name and a caption; it gains the rest
---@param cell (fun(row: table): foschia.NumberCell)? by default, the row's interval
---@return foschia.FoundTable shown
function estimates.pivot(rows, down, across, shown, cell)
  local columns = query.values(rows, across)
  shown.header =
    lists.join({ down == "dataset" and "Data set" or words.capitalised(down) }, columns)
  shown.rows = lists.map(query.grouped_by(rows, down), function(line)
    local at = lists.positions(query.column(line, across))
    return lists.join({ line[1][down] }, lists.map(columns, function(value)
      return (cell or tables.interval)(line[at[value]] or {})
    end))
  end)
  shown.metric_column = ({ [down] = 1, [across] = 0 }).metric
  return shown
end

---The same models on grouped folds and on the data's own split.
---@param outcome foschia.Outcome
---@param grouped table[] estimates, beside the baselines'
---@param own table[] likewise
---@param leaks integer the patients or images on both sides of the data's own split
---@return foschia.Finding[]
function estimates.by_split(outcome, grouped, own, leaks)
  local rows = {}
  for side, split in ipairs { "Grouped folds", "The data's own split" } do
    for _, row in ipairs(side == 1 and grouped or own) do
      if row.solution == "chosen" and row.metric == "test_" .. outcome.main then
        table.insert(rows, setmetatable({ split = split }, { __index = row }))
      end
    end
  end
  return { estimates.pivot(rows, "model", "split", { name = "splits",
    caption = ("Test %s under each split (95%% intervals)"):format(outcome.main) }),
    leaks > 0 and ("The data's own split leaks: it has %d of its patients or images on both sides, "
      .. "so its scores are too high."):format(leaks) or nil }
end

---A panel for each of some metrics that the rows have.
---@param rows table[] estimates or differences
---@param metrics string[]
---@return foschia.Panel[]
function estimates.panels(rows, metrics)
  local panels = {}
  for _, metric in ipairs(metrics) do
    local own = lists.filter(rows, function(row)
      return row.metric == metric and words.is_defined(row.difference or row.mean)
    end)
    panels[#panels + 1] = own[1] and #own <= MOST_ITEMS
      and charts.intervals(words.metric(metric), lists.map(own, function(row)
        if row.model then
          return { row = row, name = row.model, is_hollow = row.is_baseline,
            colour = row.is_baseline and script.MUTED or charts.colour(1) }
        end
        return charts.difference(row.name or ("%s − %s"):format(row.first, row.second), row,
          multiplicity.is_detectable(row))
      end)) or nil
  end
  return panels
end

---@param row table
---@param is_lower_better boolean?
---@return string
function estimates.verdict(row, is_lower_better)
  if row.leader then
    return multiplicity.verdict(row, row.leader, "ranks higher")
  elseif is_lower_better then
    return not words.is_defined(row.p_holm) and "too few cases to tell"
      or multiplicity.verdict(row, row.difference < 0 and row.first or row.second, "is better")
  end
  return multiplicity.verdict(row, row.difference > 0 and row.first or row.second, "is higher")
end

---@param name string
---@param caption string
---@param rows table[] of a comparison
---@param is_lower_better boolean? as for a distance
---@return foschia.FoundTable
function estimates.differences(name, caption, rows, is_lower_better)
  local other_pair = lists.find(rows, function(row)
    return not multiplicity.is_between(row, rows[1].first, rows[1].second)
  end)
  return { name = name, caption = caption, metric_column = 3,
    header = { "First", "Second", "Metric", "First minus second",
      other_pair and "p (Holm)" or "p", "Verdict" },
    rows = lists.map(rows, function(row)
      return { row.first, row.second, row.metric, tables.interval(row), tables.p_value(row.p_holm),
        estimates.verdict(row, is_lower_better) }
    end) }
end

return estimates

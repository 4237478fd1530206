-- Rows of results, estimates and comparisons, as tables and panels.
local charts = require "foschia.report.charts"
local folder = require "foschia.report.folder"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local sample = require "foschia.statistics.sample"
local script = require "foschia.report.script"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local estimates = {}

local MOST_ITEMS = 30 -- in a panel

estimates.SIZES = { "Training", "Test", "Rules", "Conditions", "Features", "Parameters" }

---@param results table[] rows of results.csv
---@return foschia.NumberCell[] cells under `SIZES`
function estimates.sizes(results)
  return lists.map({ { "train_accuracy", "%.3f" }, { "test_accuracy", "%.3f" }, { "rules", "%.1f" },
    { "conditions", "%.1f" }, { "features", "%.1f" }, { "parameters", "%.0f" } }, function(column)
    return tables.spread(results, column[1], column[2])
  end)
end

---@param rows table[]
---@param column string
---@return number
function estimates.mean(rows, column)
  return sample.mean(lists.map(rows, function(row) return row[column] end))
end

---A line for each value of `down`, and a column of intervals for each value of `across`.
---@param rows table[]
---@param down string
---@param across string
---@return string[] header
---@return table[] lines
function estimates.pivot(rows, down, across)
  ---@param column string
  ---@param value string
  ---@return string
  local function title(column, value)
    return column == "metric" and words.metric(value) or value
  end
  local columns = folder.values(rows, across)
  local lines = lists.map(folder.grouped(rows, function(row) return row[down] end), function(line)
    local at = lists.positions(lists.map(line, function(row) return row[across] end))
    return lists.join({ title(down, line[1][down]) },
      lists.map(columns, function(value) return tables.interval(line[at[value]]) end))
  end)
  return lists.join({ down == "dataset" and "Data set" or words.capitalised(down) },
    lists.map(columns, function(value) return title(across, value) end)), lines
end

---@param page foschia.Page
---@param name string
---@param caption string
---@param rows table[] with `model` and `metric`
function estimates.table(page, name, caption, rows)
  local is_tall = #folder.values(rows, "model") > #folder.values(rows, "metric")
  local header, lines =
    estimates.pivot(rows, is_tall and "model" or "metric", is_tall and "metric" or "model")
  page:table { name = name, caption = caption, header = header, rows = lines }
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
      and charts.intervals(words.metric(metric), lists.map(own, function(row, index)
        return { row = row, name = row.model or ("%s − %s"):format(row.first, row.second),
          colour = row.model and (row.is_baseline and script.MUTED or charts.colour(index))
            or multiplicity.is_detectable(row) and charts.NOTABLE or script.MUTED }
      end)) or nil
  end
  return panels
end

---@param row table
---@return string
local function verdict(row)
  if row.leader then
    return multiplicity.verdict(row, row.leader, "ranks higher")
  end
  return multiplicity.verdict(row, row.difference > 0 and row.first or row.second, "is higher")
end

---@param name string
---@param caption string
---@param rows table[] of a comparison
---@return foschia.ReportTable
function estimates.differences(name, caption, rows)
  local other_pair = lists.filter(rows, function(row)
    return not multiplicity.is_between(row, rows[1].first, rows[1].second)
  end)[1]
  return { name = name, caption = caption,
    header = { "First", "Second", "Metric", "First minus second",
      other_pair and "p (Holm)" or "p", "Verdict" },
    rows = lists.map(rows, function(row)
      return { row.first, row.second, words.metric(row.metric), tables.interval(row),
        tables.p_value(row.p_holm), verdict(row) }
    end) }
end

return estimates

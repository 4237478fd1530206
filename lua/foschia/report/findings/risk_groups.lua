-- The held-out risk groups of each model of survival: their Kaplan-Meier curves at a few times, and
-- how they compare.
local design = require "foschia.report.design"
local kaplan_meier = require "foschia.report.kaplan_meier"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local OVERLAP = "The folds share training rows, which makes p too small and the interval too \z
  narrow. The C-index's interval allows for that."

---@param row table of risk_groups.csv
---@return (string|foschia.NumberCell)[]
local function comparison_of(row)
  if row.group ~= "high" then
    return { "", "" }
  end
  return { tables.interval { mean = row.hazard_ratio, low = row.low, high = row.high },
    tables.p_value(row.p) }
end

---@param run foschia.RunFolder
---@param rows table[] of risk_groups.csv
---@return foschia.FoundTable
local function comparison(run, rows)
  local data = run.datasets[1]
  return { name = "risk groups",
    caption = "Held-out risk groups, parted at the median risk of the training rows",
    note = not design.is_hold_out(data) and OVERLAP or nil,
    header = { "Model", "Risk", data.patient_count and "Patients" or "Cases", "Events",
      "Median time", "Hazard ratio (95% interval)", "Log-rank p" },
    rows = lists.map(rows, function(row)
      return lists.join({ row.model, row.group, tables.count(row.patients),
        tables.count(row.events),
        words.is_defined(row.median) and tables.number(row.median, "%.5g") or "not reached",
      }, comparison_of(row))
    end) }
end

---@param run foschia.RunFolder
---@param rows table[] of risk_groups.csv
---@return foschia.FoundTable
local function at_ticks(run, rows)
  local ticks = kaplan_meier.ticks(kaplan_meier.axis(run, run.datasets[1]))
  return { name = "survival by risk group",
    caption = ("Kaplan-Meier survival (and number at risk) by %s"):format(run.datasets[1].time),
    header = lists.join({ "Model", "Risk" },
      lists.map(ticks, function(time) return ("%g"):format(time) end)),
    rows = lists.map(rows, function(row)
      local curve = kaplan_meier.curve(run, row, row.group)
      return lists.join({ row.model, row.group }, lists.map(ticks, function(time)
        local share, at_risk = kaplan_meier.at(curve, time)
        local cell = tables.number(share, "%.2f")
        cell.parts, cell.values[2], cell.aside = { "at_risk" }, at_risk, ("(%d)"):format(at_risk)
        return cell
      end))
    end) }
end

---A fit that found nothing gives everyone one risk.
---@param run foschia.RunFolder
---@param all table[] of risk_groups.csv
---@return string?
local function about_ungrouped(run, all)
  local data = run.datasets[1]
  local models = lists.filter(query.grouped_by(all, "model"), function(own)
    return lists.find(run:rows("results", { model = own[1].model, solution = "chosen" }),
      function(fit) return fit.features == 0 end)
  end)
  return models[1] and ("A fit that reads no feature gives everyone one risk, and puts its %s in "
    .. "no group. That happened with %s."):format(design.units(data),
    words.listed(lists.map(models, function(own) return own[1].model end))) or nil
end

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  if run.datasets[2] then
    return
  end
  local is_detailed = lists.positions(query.column(run:detailed(), "model"))
  local all = lists.filter(run:rows "risk_groups", function(row) return is_detailed[row.model] end)
  local rows = lists.filter(all, function(row) return row.patients > 0 end)
  found.topics.risk_groups = lists.join(rows[1] and { comparison(run, rows), at_ticks(run, rows) },
    { about_ungrouped(run, all) })
end

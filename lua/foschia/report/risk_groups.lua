-- How a model's held-out risk groups compare, from risk_groups.csv.
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local risk_groups = {}

---@param run foschia.RunFolder
---@param whose { model: string, dataset: string? }
---@return table? high that group's row, if the groups could be compared
function risk_groups.compared(run, whose)
  local high =
    run:rows("risk_groups", { dataset = whose.dataset, model = whose.model, group = "high" })[1]
  return high and words.is_defined(high.p) and high or nil
end

---@param ratio number?
---@return string
function risk_groups.ratio(ratio)
  return words.number("%.2f", ratio)
end

---@param high table
---@return string "p = 0.012" or "p < 0.001"
function risk_groups.p(high)
  return "p " .. ("= " .. tables.p_value(high.p).text):gsub("= <", "< ")
end

---@param high table
---@return string clause
function risk_groups.verdict(high)
  return ("%sthe log-rank test gives %s"):format(words.is_defined(high.hazard_ratio)
    and ("the hazard ratio is %s%s, and "):format(risk_groups.ratio(high.hazard_ratio),
      words.interval(high, risk_groups.ratio)) or "", risk_groups.p(high))
end

return risk_groups

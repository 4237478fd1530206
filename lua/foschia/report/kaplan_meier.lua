-- Reads the curves of kaplan_meier.csv.
local charts = require "foschia.report.charts"
local lists = require "foschia.base.lists"

local kaplan_meier = {}

---@param run foschia.RunFolder
---@param whose { dataset: string, model: string }
---@param group string
---@return foschia.SurvivalStep[]
function kaplan_meier.curve(run, whose, group)
  return run:rows("kaplan_meier", { dataset = whose.dataset, model = whose.model, group = group })
end

---From 0 to a round time past the end of follow-up.
---@param run foschia.RunFolder
---@param data table an entry of the record's `datasets`
---@return foschia.Axis
function kaplan_meier.axis(run, data)
  local times = run:case_column("time", data.name)
  return charts.axis(lists.join({ 0 }, times), data.time)
end

---@param axis foschia.Axis
---@return number[]
function kaplan_meier.ticks(axis)
  return lists.map(lists.range(math.floor(axis.high / axis.step) + 1), function(count)
    return (count - 1) * axis.step
  end)
end

---@param curve foschia.SurvivalStep[]
---@param time number
---@return number survival NaN past the end of follow-up, unless nobody is left
---@return integer at_risk
function kaplan_meier.at(curve, time)
  local share = 1.0
  for _, step in ipairs(curve) do
    if step.time >= time then
      return step.time == time and step.survival or share, step.at_risk
    end
    share = step.survival
  end
  return share == 0 and share or 0 / 0, 0
end

return kaplan_meier

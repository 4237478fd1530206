-- The rows of the files that describe a run's cases and models, whatever their results.
local lists = require "foschia.base.lists"

local case_tables = {}

---@param on foschia.Prepared
---@param cases table[]
---@param missing table[]
local function add_dataset(on, cases, missing)
  local name, gaps, is_counted = on.cases.name, {}, {}
  for _, features in ipairs(lists.distinct(on.tables)) do
    local counts = features:gaps_by_column()
    for column, feature in ipairs(features:names()) do
      if counts[column] > 0 and not is_counted[feature] then
        table.insert(missing,
          { dataset = name, feature = feature, missing = counts[column], cases = on.cases.count })
        is_counted[feature] = true
        for row = 1, on.cases.count do
          local value = features:value(row, column)
          gaps[row] = (gaps[row] or 0) + (value == value and 0 or 1)
        end
      end
    end
  end
  for row, id in ipairs(on.cases.ids) do
    table.insert(cases, { dataset = name, id = id, class = on.classes[on.label[row]],
      patient = on.cases.patients and on.cases.patients[row],
      site = on.cases.sites and on.cases.sites[row], missing_features = gaps[row] or 0 })
  end
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return table<string, table[]> rows by the file's name
function case_tables.of(plan, prepared)
  local found = { cases = {}, missing = {}, sweep = {} }
  for _, on in ipairs(prepared) do
    add_dataset(on, found.cases, found.missing)
  end
  for _, arm in ipairs(plan.arms) do
    for _, setting in ipairs(arm.point or {}) do
      table.insert(found.sweep,
        { model = arm.name, parameter = setting.parameter, value = setting.value })
    end
  end
  return found
end

return case_tables

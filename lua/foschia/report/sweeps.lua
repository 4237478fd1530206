-- Reads the sweeps of sweep.csv.
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"

local sweeps = {}

---@class foschia.RecordedSweep
---@field name string empty if the sweep is all the study's models
---@field points { model: string, values: string[] }[] with a value on each axis
---@field axes { parameter: string, values: string[] }[]

---@param settings table[] a point's rows
---@return string
local function name_of(settings)
  local start = settings[1].model:find(settings[1].parameter .. "=", 1, true) or 1
  return settings[1].model:sub(1, start - 1):match ".*%S" or ""
end

---@param settings table[] a point's rows
---@return string key that the points of a sweep share
function sweeps.key_of(settings)
  return table.concat(lists.join({ name_of(settings) }, query.column(settings, "parameter")), "\0")
end

---@param run foschia.RunFolder
---@return foschia.RecordedSweep[]
function sweeps.of(run)
  local points = query.grouped_by(run:rows "sweep", "model")
  return lists.map((query.grouped(points, lists.map(points, sweeps.key_of))), function(own)
    return {
      name = name_of(own[1]),
      points = lists.map(own, function(settings)
        return { model = settings[1].model, values = query.column(settings, "value") }
      end),
      axes = lists.map(own[1], function(setting, at)
        return { parameter = setting.parameter,
          values = query.values(query.column(own, at), "value") }
      end),
    }
  end)
end

return sweeps

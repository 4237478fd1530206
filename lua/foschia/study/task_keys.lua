-- A key for each task, of all that its result depends on and of nothing else. So a fit is found
-- again when other models, trials or data sets come and go, or are renamed.
local cache = require "foschia.cache.cache"
local hub = require "foschia.cache.hub"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"

local task_keys = {}

---The keys of the weights that a model's candidates start from, by the name in its model file.
---@param arm foschia.Arm
---@return table<string, string>
function task_keys.of_weights(arm)
  local found = {}
  for _, candidate in ipairs(arm.candidates) do
    for _, spec in ipairs(candidate.pipeline.stages) do
      local _, source = pipeline.needing(pipeline.with(candidate.pipeline, { spec }), "pretrained")
      if source then
        found[hub.lasting_name(source)] = cache.file(hub.locate(source))
      end
    end
  end
  return found
end

---@param shared foschia.Shared
---@param tables foschia.Table[]
---@param tasks foschia.Task[]
---@return string[]
function task_keys.of(shared, tables, tasks)
  local common = cache.key(plain.without(shared, "datasets", "arms"))
  local of_dataset = lists.map(shared.datasets, function(data)
    return native.key(plain.encode(plain.without(data, "name")))
  end)
  local of_arm = lists.map(shared.arms, function(arm)
    return cache.key { plain.without(arm, "name"), task_keys.of_weights(arm) }
  end)
  local of_table = lists.map(tables, native.table_key)
  return lists.map(tasks, function(task)
    return native.key(common, of_dataset[task.dataset], of_arm[task.arm],
      table.concat(lists.pick(of_table, task.tables)),
      plain.encode(plain.without(task, "dataset", "arm", "tables", "file", "arrays")))
  end)
end

return task_keys

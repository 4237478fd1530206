-- A key for each task, of all that its outcome depends on and of nothing else. So a fit is found
-- again when other models, trials or data sets come and go, or are renamed.
local cache = require "foschia.cache.cache"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local resources = require "foschia.pipeline.resources"

---@param shared foschia.Shared
---@param tables foschia.Table[]
---@param tasks foschia.Task[]
---@return string[]
return function(shared, tables, tasks)
  local common = cache.key(plain.without(shared, "datasets", "arms"))
  local of_dataset = lists.map(shared.datasets, function(data)
    return native.key(plain.encode(plain.without(data, "name")))
  end)
  local of_arm = lists.map(shared.arms, function(arm)
    return cache.key { plain.without(arm, "name"), resources.pretrained_in(arm) }
  end)
  local of_table = {}
  for _, features in ipairs(lists.distinct(tables)) do
    of_table[features] = native.table_key(features)
  end
  return lists.map(tasks, function(task)
    local own = lists.map(task.tables, function(position) return of_table[tables[position]] end)
    return native.key(common, of_dataset[task.dataset], of_arm[task.arm],
      table.concat(own), plain.encode(plain.without(task, "dataset", "arm", "tables", "path")))
  end)
end

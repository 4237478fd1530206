-- What a worker of a study starts with: the runner of tasks, and a store that its fits share.
local plain = require "foschia.base.plain"
local resources = require "foschia.pipeline.resources"
local task_runner = require "foschia.study.task"

---@param shared_text string
---@param tables foschia.Table[]
---@return fun(order: string): string
return function(shared_text, tables)
  local run = task_runner(shared_text, tables, resources.store())
  return function(text)
    local order = plain.decode(text)
    return run(order.task, order.checkpoint)
  end
end

---@meta _
-- lua/binding/workers.c

---@class foschia.native
local native = {}

---Each worker calls `require(module)(shared, tables)` once, and what that returns for each task.
---@param module string
---@param shared string
---@param tables foschia.Table[]
---@param tasks string[]
---@param threads integer
---@param collect fun(task: integer, result: string) called in task order
function native.run_tasks(module, shared, tables, tasks, threads, collect) end

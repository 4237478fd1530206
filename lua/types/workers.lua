---@meta _
-- lua/binding/workers.c

---@class foschia.native
---@field machine_processors integer whether or not this process may use them all
local native = {}

---@alias foschia.Fate "done"|"failed"|"skipped"

---Closing it waits for the tasks that are running, and drops the others.
---@class foschia.Pool
local Pool = {}

---@param number integer
---@param task string
function Pool:submit(number, task) end

---Takes back the task that would start next.
---@return integer? number nil if none is waiting
---@return string task
function Pool:withdraw() end

---A task that has ended, in any order. Those that were waiting when one failed are skipped.
---@param seconds number
---@return integer? number nil if none ended in time
---@return string result or the error
---@return foschia.Fate
function Pool:wait(seconds) end

---One for each processor that this process may use, or fewer if memory is very short.
---@return integer
function native.default_threads() end

---@param problem any an error
---@return boolean
function native.ran_out_of_memory(problem) end

---Fewer tasks than `threads` run at once if memory is short.
---Each worker calls `require(module)(shared, tables)` once, and what that returns for each task.
---@param module string
---@param shared string
---@param tables foschia.Table[]
---@param threads integer
---@param path string where workers look for modules
---@return foschia.Pool
function native.new_pool(module, shared, tables, threads, path) end

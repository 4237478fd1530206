-- Runs those of a study's tasks whose results are not known yet, and hands back all the results
-- in order. One that is early waits in the journal, not in memory.
--
-- Threads work on tasks or on tiles, never both. The ordinary fits go first, one to a thread. Then
-- each process runs the large learners' fits one at a time.
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local memory = require "foschia.base.memory"
local plain = require "foschia.base.plain"
local progress = require "foschia.base.progress"
local ranks = require "foschia.parallel.ranks"
local resources = require "foschia.pipeline.resources"
local task_keys = require "foschia.study.task_keys"
local workers = require "foschia.parallel.workers"

---Each fit has its own copy of its rows. Unless threads are asked for, those that run at once hold
---no more rows than this, or there is only one.
local MOST_ROWS_AT_ONCE = 1500000

---Keeps the results of finished tasks. run/journal.lua is the one there is.
---@class foschia.Journal
---@field recall fun(self, key: string, task: foschia.Task, is_due: boolean): string?, boolean?
---@field keep fun(self, key: string, task: foschia.Task, result: string)
---@field release fun(self, key: string)
---@field read fun(self, key: string): string
---@field checkpoint fun(self, key: string): string?

---@class foschia.Schedule
---@field shared foschia.Shared
---@field tables foschia.Table[]
---@field tasks foschia.Task[]
---@field journal foschia.Journal
---@field collect fun(index: integer, result: foschia.FitResult)
---@field fail fun(index: integer, result: foschia.FitResult) raises that result's failure

---@param work foschia.Schedule
return function(work)
  local shared, tasks, journal = work.shared, work.tasks, work.journal
  local keys = task_keys.of(shared, work.tables, tasks)
  local rows = math.max(table.unpack(lists.map(shared.datasets, function(data)
    return #data.group
  end)))
  local is_early, collected, uses = {}, 0, lists.tally(keys)

  ---@param index integer
  ---@param result string? which the journal holds, unless its turn has come
  local function offer(index, result)
    is_early[index] = true
    while is_early[collected + 1] do
      local turn = collected + 1
      is_early[turn] = nil -- so that nothing more is collected after a failure
      work.collect(turn, plain.decode(turn == index and result or journal:read(keys[turn])))
      collected, uses[keys[turn]] = turn, uses[keys[turn]] - 1
      if uses[keys[turn]] == 0 then
        journal:release(keys[turn])
      end
    end
  end

  local ordinary, exclusive, resumed, cached = {}, {}, 0, 0
  for index, task in ipairs(tasks) do
    local result, is_cached = journal:recall(keys[index], task, index == collected + 1)
    if not result then
      table.insert(shared.arms[task.arm].takes_all_threads and exclusive or ordinary, index)
    else
      resumed, cached = resumed + (is_cached and 0 or 1), cached + (is_cached and 1 or 0)
      offer(index, result)
    end
  end
  if resumed > 0 then
    progress.say("Carrying on: %d of %d fits were finished.", resumed, #tasks)
  end
  if cached > 0 then
    progress.say("%d of %d fits come from the cache.", cached, #tasks)
  end

  for _, missing in ipairs { ordinary, exclusive } do
    local job = { module = "foschia.study.task", shared = missing[1] and plain.encode(shared),
      tables = work.tables, is_exclusive = missing == exclusive,
      most_at_once = math.max(1, MOST_ROWS_AT_ONCE // rows) }
    local forecast = job.is_exclusive and missing[1] and resources.forecast(
      lists.map(missing, function(index)
        local data = shared.datasets[tasks[index].dataset]
        return #data.group - #(data.folds.test_rows[tasks[index].fold] or {})
      end))
    local orders = lists.map(missing, function(index, number)
      local task, checkpoint = tasks[index], journal:checkpoint(keys[index])
      if checkpoint and files.mode(checkpoint) then
        progress.say("A fit of '%s' carries on from its last epoch.", shared.arms[task.arm].name)
      end
      return plain.encode { task = task, checkpoint = checkpoint,
        forecast = number == 1 and forecast or nil }
    end)
    workers.distribute(job, orders, function(number, result)
      local index = missing[number]
      local whole = job.is_exclusive and plain.decode(result) -- only such a fit stops part way
      if whole and whole.failure then
        work.fail(index, whole)
      end
      memory.tidy(rows)
      journal:keep(keys[index], tasks[index], result)
      memory.tidy(rows)
      offer(index, result)
    end, ranks.helpers)
  end
end

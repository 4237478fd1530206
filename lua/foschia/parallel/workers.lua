-- Hands out tasks, which are text, to threads and to other ranks as they come free.
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local progress = require "foschia.base.progress"
local settings = require "foschia.base.settings"

local workers = { FOREVER = 3600 }

---Each worker calls `require(module)(shared, tables)` once, and what that returns for each task.
---@class foschia.Job
---@field module string
---@field shared string
---@field tables foschia.Table[]
---@field is_exclusive boolean? a process runs one task at a time, which has all its threads
---@field most_at_once integer? tasks in a process, unless its number of threads was asked for
---@field is_helper boolean? this process is not rank 0

---Other processes that take tasks from a pool.
---@class foschia.Helpers
---@field serve fun(job: foschia.Job, pool: foschia.Pool, settle: foschia.Settle): number? patience

---@alias foschia.Settle fun(number: integer, text: string, fate: foschia.Fate)

---@param job foschia.Job
---@return integer
local function most_at_once(job)
  return not settings.are_threads_given and job.most_at_once or math.maxinteger
end

---@param job foschia.Job
---@param tasks integer? if it is known how many there are
---@return foschia.Pool
function workers.pool(job, tasks)
  local start = plain.encode { module = job.module, shared = job.shared,
    threads = job.is_exclusive and settings.threads or 1, no_cache = settings.no_cache,
    is_helper = job.is_helper, listener = progress.listener }
  local most = most_at_once(job)
  return native.new_pool("foschia.parallel.start", start, job.tables,
    job.is_exclusive and 1 or math.min(settings.threads, tasks or most, most), package.path)
end

---Tasks start in order, and `finish` gets their results in any order. After a failure none starts,
---those that are running still finish, and the error of the earliest that failed is raised.
---@param job foschia.Job
---@param tasks string[]
---@param finish fun(number: integer, result: string)
---@param helpers foschia.Helpers?
function workers.distribute(job, tasks, finish, helpers)
  if #tasks == 0 then
    return
  end
  local pool <close> = workers.pool(job, #tasks)
  -- Where there is room for only one task, there is none for finishing another beside it.
  local sent = most_at_once(job) == 1 and not helpers and 1 or #tasks
  for number = 1, sent do
    pool:submit(number, tasks[number])
  end
  local left, failed_at, failure = sent, math.maxinteger, nil
  ---@type foschia.Settle
  local function settle(number, text, fate)
    local is_sound, problem = fate ~= "failed", text
    if fate == "done" then
      is_sound, problem = pcall(finish, number, text)
    end
    if not is_sound and number < failed_at then
      failed_at, failure = number, problem
    end
    left = left - 1
    if not failure and sent < #tasks then
      sent, left = sent + 1, left + 1
      pool:submit(sent, tasks[sent])
    end
    while failure and pool:withdraw() do
      left = left - 1
    end
  end
  while left > 0 do
    local patience = helpers and helpers.serve(job, pool, settle) or workers.FOREVER
    local number, text, fate = pool:wait(left > 0 and patience or 0)
    if number then
      settle(number, text, fate)
    end
  end
  if failure then
    error(failure, 0)
  end
end

return workers

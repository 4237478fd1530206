-- Several processes as one run. Rank 0 runs the command, and works on its tasks too. Every other
-- rank only asks it for tasks, so none reads the recipe.
--
-- A rank speaks first, to say hello or to return a result, and then waits for one reply: perhaps a
-- new job with its tables, and a task for each of its idle threads. So two ranks never send to each
-- other at once. A rank with nothing to do gets no reply until there is work, or the run is over.
local builds = require "foschia.cache.builds"
local check = require "foschia.base.check"
local launch = require "foschia.base.launch"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local progress = require "foschia.base.progress"
local settings = require "foschia.base.settings"
local workers = require "foschia.parallel.workers"

local ranks = {}

---The other ranks, while this one leads them.
---@type foschia.Helpers?
ranks.helpers = nil

---Waiting inside the executor would spin on a core that a worker needs. So a rank sleeps between
---looks, for a tenth of the time that it has waited already, within these seconds.
local SHORTEST_PAUSE, LONGEST_PAUSE = 20e-6, 2e-3

local ALONE = "To run one separate command in each process, set FOSCHIA_EXECUTOR=none"

---@param since number
---@return number seconds
local function pause(since)
  return math.max(SHORTEST_PAUSE, math.min((native.now() - since) / 10, LONGEST_PAUSE))
end

---@param session foschia.Session
---@return string message
---@return integer sender
local function await(session)
  local since, message, sender = native.now(), session:receive()
  while not message do
    message, sender = session:receive(pause(since))
  end
  return message, sender
end

---@class foschia.Reply
---@field job table? a foschia.Job with a `table_count`; the tables follow as messages
---@field tasks { number: integer, text: string }[]? nil when the run is over

---@param session foschia.Session
---@param reply foschia.Reply the one that brought the job
---@return foschia.Reply first that is not for this job
local function work_on(session, reply)
  local job = reply.job --[[@as table]]
  job.is_helper = true
  job.tables = lists.map(lists.range(job.table_count), function()
    return native.unpack_table((await(session)))
  end)
  local pool <close> = workers.pool(job)
  repeat
    for _, task in ipairs(reply.tasks) do
      pool:submit(task.number, task.text)
    end
    local number, text, fate
    repeat
      number, text, fate = pool:wait(workers.FOREVER)
    until number
    session:send(0, plain.encode { number = number, text = text, fate = fate })
    reply = plain.decode((await(session)))
  until reply.job or not reply.tasks
  return reply
end

---@param session foschia.Session
local function follow(session)
  local hello = { build = builds.all(), threads = settings.threads }
  session:send(0, plain.encode(hello))
  local reply = plain.decode((await(session)))
  while reply.job do
    reply = work_on(session, reply)
    collectgarbage() -- the job's tables are larger than the collector knows
  end
end

---What rank 0 knows of another.
---@class foschia.Rank
---@field number integer
---@field build string
---@field threads integer
---@field running integer
---@field job foschia.Job? the last that it was sent

---@param session foschia.Session
---@param others foschia.Rank[]
---@return foschia.Helpers
local function helpers_of(session, others)
  local present_job, last_heard = nil, native.now()

  ---Sends nothing to a rank that is left with no task.
  ---@param rank foschia.Rank
  ---@param job foschia.Job
  ---@param pool foschia.Pool
  local function answer(rank, job, pool)
    local tasks = {}
    for _ = rank.running + 1, job.is_exclusive and 1 or rank.threads do
      local number, text = pool:withdraw()
      tasks[#tasks + 1] = number and { number = number, text = text }
    end
    rank.running = rank.running + #tasks
    if rank.running == 0 then
      return
    end
    local is_new = rank.job ~= job
    local described = is_new and { module = job.module, shared = job.shared,
      is_exclusive = job.is_exclusive, table_count = #job.tables }
    session:send(rank.number, plain.encode { tasks = tasks, job = described or nil })
    for _, features in ipairs(is_new and job.tables or {}) do
      session:send(rank.number, native.pack_table(features))
    end
    rank.job = job
  end

  return {
    serve = function(job, pool, settle)
      for _, rank in ipairs(job ~= present_job and others or {}) do
        answer(rank, job, pool)
      end
      present_job = job
      local message, sender = session:receive()
      if not message then
        return pause(last_heard)
      end
      local result, rank = plain.decode(message), others[sender]
      rank.running, last_heard = rank.running - 1, native.now()
      if result.fate == "failed" then
        settle(result.number, ("%s (on rank %d)"):format(result.text, sender), result.fate)
        answer(rank, job, pool)
      else
        answer(rank, job, pool) -- first, so that it works while its result is written
        settle(result.number, result.text, result.fate)
      end
      return 0
    end,
  }
end

---@param others foschia.Rank[]
---@param command fun()
local function run_on_one_build(others, command)
  local build, threads = builds.all(), settings.threads
  for _, rank in ipairs(others) do
    if rank.build ~= build then
      check.fail("rank %d has another build of Foschia, or other plugins, than rank 0. Give every "
        .. "node the same installation and FOSCHIA_PLUGIN_PATH", rank.number)
    end
    threads = threads + rank.threads
  end
  progress.say("Running on %s, with %s in all.", lists.counted(#others + 1, "rank"),
    lists.counted(threads, "thread"))
  command()
end

---@param session foschia.Session
---@param count integer of the ranks
---@param command fun()
local function lead(session, count, command)
  local others = {}
  for _ = 2, count do
    local hello, sender = await(session)
    others[sender] = plain.decode(hello)
    others[sender].number, others[sender].running = sender, 0
  end
  local exit = os.exit
  local function dismiss()
    ranks.helpers, os.exit = nil, exit -- luacheck: ignore 122
    if lists.find(others, function(rank) return rank.running > 0 end) then
      return -- a message failed; a session that is not closed ends the job
    end
    for _, rank in ipairs(others) do
      session:send(rank.number, plain.encode {})
    end
    session:close()
  end
  ranks.helpers = helpers_of(session, others)
  ---@diagnostic disable-next-line: duplicate-set-field
  os.exit = function(...) -- luacheck: ignore 122
    dismiss()
    exit(...)
  end
  local done, problem = pcall(run_on_one_build, others, command)
  dismiss()
  if not done then
    error(problem, 0)
  end
end

---Runs the command once, however many processes a launcher started.
---@param command fun()
function ranks.lead(command)
  if not launch.executor then
    command()
    return
  elseif launch.executor == "mpi" and not plugins.find("executor", "mpi") then
    check.fail("this is one of %d processes, and this build lacks executor.mpi to share the work "
      .. "among them. Install libopenmpi-dev and build again. %s", launch.ranks, ALONE)
  end
  local session, own, count = native.open_session(plugins.configure("executor", launch.executor))
  if count < launch.ranks then
    session:close()
    check.fail("%d processes were started, but executor.%s joined only %d. Start them with the "
      .. "mpirun of the Open MPI that Foschia was built with. %s", launch.ranks, launch.executor,
      count, ALONE)
  elseif own == 0 then
    lead(session, count, command)
  else
    follow(session)
    session:close()
  end
end

return ranks

-- Runs those of a study's tasks whose outcomes are not known yet, and hands back all the outcomes
-- in order. One that is early waits in the journal, not in memory.
--
-- Threads work on tasks or on tiles, never both. The ordinary fits go first, one to a thread. Then
-- each process runs the large learners' fits one at a time.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local journals = require "foschia.run.journal"
local lists = require "foschia.base.lists"
local plain = require "foschia.base.plain"
local progress = require "foschia.base.progress"
local ranks = require "foschia.parallel.ranks"
local run_folder = require "foschia.run.run_folder"
local task_keys = require "foschia.study.task_keys"
local workers = require "foschia.parallel.workers"

---@param resumed integer
---@param cached integer
---@param count integer
local function announce(resumed, cached, count)
  if resumed > 0 then
    progress.say("Carrying on: %d of %d fits were finished.", resumed, count)
  end
  if cached > 0 then
    progress.say("%d of %d fits come from the cache.", cached, count)
  end
end

---@param shared foschia.Shared
---@param tables foschia.Table[]
---@param tasks foschia.Task[]
---@param collect fun(index: integer, outcome: foschia.Outcome)
---@param folder string the run folder
return function(shared, tables, tasks, collect, folder)
  local keys, journal = task_keys(shared, tables, tasks), journals.open(run_folder.journal(folder))
  local is_early, collected = {}, 0

  ---@param index integer
  ---@param outcome string? which the journal holds, unless its turn has come
  local function offer(index, outcome)
    is_early[index] = true
    while is_early[collected + 1] do
      local turn = collected + 1
      local entry = turn == index and { outcome = outcome } or journal:read(keys[turn])
        or check.fail("%s was changed during the run; run the command again", folder)
      is_early[turn] = nil -- so that nothing more is collected after a failure
      collect(turn, plain.decode(entry.outcome))
      collected = turn
    end
  end

  local ordinary, large, resumed, cached = {}, {}, 0, 0
  for index, task in ipairs(tasks) do
    local entry, is_cached = journal:recall(keys[index], task)
    if not entry then
      table.insert(shared.arms[task.arm].is_large and large or ordinary, index)
    else
      resumed, cached = resumed + (is_cached and 0 or 1), cached + (is_cached and 1 or 0)
      if is_cached and index > collected + 1 then
        journal:write(keys[index], entry)
      end
      offer(index, entry.outcome)
    end
  end
  announce(resumed, cached, #tasks)

  for _, missing in ipairs { ordinary, large } do
    local job = { module = "foschia.study.worker", shared = missing[1] and plain.encode(shared),
      tables = tables, is_large = missing == large }
    local orders = lists.map(missing, function(index)
      local task, checkpoint = tasks[index], journal:checkpoint(keys[index])
      if files.mode(checkpoint) then
        progress.say("A fit of '%s' carries on from its last epoch.",
          shared.arms[task.arm].name)
      end
      return plain.encode { task = plain.encode(task), checkpoint = checkpoint }
    end)
    workers.distribute(job, orders, function(number, outcome)
      local index = missing[number]
      journal:keep(keys[index], tasks[index], outcome)
      offer(index, outcome)
    end, ranks.helpers)
  end
end

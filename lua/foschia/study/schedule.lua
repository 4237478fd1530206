-- Runs a study's tasks, and hands back their outcomes in order. Threads work on tasks or on tiles,
-- never both: a stretch of ordinary fits is dealt out to workers, and a large learner's fits run
-- here, one at a time, sharing a store.
local hosts = require "foschia.hosts"
local lists = require "foschia.lists"
local native = require "foschia.native"
local plain = require "foschia.plain"
local settings = require "foschia.settings"
local task_runner = require "foschia.study.task"

---@param shared foschia.Shared
---@param tables foschia.Table[]
---@param tasks foschia.Task[]
---@param collect fun(index: integer, outcome: foschia.Outcome)
return function(shared, tables, tasks, collect)
  local shared_text, texts = plain.encode(shared), lists.map(tasks, plain.encode)
  local store <close> = hosts.store()
  local run_here, done = task_runner(shared_text, tables, store), 0
  ---@param text string
  local function collect_next(text)
    done = done + 1
    collect(done, plain.decode(text))
  end
  while done < #tasks do
    local last = done
    while last < #tasks and not shared.entrants[tasks[last + 1].entrant].is_large do
      last = last + 1
    end
    if last > done then
      native.run_tasks("foschia.study.task", shared_text, tables,
        table.move(texts, done + 1, last, 1, {}), settings.threads,
        function(_, text) collect_next(text) end)
    else
      collect_next(run_here(texts[done + 1]))
      collectgarbage() -- the model is larger than the collector knows
    end
  end
end

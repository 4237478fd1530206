-- The first thing that a worker's Lua state runs.
require "foschia.base.bytecode"

local plain = require "foschia.base.plain"
local progress = require "foschia.base.progress"
local settings = require "foschia.base.settings"

---@param text string a foschia.Job without its tables, and the settings that a worker inherits
---@param tables foschia.Table[]
---@return fun(task: string): string
return function(text, tables)
  local job = plain.decode(text)
  settings.threads, settings.no_cache, settings.is_helper = job.threads, job.no_cache, job.is_helper
  progress.listen(job.listener)
  return require(job.module)(job.shared, tables)
end

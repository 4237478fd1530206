-- Where each call from Python starts. The process is Python's, so nothing here may end it, handle
-- its signals or write to its streams.
require "foschia.base.bytecode" -- first, so that it serves the rest

local faults = require "foschia.python.faults"
local launch = require "foschia.base.launch"
local native = require "foschia.native"
local progress = require "foschia.base.progress"
local settings = require "foschia.base.settings"

-- luacheck: push ignore 121 122
local streams = { output = native.open_kept(), note = native.open_kept() }
io.stdout, io.stderr = streams.output, streams.note
io.output(io.stdout)

---@param ... any
function print(...)
  local values = table.pack(...)
  for position = 1, values.n do
    values[position] = tostring(values[position])
  end
  io.stdout:write(table.concat(values, "\t"), "\n")
end

---@diagnostic disable-next-line: duplicate-set-field
function os.exit()
  error("a recipe cannot call os.exit from within Python; return instead", 2)
end
-- luacheck: pop

---@diagnostic disable-next-line: duplicate-set-field
function native.say_on_interrupt() end

settings.is_verbose = true -- nothing need fit on a screen

---@param ... any
---@return any ...
local function flushed(...)
  for topic, stream in pairs(streams) do
    local bytes = native.take_kept(stream)
    if bytes ~= "" then
      native.tell(topic, bytes)
    end
  end
  return ...
end

---@param module string
---@param name string of one of its functions
---@param threads integer?
---@param no_cache boolean
---@param ... any
---@return boolean is_done
---@return any ... the function's results, or else a foschia.Fault
return function(module, name, threads, no_cache, ...)
  return flushed(xpcall(function(...)
    local called = require(module)[name]
    settings.threads, settings.no_cache = threads or launch.threads, no_cache or nil
    settings.are_threads_given = threads and true
    progress.listen "foschia.python.listener"
    return called(...)
  end, faults.describe, ...))
end

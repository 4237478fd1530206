-- What the library has to say while it works. It prints nothing itself: a front end names a
-- listener, and without one all is silent.
local shell = require "foschia.base.shell"

local progress = {}

---Called with the number done. A call may add a note, and may change the total, as when work ends
---early.
---@alias foschia.Advance fun(done: integer, note: string?, total: integer?)

---@class foschia.Listener
---@field say fun(text: string)
---@field warn fun(text: string)? may keep it for the results; by default it is said
---@field held (fun(): string[])? what it has kept
---@field start fun(label: string, total: integer): foschia.Advance

---@type foschia.Listener?
local listener

---The listener is named, so that a worker's Lua state can load the same one.
---@param module string?
function progress.listen(module)
  progress.listener, listener = module, module and require(module)
end

---@param format string
---@param ... any
function progress.say(format, ...)
  if listener then
    listener.say(shell.format(format, ...))
  end
end

---For what bears on the results, and need not be heard before them.
---@param format string
---@param ... any
function progress.warn(format, ...)
  if listener then
    (listener.warn or listener.say)(shell.format(format, ...))
  end
end

---@return string[] messages that the listener has kept back, which a summary must therefore hold
function progress.held()
  return listener and listener.held and listener.held() or {}
end

---@param label string
---@param total integer
---@return foschia.Advance
function progress.start(label, total)
  return listener and listener.start(label, total) or function() end
end

return progress

-- Progress and messages, on standard error.
local native = require "foschia.native"

local progress = {}

---@param format string
---@param ... any
function progress.say(format, ...)
  io.stderr:write(format:format(...), "\n")
end

---@param seconds number
---@return string
local function duration(seconds)
  return seconds < 100 and ("%.0f s"):format(seconds) or ("%.0f min"):format(seconds / 60)
end

---Returns the function to call with the number done. A terminal gets one line that is redrawn, and
---a log gets a line now and then. Work that ends at once says nothing. A call may add a note, and
---may change the total, as when work ends early.
---@param label string
---@param total integer
---@return fun(done: integer, note: string?, total: integer?)
function progress.start(label, total)
  local terminal = native.is_terminal(io.stderr)
  local started = native.now()
  local shown = started
  return function(done, note, new_total)
    total, note = new_total or total, note and note ~= "" and "; " .. note or ""
    local now = native.now()
    local line
    if done == total and (shown > started or now - started > 0.2) then
      line = ("%s: %d of %d in %.1f s%s\n"):format(label, done, total, now - started, note)
    elseif done > 0 and done < total
      and now - shown > (terminal and 0.1 or 2 + (now - started) / 10) then
      local left = duration((now - started) / done * (total - done))
      line = ("%s: %d of %d, %s left%s%s"):format(label, done, total, left, note,
        terminal and "" or "\n")
    end
    if line then
      shown = now
      io.stderr:write(terminal and "\r\27[K" or "", line)
    end
  end
end

return progress

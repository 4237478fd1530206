-- Results on standard output, and progress and messages on standard error.
local check = require "foschia.base.check"
local native = require "foschia.native"
local words = require "foschia.base.words"

local terminal = {}

local SECONDS_WORTH_A_LINE, SECONDS_A_REDRAW, SECONDS_A_LOG_LINE = 0.2, 0.1, 2

---A full disk must not pass for success.
---@param ... string
function terminal.print(...)
  local done, problem = io.stdout:write(...)
  if done then
    done, problem = io.stdout:flush()
  end
  if not done then
    check.fail("cannot write to standard output: %s", problem)
  end
end

---@param text string
function terminal.say(text)
  io.stderr:write(text, "\n")
end

---A screen gets one line that is redrawn, and a log gets a line now and then, ever more rarely.
---Work that ends at once says nothing.
---@param label string
---@param total integer
---@return foschia.Advance
function terminal.start(label, total)
  local is_screen, started = native.is_terminal(io.stderr), native.now()
  local shown = started
  return function(done, note, new_total)
    total, note = new_total or total, note and note ~= "" and "; " .. note or ""
    local now = native.now()
    local pause = is_screen and SECONDS_A_REDRAW or SECONDS_A_LOG_LINE + (now - started) / 10
    local line
    if done == total and (shown > started or now - started > SECONDS_WORTH_A_LINE) then
      line = ("%s: %d of %d in %.1f s%s\n"):format(label, done, total, now - started, note)
    elseif done > 0 and done < total and now - shown > pause then
      local left = words.duration((now - started) / done * (total - done))
      line = ("%s: %d of %d, %s left%s%s"):format(label, done, total, left, note,
        is_screen and "" or "\n")
    end
    if line then
      shown = now
      io.stderr:write(is_screen and "\r\27[K" or "", line)
    end
  end
end

return terminal

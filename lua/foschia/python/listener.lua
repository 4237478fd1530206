-- Passes messages and progress to Python, from any thread.
local native = require "foschia.native"

---@class foschia.PythonListener: foschia.Listener
local listener = {}

local SECONDS_A_REDRAW = 0.1

---@param text string
function listener.say(text)
  native.tell("warning", text)
end

---@param label string
---@param total integer
---@return foschia.Advance
function listener.start(label, total)
  local told = -math.huge
  ---@type foschia.Advance
  local function advance(done, note, new_total)
    total = new_total or total
    if done == total or native.now() - told > SECONDS_A_REDRAW then
      told = native.now()
      native.tell("progress", table.concat({ done, total, label, note or "" }, "\0"))
    end
  end
  advance(0)
  return advance
end

return listener

-- Keeps the peak of a large study down. Lua collects only once its memory has doubled, which is too
-- late when a step leaves lists of a million rows behind.
local native = require "foschia.native"

local memory = {}

local MANY_ROWS = 50000

---From then on it collects at this percentage. Packed lists make a collection cheap.
local PAUSE = 120

---To be called after such a step.
---@param rows integer that it worked on
function memory.tidy(rows)
  if rows >= MANY_ROWS then
    collectgarbage("incremental", PAUSE)
    collectgarbage()
    native.trim_heap()
  end
end

return memory

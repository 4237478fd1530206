---@meta _
-- lua/binding/callers.c

---@class foschia.native
local native = {}

---Passes a text to the program that this thread works for, if there is one.
---@param topic string
---@param text string
function native.tell(topic, text) end

---@param topic string
---@return file* file whose writes are told
function native.open_told(topic) end

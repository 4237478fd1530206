---@meta _
-- lua/binding/callers.c

---@class foschia.native
local native = {}

---Passes a text to the program that this thread works for, if there is one.
---@param topic string
---@param text string
function native.tell(topic, text) end

---@return file* file whose writes stay in memory
function native.open_kept() end

---@param file file* from `open_kept`
---@return string bytes that were written since they were last taken
function native.take_kept(file) end

---@meta _
-- lua/binding/plain.c

---@class foschia.native
local native = {}

---@param value any
---@return string
function native.encode_plain(value) end

---@param text string
---@return any
function native.decode_plain(text) end

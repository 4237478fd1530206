---@meta _
-- lua/binding/json.c

---@class foschia.native
local native = {}

---@param value any
---@param indented boolean?
---@return string
function native.json_encode(value, indented) end

---@param text string
---@return table?
---@return string problem
function native.json_decode(text) end

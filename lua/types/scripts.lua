---@meta _
-- lua/binding/scripts.c

---@class foschia.native
local native = {}

---What a Lua file is, by what it returns.
---@param file string
---@param code string
---@return string? kind
---@return string? methods
function native.describe_script(file, code) end

---@param file string
---@param code string of a set
---@param distances number[]
---@return number[]
function native.script_memberships(file, code, distances) end

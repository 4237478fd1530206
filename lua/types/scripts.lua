---@meta _
-- lua/binding/scripts.c

---@class foschia.native
local native = {}

---The kind of plugin that a Lua file is, by what it returns.
---@param file string
---@param code string
---@return string?
function native.script_kind(file, code) end

---@param file string
---@param code string of a set
---@param distances number[]
---@return number[]
function native.script_memberships(file, code, distances) end

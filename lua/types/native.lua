---@meta foschia.native
-- The C binding. Each file of lua/binding/ has its functions in a file beside this one. Positions
-- count from 1. Failures raise errors unless a function says that it returns them.

---@class foschia.native
---@field version string
---@field places table<string, string> as in lua/places.h
---@field max_threads integer
---@field max_classes integer
---@field max_categories integer
local native = {}

return native

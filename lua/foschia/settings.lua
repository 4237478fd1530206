-- What the command line says to every recipe.
local native = require "foschia.native"

---@class foschia.Settings
---@field threads integer
---@field seed integer? overrides the recipe's
---@field out string? the run folder
---@field recipe { path: string, hash: string }?
---@field arguments table<string, string> each name=value, as typed
---@field unread table<string, true> the arguments that nothing has taken yet
local settings = { threads = native.processors, arguments = {}, unread = {} }

return settings

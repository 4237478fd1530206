-- What the command line says to every recipe.
local launch = require "foschia.base.launch"

---@class foschia.Settings
---@field threads integer
---@field seed integer? overrides the recipe's
---@field out string? the run folder
---@field no_cache boolean?
---@field is_helper boolean? in a worker, whether it is on another rank than 0
---@field recipe { path: string, hash: string }?
---@field arguments table<string, string> each name=value, as typed
---@field unread table<string, true> the arguments that nothing has taken yet
local settings = { threads = launch.threads, arguments = {}, unread = {} }

return settings

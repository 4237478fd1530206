-- What holds for all the work of this process, and changes no result.
local launch = require "foschia.base.launch"

---@class foschia.Settings
---@field threads integer
---@field are_threads_given boolean? by the user, and not chosen to fit the machine
---@field no_cache boolean?
---@field is_helper boolean? in a worker, whether it is on another rank than 0
---@field is_verbose boolean? an error lists every case that it concerns
---@field how_to_list_all string? a front end's sentence on how to ask for that
---@field recipe_folder string? where else to look for a file that a recipe names
local settings = { threads = launch.threads }

return settings

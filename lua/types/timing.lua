---@meta _
-- lua/binding/timing.c

---@class foschia.native
local native = {}

---The least seconds for a batch, on random weights and images of four classes: processor time on
---one thread, and elapsed time on more.
---@param network foschia.Network
---@param batch integer
---@param repeats integer
---@param threads integer
---@return number inference
---@return number training one step, with Adam's update
function native.time_network(network, batch, repeats, threads) end

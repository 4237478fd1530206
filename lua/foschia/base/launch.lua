-- Whether a launcher such as mpirun started this process as one of several. The environment says
-- so, which needs no library.
local native = require "foschia.native"

---@param name string
---@return integer?
local function count(name)
  local value = math.tointeger(tonumber(os.getenv(name) or ""))
  return value and value > 0 and value or nil
end

-- A shell from `srun --pty` is alone, however many tasks it asked for.
local ranks = count "OMPI_COMM_WORLD_SIZE"
  or not os.getenv "SLURM_PTY_PORT" and (count "PMI_SIZE" or count "SLURM_STEP_NUM_TASKS") or 1
local share = native.machine_processors // (count "OMPI_COMM_WORLD_LOCAL_SIZE" or 1)

---@type string? the name of the plugin that joins them
local executor = os.getenv "FOSCHIA_EXECUTOR" or ""
if executor == "" and ranks > 1 then
  executor = "mpi"
elseif executor == "" or executor == "none" then
  executor = nil
end

return {
  ranks = ranks,
  executor = executor,
  -- Ranks that are not bound to cores of their own share the node's.
  threads = math.max(1, math.min(native.default_threads(), share)),
}

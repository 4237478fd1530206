-- The companion of set.lua: a script's function at the distances that lua/set.c interpolates
-- between.
local native = require "foschia.native"

local SAMPLES_A_UNIT = 128
local LEAST_MEMBERSHIP = 2 ^ -23 -- products of lesser tails are slow

---@type foschia.Companion
return {
  expand = function(params)
    if type(params.code) ~= "string" or params.code == "" then
      return params
    end
    local distances = {}
    for step = -2 * SAMPLES_A_UNIT, 2 * SAMPLES_A_UNIT do
      local u = math.min(math.abs(step), 2 * SAMPLES_A_UNIT - 0.5) / SAMPLES_A_UNIT
      distances[#distances + 1] = (step < 0 and -1 or 1) * (u <= 1 and u or 1 / (2 - u))
    end
    params.curve = native.script_memberships(params.file or "", params.code, distances)
    for position, value in ipairs(params.curve) do
      params.curve[position] = value < LEAST_MEMBERSHIP and 0 or value
    end
    return params
  end,
}

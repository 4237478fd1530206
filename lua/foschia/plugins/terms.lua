-- A term's memberships along an axis, from its own set plugin.
local companions = require "foschia.plugins.companions"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"

local terms = {}

---@param set foschia.Spec|foschia.Model
---@param points number[]
---@param low number
---@param high number
---@param steps integer
---@param width number? of its feature's inputs
---@return number[][] curves one for type-1; else pairs of bounds, from the footprint's inwards
function terms.trace(set, points, low, high, steps, width)
  local planes, name = native.trace_term(set, points, low, high, steps, width)
  local footprint = companions.of(plugins.find("set", name)).footprint
  return footprint and lists.join({ footprint(planes) }, planes) or planes
end

return terms

-- Asks plugins, through their companions, what they are in a fuzzy system's terms, and which of
-- them can stand for a part of one. docs/reference/plugins.md has the contract.
local check = require "foschia.base.check"
local companions = require "foschia.plugins.companions"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"

local members = {}

---How a system reasons, in the words of foschia.System.
---@class foschia.SystemLogic
---@field conjunction string
---@field aggregation string
---@field defuzzifier string
---@field implication string?
---@field places integer?
---@field votes_by_confidence boolean? a rule counts for every class, by its confidence in it
---@field is_karnik_mendel boolean? for type-2 sets

---@param spec foschia.Spec of a set or an inference method
---@param ... any a term's points, or the outcome
---@return any described a foschia.SystemTerm, or a foschia.SystemLogic
function members.describe(spec, ...)
  local describe = companions.of(plugins.find(spec.kind, spec.plugin)).describe
  local described, obstacle
  if describe then
    described, obstacle = describe(spec.params, ...)
  end
  return described or check.fail("no exchange format holds %s.%s%s. Export it as C", spec.kind,
    spec.plugin, obstacle and " with " .. obstacle or "")
end

---Of several sets, the one with the fewest points is the plainest.
---@param kind string
---@param part any
---@return foschia.Spec? spec nil if no plugin of the kind can stand for it
---@return number[][]? points of each term, for a set
function members.adopt(kind, part)
  local best, best_points
  for _, plugin in ipairs(plugins.all) do
    local adopt, params, points = plugin.kind == kind and companions.of(plugin).adopt, nil, nil
    if adopt then
      params, points = adopt(part)
    end
    if params and (not best or points and #points[1] < #best_points[1]) then
      local spec, problem = native.resolve(kind, { plugin = plugin.name, params = params })
      best, best_points = spec or check.fail("%s", problem), points
    end
  end
  return best, best_points
end

return members

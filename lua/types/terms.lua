---@meta _
-- lua/binding/terms.c

---@class foschia.native
local native = {}

---@param set foschia.Spec
---@return { points: integer, planes: integer, has_widths: boolean, is_nonsingleton: boolean }
function native.set_layout(set) end

---A term's memberships at `steps` + 1 evenly spaced values from `low` to `high`.
---@param set foschia.Spec|foschia.Model or a rule base, for its own
---@param points number[]
---@param low number
---@param high number
---@param steps integer
---@param width number? the feature's, for a set that makes it a footprint
---@return number[][] planes one for type-1, and otherwise pairs of a lower and an upper bound
---@return string name of the set plugin
function native.trace_term(set, points, low, high, steps, width) end

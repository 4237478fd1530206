---@meta _
-- lua/binding/influence.c

---@class foschia.native
local native = {}

---@param sums string packed doubles; empty for zeros
---@param terms string as many
---@param factor number
---@return string sums with `factor` times the terms added
function native.add_packed(sums, terms, factor) end

---@param rows integer[] how many each class has
---@return boolean
function native.has_rare_class(rows) end

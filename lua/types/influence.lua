---@meta _
-- lua/binding/influence.c

---@class foschia.native
local native = {}

---@param sums number[] empty for zeros
---@param terms number[] as many
---@param factor number
---@return number[] sums with `factor` times the terms added, packed
function native.add_influence(sums, terms, factor) end

---@param influence number[][] of each fold
---@param tested integer[][] of each fold, the patients that its influence is of
---@return number variance of the patients' sums over the folds
---@return integer patients
function native.influence_variance(influence, tested) end

---@param rows integer[] how many each class has
---@return boolean
function native.has_rare_class(rows) end

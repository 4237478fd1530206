---@meta _
-- lua/binding/perturbations.c

---@class foschia.native
local native = {}

---@param perturbation foschia.Spec
---@return "images"|"masks"|"features"
function native.perturbation_target(perturbation) end

---@param features foschia.Table is changed
---@param training foschia.Table gives the standard deviation of each of the same columns
---@param perturbation foschia.Spec of features
---@param seed integer
function native.perturb_features(features, training, perturbation, seed) end

---Replaces the features of some rows, and marks those as copies. A category that `whole` does not
---have becomes missing.
---@param whole foschia.Table is changed
---@param first integer
---@param part foschia.Table with the same columns
function native.paste_rows(whole, first, part) end

---@param features foschia.Table
---@param copy foschia.Table of the same rows and columns
---@return number[] of each column: what 68% of its changes are within; NaN if none is a number
function native.usual_changes(features, copy) end

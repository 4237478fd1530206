---@meta _
-- lua/binding/estimates.c

---What a model of a number gives in place of scores. Its metrics are rmse, mae, r2 and uncovered.
---@class foschia.Estimated: foschia.Scores
---@field column fun(self: foschia.Estimated, name: "value"|"doubt"|"left"|"right"): number[] packed
local Estimated = {}

---@param row integer
---@return number value
---@return boolean is_covered if not, the value is the mean of the training rows
---@return number doubt scales a prediction interval
---@return number left
---@return number right the ends of the type-reduced interval
function Estimated:row(row) end

---@param cases_of integer[][]
---@return foschia.Estimated means over each one's covered cases, or over all if none is
function Estimated:pooled(cases_of) end

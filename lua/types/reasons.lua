---@meta _
-- lua/binding/reasons.c

---@class foschia.native
local native = {}

---A membership, a firing or a score. For type-1 sets the three are equal.
---@class foschia.Degree
---@field lower number
---@field upper number
---@field mean number the one that decides

---@param model foschia.Model
---@return number[]? weights of its set's planes; nothing unless it is a rule base
function native.plane_weights(model) end

---@param model foschia.Model a rule base
---@param features foschia.Table
---@param row integer
---@return foschia.Degree[] memberships of each condition, rule after rule
---@return foschia.Degree[] firings of each rule
---@return foschia.Degree[] scores of each class, before they become shares
function native.trace(model, features, row) end

---Nothing if no change of one or two variables gives another class.
---@param model foschia.Model a rule base
---@param features foschia.Table
---@param row integer
---@param winner integer the row's class; 0 if it is uncovered
---@return integer? class
---@return { variable: integer, value: number }[] changes a category's value counts from 0
function native.flip(model, features, row, winner) end

---What each rule of a rule base for a number concludes, on the axes.
---@param model foschia.Model
---@return { ends: number[], slopes: number[] }[]
function native.conclusions(model) end

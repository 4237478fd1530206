---@meta _
-- lua/binding/tallies.c

---@class foschia.native
local native = {}

---@class foschia.ColumnTally
---@field gaps integer[]? the rows of each class that lack a value, if any do
---@field values number[]? the different ones, if there are at most `max_categories`
---@field counts integer[][]? for each of those, the rows of each class
---@field unexplained number the share of its variance that lies within the classes
---@field filling integer[][]? if one value nearly fills a class: the rows with it, then the others

---Counts each column against the classes. A placeholder such as -999 counts as a gap.
---@param features foschia.Table
---@param label integer[]
---@param classes integer
---@return foschia.ColumnTally[] of each column
---@return integer[] gaps of each row
function native.tally_columns(features, label, classes) end

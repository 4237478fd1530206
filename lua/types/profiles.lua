---@meta _
-- lua/binding/profiles.c

---@class foschia.native
local native = {}

---@alias foschia.ProfileTest "ranges"|"distance"

---@alias foschia.Tones table<"highlights"|"shadows"|"flair", number> of a whole image

---What training met. Any other gap or category is unknown.
---@class foschia.Met
---@field may_be_missing table<string, any> by feature
---@field categories table<string, string[]> by feature

---@param test foschia.ProfileTest
---@param training foschia.Table whose groups are folds
---@return { features: table[], limit: number, residual_limit: number? } state
function native.fit_profile(test, training) end

---@param test foschia.ProfileTest
---@param state table
---@param features foschia.Table
---@return table<integer, string[]> furthest the features, for each row that fails the test
function native.find_outliers(test, state, features) end

---@param pictures foschia.Table
---@return foschia.Table
function native.describe_pictures(pictures) end

---@param features foschia.Table
---@param column integer
---@return string[]? categories those that some row has; nothing for a numeric column
function native.categories_in_use(features, column) end

---@param features foschia.Table
---@param met foschia.Met
---@return table<integer, integer[]> columns for each row that has unknown values
function native.find_unknown(features, met) end

---Nothing if the model cannot bound its scores.
---@param model foschia.Model
---@param features foschia.Table
---@param met foschia.Met
---@return (integer|false)[]? winners whatever each row's unknown values are: 0 for uncovered, and
---false if it depends on them
function native.sure_winners(model, features, met) end

---@meta _
-- lua/binding/models.c and scores.c

---@class foschia.native
local native = {}

---@class foschia.Size
---@field rules integer
---@field conditions integer
---@field features integer
---@field parameters integer
---@field slopes integer? of a model of a number

---NaN stands for undefined.
---@class foschia.Metrics
---@field accuracy number
---@field balanced_accuracy number
---@field macro_f1 number
---@field mcc number
---@field auc number
---@field brier number
---@field sensitivity number
---@field specificity number
---@field c_index number of survival, with the pairs that it compared
---@field pairs number
---@field rmse number of a number, as are the next two
---@field mae number
---@field r2 number
---@field uncovered number
---@field of_class { precision: number, recall: number, f1: number }[]

---@class foschia.Scores
---@field tally fun(self: foschia.Scores, truth: foschia.Table): foschia.Metrics without the AUC
---@field column fun(self: foschia.Scores, class: integer): number[] packed
---@field winners fun(self: foschia.Scores): integer[] packed; 0 where a row is uncovered
local Scores = {}

---@param truth foschia.Table
---@param positive integer?
---@return foschia.Metrics
---@return table<string, number[]> influence for each metric, packed: how much it changes
---without each group of `truth`, in order of first appearance
function Scores:measure(truth, positive) end

---@param row integer
---@return integer winner 0 if the row is uncovered
---@return number ... each class's score
function Scores:row(row) end

---@param winners table<integer, integer> by row: the class that gets the whole score, or 0 for none
---@return foschia.Scores copy
function Scores:overruled(winners) end

---@param truth foschia.Table
---@param positive integer
---@return string forecasts packed: each covered row's score for that class, its truth and its group
function Scores:forecasts(truth, positive) end

---@param truth foschia.Table
---@param positive integer
---@return number? threshold with the highest Youden's index; nil unless both sides have rows
function Scores:best_threshold(truth, positive) end

---@param positive integer wins exactly the covered rows in which it scores above the threshold
---@param threshold number
---@return foschia.Scores
function Scores:at_threshold(positive, threshold) end

---@param forecasts string[] of each fit
---@return number slope NaN where it is undefined
---@return number variance with each group counted once
---@return integer groups
function native.calibration_slope(forecasts) end

---@class foschia.Model
---@field apply fun(self: foschia.Model, features: foschia.Table): foschia.Scores
---@field features fun(self: foschia.Model): string[]? those that it needs, if it says
---@field save fun(self: foschia.Model, classes: string[]?): table
---@field describe fun(self: foschia.Model, classes: string[]?): string
---@field size fun(self: foschia.Model): foschia.Size
---@field can_highlight fun(self: foschia.Model): boolean
---@field can_trace fun(self: foschia.Model): boolean
---@field trace fun(self: foschia.Model, features: foschia.Table): table[] the first row's rules
local Model = {}

---Nothing for a model that has no arrays.
---@return integer? bytes
---@return boolean? needs_pretrained
function Model:arrays() end

---@param path string
function Model:write_arrays(path) end

---@param features foschia.Table
---@param part string?
---@return foschia.Scores
---@return string[] maps a byte for each pixel of each row's picture
function Model:highlight(features, part) end

---@param learner foschia.Spec
---@return boolean is_large
---@return string? pretrained
function native.learner_needs(learner) end

---Harrell's C of one column as a risk. A row in which that is missing is left out.
---@param features foschia.Table with times and events
---@param column integer
---@return foschia.Metrics
---@return table<string, number[]> influence packed
function native.concordance(features, column) end

---@param learner foschia.Spec
---@param outcome string "classes", "number" or "survival"
---@return boolean
function native.learner_predicts(learner, outcome) end

---@param learner foschia.Spec
---@param columns foschia.Table
---@param resources foschia.Resources?
function native.rehearse(learner, columns, resources) end

---@param selector foschia.Spec
---@return boolean learns
---@return boolean needs_retests
function native.selector_traits(selector) end

---@param selector foschia.Spec
---@param training foschia.Table
---@param seed integer
---@param retests foschia.Table[]? some of those rows, measured again, if it needs that
---@param positions integer[][]? of each of those: the rows that it repeats
---@return string[]
function native.select(selector, training, seed, retests, positions) end

---@param learner foschia.Spec
---@param training foschia.Table
---@param seed integer
---@param resources foschia.Resources? for a large learner
---@return foschia.Model[]
---@return integer chosen
---@return boolean is_front
---@return string? failure why a large learner stopped; the model is then its best so far
function native.fit(learner, training, seed, resources) end

---@param learner foschia.Spec
---@param state table
---@param classes string[]? none for a number
---@param resources foschia.Resources? for a large learner
---@return foschia.Model
function native.load_model(learner, state, classes, resources) end

---@param classes integer
---@param values number[] row after row
---@return foschia.Scores
function native.new_scores(classes, values) end

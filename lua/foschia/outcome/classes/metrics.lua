-- The test metrics that a study reports beside accuracy, in the order of their columns.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local query = require "foschia.base.query"

local metrics = {
  across_classes = { "balanced_accuracy", "macro_f1", "mcc", "auc" },
  by_positive_class = { "sensitivity", "specificity" },
  at_threshold = { "threshold_sensitivity", "threshold_specificity" },
  of_sets = { "set_coverage", "set_size", "set_single" },
}

---@param positive any whether there is a positive class
---@return string[]
function metrics.of(positive)
  return lists.join(metrics.across_classes, positive and metrics.by_positive_class, { "brier" },
    positive and metrics.at_threshold)
end

---By the definition that learners weigh their classes by.
---@param counts foschia.Frequency[] of the classes
---@return boolean
function metrics.has_rare_class(counts)
  return native.has_rare_class(query.column(counts, "count"))
end

return metrics

-- The test metrics that a study reports beside accuracy, in the order of their columns.
local lists = require "foschia.lists"

local metrics = {
  across_classes = { "balanced_accuracy", "macro_f1", "mcc", "auc" },
  by_positive_class = { "sensitivity", "specificity" },
  of_sets = { "set_coverage", "set_size", "set_single" },
}

---@param positive any whether there is a positive class
---@return string[]
function metrics.of(positive)
  return lists.join(metrics.across_classes, positive and metrics.by_positive_class)
end

return metrics

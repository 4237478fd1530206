-- The test metrics that a study reports beside accuracy, in the order of their columns, and the
-- sizes of the classes.
local lists = require "foschia.base.lists"
local native = require "foschia.native"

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

---@class foschia.ClassCount
---@field class string|integer
---@field cases integer

---@param classes (string|integer)[] of each case
---@return foschia.ClassCount[] counts from the commonest class to the rarest
function metrics.count_classes(classes)
  local cases = {}
  for _, class in ipairs(classes) do
    cases[class] = (cases[class] or 0) + 1
  end
  local counts = lists.map(lists.distinct(classes), function(class)
    return { class = class, cases = cases[class] }
  end)
  table.sort(counts, function(a, b)
    return a.cases > b.cases or a.cases == b.cases and a.class < b.class
  end)
  return counts
end

---By the definition that learners weigh their classes by.
---@param counts foschia.ClassCount[]
---@return boolean
function metrics.has_rare_class(counts)
  return native.has_rare_class(lists.map(counts, function(count) return count.cases end))
end

return metrics

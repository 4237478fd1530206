-- The test metrics that a study reports beside accuracy, in the order of their columns.
return {
  across_classes = { "balanced_accuracy", "macro_f1", "mcc", "auc" },
  by_positive_class = { "sensitivity", "specificity" },
}

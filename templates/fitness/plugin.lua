-- Scores a rule base on its training rows. More is fitter.
return {
  -- Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.}
  methods = "balanced accuracy, less 0.001 for each condition",
  score = function(s)
    return s.balanced_accuracy - 0.001 * s.conditions
  end,
}

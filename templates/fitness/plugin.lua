-- Scores a rule base on its training rows. More is fitter.
return function(s)
  return s.balanced_accuracy - 0.001 * s.conditions
end

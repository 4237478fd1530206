-- The shape of a term. `distance` is 0 at its core, and -1 and 1 at its neighbours' cores.
return {
  -- Its words in a report. Cite a paper as {@Author A. Title. Journal 2020;1:2.}
  methods = "up to {terms} bell-shaped terms a feature",
  membership = function(distance)
    return 1 / (1 + (2 * distance) ^ 4)
  end,
}

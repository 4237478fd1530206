-- The shape of a term. `distance` is 0 at its core, and -1 and 1 at its neighbours' cores.
return {
  membership = function(distance)
    return 1 / (1 + (2 * distance) ^ 4)
  end,
}

-- For type-1 sets every reducer gives the weighted average. The classes' averages have one divisor.
---@type foschia.Companion
return {
  describe = function(params, outcome)
    return { conjunction = params.conjunction, aggregation = "sum", votes_by_confidence = true,
      defuzzifier = outcome == "classes" and "maximum" or "weighted_average",
      is_karnik_mendel = not params.reducer or params.reducer.plugin == "karnik_mendel" }
  end,
}

local AGGREGATIONS = { maximum = true, sum = true, bounded_sum = true, probabilistic_sum = true }

---@type foschia.Companion
return {
  describe = function(params, outcome)
    if outcome == "classes" then
      return { conjunction = params.conjunction, aggregation = "maximum", defuzzifier = "maximum" }
    end
    return { conjunction = params.conjunction, implication = params.implication,
      aggregation = params.aggregation, defuzzifier = "centroid", places = params.places,
      is_karnik_mendel = true }
  end,
  adopt = function(logic)
    return logic.defuzzifier == "centroid" and AGGREGATIONS[logic.aggregation] and {
      conjunction = logic.conjunction, implication = logic.implication,
      aggregation = logic.aggregation, places = math.tointeger(logic.places) } or nil
  end,
}

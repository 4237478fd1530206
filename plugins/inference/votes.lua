-- The companion of a method that aggregates its rules' weighted votes for each class.
---@param aggregation string
---@return foschia.Companion
return function(aggregation)
  return {
    describe = function(params)
      return { conjunction = params.conjunction, aggregation = aggregation,
        defuzzifier = "maximum" }
    end,
    adopt = function(logic)
      return logic.defuzzifier == "maximum" and logic.aggregation == aggregation
        and { conjunction = logic.conjunction, weights = "tuned" } or nil
    end,
  }
end

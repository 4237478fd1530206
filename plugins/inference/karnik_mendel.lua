---@type foschia.Companion
return {
  describe = (...) "type_reduction".describe,
  adopt = function(logic)
    return logic.defuzzifier == "weighted_average" and { conjunction = logic.conjunction } or nil
  end,
}

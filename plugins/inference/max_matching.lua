---@type foschia.Companion
return {
  describe = function(params)
    return { conjunction = params.conjunction, aggregation = "maximum", defuzzifier = "maximum" }
  end,
}

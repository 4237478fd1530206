---@type foschia.Companion
return {
  describe = function()
    return { conjunction = "minimum", aggregation = "maximum", defuzzifier = "maximum" }
  end,
}

---@type foschia.Companion
return {
  methods = function(params)
    return "fuzzy rules and terms that were written in the recipe{-variables}{-rules} were "
      .. "weighed, with type-" .. (params.sets.params.over and 2 or 1)
      .. " sets{-sets} and {inference}"
  end,
}

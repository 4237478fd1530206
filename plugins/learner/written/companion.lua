local native = require "foschia.native"

---@type foschia.Companion
return {
  methods = function(params)
    local layout = native.set_layout(params.sets)
    return "fuzzy rules and terms that were written in the recipe{-variables}{-rules} were "
      .. "weighed, with type-" .. math.min(layout.planes, 2) .. " sets{-sets}"
      .. (layout.is_nonsingleton and ", non-singleton inputs" or "") .. " and {inference}"
  end,
}

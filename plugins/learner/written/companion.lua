local native = require "foschia.native"

---@type foschia.Companion
return {
  expand = function(params)
    local first = type(params.rules) == "table" and params.rules[1]
    if type(first) == "table" and (first.value or first.term or first.slopes) then
      params.inference = params.inference or "karnik_mendel"
    end
    return params
  end,
  methods = function(params)
    local layout = native.set_layout(params.sets)
    return "fuzzy rules and terms that were written in the recipe{-variables}{-output}{-rules} "
      .. "were weighed, with type-" .. math.min(layout.planes, 2) .. " sets{-sets}"
      .. (layout.is_nonsingleton and ", non-singleton inputs" or "") .. " and {inference}"
  end,
}

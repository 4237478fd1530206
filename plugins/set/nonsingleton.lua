local width = (...) "widths"

---@type foschia.Companion
return {
  methods = function(params, facts)
    return "{over}, and non-singleton inputs (each a Gaussian fuzzy number whose standard "
      .. "deviation was " .. width(params, facts) .. ", composed by the sup-product)"
  end,
}

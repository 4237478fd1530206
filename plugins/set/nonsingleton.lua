local width = (...) "widths"

---@type foschia.Companion
return {
  methods = function(params, facts)
    return "{over}, and non-singleton inputs {@Mendel JM. Uncertain Rule-Based Fuzzy Systems: "
      .. "Introduction and New Directions. 2nd ed. Springer, 2017.} "
      .. "(each a Gaussian fuzzy number whose standard "
      .. "deviation was " .. width(params, facts) .. ", composed by the sup-product)"
  end,
}

local width = (...) "widths"

---@type foschia.Companion
return {
  methods = function(params, facts)
    return "interval type-2 sets {@Liang Q, Mendel JM. Interval type-2 fuzzy logic systems: theory "
      .. "and design. IEEE Transactions on Fuzzy Systems 2000;8(5):535–550.} over {over} "
      .. "(each term slid either way by a width that was "
      .. width(params, facts) .. ")"
  end,
}

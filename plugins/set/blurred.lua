local width = (...) "widths"

---@type foschia.Companion
return {
  methods = function(params, facts)
    return "interval type-2 sets over {over} (each term slid either way by a width that was "
      .. width(params, facts) .. ")"
  end,
}

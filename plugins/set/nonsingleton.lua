---@type foschia.Companion
return {
  methods = function(params)
    local width = "{width} times its feature's in training"
    if next(params.widths) then
      width = "given for each feature{-widths}{unlisted=width?, or else " .. width .. "{-unlisted}}"
    end
    return "{over}, and non-singleton inputs (each a Gaussian fuzzy number whose standard "
      .. "deviation was " .. width .. ", composed by the sup-product)"
  end,
}

---What the sets of common/widths.h say of a feature's width.
---@param params table
---@param facts foschia.DataFacts
---@return string
return function(params, facts)
  local usual = "{width} times its feature's standard deviation in training"
  if facts.has_spreads then
    return "its feature's measured spread{-widths}{scale=1?| times {scale}}"
  elseif next(params.widths) then
    return "given for each feature{-widths}{unlisted=width?, or else " .. usual .. "{-unlisted}}"
  end
  return usual
end

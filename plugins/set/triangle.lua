local shapes = require "foschia.exchange.shapes"

---@type foschia.Companion
return {
  describe = function(_, points)
    local shape = shapes.triangle(table.unpack(points))
    return shape and { shape = shape }, "points that are out of order"
  end,
  adopt = function(terms)
    return shapes.adopt(terms, function(left, right)
      return left.foot and right.foot and left.top == right.top
        and { left.foot, left.top, right.foot }
    end)
  end,
}

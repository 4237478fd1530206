-- Synthetic scans for the specs: a scalp, a skull, a brain, and perhaps a bright round lesion.
local support = require "support"

local lesions = {}

-- In pixels from 0, on a side of 96.
lesions.lesion = { x = 62, y = 40 }

function lesions.in_lesion(x, y, radius)
  return (x - lesions.lesion.x) ^ 2 + (y - lesions.lesion.y) ^ 2 < radius ^ 2
end

-- Below the skin.
function lesions.depth(x, y)
  return 36 * (1 - math.sqrt(((x - 47.5) / 36) ^ 2 + ((y - 47.5) / 44) ^ 2))
end

function lesions.value(x, y, radius)
  local depth = lesions.depth(x, y)
  local level = depth < 0 and 0 or depth < 3 and 220 or depth < 6 and 15
    or lesions.in_lesion(x, y, radius) and 165 or 100
  return level + (x * 7 + y * 13 + x * y) % 9
end

function lesions.png(radius, width)
  return support.png(width or 96, 96, function(x, y) return lesions.value(x - 1, y - 1, radius) end)
end

-- The same head with a texture of its own, so that it is no copy of another.
function lesions.textured_png(radius, seed)
  math.randomseed(seed)
  return support.png(96, 96, function(x, y)
    return lesions.value(x - 1, y - 1, radius) + math.random(0, 12)
  end)
end

function lesions.mask(radius, width)
  return support.png(width or 96, 96, function(x, y)
    return lesions.in_lesion(x - 1, y - 1, radius) and 255 or 0
  end)
end

-- A volume of bytes as NRRD. `directions` gives each stored axis's step, in LPS millimetres.
function lesions.nrrd(size, directions, voxel)
  local bytes = {}
  for k = 0, size[3] - 1 do
    for j = 0, size[2] - 1 do
      for i = 0, size[1] - 1 do
        bytes[#bytes + 1] = string.char(voxel(i, j, k))
      end
    end
  end
  return ("NRRD0004\ntype: uint8\ndimension: 3\nspace: left-posterior-superior\nsizes: %s\n"
    .. "space directions: %s\nspace origin: (5,6,7)\nencoding: raw\n\n%s")
    :format(table.concat(size, " "), directions, table.concat(bytes))
end

return lesions

local fos = require "foschia"
local support = require "support"

local function picture_of(width, height, pixel, params, inside)
  local image = support.file("image.png", support.png(width, height, pixel))
  local mask = inside and support.file("mask.png",
    support.png(width, height, function(x, y) return inside(x, y) and 255 or 0 end)) or ""
  local index = support.file("index.csv", ("image,mask\n%s,%s\n"):format(image, mask))
  local made = fos.extract { data = fos.dataset(index), extractor = fos.extractor.picture(params) }
  assert.same({}, made:names())
  assert.equal(params.size, made:picture_side())
  local bytes = made:picture(1)
  return function(x, y) return bytes:byte((y - 1) * params.size + x) end
end

local function each_pixel(size, action)
  for y = 1, size do
    for x = 1, size do
      action(x, y)
    end
  end
end

describe("a picture", function()
  local function ramp(x, y) return 3 * x + y end

  it("of the image's own size is the image", function()
    local at = picture_of(24, 24, ramp, { size = 24 })
    each_pixel(24, function(x, y) assert.equal(ramp(x, y), at(x, y)) end)
  end)

  it("averages what is too fine for it", function()
    local at = picture_of(64, 64, function(x, y) return (x + y) % 2 * 200 end, { size = 16 })
    each_pixel(16, function(x, y) assert.equal(100, at(x, y)) end)
  end)

  it("keeps proportions between black bands, or stretches", function()
    local at = picture_of(32, 16, function() return 90 end, { size = 16 })
    each_pixel(16, function(x, y) assert.equal(y > 4 and y <= 12 and 90 or 0, at(x, y)) end)
    at = picture_of(32, 16, function(_, y) return 10 * y end, { size = 16, stretch = true })
    each_pixel(16, function(x, y) assert.equal(10 * y, at(x, y)) end)
  end)

  it("shows the lesion with a margin, and can blank the rest", function()
    local function inside(x, y) return x > 10 and x <= 18 and y > 20 and y <= 28 end
    for _, blank in ipairs { false, true } do
      local at = picture_of(40, 40, ramp,
        { size = 12, region = "lesion", margin = 0.25, blank = blank }, inside)
      each_pixel(12, function(x, y)
        local hidden = blank and not inside(x + 8, y + 18)
        assert.equal(hidden and 0 or ramp(x + 8, y + 18), at(x, y))
      end)
    end
  end)

  it("is refused of an image in colour, unless its luma is asked for", function()
    local red = support.file("red.png",
      support.png(8, 8, function(x) return x % 3 == 1 and 200 or 0 end, true))
    local function extract(options)
      return fos.extract { data = fos.dataset(red, options),
        extractor = fos.extractor.picture { size = 8 } }
    end
    support.raises(extract, "red.png", "in colour", "colour=luma")
    assert.equal(string.char(60):rep(64), extract({ colour = "luma" }):picture(1))
  end)

  it("follows its row into a part of the table, which outlives the whole", function()
    local whole = fos.extract { data = fos.dataset(support.images(2, 2)),
      extractor = fos.extractor.picture { size = 8 } }
    local third, first, part = whole:picture(3), whole:picture(1), whole:take { 3, 1 }
    getmetatable(whole).__close(whole)
    assert.not_equal(first, third)
    assert.same({ third, first }, { part:picture(1), part:picture(2) })
  end)

  it("goes through fit, save and predict with no features", function()
    local folder, out = support.images(10, 2), support.path "run"
    support.succeeds { "run", support.file("recipe.lua", ([[
      local fos = require "foschia"
      fos.fit { data = fos.dataset %q,
        model = fos.pipeline { fos.extractor.picture { size = 8 }, fos.learner.majority() } }
    ]]):format(folder)), "--out", out, "--threads", "2" }
    support.contains(support.succeeds { "predict", out, folder }.out, "s10-2,bright")
    support.refuses({ "predict", out, support.file("table.csv", "x\n1\n") }, "looks at pictures")
  end)
end)

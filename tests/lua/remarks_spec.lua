-- Cases that can be measured, but that the user must hear of: tints, marks, and one grey level.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local scans = require "scans"
local support = require "support"

local SIDE = 64

local function grey(x, y, scene)
  local is_head = (x - 32) ^ 2 + (y - 32) ^ 2 < 800
  local phase = 0.5 * x * math.cos(scene) + 0.03 * scene * y
  return is_head and math.floor(120 + 50 * math.sin(phase)) or 0
end

-- `paint` turns a grey into red, green and blue.
local function picture(scene, paint)
  return support.png(SIDE, SIDE, function(value, y)
    local x = (value + 2) // 3
    return (select((value - 1) % 3 + 1, paint(grey(x, y, scene), x, y)))
  end, true)
end

local function plain(v)
  return v, v, v
end

local function marked(is_mark)
  return function(v, x, y)
    if is_mark(x, y) then
      return 255, 40, 0
    end
    return v, v, v
  end
end

local READABLE = {
  cast = function(v) return v, v + 10, v + 30 end,
  sepia = function(v) return v + v // 8, v, v - v // 5 end,
  arrow = marked(function(x, y) return x > 8 and x < 30 and math.abs(x - y) < 2 end),
  outline = marked(function(x, y) return math.abs((x - 30) ^ 2 + (y - 30) ^ 2 - 100) < 14 end),
}

local REFUSED = {
  heat = function(v) return math.min(2 * v, 255), math.max(2 * v - 255, 0), 0 end,
  sequences = function(v, x, y) return grey(x, y, 2), v, grey(x, y, 3) end,
  copies = function(v, x, y) return v, v, (3 * v + grey(x, y, 3)) // 4 end,
  overlay = function(v, x, y) return (x - 32) ^ 2 + (y - 32) ^ 2 < 100 and v + 80 or v, v, v end,
  filled = marked(function(x, y) return (x - 30) ^ 2 + (y - 30) ^ 2 < 40 end),
}

local MASK = support.file("mask.png",
  support.png(SIDE, SIDE, function(x, y) return x // 20 == 1 and y // 20 == 1 and 1 or 0 end))

local function mean_of(image, ...)
  local rows, _, result = scans.printed { "extract", image, MASK, "normalize=false", ... }
  return rows[1].original_firstorder_Mean, result.err
end

describe("an image in colour", function()
  it("is read by its brightness, and named, if it is a tinted or marked scan", function()
    for name, paint in pairs(READABLE) do
      local sum = 0
      for y = 20, 39 do
        for x = 20, 39 do
          local red, green, blue = paint(grey(x, y, 1), x, y)
          sum = sum + 0.299 * red + 0.587 * green + 0.114 * blue
        end
      end
      local mean, said = mean_of(support.file(name .. ".png", picture(1, paint)))
      assert.near(sum / 400, mean, 0.5)
      support.contains(said, "In 1 case", "brightness", name .. ".png")
    end
    assert.is_nil(select(2, mean_of(support.file("grey.png", picture(1, plain)))):find "brightness")
  end)

  it("needs the user's word if it is a colour map, an overlay or several sequences", function()
    for name, paint in pairs(REFUSED) do
      support.refuses({ "extract", support.file(name .. ".png", picture(1, paint)), MASK },
        name .. ".png", "colour=luma", "channel=")
    end
  end)

  it("needs it too if a small mark covers the region, but not if it lies elsewhere", function()
    local function is_spot(x, y) return x // 5 == 9 and y // 5 == 6 end
    local image = support.file("spot.png", picture(1, marked(is_spot)))
    local spot = support.file("spot-mask.png",
      support.png(SIDE, SIDE, function(x, y) return is_spot(x, y) and 1 or 0 end))
    support.refuses({ "extract", image, spot }, "spot.png", "100% of the region", "colour=luma")
    support.succeeds { "extract", image, spot, "colour=luma" }
    assert.equal(mean_of(support.file("grey.png", picture(1, plain))), (mean_of(image)))
  end)
end)

describe("a folder with images in colour", function()
  local function folder_of(first, paint)
    local contents = {}
    for scene = first, first + 11 do
      contents[("%s/%d.png"):format(scene % 2 == 0 and "even" or "odd", scene)] =
        picture(scene, scene < first + 2 and paint or plain)
    end
    return support.tree("set", contents)
  end

  local function fit(folder, ...)
    local out = support.path "run"
    return out, support.succeeds { "run", support.file("outline.lua", [[
      local fos = require "foschia"
      fos.fit { data = fos.dataset(fos.args { data = "" }.data),
        model = fos.pipeline { fos.extractor.outline(), fos.learner.majority() } }]]),
      "data=" .. folder, "folds=2", "--out", out, ... }
  end

  it("lists the tinted ones once in each verb, from the cache too", function()
    local folder, other = folder_of(1, READABLE.cast), folder_of(21, READABLE.arrow)
    local out = fit(folder)
    for _, text in ipairs { support.read(out .. "/summary.txt"), select(2, fit(folder)).out,
      support.succeeds { "audit", folder, "--out", support.path "audit" }.out,
      support.succeeds { "predict", out, folder }.err,
      support.succeeds { "segment", folder, "--out", support.path "masks" }.out } do
      support.contains(text, "In 2 cases", "odd/1.png", "even/2.png")
      assert.equal(1, select(2, text:gsub("by its brightness", "")))
    end
    support.contains(support.succeeds { "evaluate", out, other, "--out", support.path "test" }.out,
      "In 2 cases", "odd/21.png", "even/22.png")
  end)

  it("gives a model that remembers colour=", function()
    local folder = folder_of(1, REFUSED.heat)
    for _, data in ipairs { folder, folder .. "," .. folder_of(21, plain) } do
      local out = fit(data, "colour=luma")
      assert.equal("luma", native.json_decode(support.read(out .. "/model.json")).reading.colour)
      assert.equal(12, #scans.printed { "predict", out, folder })
      support.refuses({ "predict", out, folder, "colour=refuse" }, "in colour")
    end
  end)
end)

describe("a region of one grey level", function()
  local image = support.file("map.png", picture(1, plain))

  it("is measured, with a warning if texture is asked for", function()
    local said = lists.map({ { "bin_width=200" }, { "bin_width=200", "families=firstorder" },
      { "bin_width=5" } }, function(words)
      return select(2, mean_of(image, table.unpack(words))):match "one grey level.*map.png" ~= nil
    end)
    assert.same({ true, false, false }, said)
  end)
end)

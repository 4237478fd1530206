local fos = require "foschia"
local support = require "support"

local SIDE = 96

local function within(x, y, centre_x, centre_y, radius)
  return (x - centre_x) ^ 2 + (y - centre_y) ^ 2 < radius ^ 2
end

-- A head whose lesion is the square 41..60, with a cyst in 47..54. `after` gives T1 with contrast
-- in the lesion, by how far a pixel is outside the cyst.
local function measure(after, before)
  local function plane(x, y, channel)
    local outside = math.max(47 - x, x - 54, 47 - y, y - 54, 0)
    if not within(x, y, 48, 48, 42) then
      return 0
    elseif channel == 2 or channel == 1 and before == "flair" then
      return outside <= 6 and 180 or 90
    end
    return channel == 1 and 80 or outside <= 6 and after(outside) or 100
  end
  local image = support.file("image.png", support.png(SIDE, SIDE, function(value, y)
    return plane((value + 2) // 3, y, (value - 1) % 3 + 1)
  end, true))
  local mask = support.file("mask.png", support.png(SIDE, SIDE, function(x, y)
    return x > 40 and x <= 60 and y > 40 and y <= 60 and 255 or 0
  end))
  local index = support.file("index.csv", ("image,mask\n%s,%s\n"):format(image, mask))
  local features, signs = fos.extract { data = fos.dataset(index, { channel = 2 }),
    extractor = fos.extractor.grading() }, {}
  for column, name in ipairs(features:names()) do
    local value = features:value(1, column)
    signs[name] = value == value and value
  end
  return signs
end

local function ringed(outside)
  return outside == 0 and 40 or outside <= 2 and 160 or 100
end

describe("the signs of a grade", function()
  it("are the shares that can be counted", function()
    local signs = measure(ringed)
    assert.same({ (144 - 64) / 400, 64 / 400, 1 }, { signs.enhancement, signs.cysts, signs.ring })
    assert.is_true(signs.mass_effect > 400 / (math.pi * 42 ^ 2) and signs.mass_effect < 0.15)
    signs = measure(function(outside) return outside == 0 and 40 or outside == 1 and 160 or 100 end)
    assert.equal((100 - 64) / (144 - 64), signs.ring)
    signs = measure(function() return 100 end)
    assert.same({ 0, 0, 0 }, { signs.enhancement, signs.cysts, signs.ring })
  end)

  it("are missing where a sequence is a copy of FLAIR", function()
    local signs = measure(ringed, "flair")
    assert.same({ false, 64 / 400, false }, { signs.enhancement, signs.cysts, signs.ring })
  end)
end)

describe("the astrocytoma recipe", function()
  local index = support.data "data/lgg/index.csv"
  local test = index and it or pending

  test("grades each patient once, and compares segmenters by patient", function()
    local lines, patients, count = {}, {}, 0
    for line in support.read(index):gmatch "[^\r\n]+" do
      local patient = line:match "^([^/]*)/"
      patients[patient or ""] = (patients[patient or ""] or 0) + 1
      count = count + (patient and patients[patient] == 1 and 1 or 0)
      if not patient or count <= 12 and patients[patient] <= 2 then
        lines[#lines + 1] = line:gsub("TCGA[%w_]*/", support.data "data/lgg/" .. "%0")
      end
    end
    local out = support.path "run"
    local printed = support.succeeds { "run", "astrocytoma", "trials=1", "folds=2", "--out", out,
      "data=" .. support.file("index.csv", table.concat(lines, "\n")) }.out
    support.contains(printed, "illustration", "written_type2", "majority", "over 12 patients")
    support.contains(support.read(out .. "/report.html"), "illustration")
    local grades = support.rows(out .. "/grades.csv")
    assert.equal(12, #grades)
    assert.is_true(grades[1].age == 67 and grades[1].low_III <= grades[1].high_III)

    local largest = {}
    for _, row in ipairs((support.rows(out .. "/segmentation/segmentation.csv"))) do
      largest[row.patient] = row.area > (largest[row.patient] or { area = -1 }).area and row
        or largest[row.patient]
    end
    local scored = support.where(support.rows(out .. "/segmentation/estimates.csv"),
      { model = "type2_collaborative", metric = "dice" })[1]
    assert.is_true(scored.low < scored.mean and scored.mean > 0.4)
    assert.equal(12, #support.rows(out .. "/segmentation/comparison.csv"))
    assert.equal(largest[grades[1].patient].id, grades[1].id)
  end)
end)

-- Features' captions, and their zones against the geometry of drawn heads.
local fos = require "foschia"
local lesions = require "lesions"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local support = require "support"

local function image(size, voxel, fields)
  local bytes = {}
  fields = fields or {}
  for z = 0, (size[3] or 1) - 1 do
    for y = 0, size[2] - 1 do
      for x = 0, size[1] - 1 do
        bytes[#bytes + 1] = string.char(voxel(x, y, z))
      end
    end
  end
  return native.new_image { pixels = table.concat(bytes), size = size, type = "uint8",
    spacing = fields.spacing, channels = fields.channels }
end

-- The pixels that a path fills, by the parity of the upright sides to their left.
local function filled(contour)
  local sides, pixels = {}, {}
  for x, y, steps in contour.path:gmatch "M(%d+) (%d+)([^z]*)z" do
    local first_x, first_y = tonumber(x), tonumber(y)
    x, y = first_x, first_y
    local function go_down(to)
      for row = math.min(y, to), math.max(y, to) - 1 do
        sides[row] = lists.join(sides[row], { x })
      end
      y = to
    end
    for way, length in steps:gmatch "([hv])(%-?%d+)" do
      if way == "h" then
        x = x + length
      else
        go_down(y + length)
      end
    end
    assert.equal(first_x, x)
    go_down(first_y)
  end
  for y = contour.box[2], contour.box[4] - 1 do
    sides[y] = sides[y] or {}
    table.sort(sides[y])
    for pair = 1, #sides[y], 2 do
      for x = sides[y][pair], sides[y][pair + 1] - 1 do
        pixels[#pixels + 1] = { x, y }
      end
    end
  end
  assert.equal(contour.pixels, #pixels)
  return pixels
end

local function job_of(extractor, case, more)
  local job = more or {}
  job.cases, job.extractors, job.threads, job.report = { case }, { extractor }, 1, function() end
  return job
end

-- Every feature, with its value.
local function inspected(extractor, case, more)
  local job = job_of(extractor, case, more)
  local values = native.extract(job)
  local found, views = native.inspect(job, values:names(), true)
  for column, name in ipairs(values:names()) do
    found[name].value = values:value(1, column)
  end
  return found, views
end

local function mean_over(contour, value)
  local pixels = filled(contour)
  return lists.sum(lists.map(pixels, function(at) return value(at[1], at[2]) end)) / #pixels
end

describe("an outline", function()
  it("fills exactly its pixels, with holes and corners that touch", function()
    math.randomseed(3)
    for round = 1, 40 do
      local size, marked, expected = { math.random(8, 30), math.random(5, 12) }, {}, {}
      local mask = image(size, function(x, y)
        marked = x + y == 0 or x < size[1] - 1 and y < size[2] - 2 and math.random() < round / 60
        expected[#expected + 1] = marked and { x, y } or nil
        return marked and 1 or 0
      end)
      local _, views = native.inspect(job_of(fos.extractor.context(), { mask, mask = mask }), {})
      assert.same(expected, filled(views[1].outlines[1]))
    end
  end)
end)

describe("the bundled extractors", function()
  local all = { "original", "log", "wavelet", "square", "squareroot", "logarithm", "exponential",
    "gradient" }
  for name, extractor in pairs {
    context = fos.extractor.context(),
    outline = fos.extractor.outline(),
    grading = fos.extractor.grading(),
    head = fos.extractor.head(),
    pyradiomics = fos.extractor.radiomics { images = all, sigma = { 1, 2.5 }, wavelet_levels = 2,
      features = { "all", "firstorder_StandardDeviation", "shape_Compactness1",
        "shape_Compactness2", "shape_SphericalDisproportion", "shape2D_SphericalDisproportion" } },
    ibsi = fos.extractor.radiomics { convention = "ibsi" },
  } do
    it("give every feature of " .. name .. " a label of its own, and a zone", function()
      for dimensions = 2, 3 do
        local job = job_of(extractor, nil, { dimensions = dimensions })
        local names, owners = native.extract(job):names(), {}
        local found = native.inspect(job, lists.join(names, { "age" }))
        assert.is_nil(found.age)
        for _, feature in ipairs(names) do
          local label = found[feature].label
          assert(label and found[feature].zone and not label:find "[_%%]", feature)
          assert(name == "ibsi" or not owners[label], feature)
          assert(name ~= "head" or label:find "the head" and not label:find "{region}", feature)
          owners[label] = feature
        end
      end
    end)
  end
end)

-- A head of radius 80 mm, on pixels of 1 mm. Its lesion of radius 15 has a dark core of radius 7.
local CENTRE, LESION = 99.5, { 129.5, 79.5 }

local function from_lesion(x, y)
  return math.sqrt((x - LESION[1]) ^ 2 + (y - LESION[2]) ^ 2)
end

local function depth(x, y)
  return 80 - math.sqrt((x - CENTRE) ^ 2 + (y - CENTRE) ^ 2)
end

-- Fluid lies 3 to 6 mm from the lesion's left half.
local function tissue(x, y)
  local below, off = depth(x, y), from_lesion(x, y)
  return below < 0 and 0 or below < 5 and 160 or below < 11 and 10 or off < 7 and 50
    or off < 15 and 200 or off >= 18 and off < 21 and x < LESION[1] and 30 or 100
end

local head = { image({ 200, 200 }, tissue, { spacing = { 1, 1 } }),
  mask = image({ 200, 200 }, function(x, y) return from_lesion(x, y) < 15 and 1 or 0 end) }

describe("a zone of extractor.context", function()
  local found = inspected(fos.extractor.context(), head)

  it("is the band that its name says", function()
    for name, radii in pairs { lesion_brightness = { 0, 15 }, lesion_roughness = { 0, 13 },
      rim_variation = { 13, 15 }, adjacent_brightness = { 15, 18 }, nearby_roughness = { 18, 23 },
      distant_variation = { 23, 31 } } do
      local zone = found[name].marks.zone
      assert.near(1, zone.pixels / (math.pi * (radii[2] ^ 2 - radii[1] ^ 2)), 0.1, name)
      for _, at in ipairs(filled(zone)) do
        local off = from_lesion(at[1], at[2])
        assert(off > radii[1] - 1 and off < radii[2] + 1, name)
      end
    end
  end)

  it("gives back a share as its area over its reference's", function()
    for _, name in ipairs { "enhancing_share", "necrotic_share", "oedema_share", "share_of_head",
      "enhancement_beyond_margin", "bone_or_air_nearby" } do
      local marks = found[name].marks
      assert.near(found[name].value, marks.zone.pixels / marks.reference.pixels, 2e-4, name)
    end
    assert.equal(50, mean_over(found.necrotic_share.marks.zone, tissue))
    assert.equal(30, mean_over(found.bone_or_air_nearby.marks.zone, tissue))
  end)

  it("is compared with the brain outside the lesion", function()
    local brain = found.lesion_brightness.marks.reference
    assert.near(1, brain.pixels / (math.pi * (62 ^ 2 - 15 ^ 2)), 0.06)
    for _, at in ipairs(filled(brain)) do
      assert(depth(at[1], at[2]) > 15 and from_lesion(at[1], at[2]) > 14)
    end
  end)

  it("follows the walks that count", function()
    local function x_of(name)
      return mean_over(found[name].marks.zone, function(x) return x end) - LESION[1]
    end
    assert.near(-12, x_of "bone_or_fluid_contact", 2)
    assert.near(12, x_of "brain_contact", 2)
    assert.equal(0, found.vessel_or_fat_contact.marks.zone.pixels)
    for _, at in ipairs(filled(found.cleft_brightness.marks.zone)) do
      assert(at[1] > LESION[1] - 4 or math.abs(from_lesion(at[1], at[2]) - 19.5) < 2.6)
    end
  end)

  it("is the line that a place is measured along", function()
    local function outwards(length)
      local share = length / math.sqrt(30 ^ 2 + 20 ^ 2)
      return LESION[1] + 30 * share, LESION[2] - 20 * share
    end
    local skin_x, skin_y = outwards(depth(LESION[1], LESION[2]))
    local edge_x, edge_y = outwards(15)
    for name, box in pairs {
      depth_below_scalp = { LESION[1], skin_y, skin_x, LESION[2] },
      relative_depth = { edge_x, skin_y, skin_x, edge_y },
      distance_from_head_centre = { CENTRE, LESION[2], LESION[1], CENTRE },
      distance_from_midline = { CENTRE, LESION[2], LESION[1], LESION[2] },
      height_in_head = { LESION[1], LESION[2], LESION[1], CENTRE + 80 },
    } do
      for side, expected in ipairs(box) do
        assert.near(expected + 0.5, found[name].marks.zone.box[side], 4, name)
      end
    end
  end)
end)

describe("a zone", function()
  local MEAN, AREA = "original_firstorder_Mean", "original_shape2D_PixelSurface"

  it("of radiomics holds the pixels that resegmentation keeps", function()
    local found = inspected(
      fos.extractor.radiomics { normalize = false, crop = true, resegment = { 100 } }, head)
    assert.same({ 200, 200 }, { found[MEAN].value, mean_over(found[MEAN].marks.zone, tissue) })
    assert.equal(found[AREA].value, found[AREA].marks.zone.pixels)
    assert.is_true(found[MEAN].marks.zone.pixels < found[AREA].value)
    support.contains(found[MEAN].zone, "range of brightness")
  end)

  it("of radiomics lies on the resampled grid", function()
    local area = inspected(fos.extractor.radiomics { resample = { 4 } }, head)[AREA]
    assert.equal(area.value, area.marks.zone.pixels)
    assert.is_true(mean_over(area.marks.zone, from_lesion) < 10.5)
  end)

  it("of the head is what is left after peeling", function()
    local area = inspected(fos.extractor.head { depth_mm = 20 }, head)["head_" .. AREA]
    assert.equal(area.value, area.marks.zone.pixels)
    assert.near(40, mean_over(area.marks.zone, depth), 1)
    assert.equal("the head from 20 mm below the skin", area.zone)
  end)

  it("of the outline has the area that it reports", function()
    local found = inspected(fos.extractor.outline(), head)
    for _, name in ipairs { "head_area", "margin_left", "margin_right", "margin_top",
      "margin_bottom" } do
      assert.near(found[name].value, found[name].marks.zone.pixels / 200 ^ 2, 0.005, name)
    end
    local fill = found.head_box_fill.marks
    assert.near(math.pi / 4, fill.zone.pixels / fill.reference.pixels, 0.02)
  end)

  it("of grading is the counted part, on the sequence that shows it", function()
    local stack = image({ 200, 200 }, function(x, y)
      local before = depth(x, y) < 0 and 0 or 100
      return before, from_lesion(x, y) < 15 and 180 or before, before > 0 and tissue(x, y) or 0
    end, { channels = 3 })
    for _, sequences in ipairs { false, { { name = "t1", channel = 1 },
      { name = "flair", channel = 2 }, { name = "t1c", channel = 3 } } } do
      local found, views = inspected(fos.extractor.grading(), { stack, mask = head.mask },
        { sequences = sequences or nil })
      for name, shown in pairs { enhancement = 3, cysts = 3, ring = 3, mass_effect = 2 } do
        local marks = found[name].marks
        assert.is_true(found[name].value > 0)
        assert.equal(found[name].value, marks.zone.pixels / marks.reference.pixels)
        local view = views[marks.view]
        assert.equal(sequences and sequences[shown].name or shown, view.sequence or view.channel)
        assert(view.png and view.outlines[1].pixels > 0)
      end
    end
  end)

  it("of a volume lies on the slice where the lesion is largest", function()
    local size, spacing = { 50, 50, 45 }, { spacing = { 4, 4, 4 } }
    local function off(x, y, z)
      return 4 * math.sqrt((x - 30) ^ 2 + (y - 22) ^ 2 + (z - 27) ^ 2)
    end
    local case = { image(size, function(x, y, z)
      local below = 80 - 4 * math.sqrt((x - 24.5) ^ 2 + (y - 24.5) ^ 2 + (z - 22) ^ 2)
      return below < 0 and 0 or off(x, y, z) < 18 and 200 or 100
    end, spacing), mask = image(size, function(...) return off(...) < 18 and 1 or 0 end, spacing) }
    local found, views = inspected(fos.extractor.context(), case)
    assert.same({ 28, 45 }, { views[1].slice, views[1].slices })
    assert.equal(views[1].outlines[1].path, found.diameter.marks.zone.path)
    assert.near(30.2, mean_over(found.distant_brightness.marks.zone, function(x, y)
      return off(x, y, 27)
    end), 1.5)
    found, views = inspected(fos.extractor.outline(), case)
    assert.equal(23, views[1].slice)
    assert.near(found.head_area.value, found.head_area.marks.zone.pixels / 50 ^ 2, 0.01)
  end)

  it("of an extractor in Lua is what it marks, or else its region", function()
    local file = support.file("edge.lua", [[
return {
  features = { "edge", "mean", "bare" },
  captions = {
    edge = { label = "left edge", unit = "px", zone = "a column", reference = "{region}" },
    mean = { zone = "{region}" },
  },
  extract = function(case)
    case.mark("edge", case.low[1], 7)
    case.mark("edge", 0, 900)
    case.mark("bare", 1, 1)
    return { edge = case.low[1], mean = 1, bare = 2 }
  end,
}]])
    local found, views = inspected(fos.extractor.lua { file = file }, head)
    local outline = views[1].outlines[1].path
    assert.same({ { 115, 6 } }, filled(found.edge.marks.zone))
    assert.same({ "left edge", "px", outline, outline },
      { found.edge.label, found.edge.unit, found.edge.marks.reference.path,
        found.mean.marks.zone.path })
    assert.same({ value = 2 }, found.bare)
    for captions, cause in pairs { ["1"] = "must be a table", ["{ b = {} }"] = "captions has 'b'",
      ["{ a = 'x' }"] = "FEATURE = { label", ["{ a = { unit = ('m'):rep(40) } }"] = "unit of a" } do
      support.raises(function()
        local text = "return { features = { 'a' }, extract = next, captions = " .. captions .. " }"
        inspected(fos.extractor.lua { file = support.file("bad.lua", text) }, head)
      end, cause)
    end
  end)
end)

describe("the picture of a slice", function()
  local function mean_of(png)
    local path = support.file("slice.png", png)
    local found, views = inspected(fos.extractor.lua { mask = false, file = support.file("m.lua", [[
return { features = { "mean" }, extract = function(case)
  local sum = 0
  for at, value in ipairs(case.values) do
    sum = sum + value * at / #case.values
  end
  return { mean = sum / #case.values }
end }]]) }, { path })
    return found.mean.value, views[1]
  end

  it("keeps its grey levels, and is reduced if it is very large", function()
    local png = support.png(96, 96, function(x, y)
      return y == 1 and 255 or y == 2 and 0 or lesions.value(x, y, 9)
    end)
    local expected, view = mean_of(png)
    assert.near(expected, mean_of(view.png), 0.5)
    view = select(2, mean_of(support.png(2000, 4, function(x) return x // 1000 * 255 end)))
    local mean, reduced = mean_of(view.png)
    assert.same({ 2000, 666, 4 }, { view.width, reduced.width, reduced.height })
    assert.near(255 * 9 / 32, mean, 0.5)
  end)
end)

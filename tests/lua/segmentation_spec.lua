local fos = require "foschia"
local lists = require "foschia.base.lists"
local lesions = require "lesions"
local support = require "support"

local FOLDER = support.tree("scans", {
  ["large.png"] = lesions.png(9), ["large-mask.png"] = lesions.mask(9),
  ["small.png"] = lesions.png(7), ["small-mask.png"] = lesions.mask(7),
  ["clear.png"] = lesions.png(0), ["clear-mask.png"] = lesions.mask(0),
  ["wide.png"] = lesions.png(9, 110), ["wide-mask.png"] = lesions.mask(9, 110),
  ["blank.png"] = support.png(96, 96, function() return 0 end),
  ["colour.png"] = support.png(96, 96, function(x, y)
    return lesions.value((x - 1) // 3, y - 1, x % 3 == 2 and 9 or 0)
  end, true),
})

local indexes = 0
local function index(...)
  indexes = indexes + 1
  return support.write(("%s/%d.csv"):format(FOLDER, indexes), table.concat({ ... }, "\n") .. "\n")
end

local function segment(data, ...)
  local out = support.path "out"
  local result = support.succeeds { "segment", data, "--out", out, ... }
  local rows, header = support.rows(out .. "/segmentation.csv")
  return rows, out, table.concat(header, ","), result.err
end

local function refuses(data, words, ...)
  local out = support.path "out"
  support.refuses(lists.join({ "segment", data, "--out", out }, words), ...)
  return out
end

describe("foschia segment", function()
  local series = index("id,image,mask,patient,slice", "c,clear.png,clear-mask.png,p,10",
    "a,large.png,large-mask.png,p,8", "b,small.png,small-mask.png,p,9",
    "d,blank.png,clear-mask.png,p,11", "e,wide.png,wide-mask.png,p,12", "f,large.png,,q,1")

  it("writes masks, overlays and a row for each case, in the data's order", function()
    local rows, out, header = segment(series)
    assert.equal("id,patient,area,dice", header)
    assert.same({ id = "c", patient = "p", area = 0, dice = 1 }, rows[1])
    assert.same({ id = "d", patient = "p", area = 0, dice = 1 }, rows[4])
    for _, row in ipairs { 2, 3, 5 } do
      assert.is_true(rows[row].dice > 0.9)
    end
    assert.near(math.pi * 81, rows[6].area, 25)
    assert.equal("", rows[6].dice)
    assert.equal("\x89PNG", support.read(out .. "/overlays/c.png"):sub(1, 4))
    -- Its own masks, read back as the truth, agree with it exactly.
    assert.equal(1, segment(index("image,mask", ("large.png,%s/masks/f.png"):format(out)))[1].dice)
  end)

  it("gives the same masks at any thread count, in any row order, whatever the truth", function()
    local _, first = segment(series, "--threads", "1")
    local _, second = segment(index("id,image,mask,patient,slice", "f,large.png,clear-mask.png,q,1",
      "a,large.png,clear-mask.png,p,8", "b,small.png,large-mask.png,P,9",
      "c,clear.png,large-mask.png,p,10"), "--threads", "3")
    for _, id in ipairs { "a", "b", "c", "f" } do
      local name = ("/masks/%s.png"):format(id)
      assert.equal(support.read(first .. name), support.read(second .. name))
    end
  end)

  it("takes a channel, and has no dice without true masks", function()
    local rows, _, header = segment(FOLDER .. "/colour.png", "channel=2")
    assert.equal("id,patient,area", header)
    assert.is_true(rows[1].area > 200)
    assert.equal(0, segment(FOLDER .. "/colour.png", "channel=1")[1].area)
    refuses(FOLDER .. "/colour.png", {}, "colour.png", "channel=")
  end)

  it("takes seeds and boxes row by row", function()
    local data = index("image,mask,x,y,x0,y0,x1,y1", "large.png,large-mask.png,60.4,41,,,,",
      "large.png,large-mask.png,,,70,48,54,32", "large.png,large-mask.png,62,40,20,60,35,300",
      "large.png,large-mask.png,,,,,,", "blank.png,clear-mask.png,,,5,5,30,30")
    local rows = segment(data)
    assert.is_true(rows[1].dice > 0.9 and rows[2].dice > 0.9 and rows[4].dice > 0.9)
    assert.is_true(rows[3].area > 0 and rows[3].dice == 0)
    assert.equal(0, rows[5].area)
    assert.is_true(segment(data, "hints=false")[3].dice > 0.9)
  end)

  it("names each bad case, and still writes the others", function()
    local out = refuses(index("image,mask,x0,y0,x1,y1", "large.png,,100,5,120,20",
      "lost.png,,,,,", "large.png,wide-mask.png,,,,", "small.png,small-mask.png,,,,"), {},
      "line 2", "box is outside the image", "from 0 to 95", "lost.png", "line 4", "sizes differ")
    local rows = support.rows(out .. "/segmentation.csv")
    assert.same({ 3, 4 }, lists.map(rows, function(row) return row.id end))
    assert.equal("", rows[1].dice)
  end)

  it("refuses columns and arguments that it cannot follow", function()
    refuses(index("image,x,y", "large.png,5,-2"), {}, "seed is outside the image", "y = -2")
    refuses(index("image,x,y", "large.png,5,"), {}, "line 2", "lacks its y")
    refuses(index("image,x0,y0,x1", "large.png,1,2,3"), {}, "no y1")
    refuses(index("image,patient,slice", "large.png,p,top"), {}, "line 2", '"top"')
    refuses(series, { "clusterer=vertcal" }, "'vertical'")
    refuses(series, { "fuzzifer=2" }, "'fuzzifier'")
    refuses(series, { "fuzzifier=1.2" }, "lower the spread")
  end)

  it("records the clusterer that the arguments chose", function()
    local _, out = segment(FOLDER .. "/large.png", "clusterer=vertical", "strength=2",
      "filters=head")
    local run = require("foschia.native").json_decode(support.read(out .. "/run.json"))
    local filter, segmenter = table.unpack(run.models.segmenter.stages)
    local clusterer = segmenter.params.clusterer
    assert.same({ "head", "vertical", 2, 2 },
      { filter.plugin, clusterer.plugin, clusterer.params.strength, clusterer.params.type })
  end)

  it("keeps every file inside the folder, and no two cases in one", function()
    local rows, out = segment(index("id,image", "../up,large.png", "A,clear.png", "a,small.png"))
    assert.equal(3, #lists.distinct(lists.map(rows, function(row) return row.mask:lower() end)))
    for _, row in ipairs(rows) do
      assert.is_true(row.mask:find "^masks/[^/]+$" and support.exists(out .. "/" .. row.mask))
    end
  end)

  it("says when a patient's planes cannot be a series", function()
    local rows, _, _, said = segment(index("image,patient,slice", "large.png,p,1", "small.png,p,1"))
    support.contains(said, "a slice twice")
    assert.is_true(rows[1].area > rows[2].area and rows[2].area > 0)
  end)

  it("outlines a volume however it is stored, into a NIfTI mask on its grid", function()
    local has_reader = require("scans").has_reader
    if not (has_reader "nrrd" and has_reader "nifti") then
      return pending "needs the readers of NRRD and NIfTI"
    end
    local function radius(z) return ({ [0] = 0, 7, 9, 7, 0 })[z] end
    local function volume(name, voxel)
      support.write(("%s/axial-%s"):format(FOLDER, name),
        lesions.nrrd({ 96, 96, 5 }, "(2,0,0) (0,2,0) (0,0,8)", voxel))
      support.write(("%s/turned-%s"):format(FOLDER, name), lesions.nrrd({ 96, 5, 96 },
        "(0,2,0) (0,0,8) (2,0,0)", function(y, z, x) return voxel(x, y, z) end))
    end
    volume("image.nrrd", function(x, y, z) return lesions.value(x, y, radius(z)) end)
    volume("mask.nrrd", function(x, y, z) return lesions.in_lesion(x, y, radius(z)) and 1 or 0 end)
    local rows, out = segment(index("image,mask,x,y,z", "axial-image.nrrd,axial-mask.nrrd,,,",
      "turned-image.nrrd,turned-mask.nrrd,,,", "turned-image.nrrd,axial-mask.nrrd,40,2,62"))
    assert.is_true(rows[1].dice > 0.9)
    assert.same({ rows[1].dice, rows[1].dice }, { rows[2].dice, rows[3].dice })
    local again = segment(index("image,mask", "axial-image.nrrd," .. out .. "/masks/2.nii.gz"))
    assert.equal(1, again[1].dice)
    refuses(index("image,x,y", "axial-image.nrrd,62,40"), {}, "the column z")
  end)
end)

describe("a segmenter in a recipe", function()
  local data = index("image,mask", "large.png,large-mask.png", "clear.png,clear-mask.png")

  it("returns rows with Dice", function()
    local rows, folder = fos.segment {
      data = fos.dataset(data),
      segmenter = fos.segmenter.fuzzy { clusterer = fos.clusterer.cmeans() },
    }
    assert.is_nil(folder)
    assert.is_true(rows[1].dice > 0.9 and rows[1].true_area == 249)
    assert.same({ id = "2", area = 0, true_area = 0, dice = 1 }, rows[2])
  end)

  it("gives extractors their masks, and missing features where there is no lesion", function()
    local cases = require("foschia.data.dataset").open(
      fos.dataset(index("image,mask", "large.png,lost.png", "clear.png,lost.png")))
    local found = require("foschia.data.extraction").run(cases,
      { fos.segmenter.fuzzy(), fos.extractor.radiomics { families = { "shape" } } })
    local column = lists.positions(found.features:names()).original_shape2D_PixelSurface
    assert.same({}, found.failures)
    assert.near(249, found.features:value(1, column), 25)
    assert.are_not.equal(found.features:value(2, column), found.features:value(2, column))
  end)
end)

describe("on lower-grade gliomas", function()
  it("outlines the tumour of a whole series, and few of its other planes", function()
    local folder = support.data "data/lgg/TCGA_CS_4943"
    if not (folder and require("scans").has_reader "tiff") then
      return pending "needs FOSCHIA_TEST_DATA and the reader of TIFF"
    end
    local lines = { "image,mask,patient,slice" }
    for slice = 1, 20 do
      local stem = folder .. "/" .. slice
      lines[slice + 1] = ("%s.tif,%s_mask.tif,p,%d"):format(stem, stem, slice)
    end
    local rows = fos.segment { data = fos.dataset(index(table.unpack(lines)), { channel = 2 }) }
    local wrong = lists.filter(rows, function(row) return row.true_area == 0 and row.area > 0 end)
    assert.is_true(rows[17].dice > 0.85 and #wrong <= 2)
  end)
end)

local files = require "foschia.base.files"
local fos = require "foschia"
local lesions = require "lesions"
local scans = require "scans"
local support = require "support"

local function ramp(x, y, z)
  return x + 20 * y + 400 * z
end

local IMAGE = support.file("t1.nii", scans.nifti(ramp))
local MASK = support.file("mask.nii", scans.slabs { 1, 2, 1 })
local MEAN = "original_firstorder_Mean"

local function in_memory(params, options, given)
  params.normalize, params.features = false, params.features or { "firstorder_Mean" }
  given = given or {}
  given.data = fos.dataset({ image = { IMAGE }, mask = { MASK } }, options)
  given.extractor = fos.extractor.radiomics(params)
  return fos.maps(given)[1]
end

-- At a place in the map, from 0.
local function value(map, x, y, z)
  return (("f"):unpack(map.pixels, 4 * ((z * map.size[2] + y) * map.size[1] + x) + 1))
end

describe("fos.maps", function()
  if not scans.has_reader "nifti" then
    return pending "needs the NIfTI reader"
  end

  it("gives maps in memory, on the region's box", function()
    local found = in_memory({}, { label = 1 })
    local map = found.maps[MEAN]
    assert.same({ MEAN }, found.names)
    assert.same({ { 6, 6, 4 }, { 3, 3, 2 }, { 1, 1, 2 }, { 3, 3, 4 } },
      { map.size, map.corner, map.spacing, map.origin })
    assert.equal(ramp(4.5, 5, 4), value(map, 0, 1, 1))
    assert.equal(0, value(map, 2, 1, 1))
    assert.is_userdata(fos.image { pixels = map.pixels, size = map.size, type = map.type })
  end)

  it("takes its window from a parameter file, unless it is given a radius", function()
    local settings = support.file("Params.yaml",
      "voxelSetting: {kernelRadius: 2, maskedKernel: false, initValue: nan, voxelBatch: 9}\n")
    local function maximum(given)
      return in_memory({ settings = settings, features = { "firstorder_Maximum" } }, nil, given)
        .maps.original_firstorder_Maximum
    end
    assert.equal(ramp(6, 6, 5), value(maximum(), 0, 0, 0))
    assert.equal(ramp(5, 5, 4), value(maximum { radius = 1 }, 0, 0, 0))
    local outside = value(maximum(), 2, 0, 0)
    assert.is_true(outside ~= outside)
  end)

  it("maps each region that is there", function()
    local found = in_memory({}, { regions = "outer:1,inner:2,none:3" })
    assert.same({ "outer_" .. MEAN, "inner_" .. MEAN }, found.names)
    assert.same({ 2, 6, 4 }, found.maps["inner_" .. MEAN].size)
  end)

  it("refuses when no region is there", function()
    support.refuses({ "maps", IMAGE, MASK, "regions=none:3", "--out", support.path "none" },
      "nothing to map")
  end)

  it("says which maps have no value, since some readers show NaN as 0", function()
    local said = support.succeeds { "maps", IMAGE, MASK, "features=glcm_Id", "images=original,log",
      "sigma=50", "label=1", "--out", support.path "undefined" }.err
    support.contains(said, "1 map had no value at any voxel, such as log-sigma-50")
  end)

  it("leaves nothing of a case that fails after some of its maps", function()
    -- The squares of these intensities are beyond single precision.
    local bytes = scans.nifti(ramp)
    local huge = support.file("huge.nii", bytes:sub(1, 112) .. ("<f"):pack(1e20) .. bytes:sub(117))
    local index = support.file("huge.csv",
      ("id,image,mask\nhuge,%s,%s\nusual,%s,%s\n"):format(huge, MASK, IMAGE, MASK))
    local out = support.path "partly"
    support.refuses({ "maps", index, "normalize=false", "bin_count=8", "label=1",
      "families=firstorder", "--out", out }, "single precision", "the others are in " .. out)
    assert.is_falsy(support.exists(out .. "/huge"))
    assert.equal(18, #files.list(out .. "/usual", "%.nii%.gz$"))
  end)

  it("says when the surroundings may be the cause of a failure", function()
    local rimmed = support.file("rimmed.nii", scans.nifti(function(_, y)
      return y > 3 and 0 or 30000
    end))
    support.refuses({ "maps", rimmed, MASK, "normalize=false", "label=1", "masked=false", "--out",
      support.path "rimmed" }, "masked = false", "grey levels")
  end)

  it("writes files that lie on their image", function()
    local function placed(name, bytes)
      local sform = ("<i2c24" .. ("f"):rep(12)):pack(1, "", 0, 1, 0, 5, -1, 0, 0, 7, 0, 0, 2, -9)
      return support.file(name, bytes:sub(1, 254) .. sform .. bytes:sub(255 + #sform))
    end
    local mask, out = placed("inner.nii", scans.slabs { 0, 1, 0 }), support.path "maps"
    local words = { "normalize=false", "features=firstorder_Mean" }
    support.succeeds { "maps", placed("t1.nii", scans.nifti(ramp)), mask, "--out", out,
      table.unpack(words) }
    -- Over a box, a ramp's windows have the mean of its centre.
    local rows =
      scans.printed { "extract", ("%s/%s.nii.gz"):format(out, MEAN), mask, table.unpack(words) }
    assert.near(ramp(6.5, 6.5, 4.5), rows[1][MEAN], 1e-3)
  end)
end)

describe("foschia maps", function()
  if not scans.has_reader "nifti" then
    return pending "needs the NIfTI reader"
  end
  local folder = support.tree("slices", {
    ["a.png"] = lesions.textured_png(6, 1),
    ["mask.png"] = lesions.mask(6),
    ["index.csv"] = "id,image,mask\n<a>,a.png,mask.png\nlost,b.png,mask.png\nc,a.png,mask.png\n",
  })
  local function words(out, ...)
    return { "maps", folder .. "/a.png", folder .. "/mask.png", "--out", out, ... }
  end

  it("writes a file for each feature and a picture of all, whatever the threads", function()
    local one, several = support.path "one", support.path "several"
    support.contains(support.succeeds(words(one, "radius=2", "--threads", "1")).err,
      "Preprocessing:", "Wrote 93 maps")
    support.succeeds(words(several, "radius=2", "--threads", "3"))
    local written = files.list(one, "%.nii%.gz$")
    assert.equal(93, #written)
    for _, path in ipairs(written) do
      assert.is_true(support.read(path) == support.read(several .. path:match "/[^/]*$"))
    end
    local picture = support.read(one .. "/maps.svg")
    support.contains(picture, "original_glcm_Contrast", "window")
    assert.equal(93, select(2, picture:gsub('filter="url', "")))
    support.refuses(words(one), "is not empty")
  end)

  it("gives each case of a data set a folder, and carries on past a bad one", function()
    local out = support.path "cases"
    support.refuses({ "maps", folder .. "/index.csv", "features=glcm_Id", "--out", out },
      "1 of 3 cases", "b.png")
    assert.is_truthy(support.exists(out .. "/__a_~1/original_glcm_Id.nii.gz"))
    assert.is_truthy(support.exists(out .. "/c/maps.svg"))
  end)

  it("refuses what has no map", function()
    for word, said in pairs { ["extractor=context"] = "makes no maps",
      ["families=shape"] = "describe the region as a whole", ["radius=0"] = "radius",
      ["outside=none"] = "a number or nan", ["images=lbp3d"] = "need a volume" } do
      support.refuses(words(support.path "refused", word), said)
    end
  end)
end)

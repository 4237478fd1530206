-- What users bring from PyRadiomics: batch files, label maps, and volumes of one slice.
local fos = require "foschia"
local lists = require "foschia.base.lists"
local scans = require "scans"
local support = require "support"

if not (scans.has_reader "nifti" and pcall(require, "yaml")) then
  return pending "needs the reader of NIfTI, and lua-yaml"
end

local SETTINGS = "settings=" .. support.file("Params.yaml",
  "featureClass: {shape: [VoxelVolume], firstorder: [Mean], glcm: [Contrast]}")

-- Each slab of scans.slabs has its own intensity: 100, 200 and 300.
local IMAGE = scans.nifti(function(x) return 100 * (x // 2 - 1) end)

local function with_axes(nifti, ...)
  local lengths = { ... }
  return nifti:sub(1, 40) .. ("<i2"):rep(1 + #lengths):pack(#lengths, ...)
    .. nifti:sub(43 + 2 * #lengths)
end

local FOLDER = support.tree("batch", {
  ["t1.nii"] = IMAGE,
  ["seg.nii"] = scans.slabs { 1, 2, 5 },
  ["layers.nii"] =
    with_axes(scans.slabs { 1 } .. scans.slabs { 0, 2, 1 }:sub(353), 12, 12, 8, 2),
  ["scan.nii"] = scans.nifti(function(x, y, z) return (x * y * 7 + z * 13) % 97 end),
  ["atlas.nii"] = scans.nifti(function(x, y, z)
    return 1 + (x - 1) // 3 + 4 * ((y - 1) // 3) + 16 * ((z - 1) // 2)
  end),
})

local made = 0
local function batch(text)
  made = made + 1
  return support.write(("%s/%d.csv"):format(FOLDER, made), text)
end

local function means(...)
  return lists.map(scans.printed { "extract", ... }, function(row)
    return row.original_firstorder_Mean
  end)
end

describe("a batch file", function()
  it("gives each row its Label, and an empty cell the settings' own", function()
    local path = batch "Image,Mask,Label\nt1.nii,seg.nii,5\nt1.nii,seg.nii,\nt1.nii,seg.nii,2.0\n"
    for _ = 1, 2 do -- the second time from the cache
      assert.same({ 300, 100, 200 }, means(path, SETTINGS))
    end
    assert.same({ 100, 100, 100 }, means(path, SETTINGS, "ignore=Label"))
    assert.same({ 300, 100, 200, 100 }, lists.map(scans.printed { "extract",
      path .. "," .. batch "Image,Mask\nt1.nii,seg.nii\n", SETTINGS }, function(row)
        return row.original_firstorder_Mean
      end))
    support.refuses({ "extract", path, "regions=a:1" }, "ignore=Label")
  end)

  it("gives each row its Label_channel, counted from 0", function()
    local head = "Image,Mask,Label,Label_channel\n"
    assert.same({ 100, 300, 200, 100 }, means(batch(head .. "t1.nii,layers.nii,1,0\n"
      .. "t1.nii,layers.nii,1,1\nt1.nii,layers.nii,2,1\nt1.nii,layers.nii,,\n"), SETTINGS))
    support.refuses({ "extract", batch(head .. "t1.nii,layers.nii,1,2\n") }, "layers.nii",
      "no layer 2")
    support.refuses({ "extract", batch(head .. "t1.nii,layers.nii,1,top\n") }, "line 2", "'top'")
  end)

  it("takes no class for a mask's label", function()
    for _, rest in ipairs { "label\nt1.nii,seg.nii,2", "Label\nt1.nii,seg.nii,glioma",
      "Label\nt1.nii,seg.nii,0" } do
      assert.same({ 100 }, means(batch("Image,Mask," .. rest), SETTINGS))
    end
    assert.same({ 100 }, means(batch "Image,Mask,Label\nt1.nii,seg.nii,2", SETTINGS, "class=Label"))
    assert.same({ 100, 200 },
      means(batch "image,mask,label\nt1.nii,seg.nii,1\nt1.nii,seg.nii,2", SETTINGS))
  end)

  it("names the files that cannot be opened, and guesses no dimensions", function()
    local path = batch "Image,Mask,class\ngone.nii,seg.nii,a\nlost.nii,seg.nii,b\n"
    for _, words in ipairs { { "extract", path, "features=shape" }, { "fit", path },
      { "audit", path } } do
      local said = support.refuses(words, "gone.nii", "lost.nii").err
      assert.is_nil(said:gsub("%S*/%S*", ""):find "2D") -- a scratch folder's name may hold that
    end
  end)
end)

describe("a mask with a label", function()
  local function words(mask, ...)
    return { "extract", FOLDER .. "/t1.nii", FOLDER .. "/" .. mask, SETTINGS, ... }
  end

  it("is refused if it is a scan, but not if it is an atlas", function()
    support.refuses(words "scan.nii", "scan.nii", "image of intensities")
    local parcel = scans.printed(words("atlas.nii", "label=22"))[1]
    assert.equal(18 * 2, parcel.original_shape_VoxelVolume)
  end)

  it("says which labels it has in place of an absent one", function()
    support.refuses(words("seg.nii", "label=3"), "the label 3", "it has 1, 2, 5", "label=")
  end)
end)

describe("a volume of one slice", function()
  local settings = "settings=" .. support.file("Params.yaml", "imageType: {Original: , Wavelet: }\n"
    .. "featureClass: {shape: [VoxelVolume], firstorder: [Mean]}")
  local image = scans.nifti(function() return 100 end, 1)
  local mask = support.file("roi.nii", scans.slabs({ 1 }, 1))

  it("is a volume under a parameter file, as in PyRadiomics", function()
    local row = scans.printed { "extract", support.file("slice.nii", image), mask, settings }[1]
    assert.equal(12 * 2, row.original_shape_VoxelVolume)
    assert.near(100 * 2 ^ 1.5, row["wavelet-LLL_firstorder_Mean"], 1e-6)
  end)

  it("is a 2D image without one, and so is a file with two axes", function()
    assert.equal(12, scans.printed { "extract", support.file("slice.nii", image), mask,
      "normalize=false" }[1].original_shape2D_PixelSurface)
    assert.near(200, scans.printed { "extract", support.file("flat.nii", with_axes(image, 12, 12)),
      mask, settings }[1]["wavelet-LL_firstorder_Mean"], 1e-6)
  end)
end)

describe("intensities that are not normalised", function()
  local function extract(...)
    local rows, _, result =
      scans.printed { "extract", FOLDER .. "/t1.nii", FOLDER .. "/seg.nii", "label=2", ... }
    return rows[1].original_firstorder_Energy, result.err
  end

  it("are not shifted unless that is asked for", function()
    assert.equal(48 * 200 ^ 2, (extract "normalize=false"))
    assert.equal(48 * 500 ^ 2, (extract("normalize=false", "shift=300")))
    local saved = fos.extractor.radiomics().params
    saved.normalize = false
    assert.equal(300, fos.extractor.radiomics(saved).params.shift)
  end)

  it("are said to be so, in one line", function()
    support.contains(select(2, extract "normalize=false"),
      "Preprocessing: not normalised; not resampled; bin width 5; shift 0.\n")
    support.contains(select(2, extract("resample=1,1,2", "bin_count=8")), "Preprocessing: "
      .. "normalised over the image to a deviation of 100; resampled to 1 x 1 x 2 mm (bspline); "
      .. "bin count 8; shift 300.\n")
  end)
end)

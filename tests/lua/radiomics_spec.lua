local fos = require "foschia"
local plugins = require "foschia.plugins.plugins"
local support = require "support"

local function params_of(text, beside)
  beside = beside or {}
  beside.settings = support.file("Params.yaml", text)
  return fos.extractor.radiomics(beside).params
end

local function refuses(text, ...)
  support.raises(function() params_of(text) end, ...)
end

-- The first row of `foschia extract`, and its header.
local function extract(...)
  return support.rows(support.file("features.csv", support.succeeds { "extract", ... }.out))
end

local MR = [[
# For MR, with 3 mm slices.
imageType:
  Original: {}
  LoG:
    sigma: [2.0, 3]
    binWidth: 2
  Wavelet:

featureClass:
  shape:
  glcm:
    - 'JointAverage'
    - Contrast
  firstorder: []

setting:
  normalize: true
  normalizeScale: 100
  interpolator: 'sitkLinear'
  resampledPixelSpacing: [2, 2, 2]
  weightingNorm:
  binWidth: 5
  voxelArrayShift: 300
  label: 255
]]

describe("a PyRadiomics parameter file", function()
  it("becomes ordinary parameters", function()
    local by_hand = fos.extractor.radiomics {
      images = { "original", "log", "wavelet" }, sigma = { 2.0, 3 },
      per_image = { log = { bin_width = 2, bin_count = 0 } },
      features = { "shape", "glcm_JointAverage", "glcm_Contrast", "firstorder" },
      interpolator = "linear", resample = { 2, 2, 2 }, label = 255, one_slice_3d = true,
    }
    assert.same(by_hand.params, params_of(MR))
    assert.same(by_hand.params, params_of("\u{FEFF}" .. MR:gsub("\n", "\r\n")))
  end)

  it("brings PyRadiomics' defaults where it is silent", function()
    local theirs = fos.extractor.radiomics {
      normalize = false, normalize_scale = 1, bin_width = 25, shift = 0, label = 1,
      one_slice_3d = true,
    }
    assert.same(theirs.params, params_of "# nothing\n")
    assert.same(theirs.params, params_of "setting: {correctMask: true, sigma: [1]}\nimageType:\n")
    assert.same(theirs.params, params_of "setting: {resampledPixelSpacing: [1], interpolator: }")
    assert.same(theirs.params, params_of "setting: {'weightingNorm': None, 'normalize': False}")
  end)

  it("counts and orders as PyRadiomics does", function()
    local params = params_of [[
setting: {force2Ddimension: 2, minimumROISize: 10, resegmentRange: [3, -.inf], binCount: 16}
imageType: {Original: &own {binWidth: 3}, Square: *own}]]
    assert.equal("x", params.force_2d_axis)
    assert.equal(11, params.min_size)
    assert.equal(3, params.resegment[2])
    assert.equal(16, params.per_image.square.bin_count)
    assert.same({ 5 }, params_of "setting: {resegmentRange: [.inf, 5]}".resegment)
  end)

  it("yields to what is given beside it", function()
    local params = params_of(MR .. "  binCount: 9\n", { images = { "original" }, bin_width = 7 })
    assert.same({ 7, 0, 0, 255 },
      { params.bin_width, params.bin_count, #params.sigma, params.label })
  end)

  it("is refused at the key or value that is not supported", function()
    refuses("setting:\n  binwidth: 5\n", "Params.yaml:2: binwidth", "binWidth")
    refuses("voxelSetting:\n  binWidth: 2\n", "Params.yaml:2: binWidth")
    refuses("imageType:\n  Original:\n  Gabor: {}\n", "Params.yaml:3: Gabor")
    refuses("imageType:\n  LoG: {}\n", "Params.yaml:2: LoG", "sigma")
    refuses("imageType:\n  Wavelet: {force2D: true}\n", "force2D", "move it to setting")
    refuses("imageType:\n  Wavelet:\n    wavelet: dmey\n", "Params.yaml:3: wavelet", "dmey")
    refuses("featureClass:\n  glcm: [Contrst]\n", "glcm_Contrst", "glcm_Contrast")
    refuses("featureClass:\n  glcm: Contrast\n", "Params.yaml:2: glcm must list")
    refuses("setting: {symmetricalGLCM: false}", "symmetricalGLCM: false is not supported")
    refuses("setting: {interpolator: sitkLabelGaussian}", "sitkLabelGaussian", "sitkBSpline")
    refuses("setting: {binCount: 5000}", "Params.yaml:1: binCount", "4096")
    refuses("setting: {binWidth: 0}", "binWidth", "above 0")
    refuses("setting: {distances: [9]}", "Params.yaml:1: distances")
    refuses("setting: {resampledPixelSpacing: fine}", "resampledPixelSpacing", "list of numbers")
  end)

  it("is refused where it is not one", function()
    refuses("setting:\n\tbinWidth: 5\n", "Params.yaml: this is not valid YAML", "line: 2")
    refuses("setting:\n  label: 1\n  label: 2\n", "Params.yaml:3: label is given twice")
    refuses("id,class\n1,a\n", "key: value")
    refuses(("["):rep(500), "nested")
    refuses("setting: *nothing", "&nothing")
    support.raises(function() fos.extractor.radiomics { settings = "absent.yaml" } end,
      "absent.yaml")
  end)

  it("gives a message, and never a crash, when it is mangled", function()
    math.randomseed(1)
    local pieces = { "[", "]", "{", "}", ":", "\n", "- ", "&a ", "*a", "? ", "'", "\xff", ".inf" }
    for _ = 1, 500 do
      local at = math.random(#MR)
      local text = MR:sub(1, at) .. pieces[math.random(#pieces)] .. MR:sub(at + math.random(9))
      local done, problem = pcall(params_of, text)
      assert(done or problem:find("Params.yaml", 1, true), text .. tostring(problem))
    end
  end)

  it("is not needed by the model that it made", function()
    local index = support.images(10, 1) .. "/index.csv"
    local file = index:gsub("index.csv$", "Params.yaml")
    support.write(file, (MR:gsub("%[2, 2, 2%]", "[0.8, 0.8]")))
    local _, header = extract(index, "settings=" .. file)
    assert.equal("log-sigma-3-mm-3D_glcm_JointAverage", header[3 + 2 * 20 + 1])
    assert.equal("wavelet-LL_firstorder_Variance", header[#header])

    local recipe = index:gsub("index.csv$", "recipe.lua")
    support.write(recipe, ([[
      local fos = require "foschia"
      fos.fit { data = fos.dataset %q, model = fos.pipeline {
        fos.extractor.radiomics { settings = "Params.yaml" }, fos.learner.logistic() } }
    ]]):format(index))
    support.succeeds { "run", recipe, "--out", "fitted" }
    assert(os.remove(file))
    local out = support.succeeds { "predict", "fitted/model.json", index, "--no-cache" }.out
    for i, row in ipairs(support.rows(support.file("predicted.csv", out))) do
      assert.equal(i % 2 == 0 and "bright" or "dark", row.predicted)
    end
  end)

  it("chooses the label, unless the data set does", function()
    local image = support.file("image.png", support.png(16, 16, function(x, y) return x * y end))
    local mask = support.file("mask.png", support.png(16, 16, function(x, y)
      return y > 4 and y < 9 and (x > 2 and x < 6 and 1 or x > 7 and x < 13 and 2) or 0
    end))
    local function pixels(setting, ...)
      local file = support.file("Params.yaml", "featureClass: {shape2D: }\n" .. setting)
      return extract(image, mask, "settings=" .. file, ...)[1].original_shape2D_PixelSurface
    end
    assert.equal(12, pixels "")
    assert.equal(20, pixels "setting: {label: 2}")
    assert.equal(12, pixels("setting: {label: 2}", "label=1"))
  end)

  it("reproduces PyRadiomics' baselines", function()
    local folder = support.data "data/pyradiomics"
    if not folder or not plugins.find("reader", "nrrd") then
      return pending "this needs FOSCHIA_TEST_DATA, and a build that reads NRRD"
    end
    local ON_MESH = { MeshVolume = 1, SurfaceArea = 1, SurfaceVolumeRatio = 1, Sphericity = 1 }
    local results, compared = {}, 0
    for family in ("shape firstorder glcm gldm glrlm glszm ngtdm"):gmatch "%S+" do
      local rows, header = support.rows(("%s/baseline_%s.csv"):format(folder, family))
      local settings =
        support.where(rows, { featureName = "diagnostics_Configuration_Settings" })[1]
      for _, case in ipairs(header) do
        local stem = case:match "^br%a+%d"
        if stem then
          local text = "setting: " .. settings[case]
          results[stem .. text] = results[stem .. text] or extract(
            ("%s/%s_image.nrrd"):format(folder, stem), ("%s/%s_label.nrrd"):format(folder, stem),
            "settings=" .. support.file("Params.yaml", text))[1]
          for _, row in ipairs(rows) do
            if row.featureName:find "^original" then
              local share = ON_MESH[row.featureName:match "%w+$"] and 5e-3 or 1e-6
              assert.near(row[case], results[stem .. text][row.featureName],
                share * math.abs(row[case]) + 1e-9, case .. " " .. row.featureName)
              compared = compared + 1
            end
          end
        end
      end
    end
    assert.is_true(compared > 1900)
  end)
end)

describe("radiomics' parameters", function()
  it("take lists from the command line", function()
    local image = support.file("image.png", support.png(16, 16, function(x, y) return x * y end))
    local mask = support.file("mask.png", support.png(16, 16, function(x, y)
      return (x - 8) ^ 2 + (y - 8) ^ 2 < 20 and 255 or 0
    end))
    local _, header = extract(image, mask, "images=log", "sigma=1,2.5", "features=ngtdm_Strength")
    assert.same({ "log-sigma-1-0-mm-3D_ngtdm_Strength", "log-sigma-2-5-mm-3D_ngtdm_Strength" },
      header)
    local rows = extract(image, mask, "convention=ibsi", "resegment=30,60")
    assert.same({ 30, 60, 32 }, { rows[1].stat_min, rows[1].stat_max, rows[1].ih_max })
  end)

  it("normalise under the IBSI only when one of them says how", function()
    assert.is_false(fos.extractor.radiomics { convention = "ibsi" }.params.normalize)
    assert.is_true(
      fos.extractor.radiomics { convention = "ibsi", normalize_scale = 50 }.params.normalize)
  end)

  it("are refused where they do not go together", function()
    for message, params in pairs {
      ["unless normalize is true"] = { normalize = false, normalize_over = "brain" },
      ["need sigma"] = { images = { "log" } },
      ["unless images lists"] = { sigma = 2 },
      ["did you mean 'wavelet'"] = { images = { "wavelets" } },
      ["not in images"] = { per_image = { log = { bin_width = 1 } } },
      ["their own bin_width"] = { per_image = { original = { width = 1 } } },
      ["lowest value to keep"] = { resegment = { 3, 1 } },
      ["resample must list"] = { resample = "1,a" },
      ["in place of force_2d"] = { convention = "ibsi", force_2d = true },
      ["choose force_2d"] = { aggregations = { "2D" } },
      ["ivh_bin_width has no effect"] = { ivh_bin_width = 2.5 },
      ["need its convention"] = { convention = "ibsi", images = "wavelet" },
      ['no feature or family "glcm"'] = { convention = "ibsi", features = "glcm" },
    } do
      support.raises(function() fos.extractor.radiomics(params) end, message)
    end
  end)
end)

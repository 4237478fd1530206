-- Volumes, sequences and regions, in patient folders and in indexes.
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local patterns = require "foschia.data.layouts.patterns"
local scans = require "scans"
local support = require "support"

describe("a pattern", function()
  it("matches the end of a path, and leaves what its first star stood for", function()
    for _, case in ipairs {
      { "*_t1.nii*", "a/P1_T1.nii.gz", "a/", "P1" },
      { "*_t1.nii*", "a/P1_t1ce.nii.gz" },
      { "t1", "a/P1_t1ce.nii.gz" },
      { "t1", "a/P1-t1.nii", "a/", "P1" },
      { "t1", "a/part1.nii" },
      { "t1", "T1/P1.nii", "", "P1" },
      { "anat/sub-*_t?*", "x/anat/sub-a_b_t2w.nii", "x/", "a_b" },
      { "anat/*", "t1.nii" },
      { "scan.nrrd", "P1/Scan.nrrd", "P1/", "" },
      { "(1)*.png", "(1) a.png", "", "a" },
    } do
      assert.same(case[3] and { folder = case[3], rest = case[4] },
        patterns.matcher(case[1])(case[2]))
    end
    assert.is_nil(patterns.matcher(("*a"):rep(40) .. "b")(("a"):rep(200)))
  end)
end)

describe("a folder's layout", function()
  -- "{a,b}/x" is "a/x b/x", as in a shell.
  local function expanded(paths)
    local text, count = paths:gsub("(%S-){([^{}]*)}(%S*)", function(before, choices, after)
      return (choices:gsub("([^,]+),?", function(one) return before .. one .. after .. " " end))
    end)
    return count > 0 and expanded(text) or text
  end

  -- Its files are never read.
  local function opened(paths, options)
    local contents = {}
    for path in expanded(paths):gmatch "%S+" do
      contents[path] = "x"
    end
    local folder = support.tree("cohort", contents)
    local cases = scans.opened(folder, options)
    return cases, lists.map(cases.images, function(image, row)
      return (table.concat(lists.join({ image }, cases.more_images and cases.more_images[row],
        { cases.masks and cases.masks[row] }), " "):gsub(folder:gsub("%p", "%%%0") .. "/", ""))
    end)
  end

  it("pairs an image with the mask beside it", function()
    local cases, found = opened("A/3-AX.nrrd A/Segmentation.seg.nrrd A/Scene.png A/Scene.mrml "
      .. "B/t.nii.gz B/t-label.nrrd")
    support.contains(table.concat(cases.notes), "A/Scene.png", "A/Scene.mrml")
    assert.same({ "A/3-AX.nrrd A/Segmentation.seg.nrrd", "B/t.nii.gz B/t-label.nrrd" }, found)
    assert.same({ "A", "B" }, cases.patients)
  end)

  it("takes a series for one image", function()
    local _, found = opened "A/study/4/1.dcm A/study/4/2.dcm A/roi.nii B/1.dcm B/2.dcm B/roi.nii"
    assert.same({ "A/study/4 A/roi.nii", "B B/roi.nii" }, found)
    local cases = opened "glioma/A/1.dcm glioma/A/2.dcm other/B/1.dcm other/B/2.dcm"
    assert.same({ { "glioma/A", "other/B" }, { "glioma", "other" } }, { cases.ids, cases.classes })
  end)

  it("pairs by name where a folder holds many cases, and claims no patients", function()
    local cases, found = opened "images/p1.nii images/p10.nii masks/p1.nii masks/p10_mask.nii"
    assert.same({ "images/p1.nii masks/p1.nii", "images/p10.nii masks/p10_mask.nii" }, found)
    assert.same({ { "p1", "p10" } }, { cases.ids, cases.patients })
    cases, found = opened "imagesTr/a_0000.nii imagesTr/b_0000.nii labelsTr/a.nii labelsTr/b.nii"
    assert.same({ "b", "imagesTr/b_0000.nii labelsTr/b.nii" }, { cases.ids[2], found[2] })
    found = select(2, opened "images/a/a.nii images/b/scan.nii masks/a.nii masks/b.nii")
    assert.same({ "images/a/a.nii masks/a.nii", "images/b/scan.nii masks/b.nii" }, found)
    found = select(2, opened "a_t1.nii a_t2.nii a_seg.nii b_t1.nii b_t2.nii b_seg.nii")
    assert.same({ "a_t1.nii a_t2.nii a_seg.nii", "b_t1.nii b_t2.nii b_seg.nii" }, found)
  end)

  it("keeps a patient's slices and visits together", function()
    local cases = opened("A/1.png A/1_m.png A/2.png A/2_m.png B/1.png B/1_m.png B/2.png B/2_m.png",
      { mask = "*_m.png" })
    assert.same({ { "A", "A", "B", "B" } }, { cases.patients, cases.classes })
    cases = opened "A/1/i.nii A/1/seg.nii A/2/i.nii A/2/seg.nii B/1/i.nii B/1/seg.nii"
    assert.same({ { "A", "A", "B" } }, { cases.patients, cases.classes })
  end)

  it("knows the patients of BraTS, however deep they lie", function()
    local paths = {}
    for at, ending in ipairs { "t1", "t1ce", "t2", "flair" } do
      paths[at] = ("Train2020/in/BraTS20_1/BraTS20_1_%s.nii Val2020/in/BraTS20_2/BraTS20_2_%s.nii")
        :format(ending, ending)
    end
    assert.same({ "BraTS20_1", "BraTS20_2" }, opened(table.concat(paths, " ")).patients)
  end)

  it("never takes many slices of few patients for classes", function()
    local paths = {}
    for at = 1, 12 do
      paths[at] = ("P%d/%d.png P%d/%d_mask.png"):format(at % 3, at, at % 3, at)
    end
    assert.is_nil(opened(table.concat(paths, " "), { mask = "*_mask.png" }).classes)
  end)

  -- The distinct patients, then the distinct classes.
  local function named(folders)
    local cases = opened((folders:gsub("%S+", "%0/{image,mask}.nii")))
    return table.concat(lists.distinct(cases.patients), " ")
      .. (cases.classes and ": " .. table.concat(lists.distinct(cases.classes), " ") or "")
  end

  it("takes no folder of visits, sites or parts for a class or a patient", function()
    for folders, expected in pairs {
      ["{Lee,Roe}/{pre,post,follow-up}"] = "Lee Roe",
      ["{AB,CD}/{2019-01-02,2020-03-04,2021-05-06}"] = "AB CD",
      ["{AB,CD}/{scanA,scanB,scanC}"] = "AB CD",
      ["{baseline,followup}/P{1,2,3}"] = "P1 P2 P3",
      ["center01/{11,12} center02/{21,22}"] = "11 12 21 22",
      ["siteA/gbm/P1 siteA/met/P2 siteB/gbm/P3"] = "P1 P2 P3: gbm met",
      ["Test_set/P{1,2,3} Training_set/P{4,5,6}"] = "P1 P2 P3 P4 P5 P6",
      ["gbm/train/P1 gbm/test/P2 met/train/P3"] = "P2 P1 P3: gbm met",
      ["1p19q_codel/P{1,2} 1p19q_intact/P3"] = "P1 P2 P3: 1p19q_codel 1p19q_intact",
      ["Ki67_high/{11,12,13} Ki67_low/{14,15}"] = "11 12 13 14 15: Ki67_high Ki67_low",
      ["glioma/hgg/P1 glioma/lgg/P2 other/met/P3"] = "P1 P2 P3",
      ["training_data1/BraTS-GLI-00005-10{0,1,2} training_more/BraTS-GLI-00006-10{0,1,2}"] =
        "BraTS-GLI-00005 BraTS-GLI-00006",
    } do
      assert.equal(expected, named(folders))
    end
  end)

  it("joins visits that lie side by side, and no patients who share a year or a site", function()
    for folders, expected in pairs {
      ["P{1,2}_{pre,post}"] = "P1 P2",
      ["P{1,2}_{20190101,20200304}"] = "P1 P2",
      ["sub-0{1,2}_ses-{1,2,3}"] = "sub-01 sub-02",
      ["UPENN-GBM-0000{1,2,3}_11 UPENN-GBM-00001_21"] =
        "UPENN-GBM-00001 UPENN-GBM-00002 UPENN-GBM-00003",
      ["P{1,2,3} P1b"] = "P1 P2 P3",
      ["BraTS-MEN-RT-0002-{1,2}"] = "BraTS-MEN-RT-0002",
      ["20{19,20}_{1,2,3}"] = "2019_1 2019_2 2019_3 2020_1 2020_2 2020_3",
      ["TCGA-HT-{A61A,A61B,7473,7475,7680}"] =
        "TCGA-HT-7473 TCGA-HT-7475 TCGA-HT-7680 TCGA-HT-A61A TCGA-HT-A61B",
    } do
      assert.equal(expected, named(folders))
    end
    assert.same({ "P1", "P1", "P2" }, opened("a/P1_{pre,post}.nii b/P2_pre.nii").patients)
    local slices = opened("P{1,2,3}_{1,2}.png P{1,2,3}_{1,2}_m.png", { mask = "*_m.png" })
    assert.same({ { 1, 1, 3, 3, 5, 5 } }, { slices.kin, slices.patients })
  end)

  it("needs no masks to tell patients from classes, and series from cases", function()
    local cases, found = opened "P{1,2}/{T1,T2}/1.dcm"
    assert.same({ { "P1", "P2" }, "P2/T1 P2/T2" }, { cases.patients, found[2], cases.classes })
  end)

  it("finds masks in another tree, as BIDS has them", function()
    local cases, found = opened("sub-{1,2}/ses-1/anat/x_T1w.{nii,json} "
      .. "derivatives/manual/sub-{1,2}/ses-1/anat/x_mask.nii")
    assert.same({ "sub-1", "sub-2" }, cases.patients)
    assert.equal("sub-2/ses-1/anat/x_T1w.nii derivatives/manual/sub-2/ses-1/anat/x_mask.nii",
      found[2])
  end)

  it("never takes the brain's mask for the lesion's, nor the lesion's for a sequence", function()
    local _, found = opened "P{1,2}/{t1,brain_mask,tumor}.nii P{1,2}/{a,b,c,d,e}.mat"
    assert.same({ "P1/t1.nii P1/tumor.nii", "P2/t1.nii P2/tumor.nii" }, found)
  end)

  it("takes no series' numbers for sequences, however deep they lie", function()
    local cases = opened "export/gbm/P{1,2}/DICOM/PA1/ST1/x/SE{1,2}/1.dcm export/gbm/P{1,2}/seg.nii"
    support.contains(cases.faults[1], "the image could be any of")
  end)

  it("pairs slices with the masks beside them, and numbers them", function()
    local cases, found = opened "TCGA_CS_494{1,2}_19960909/TCGA_19960909_{9,12}{.tif,_mask.tif}"
    assert.same({ 4, "TCGA_CS_4942", "9" }, { cases.count, cases.patients[4], cases.slices[4] })
    support.contains(found[4], "_9.tif ", "_9_mask.tif")
  end)

  it("leaves slices that are named after BraTS to their class folders", function()
    local cases = opened "{HGG,LGG}/BraTS19_1_{t1,t1ce,t2,flair}.png"
    assert.same({ 8, "LGG" }, { cases.count, cases.classes[8] })
  end)

  it("names a case with another sequence than the rest, or with two masks", function()
    local cases = opened "P{1,2}/{t1,seg}.nii P3/{t2,seg}.nii"
    assert.equal("", cases.faults[2])
    support.contains(cases.faults[3], "named as t2, and most as t1")
    cases = opened "P{1,2}/{t1,seg_ann,seg_bob}.nii"
    support.contains(cases.faults[2], "P2/seg_ann.nii, P2/seg_bob.nii")
  end)

  it("names a case that lacks a file, or has two", function()
    local cases = opened("A/t1.nii A/t2.nii B/t1.nii C/t1.nii C/old_t1.nii C/t2.nii D/t1.nii "
      .. "D/t2.nii E/t1.nii E/t2.nii", { sequences = { "t1", "t2" } })
    assert.equal("", cases.faults[1])
    support.contains(cases.faults[2], "no file for the sequence t2")
    support.contains(cases.faults[3], "C/old_t1.nii, C/t1.nii")
  end)
end)

if not scans.has_reader "nifti" then
  return pending "needs the reader of NIfTI"
end

local FEW = "families=shape,firstorder"

local function brats(contents, folder, seed, level, labels)
  local name = folder:match "[^/]*$"
  local is_new = name:find "%-"
  for at, ending in ipairs(is_new and { "-t1n", "-t1c", "-t2w", "-t2f" }
    or { "_t1", "_t1ce", "_t2", "_flair" }) do
    contents[("%s/%s%s.nii"):format(folder, name, ending)] = scans.volume(4 * seed + at, at * level)
  end
  contents[("%s/%s%sseg.nii"):format(folder, name, is_new and "-" or "_")] = scans.slabs(labels)
  return contents
end

describe("a cohort like BraTS", function()
  local contents = {}
  for seed = 1, 10 do
    brats(contents, ("%s/Brats18_X_%d_1"):format(seed <= 5 and "HGG" or "LGG", seed), seed,
      seed <= 5 and 600 or 50, { 2, 1, seed < 10 and 4 or 1 })
  end
  local folder = support.tree("MICCAI", contents)
  local first = folder .. "/HGG/Brats18_X_1_1/Brats18_X_1_1"
  local rows, names

  setup(function()
    rows, names = scans.printed { "extract", folder, FEW }
  end)

  it("gives each region of each sequence what that pair gives alone", function()
    assert.same({ "Brats18_X_1_1", "HGG" }, { rows[1].patient, rows[1].class })
    local alone, own = scans.printed { "extract", first .. "_t2.nii", first .. "_seg.nii",
      "label=1,4", FEW }
    assert.equal(3 + 12 * #own, #names)
    for _, name in ipairs(own) do
      assert.equal(alone[1][name], rows[1]["t2_core_" .. name])
    end
    assert.same({ 288, 192, 96 }, lists.map({ "whole", "core", "enhancing" }, function(region)
      return rows[1]["flair_" .. region .. "_original_shape_VoxelVolume"]
    end))
  end)

  it("gives missing values for an absent region, but refuses an absent label=", function()
    local lacking = support.where(rows, { patient = "Brats18_X_10_1" })[1]
    assert.equal("", lacking.t1_enhancing_original_firstorder_Mean)
    assert.equal(192, lacking.t1_core_original_shape_VoxelVolume)
    support.refuses({ "extract", first .. "_t2.nii", first .. "_seg.nii", "label=3" }, "_seg.nii")
  end)

  it("gives missing values for a named region of one voxel, and refuses it otherwise", function()
    local dot = support.file("dot.nii",
      scans.nifti(function(x, y, z) return x == 5 and y == 5 and z == 5 and 4 or 0 end))
    local named = scans.printed { "extract",
      support.file("index.csv", ("image,mask\n%s_t2.nii,%s\n"):format(first, dot)),
      "regions=a:4", FEW }
    assert.equal("", named[1].a_original_firstorder_Mean)
    support.refuses({ "extract", first .. "_t2.nii", dot }, "dot.nii")
  end)

  it("takes other sequences and regions from the command line, or from an index", function()
    local chosen, own = scans.printed { "extract", folder, "sequences=post:*_T1CE.nii",
      "regions=rim:2,4,inner:1", FEW }
    assert.equal(rows[1].t1ce_whole_original_shape_VoxelVolume - 96,
      chosen[1].post_rim_original_shape_VoxelVolume)
    local index = support.file("index.csv", ("Post,outline\n%s_t1ce.nii,%s_seg.nii\n")
      :format(first, first))
    local listed = scans.printed { "extract", index, "sequences=post", "mask=outline",
      "regions=rim:2+4,inner:1", FEW }
    for _, name in ipairs { table.unpack(own, 4) } do
      assert.equal(chosen[1][name], listed[1][name])
    end
  end)

  it("fits a model that reads another edition in the same way, and refuses 2D images", function()
    local out = support.path "run"
    support.succeeds { "run", support.file("means.lua", [[
      local fos = require "foschia"
      fos.fit { data = fos.dataset(fos.args { data = "" }.data), model = fos.pipeline {
        fos.extractor.radiomics { families = { "firstorder" } },
        fos.selector.fixed { features = { "t1ce_enhancing_original_firstorder_Mean" } },
        fos.learner.logistic() } }]]), "data=" .. folder, "--out", out }
    local later = support.tree("2023", brats(brats({}, "BraTS-GLI-00007-000", 1, 600, { 2, 1, 3 }),
      "BraTS-GLI-00007-001", 6, 50, { 2, 1, 3 }))
    local same = scans.printed { "extract", later, FEW }
    assert.same({ "BraTS-GLI-00007", rows[1].flair_enhancing_original_firstorder_Mean },
      { same[2].patient, same[1].flair_enhancing_original_firstorder_Mean })
    local predicted = scans.printed { "predict", out, later }
    assert.same({ "HGG", "LGG" }, { predicted[1].predicted, predicted[2].predicted })
    support.refuses({ "predict", out, first .. "_t1.nii", first .. "_seg.nii" }, "t1, t1ce, t2")
    local flat = { ["a/seg.nii"] = scans.slabs({ 1 }, 1) }
    for _, name in ipairs { "t1", "t1ce", "t2", "flair" } do
      flat["a/" .. name .. ".nii"] = scans.volume(1, 300, 1)
    end
    support.refuses({ "predict", out, support.tree("flat", flat) }, "fitted on volumes",
      "2D images")
  end)

  it("has an index that gives the same features and model, also in another edition", function()
    local index = support.file("saved.csv", support.succeeds { "index", folder }.out)
    assert.same(rows, (scans.printed { "extract", index, FEW }))
    for _, options in ipairs { { label = 4 }, { image = "*_t2.nii" }, { regions = "a:1+2" },
      { sequences = { "post:*_t1ce.nii", "flair" } } } do
      scans.opened(folder, options)
    end
    assert.same({ "flair", "t2" }, lists.map(dataset.open(dataset.new(index,
      { sequences = { "flair", "t2" } })).reading.sequences, function(one) return one.name end))
    local later = support.tree("2023", brats({}, "BraTS-GLI-00007-000", 1, 600, { 2, 1, 3 }))
    local _, again = scans.opened(later, nil,
      { reading = dataset.reading(dataset.open(dataset.new(index))) })
    assert.same({ 3 }, again.reading.regions[3].labels)
    _, again = scans.opened(later, nil, { reading = { label = { 1 },
      sequences = { { name = "t2", from = "*_t2.nii" } } } })
    assert.same({ { 1 } }, { again.reading.label, again.reading.regions })
    support.raises(function() dataset.open(dataset.new(index), { reading = {} }) end,
      "one image is needed", "image=sequence:t1")
  end)

  it("refuses options that make no sense", function()
    support.refuses({ "extract", folder, "regions=whole" }, "regions= must be")
    support.refuses({ "extract", folder, "label=0" }, "label= must be")
    support.refuses({ "extract", folder, "sequences=a:*_t1.nii,a:*_t2.nii" }, "distinct")
    support.refuses({ "extract", folder, "sequences=dwi" }, "no file is the sequence dwi")
    support.refuses({ "extract", folder, "label=1", "regions=a:1" }, "exclude each other")
    support.refuses({ "fit", support.file("t.csv", support.table_text {}), "label=class" },
      "feature table", "class=")
  end)
end)

describe("extracting from many cases", function()
  it("carries on past each bad one, in order, across parts and threads", function()
    local folder = support.tree("many", { ["v.nii"] = scans.volume(1),
      ["m.nii"] = scans.slabs { 1 }, ["flat.nii"] = scans.volume(1, 300, 1),
      ["cut.nii"] = scans.volume(1):sub(1, 900) })
    local lines = { "image,mask" }
    local bad = { [1] = "cut.nii,m.nii", [128] = "flat.nii,m.nii", [129] = "v.nii,",
      [299] = ",m.nii", [300] = "gone.nii,m.nii" }
    for row = 1, 300 do
      lines[row + 1] = bad[row] or "v.nii,m.nii"
    end
    local index = support.write(folder .. "/index.csv", table.concat(lines, "\n"))
    local rows, _, result = scans.printed({ "extract", index, FEW, "--threads", "1" }, true)
    assert.same({ 1, 295, 2, 130, 298 },
      { result.status, #rows, rows[1].id, rows[127].id, rows[295].id })
    support.contains(result.err, "5 of 300", "line 2: ", "flat.nii: this is a 2D image",
      "line 130: ", "has no mask", "line 300: the image is empty", "gone.nii")
    assert.equal(result.out, support.run { "extract", index, FEW, "--threads", "3" }.out)
  end)
end)

describe("channels", function()
  math.randomseed(3)
  local values = lists.map(lists.range(48 * 16), function() return math.random(255) end)
  local folder = support.tree("channels", {
    ["rgb.png"] = support.png(16, 16, function(x, y) return values[48 * (y - 1) + x] end, true),
    ["2.png"] = support.png(16, 16, function(x, y) return values[48 * (y - 1) + 3 * x - 1] end),
    ["m.png"] = support.png(16, 16, function(x, y) return x // 6 * (y // 6) == 1 and 1 or 0 end),
  })
  local function extracted(image, ...)
    return scans.printed { "extract", folder .. "/" .. image, folder .. "/m.png", FEW, ... }[1]
  end

  it("are counted from 1, and may be named", function()
    local green = extracted "2.png"
    assert.same(green, extracted("rgb.png", "channel=2"))
    local named = extracted("rgb.png", "sequences=pre:1,flair:2")
    assert.equal(green.original_firstorder_Energy, named.flair_original_firstorder_Energy)
    assert.not_equal(green.original_firstorder_Energy, named.pre_original_firstorder_Energy)
    support.refuses({ "extract", folder .. "/rgb.png", folder .. "/m.png", "channel=4" }, "rgb.png")
  end)
end)

describe("a segmenter before the extractors", function()
  local function head(lesion)
    return support.png(96, 96, function(x, y)
      return (x - 36) ^ 2 + (y - 44) ^ 2 < 64 and lesion
        or (x - 48) ^ 2 + (y - 48) ^ 2 < 1700 and 90 or 0
    end)
  end

  it("reads no true mask, and gives missing features where it finds no lesion", function()
    local cases = dataset.open(dataset.new(support.tree("heads", { ["ill.png"] = head(220),
      ["well.png"] = head(90), ["index.csv"] = "image,mask\nill.png,gone.png\nwell.png,\n" })))
    local found = extraction.run(cases,
      { fos.segmenter.fuzzy(), fos.extractor.radiomics { families = { "shape" } } })
    local areas = found.features:take(nil, { "original_shape2D_PixelSurface" })
    assert.same({ {}, { 2 } }, { found.failures, (areas:rows_with_gaps()) })
    assert.near(64 * math.pi, areas:value(1, 1), 30)
  end)
end)

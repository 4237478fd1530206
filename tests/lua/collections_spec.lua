-- Public cohorts as they are published: UCSF-PDGM, UPenn-GBM, and the Decathlon's layout.
local dataset = require "foschia.data.dataset"
local decathlon = require "foschia.data.layouts.decathlon"
local listing = require "foschia.data.layouts.listing"
local lists = require "foschia.base.lists"
local reading = require "foschia.data.reading"
local scans = require "scans"
local support = require "support"

local function file_names(paths)
  return lists.map(paths, function(path) return path:match "[^/]*$" end)
end

local function words(text)
  return lists.matches(text, "%S+")
end

describe("UCSF-PDGM", function()
  local KINDS = words [[ADC ASL DTI_eddy_FA DTI_eddy_L1 DTI_eddy_L2 DTI_eddy_L3 DTI_eddy_MD
    DTI_eddy_noreg DWI DWI_bias FLAIR FLAIR_bias SWI SWI_bias T1 T1_bias T1c T1c_bias T2 T2_bias
    brain_parenchyma_segmentation brain_segmentation tumor_segmentation]]

  local function release(numbers, kinds, above)
    local contents = {}
    for at, number in ipairs(words(numbers)) do
      local stem = ("%s/UCSF-PDGM-%s_nifti/UCSF-PDGM-%s_")
        :format(above and above[at] or "PKG - UCSF-PDGM/UCSF-PDGM-v5", number, number)
      contents[stem .. "DTI_eddy.eddy_rotated_bvecs"] = "0"
      for _, kind in ipairs(kinds or KINDS) do
        contents[stem .. kind .. ".nii.gz"] = "x"
      end
    end
    return support.tree("ucsf", contents)
  end

  it("is read with no pattern, and joined to its sheet scan by scan", function()
    local cases = scans.opened(release "0004 0040 0433 0433_FU007d", { class = "WHO CNS Grade",
      clinical = support.file("metadata.csv", "ID,WHO CNS Grade,BraTS21 ID\nUCSF-PDGM-040,3,\n"
        .. "UCSF-PDGM-004,2,BraTS2021_00097\nUCSF-PDGM-433,3,\nUCSF-PDGM-0433_FU007d,4,\n") })
    assert.same({ "2", "3", "3", "4" }, cases.classes)
    assert.same(words "UCSF-PDGM-0004 UCSF-PDGM-0040 UCSF-PDGM-0433 UCSF-PDGM-0433", cases.patients)
    assert.same(lists.map(words "T1 T1c T2 FLAIR tumor_segmentation", function(kind)
      return ("UCSF-PDGM-0433_FU007d_%s.nii.gz"):format(kind)
    end), file_names(lists.join({ cases.images[4] }, cases.more_images[4], { cases.masks[4] })))
    assert.equal("brats", cases.reading.layout)
    assert.is_nil(table.concat(cases.notes):find "no case:")
  end)

  it("knows the second scans that its early versions numbered as patients", function()
    assert.same(words "UCSF-PDGM-0004 UCSF-PDGM-0433 UCSF-PDGM-0433",
      scans.opened(release "0004 0315 0433").patients)
  end)

  it("takes the sequences that are there or are asked for, and class folders", function()
    local cases = scans.opened(release("0004 0005 0007 0008", words "T1c FLAIR tumor_segmentation",
      words "HGG HGG LGG LGG"))
    assert.same({ { name = "t1ce", from = "t1ce" }, { name = "flair", from = "flair" } },
      cases.reading.sequences)
    assert.same(words "HGG HGG LGG LGG", cases.classes)
    cases = scans.opened(release "0004 0005", { sequences = { "adc", "t1ce:T1c_bias" } })
    assert.same({ "UCSF-PDGM-0005_T1c_bias.nii.gz" }, file_names(cases.more_images[2]))
  end)
end)

describe("UPenn-GBM", function()
  local contents = {}
  for _, scan in ipairs(words "00001_11 00002_11 00002_21 00260_11") do
    local name = "UPENN-GBM-" .. scan
    local function add(folder, endings)
      for _, ending in ipairs(words(endings)) do
        contents[("NIfTI-files/%s/%s_%s.nii.gz"):format(folder, name, ending)] = "x"
      end
    end
    add("images_structural/" .. name, "T1 T1GD T2 FLAIR")
    add("images_structural/" .. name .. "/old", scan == "00260_11" and "T1 T1GD T2 FLAIR" or "")
    add("images_structural_unstripped/" .. name,
      "T1_unstripped T1GD_unstripped T2_unstripped FLAIR_unstripped")
    add("images_DTI/" .. name, "DTI_AD DTI_FA DTI_RD DTI_TR")
    add("images_DSC/" .. name, "DSC DSC_ap-rCBV DSC_PH DSC_PSR")
    add("automated_segm", scan:find "11$" and "automated_approx_segm" or "")
    add("images_segm", scan == "00002_11" and "segm" or "")
  end
  local folder = support.tree("upenn", contents)

  it("takes a corrected mask where there is one, and leaves out the scans with none", function()
    local cases = scans.opened(folder, { class = "IDH1", clinical = support.file("info.csv",
      "ID,IDH1\nUPENN-GBM-00001_11,a\nUPENN-GBM-00002_11,b\nUPENN-GBM-00002_21,c\n"
      .. "UPENN-GBM-00260_11,d\n") })
    assert.same(words "a b d", cases.classes)
    assert.same(words "UPENN-GBM-00001 UPENN-GBM-00002 UPENN-GBM-00260", cases.patients)
    assert.same({ "", "", "" }, cases.faults)
    assert.same(words [[UPENN-GBM-00001_11_automated_approx_segm.nii.gz
      UPENN-GBM-00002_11_segm.nii.gz UPENN-GBM-00260_11_automated_approx_segm.nii.gz]],
      file_names(cases.masks))
    support.contains(cases.images[3], "images_structural/UPENN-GBM-00260_11/UPENN")
    support.contains(table.concat(cases.notes), "corrected for 1 scan, and automatic for 2",
      "1 scan with no mask: UPENN-GBM-00002_21")
  end)

  it("gives one kind of mask, other sequences, or every scan", function()
    assert.equal(1, scans.opened(folder, { mask = "images_segm/*" }).count)
    local cases =
      scans.opened(folder, { mask = "automated_segm/*", sequences = { "t2", "dti_fa" } })
    support.contains(cases.masks[2] .. cases.more_images[2][1], "approx", "00002_11_DTI_FA")
    cases = scans.opened(folder .. "/NIfTI-files/images_structural")
    assert.same({ 4, cases.patients[2] }, { cases.count, cases.patients[3] })
  end)
end)

describe("a dataset.json", function()
  local BRAIN = [[{ "modality": { "0": "FLAIR", "1": "T1w", "2": "t1gd", "3": "T2w" }, "labels":
    { "0": "background", "1": "edema", "2": "non-enhancing tumor", "3": "enhancing tumour" } }]]

  local function task(description, endings)
    local contents = { ["Task/dataset.json"] = description, ["Task/imagesTr/._a_001.nii.gz"] = "x" }
    for case = 1, 4 do
      contents[("Task/labelsTr/a_%03d.nii.gz"):format(case)] = case < 4 and "x" or nil
      for _, ending in ipairs(endings or { "" }) do
        contents[("Task/imagesT%s/a_%03d%s.nii.gz"):format(case < 4 and "r" or "s", case, ending)] =
          "x"
      end
    end
    return support.tree("task", contents)
  end

  local function opened(folder, options)
    return dataset.open(dataset.new(folder, options))
  end

  it("names the channels, and BraTS's regions in its own numbers", function()
    local folder = task(BRAIN)
    local cases = opened(folder)
    assert.same({ sequences = "t1:2,t1ce:3,t2:4,flair:1",
      regions = "whole:1+2+3,core:2+3,enhancing:3" }, reading.spelt(cases.reading))
    assert.equal(3, cases.count)
    support.contains(cases.notes[1], "1 file in imagesTs")
    assert.same(cases.reading.sequences, opened(folder .. "/Task/imagesTs").reading.sequences)
    assert.same({ sequences = "T1c:3", label = "3" },
      reading.spelt(opened(folder, { sequences = { "T1c" }, label = 3 }).reading))
  end)

  it("may be nnU-Net's, or of another organ", function()
    local cases = opened(task([[{ "channel_names": { "0": "T2", "1": "T1ce" }, "labels": {
      "background": 0, "whole tumor": [1, 2, 3], "tumor core": [1, 3], "enhancing tumor": 3 } }]],
      { "_0000", "_0001" }))
    assert.same({ "a_001_0001.nii.gz", "whole:1+2+3,core:1+3,enhancing:3" },
      { file_names(cases.images)[1], reading.spelt(cases.reading).regions })
    cases = opened(task [[{ "modality": { "0": "CT" },
      "labels": { "0": "background", "1": "liver", "2": "Cancer (any)" } }]])
    assert.same({ regions = "liver:1,cancer_any:2" }, reading.spelt(cases.reading))
  end)

  it("refuses a model whose sequences lie in other channels, if one has another name", function()
    local fitted = opened(task(BRAIN)).reading
    local function sequences(modality)
      local how, found = { sequences = fitted.sequences },
        listing.of(task('{ "modality": ' .. modality .. " }"))
      decathlon.describe(found, {}, how, true)
      return reading.spelt(how).sequences
    end
    assert.equal("t1:1,t1ce:2,t2:3,flair:4", sequences '["T1", "T1c", "T2", "FLAIR"]')
    assert.equal("t1:2,t1ce:3,t2:4,flair:1", sequences '["FLAIR", "T1", "post", "T2"]')
    support.raises(function() sequences '["T1", "post", "T2", "FLAIR"]' end, "none named t1ce")
  end)

  it("does not take a part that takes up no contrast for the enhancing one", function()
    local cases = opened(task [[{ "labels": {
      "edema": 1, "necrosis": 2, "non-contrast-enhancing": 3, "enhancing": 4 } }]])
    assert.equal("whole:1+2+3+4,core:2+3+4,enhancing:4", reading.spelt(cases.reading).regions)
  end)

  it("is refused if it is no JSON, and passed over where it says nothing", function()
    support.raises(function() opened(task "{ labels") end, "dataset.json", "Mend or remove")
    for _, text in ipairs { "[1]", '{ "labels": 5, "modality": "MR" }',
      '{ "labels": { "a": [{}, -1, 0.5], "1": null }, "modality": { "x": [] } }' } do
      assert.same({}, reading.spelt(opened(task(text)).reading))
    end
  end)

  it("lets a model go between the Decathlon and BraTS", function()
    local layouts = support.data "cases/layouts/"
    if not (layouts and scans.has_reader "nifti") then
      return pending "needs FOSCHIA_TEST_DATA"
    end
    local recipe = support.file("volumes.lua", [[
      local fos = require "foschia"
      fos.fit { data = fos.dataset(fos.args { data = "" }.data), model = fos.pipeline {
        fos.extractor.radiomics { features = { "shape_VoxelVolume" } },
        fos.learner.logistic() } }]])
    for from, to in pairs { brats = "decathlon", decathlon = "brats" } do
      local out = support.path "run"
      support.succeeds { "run", recipe, "data=" .. layouts .. from, "folds=none", "--out", out,
        ("clinical=%s%s.csv"):format(layouts, from) }
      local truth = support.rows(layouts .. to .. ".csv")
      local rows = scans.printed { "predict", out, layouts .. to, "answer=always" }
      assert.same(lists.map(truth, function(row) return row.class end),
        lists.map(rows, function(row) return row.predicted end))
    end
  end)
end)

describe("a header's data file", function()
  it("is not said to be left out", function()
    assert.same({ "c.raw" }, listing.of(support.tree("detached", { ["a.mhd"] = "x",
      ["a.zraw"] = "x", ["b.nhdr"] = "x", ["b.raw.gz"] = "x", ["c.raw"] = "x" })).strays)
  end)
end)

-- A model on a cohort whose masks number the same parts otherwise.
local lists = require "foschia.base.lists"
local scans = require "scans"
local support = require "support"

if not scans.has_reader "nifti" then
  return pending "needs the reader of NIfTI"
end

local RECIPE = support.file("volumes.lua", [[
  local fos = require "foschia"
  fos.fit { data = fos.dataset(fos.args { data = "" }.data), model = fos.pipeline {
    fos.extractor.radiomics { features = { "shape_VoxelVolume" } }, fos.learner.logistic() } }]])

-- Necrosis, an enhancing rim that is thick in a high grade, and oedema, from the inside out.
local function tumour(labels, is_high, seed)
  return scans.nifti(function(x, y, z)
    local distance = (x - 6.5) ^ 2 + (y - 6.5) ^ 2 + 4 * (z - 4.5) ^ 2
    return labels[distance < 3 and 1 or distance < (is_high and 14 or 5) + seed % 3 and 2
      or distance < 28 and 3] or 0
  end)
end

local PLAIN = { "P%d", "/t1", "/t1ce", "/t2", "/flair", "/seg" }
local OLD = { "BraTS19_X_%d_1", "_t1", "_t1ce", "_t2", "_flair", "_seg" }
local NEW = { "BraTS-GLI-%05d-000", "-t1n", "-t1c", "-t2w", "-t2f", "-seg" }

local seed = 0
local function cohort(naming, labels, count)
  local contents = {}
  for case = 1, count do
    seed = seed + 1
    local name, is_high = naming[1]:format(seed), 2 * case <= count
    local stem = ("%s/%s%s"):format(is_high and "HGG" or "LGG", name,
      naming == PLAIN and "" or "/" .. name)
    local image = scans.volume(seed, 300)
    for at = 2, 5 do
      contents[stem .. naming[at] .. ".nii"] = image
    end
    contents[stem .. naming[6] .. ".nii"] = tumour(labels, is_high, seed)
  end
  return support.tree("cohort", contents)
end

local function fit(folder, ...)
  local out = support.path "run"
  support.succeeds { "run", RECIPE, "data=" .. folder, "--out", out, ... }
  return out
end

local function assert_right(...)
  assert.same({ "HGG", "HGG", "LGG", "LGG" },
    lists.map(scans.printed { "predict", ... }, function(row) return row.predicted end))
end

describe("a model of BraTS", function()
  local model
  setup(function() model = fit(cohort(NEW, { 1, 3, 2 }, 12)) end)

  it("follows another edition, in a folder or an index", function()
    local folder = cohort(OLD, { 1, 4, 2 }, 4)
    assert_right(model, folder)
    local lines = { "t1,t1ce,t2,flair,mask" }
    for case = 1, 4 do
      local name = OLD[1]:format(seed - 4 + case)
      lines[case + 1] = table.concat(lists.map({ table.unpack(OLD, 2) }, function(ending)
        return ("%s/%s/%s%s.nii"):format(case <= 2 and "HGG" or "LGG", name, name, ending)
      end), ",")
    end
    assert_right(model, support.write(folder .. "/list.csv", table.concat(lines, "\n")))
  end)

  it("asks for regions= where the files name no edition", function()
    local folder = cohort(PLAIN, { 1, 4, 2 }, 4)
    for _, verb in ipairs { "predict", "evaluate" } do
      support.refuses({ verb, model, folder }, "regions=whole:1+2+3,core:1+3,enhancing:3")
    end
    assert_right(model, folder, "regions=whole:1+2+4,core:1+4,enhancing:4")
  end)

  it("asks where they name an edition whose numbers they do not have", function()
    support.refuses({ "predict", model, cohort(NEW, { 1, 4, 2 }, 4) }, "the label 3", "regions=")
  end)

  it("answers for a tumour that lacks a part", function()
    assert.equal(1, #scans.printed { "predict", model, cohort(NEW, { 1, 1, 2 }, 1) })
  end)
end)

describe("a model that was told its labels", function()
  local training, model
  setup(function()
    training = cohort(PLAIN, { 1, 3, 2 }, 20)
    model = fit(training, "label=3")
  end)

  it("answers where they are used alike", function()
    assert_right(model, cohort(PLAIN, { 1, 3, 2 }, 4))
  end)

  it("asks where there is a new label, or the same ones nest otherwise", function()
    support.refuses({ "predict", model, cohort(PLAIN, { 3, 4, 2 }, 4) }, "the label 4", "label=")
    local swapped = cohort(PLAIN, { 1, 2, 3 }, 4)
    support.refuses({ "predict", model, swapped }, "label 2 lies inside 3", "label=")
    support.refuses({ "predict", model, cohort(PLAIN, { 1, 2, 3 }, 1) }, "label 2 lies inside 3")
    assert_right(model, swapped, "label=2")
  end)

  it("asks in a study's test= too, before anything is fitted", function()
    local out = support.path "run"
    support.refuses({ "run", RECIPE, "data=" .. training, "label=3",
      "test=" .. cohort(PLAIN, { 1, 2, 3 }, 4), "--out", out }, "label 2 lies inside 3")
    assert.is_false(support.exists(out))
  end)
end)

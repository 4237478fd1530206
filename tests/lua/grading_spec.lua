local fos = require "foschia"
local files = require "foschia.base.files"
local lesions = require "lesions"
local support = require "support"

local SIDE = 96

local function within(x, y, centre_x, centre_y, radius)
  return (x - centre_x) ^ 2 + (y - centre_y) ^ 2 < radius ^ 2
end

local function png(plane)
  return support.png(SIDE, SIDE, function(value, y)
    return plane((value + 2) // 3, y, (value - 1) % 3 + 1)
  end, true)
end

-- With the brain around 0 after contrast, which PNG cannot hold.
local function standardised_nrrd(plane)
  local values = {}
  for at = 0, 3 * SIDE * SIDE - 1 do
    local channel, x, y = at % 3 + 1, at // 3 % SIDE + 1, at // (3 * SIDE) + 1
    values[at + 1] = string.pack("<i2", plane(x, y, channel) + (channel == 3 and x % 9 - 103 or 0))
  end
  return ("NRRD0004\ntype: int16\ndimension: 3\nsizes: 3 %d %d\nkinds: vector domain domain\n"
    .. "endian: little\nencoding: raw\n\n%s"):format(SIDE, SIDE, table.concat(values))
end

-- A head whose lesion is the square 41..60, with a cyst in 47..54. `after` gives T1 with contrast
-- in the lesion, by how far a pixel is outside the cyst.
local function measure(after, before, encode)
  local function plane(x, y, channel)
    local outside = math.max(47 - x, x - 54, 47 - y, y - 54, 0)
    if not within(x, y, 48, 48, 42) then
      return 0
    elseif channel == 2 or channel == 1 and before == "flair" then
      return outside <= 6 and 180 or 90
    end
    return channel == 1 and 80 or outside <= 6 and after(outside) or 100
  end
  local image = support.file("image", (encode or png)(plane))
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

  it("are missing where a sequence was standardised", function()
    if not require("scans").has_reader "nrrd" then
      return pending "needs the reader of NRRD"
    end
    local signs = measure(ringed, nil, standardised_nrrd)
    assert.same({ false, false, false }, { signs.enhancement, signs.cysts, signs.ring })
  end)
end)

-- Six patients of two grey planes. The first has the age, and the second the larger lesion.
local function planes()
  local lines = { "image,patient,slice,age,sex,class" }
  for patient = 1, 6 do
    local class = patient > 3 and "III" or "II"
    local small = support.file("s.png", lesions.textured_png(7, 2 * patient))
    local large = support.file("l.png", lesions.textured_png(10, 2 * patient + 1))
    lines[#lines + 1] = ("%s,p%d,1,%d,1,%s"):format(small, patient, 11 * patient, class)
    lines[#lines + 1] = ("%s,p%d,2,,1,%s"):format(large, patient, class)
  end
  return support.file("planes.csv", table.concat(lines, "\n") .. "\n")
end

describe("the working memory", function()
  it("has each patient's largest plane, and the facts of their other rows", function()
    local facts = fos.working_memory {
      data = fos.dataset(planes(), { columns = { "age", "sex" }, categorical = { "sex" } }),
      stages = { fos.segmenter.fuzzy(), fos.extractor.grading() },
      largest = "mass_effect",
    }
    assert.same({ "sex" }, facts.categorical)
    local out = support.path "grades"
    fos.consult { knowledge = fos.knowledge(support.recipe "knowledge/astrocytoma"), data = facts,
      out = out }
    local last = support.rows(out .. "/grades.csv")[6]
    assert.same({ 12, "p6", 66 }, { last.id, last.patient, last.age })
    support.contains(support.read(out .. "/reasons.txt"), "Case 12 of p6: ")
  end)
end)

describe("the astrocytoma recipe", function()
  it("carries on after a kill, runs again into its folder, and leaves no scratch file", function()
    local out, scratch, data = support.path "run", support.path "scratch", "data=" .. planes()
    local recipe = support.file("stopping.lua", ([[
      local files = require "foschia.base.files"
      local write = files.write
      function files.write(path, text)
        write(path, text)
        if os.getenv "STOP" and path:find "summary%%.txt$" then os.execute "kill -9 $PPID" end
      end
      dofile(%q)]]):format(support.recipe "astrocytoma"))
    files.make_folder(scratch)
    local function command(before)
      return { before = before, "run", recipe, data, "channel=1", "trials=1", "folds=2",
        "knowledge=" .. support.recipe "knowledge/astrocytoma", "--out", out, "--no-cache" }
    end
    local in_scratch = ("TMPDIR='%s'"):format(scratch)
    assert.are_not.equal(0, support.run(command "STOP=1").status)
    local resumed = support.succeeds(command(in_scratch))
    support.contains(resumed.err, "10 of 10 fits were finished")
    support.contains(resumed.err .. resumed.summary, "the working memory of ",
      "all 6 cases lack some of these features: enhancement, cysts, ring")
    local grades = support.read(out .. "/grades.csv")
    assert.equal(resumed.out, support.succeeds(command(in_scratch)).out)
    assert.equal(grades, support.read(out .. "/grades.csv"))
    assert.same({}, files.names(scratch))
  end)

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
    support.contains(printed, "illustration", "written_type2", "majority", "over 10 patients")
    support.contains(support.read(out .. "/report.html"), "illustration", "measured on 24 images",
      "on which mass_effect was greatest", "Segmenter type1.", "those of type2_collaborative")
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
    support.contains(support.read(out .. "/segmentation/summary.txt"),
      ("where there is a lesion: %.3f"):format(scored.mean))
    assert.equal(6 * 4, #support.rows(out .. "/segmentation/comparison.csv"))
    assert.equal(largest[grades[1].patient].id, grades[1].id)
  end)
end)

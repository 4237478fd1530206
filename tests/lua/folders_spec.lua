local dataset = require "foschia.data.dataset"
local fos = require "foschia"
local native = require "foschia.native"
local scans = require "scans"
local support = require "support"
local tabular = require "foschia.data.tabular"

local model = fos.pipeline { fos.extractor.outline(), fos.learner.logistic() }
local recipe = support.file("recipe.lua", [[
  local fos = require "foschia"
  local args = fos.args { data = "" }
  fos.fit { data = fos.dataset(args.data), model = fos.pipeline {
    fos.extractor.head { of = fos.extractor.radiomics { families = { "shape" } } },
    fos.learner.logistic() } }
]])

-- Returns the predictions by id, the summary, and the study.
local function study(data, split, trials)
  local result = fos.compare { data = data, models = { m = model }, split = split, trials = trials,
    out = support.path "out", quiet = true }
  local by_id = {}
  for _, row in ipairs(support.rows(result.folder .. "/predictions.csv")) do
    by_id[row.id] = row
  end
  return by_id, support.read(result.folder .. "/summary.txt"), result
end

local function refuses(data, split, ...)
  support.raises(function() study(data, split) end, ...)
end

local function count(map)
  local found = 0
  for _ in pairs(map) do
    found = found + 1
  end
  return found
end

local drawn = {}

-- Two classes that the head's size tells apart, and any further files.
local function contents_of(large, small, first, heads, extra)
  local key = table.concat({ large, small, first, heads }, " ")
  drawn[key] = drawn[key] or support.add_heads(support.add_heads({}, large, first, heads),
    small, first + 50, heads, { radius = 0.33 })
  local contents = extra or {}
  for path, bytes in pairs(drawn[key]) do
    contents[path] = bytes
  end
  return contents
end

local function plain(extra)
  return support.tree("scans", contents_of("large", "small", 1, 14, extra))
end

local function parted(extra)
  return support.tree("scans", contents_of("Testing/large", "Testing/small", 21, 4,
    contents_of("Training/large", "Training/small", 1, 10, extra)))
end

local two = fos.split.by_patient { folds = 2 }

describe("class folders", function()
  it("refuse a class that only Testing has, even when the parts are pooled", function()
    refuses(fos.dataset(parted(support.add_heads({}, "Testing/smal", 80, 4))), two, "'smal'",
      "classes=smal:NAME")
  end)

  it("hold out the folder for validation when there is none for testing", function()
    local data = support.tree("scans", contents_of("val/large", "val/small", 21, 4,
      contents_of("train/large", "train/small", 1, 10)))
    assert.equal(8, count((study(fos.dataset(data), fos.split.given()))))
  end)

  it("keep their own split when fused with a source that has none", function()
    local more = support.tree("more", contents_of("large", "small", 31, 3))
    assert.equal(8, count((study(fos.dataset { parted(), more }, fos.split.given()))))
  end)

  it("give each image its folder's class, and name all that is left out", function()
    local rows, summary = study(fos.dataset(plain {
      ["large/no extension"] = support.head(30), ["large/SHOUT.JPG"] = support.head(31),
      ["large/._1.png"] = "fork", [".DS_Store"] = "x", ["small/Thumbs.db"] = "x",
      ["__MACOSX/large/1.png"] = "fork", ["small/notes.txt"] = "seen", ["labels.csv"] = "a\n1\n",
    }), two)
    assert.equal(30, count(rows))
    for id, row in pairs(rows) do
      assert.equal(id:match "^%a+", row.class)
    end
    support.contains(summary, "patients unknown", "labels.csv, small/notes.txt",
      ".DS_Store, __MACOSX, large/._1.png, small/Thumbs.db")
  end)

  it("are found inside the folder that an archive unpacks to", function()
    local folder = support.tree("download", contents_of("set/large", "set/small", 1, 14))
    assert.equal("small", study(fos.dataset(folder), two)["set/small/51.png"].class)
  end)

  it("are refused with an image that is damaged, misplaced or a mask", function()
    local image = support.head(30)
    refuses(fos.dataset(plain { ["large/a.bmp"] = "BM", ["small/b.png"] = image:sub(1, 99) }), two,
      "2 of 30", "large/a.bmp", "small/b.png")
    refuses(fos.dataset(plain { ["loose.png"] = image }), two, "no class folder: loose.png")
    refuses(fos.dataset(parted { ["Extra/large/1.png"] = image }), two, "Extra/large/1.png")
    refuses(fos.dataset(plain { ["large/p1/a.png"] = image }), two, "large/p1/a.png", "'patient'")
    refuses(fos.dataset(plain { ["large/1_mask.png"] = image }), two, "masks", "large/1_mask.png")
  end)

  it("keep a mirrored, rescaled copy in its original's fold, and tell of two classes", function()
    local copies = {}
    for scene = 1, 6 do
      copies[("small/copy%d.png"):format(scene)] =
        support.head(scene, { side = 70, mirrored = true, gain = 0.7 })
    end
    local rows, summary = study(fos.dataset(plain(copies)), two)
    for scene = 1, 6 do
      assert.equal(rows[("large/%d.png"):format(scene)].fold,
        rows[("small/copy%d.png"):format(scene)].fold)
    end
    support.contains(summary, "different classes in 6 pairs")
  end)
end)

describe("the folders Training and Testing", function()
  it("are split afresh by default, and are one hold-out on request", function()
    local folder = parted()
    assert.equal(28, count(study(fos.dataset(folder), two)))
    local rows, summary, result = study(fos.dataset(folder), fos.split.given())
    assert.equal(8, count(rows))
    assert.equal("Testing", rows["Testing/large/21.png"].fold)
    assert.equal(1, #result.results)
    support.contains(summary, "tested on the 8 in 'Testing'")
    support.contains(support.succeeds { "run", recipe, "data=" .. folder, "folds=given" }.out,
      "tested on the 8")
  end)

  it("are refused with a copy on both sides, unless the recipe asks by name", function()
    local data = fos.dataset(parted {
      ["Testing/large/twin.png"] = support.head(3, { side = 61, mirrored = true }) })
    refuses(data, fos.split.given(), "Testing/large/twin.png", "Training/large/3.png", "allow_leak")
    local _, summary = study(data, fos.split.given { allow_leak = true })
    assert.truthy(summary:find "^THE SPLIT OF scans LEAKS")
  end)

  it("are refused when missing, or with a class that only Testing has", function()
    refuses(fos.dataset(plain()), fos.split.given(), "Training and Testing")
    refuses(fos.dataset(parted(support.add_heads({}, "Testing/odd", 30, 2))), fos.split.given(),
      "'odd'", "not in Training")
  end)
end)

describe("`foschia index`", function()
  local function saved(folder, path, ...)
    local result = support.succeeds { before = ("exec >'%s';"):format(path), "index", folder, ... }
    return path, result.err
  end

  it("gives a study the folder's own results, wherever it is saved", function()
    local folder = parted { ["notes.txt"] = "x" }
    local splits, expected = { two, fos.split.given() }, {}
    for position, split in ipairs(splits) do
      expected[position] = study(fos.dataset(folder), split)
    end
    local elsewhere, told = saved(folder, support.path "scans.csv")
    support.contains(told, "notes.txt")
    told = select(2, saved(folder, folder .. "/index.csv"))
    assert.is_nil(told:find "index.csv")
    local moved = support.path "scans"
    for position, split in ipairs(splits) do
      assert.same(expected[position], (study(fos.dataset(elsewhere), split)))
    end
    assert(os.rename(folder, moved))
    assert.same(expected[2], (study(fos.dataset(moved), splits[2])))
    support.contains(support.succeeds { "index", moved }.err, "index.csv instead")
  end)

  it("keeps names that a spreadsheet would run, or a reader would change", function()
    local folder = support.tree("odd", { ["=yes/@1.png"] = "x", ["=yes/a,\"b\".png"] = "x",
      ["no/caf\xe9.png"] = "x", ["no/a\\b.png"] = "x", ["no/'=2.png"] = "x" })
    local cases = scans.opened(folder)
    local text = support.read((saved(folder, folder .. "/index.csv")))
    assert.is_nil(text:find '[\n,]"?[=@]')
    local again = dataset.open(fos.dataset(folder))
    assert.same({ cases.ids, cases.classes, cases.images },
      { again.ids, again.classes, again.images })
  end)

  it("leaves folders that may be hospitals in doubt, until the user says", function()
    local folder = support.tree("scans", contents_of("Boston", "Pisa", 1, 14))
    local index, told = saved(folder, support.path "scans.csv")
    support.contains(told, "Boston, Pisa may be hospitals")
    refuses(fos.dataset(index), two, "may be hospitals", "class=class_or_site")
    assert.same(study(fos.dataset(folder, { folders = "classes" }), two),
      (study(fos.dataset(index, { class = "class_or_site" }), two)))
    assert.equal("Pisa", scans.opened(folder, { folders = "sites" }).sites[28])
  end)

  it("marks a case that lacks a file, which works once it is mended", function()
    local folder = support.tree("scans", { ["P1/t1.nii"] = "x", ["P1/t2.nii"] = "x",
      ["P2/t1.nii"] = "x", ["P2/t2.nii"] = "x", ["P3/t1.nii"] = "x", ["P3/other.nii"] = "x" })
    local index, told = saved(folder, folder .. "/index.csv")
    support.contains(told, "P3: there is no file for the sequence t2")
    local function faults()
      return dataset.open(fos.dataset(folder)).faults
    end
    support.contains(faults()[3], "sequence t2", "'fault'")
    support.write(index, (support.read(index):gsub(",,there is no file[^\n]*", ",P3/other.nii,")))
    assert.same({ "", "", "" }, faults())
  end)

  it("holds what a clinical table gives, or is joined to one later", function()
    local contents = {}
    for patient = 1, 4 do
      contents[("P%d/scan%d.nii"):format(patient, 100 + patient)] = "x"
    end
    local folder = support.tree("scans", contents)
    local clinical = support.file("c.csv", "file,grade,age,sex,site,centre\n"
      .. "scan101,low,0.30000000000000004,1,frontal,A\nscan102,high,999,2,temporal,B\n"
      .. "scan103,unknown,50,1,frontal,A\n")
    local options = { clinical = clinical, class = "grade", site = "centre",
      columns = { "age", "sex", "site" }, categorical = { "sex" }, missing = { "999", "unknown" } }
    local cases, again = scans.opened(folder, options, { labelled = true })
    assert.same({ { "P1", "P2" }, { "A", "B" } }, { cases.ids, cases.sites })
    assert.equal(native.table_key(tabular.named(cases)), native.table_key(tabular.named(again)))
    local later = dataset.open(fos.dataset((saved(folder, support.path "scans.csv")), options),
      { labelled = true })
    assert.same({ "low", "high" }, later.classes)
  end)

  it("refuses what is no folder of images, and options that it cannot hold", function()
    support.refuses({ "index", support.file("t.csv", "a\n1\n") }, "is no folder")
    support.refuses({ "index", support.tree("none", { ["t.csv"] = "a\n1\n" }) }, "holds no images")
    support.refuses({ "index", plain(), "gaps=keep" }, "gaps= has no effect")
    support.refuses({ "extract", support.file("t.csv", "image,option:label\na,1\nb,2\n") },
      "'option:label' has both '1' and '2'")
    support.refuses({ "extract", support.file("t.csv", "image,option:channel\na,red\n") },
      "'option:channel' must hold a whole number")
  end)
end)

describe("a hold-out", function()
  it("has the interval of a proportion", function()
    local lines = { "x,fold,class" }
    for row = 1, 200 do
      lines[#lines + 1] = ("%f,%s,%s"):format(math.sin(row), row > 100 and "test" or "train",
        row % 4 == 0 and "rare" or "common")
    end
    local data = fos.dataset(support.file("t.csv", table.concat(lines, "\n")))
    local result = fos.compare { data = data, out = support.path "out", quiet = true,
      models = { m = fos.pipeline { fos.learner.majority() } } }
    local accuracy = support.where(result.estimates, { metric = "test_accuracy" })[1]
    assert.equal(0.75, accuracy.mean)
    assert.near(0.75 - 1.98422 * math.sqrt(0.75 * 0.25 / 99), accuracy.low, 1e-5)
  end)
end)

describe("cases without masks", function()
  local folder = plain()

  it("are refused before any work by an extractor that needs a region", function()
    local index = support.file("index.csv", "image,class\ngone.png,a\nlost.png,b\n")
    for _, data in ipairs { folder, index } do
      support.refuses({ "fit", data, "rules=5" }, "no masks", "extractor.radiomics",
        "outlines=cheng2015")
    end
    support.refuses({ "extract", folder .. "/large/1.png" }, "Name its mask")
    support.refuses({ "fit", support.file("gaps.csv", "image,mask,class\na,b,x\nc,,y\n") },
      "mask is empty on line 3")
    support.raises(function() fos.extractor.head { of = fos.extractor.picture() } end,
      'region = "head"')
  end)

  it("are what the quick recipe runs on", function()
    local out = support.path "out"
    support.succeeds { "run", "quick", "data=" .. folder, "folds=2", "weights=random", "size=32",
      "epochs=1", "rules=2", "--out", out }
    local rows = support.rows(out .. "/results.csv")
    assert.equal(2, #support.where(rows, { model = "resnet18" }))
    assert.equal(1, support.mean(support.where(rows, { model = "control" }), "test_accuracy"))
  end)

  it("are predicted from class folders, any other folder, an index or one image", function()
    local out = support.path "out"
    support.succeeds { "run", recipe, "data=" .. folder, "folds=2", "--out", out }
    local function predicted(data)
      return support.succeeds { "predict", out, data }.out
    end
    support.contains(predicted(folder), "\nlarge/1.png,large,", "\nsmall/51.png,small,")
    local new = support.tree("new", { ["a.png"] = support.head(99), ["notes.txt"] = "x",
      ["b/c/d.png"] = support.head(98, { radius = 0.33 }) })
    support.contains(predicted(new), "\na.png,large,", "\nb/c/d.png,small,")
    support.contains(support.succeeds { "predict", out, new }.err, "notes.txt")
    support.contains(predicted(new .. "/a.png"), "\n1,large,")
    support.contains(predicted(support.write(new .. "/list.csv", "image\nb/c/d.png\n")),
      "\n1,small,")
  end)
end)

describe("a fusion", function()
  local first = support.tree("first", contents_of("glioma", "notumor", 1, 10))
  local function second(extra)
    return support.tree("second", contents_of("Glioma_Tumor", "no_tumor", 8, 8, extra))
  end

  it("gives the classes one name, and keeps the first of each set of copies", function()
    local rows, summary = study(fos.dataset { first,
      second { ["Glioma_Tumor/big.png"] = support.head(1, { side = 80, mirrored = true }) } }, two)
    assert.equal(30, count(rows))
    assert.is_nil(rows["second/Glioma_Tumor/8.png"])
    assert.equal("glioma", rows["second/Glioma_Tumor/11.png"].class)
    assert.equal("notumor", rows["second/no_tumor/61.png"].class)
    support.contains(summary, "first+second: 30 cases", "no_tumor is notumor", "7 were merged")
  end)

  it("is spelt with commas on the command line, and takes the user's names", function()
    local data = ("data=%s,%s"):format(first, support.tree("other", contents_of("yes", "no", 8, 8)))
    support.refuses({ "run", recipe, data }, "is glioma", "is yes", "classes=OLD:NEW")
    support.refuses({ "run", recipe, data, "classes=yse:glioma" }, "no class 'yse'")
    support.refuses({ "run", recipe, data, "classes=yes" }, "classes= must be")
    support.contains(
      support.succeeds { "run", recipe, data, "classes=yes:glioma,no:notumor", "folds=2" }.out,
      "30 cases, patients unknown, 2 classes")
  end)

  it("never settles a disagreement by itself", function()
    local other = second { ["no_tumor/odd.png"] = support.head(2, { gain = 0.8 }) }
    refuses(fos.dataset { first, other }, two, "glioma/2.png is glioma", "odd.png is notumor")
    local rows, summary = study(fos.dataset { first, other, conflicts = "drop" }, two)
    assert.is_nil(rows["first/glioma/2.png"] or rows["second/no_tumor/odd.png"])
    support.contains(summary, "2 left out")
    rows, summary = study(fos.dataset { first, other, conflicts = "keep" }, two)
    support.contains((summary:gsub("%s+", " ")), "both are kept", "odd.png is notumor")
    assert.equal(rows["first/glioma/2.png"].fold, rows["second/no_tumor/odd.png"].fold)
    refuses(fos.dataset { first, second(support.add_heads({}, "glioma", 30, 2)) }, two,
      "both 'glioma' and 'Glioma_Tumor'")
  end)

  it("keeps the patients that one source knows, through a copy that is merged away", function()
    local contents, lines = {}, { "image,class,patient" }
    for scene = 1, 8 do
      for _, own in ipairs { scene, scene + 30 } do
        contents[own .. ".png"] = support.head(own)
        lines[#lines + 1] = ("%d.png,glioma,p%d"):format(own, scene)
      end
    end
    contents["index.csv"] = table.concat(lines, "\n")
    local rows = study(fos.dataset { first, support.tree("known", contents) }, two)
    for scene = 1, 8 do
      assert.equal(rows[("first/glioma/%d.png"):format(scene)].fold,
        rows["known/" .. 2 * scene].fold)
    end
  end)

  it("does not let look-alikes chain the patients that it knows", function()
    -- Each patient's second image is nearest to the next patient's first.
    local contents, lines = {}, { "image,class,patient" }
    for scene = 101, 110 do
      for step, radius in ipairs { 0.42, 0.39 } do
        local name = ("%d-%d.png"):format(scene, step)
        contents[name] = support.head(scene, { radius = radius })
        lines[#lines + 1] = ("%s,other,p%d"):format(name, scene + step)
      end
    end
    contents["index.csv"] = table.concat(lines, "\n")
    local folds = {}
    for _, row in pairs(study(fos.dataset { first, support.tree("known", contents) }, two)) do
      folds[row.fold] = folds[row.fold] or row.class == "other" or nil
    end
    assert.equal(2, count(folds))
  end)

  it("of one source takes its leaks out of the test set", function()
    local folder = parted { ["Testing/large/twin.png"] = support.head(3) }
    assert.equal(8, count(study(fos.dataset { folder }, fos.split.given())))
  end)
end)

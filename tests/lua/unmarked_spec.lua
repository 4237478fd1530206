-- From scans without masks to outlines and classes: segmenter.network, outlines=, boxes and seeds.
local files = require "foschia.base.files"
local fos = require "foschia"
local lesions = require "lesions"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local scans = require "scans"
local studies = require "studies"
local support = require "support"

local SIDE = 48

-- An odd patient has a large lesion, and an even one a small one.
local function lesion_of(patient)
  math.randomseed(patient)
  local angle, radius = 2 * math.pi * math.random(), 3.5 + patient % 2 * 3 + math.random()
  return 24 + 8 * math.cos(angle), 24 + 8 * math.sin(angle), radius
end

local function inside(patient)
  local cx, cy, radius = lesion_of(patient)
  return function(x, y) return (x - cx) ^ 2 + (y - cy) ^ 2 < radius ^ 2 end
end

local function head(is_lesion)
  return function(x, y)
    local is_head = (x - 24) ^ 2 + (y - 24) ^ 2 < 21 ^ 2
    return is_head and (is_lesion(x, y) and 190 or 80) + math.random(0, 30) or 0
  end
end

local function mask_png(is_lesion)
  return support.png(SIDE, SIDE, function(x, y) return is_lesion(x, y) and 255 or 0 end)
end

local function nowhere() return false end

-- Indexes of the same images: with masks, boxes, seeds or nothing.
local function cohort(first, last)
  local common = "id,image,class,patient"
  local contents = { masks = common .. ",mask\n", bare = common .. "\n", seeds = common .. ",x,y\n",
    boxes = common .. ",x0,y0,x1,y1\n" }
  local images = {}
  for patient = first, last do
    local x, y, radius = lesion_of(patient)
    local row = ("%d,%d.png,%s,p%d"):format(patient, patient,
      patient % 2 == 1 and "large" or "small", patient)
    images[patient .. ".png"] = support.png(SIDE, SIDE, head(inside(patient)))
    images[patient .. "-mask.png"] = mask_png(inside(patient))
    for name, rest in pairs { bare = "", masks = (",%d-mask.png"):format(patient),
      seeds = (",%f,%f"):format(x - 1, y - 1),
      boxes = (",%f,%f,%f,%f"):format(x - radius - 1, y - radius - 1, x + radius - 1,
        y + radius - 1) } do
      contents[name] = contents[name] .. row .. rest .. "\n"
    end
  end
  local made = { folder = support.tree("cohort", images) }
  for name, text in pairs(contents) do
    made[name] = support.write(("%s/%s.csv"):format(made.folder, name), text)
  end
  return made
end

local SEGMENTER = [[fos.segmenter.network { epochs = %d, batch = 4, rate = 0.02,
  network = fos.network.new { size = 16, fos.layer.convolution { channels = 16, padding = 1 },
    fos.layer.batch_norm(), fos.layer.relu(), fos.layer.convolution { channels = 2, kernel = 1 },
    fos.layer.cross_entropy_dice() } }]]

local function recipe(data, epochs)
  return support.file("recipe.lua", ([[local fos = require "foschia"
    fos.fit { data = fos.dataset %q, outlines = %s, model = fos.pipeline {
      fos.extractor.radiomics { families = { "shape" } }, fos.learner.compact { rules = 2 } } }]])
    :format(data, SEGMENTER:format(epochs or 12)))
end

local function printed(words)
  return support.rows(support.file("printed.csv", support.succeeds(words).out))
end

local function assert_classified(rows)
  assert.is_true(#rows > 0)
  for _, row in ipairs(rows) do
    assert.equal(row.id % 2 == 1 and "large" or "small", row.predicted)
  end
end

local function segmented(data, model, ...)
  local out = support.path "outlines"
  local result = support.succeeds { "segment", data, "model=" .. model, "--out", out, ... }
  return support.rows(out .. "/segmentation.csv"), out, result
end

local function variant(of, name, change)
  return support.write(("%s/%s.csv"):format(of.folder, name), (change(support.read(of.masks))))
end

local training, new = cohort(1, 20), cohort(41, 52)
local fitted = studies.run(recipe(training.masks), { "folds=2", "--threads", "1", "--no-cache" })

describe("a network that outlines", function()
  it("finds new patients' lesions, and rules classify them without masks", function()
    assert.is_true(support.mean(segmented(new.masks, fitted), "dice") > 0.85)
    assert.equal(1, support.mean(support.rows(fitted .. "/results.csv"), "test_accuracy"))
    assert_classified(printed { "predict", fitted, new.bare, "answer=always" })
    support.contains(support.read(fitted .. "/report.html"), "cross-entropy plus Dice loss")
  end)

  it("learns the same bits on any number of threads", function()
    studies.assert_same(fitted,
      (studies.run(recipe(training.masks), { "folds=2", "--threads", "3", "--no-cache" })))
  end)

  it("resumes after a kill, to the same bits", function()
    local path, out = recipe(training.masks, 100), support.path "run"
    local expected = studies.run(path, { "folds=none", "--no-cache" })
    local words = { "run", path, "folds=none", "--no-cache", "--out", out }
    words.before = studies.kill_at_checkpoint(out)
    support.succeeds(words)
    words.before = nil
    support.contains(support.succeeds(words).err, "from its last epoch")
    studies.assert_same(expected, out)
  end)

  it("resumes in segment too", function()
    local path = support.file("recipe.lua", ([[local fos = require "foschia"
      fos.segment { data = fos.dataset %q, segmenter = %s, out = true }]])
      :format(training.masks, SEGMENTER:format(100)))
    local expected, out = support.path "whole", support.path "run"
    support.succeeds { "run", path, "folds=none", "--no-cache", "--out", expected }
    local words = { "run", path, "folds=none", "--no-cache", "--out", out }
    words.before = studies.kill_at_checkpoint(out)
    support.succeeds(words)
    words.before = nil
    support.contains(support.succeeds(words).err, "from its last epoch")
    assert.equal(support.read(expected .. "/model.json"), support.read(out .. "/model.json"))
    assert.is_nil(files.mode(out .. "/.foschia/journal"))
  end)

  it("keeps its weights beside the model, and refuses any others", function()
    local folder = support.tree("moved", { ["model.json"] = support.read(fitted .. "/model.json") })
    local weights = folder .. "/model.segmenter.safetensors"
    support.refuses({ "predict", folder, new.bare }, weights, "are not there")
    support.write(weights, support.read(fitted .. "/model.segmenter.safetensors") .. " ")
    support.refuses({ "predict", folder, new.bare }, weights, "damaged")
    assert.same({}, files.list(fitted .. "/models", "safetensors$"))
    local first = support.rows(fitted .. "/solutions.csv")[1].bytes
    local file = #support.read(files.list(fitted .. "/models", "fold%-1.*json$")[1])
    assert.near(#support.read(weights), first - file, file)
    assert.is_true(first > file)
  end)

  it("is saved whole from a study without a folder", function()
    local segmenter = load("local fos = ... return " .. SEGMENTER:format(12))(fos)
    local held = fos.fit { data = fos.dataset(training.masks), out = false, quiet = true,
      split = fos.split.none(), model = fos.pipeline { segmenter,
        fos.extractor.radiomics { families = { "shape" } }, fos.learner.compact { rules = 2 } } }
    collectgarbage()
    local path = support.path "saved" .. "/mine.json"
    fos.save { model = held.model, path = path }
    assert.equal(support.read(fitted .. "/model.segmenter.safetensors"),
      support.read((path:gsub("json$", "segmenter.safetensors"))))
    assert_classified(printed { "predict", path, new.bare, "answer=always" })
  end)

  it("learns from the masks that there are, empty and tiny ones too", function()
    support.write(training.folder .. "/empty.png", mask_png(nowhere))
    support.write(training.folder .. "/tiny.png", mask_png(function(x, y) return x * y == 529 end))
    local partly = variant(training, "partly", function(text)
      return text:gsub("1%d%-mask.png", ""):gsub("2%d%-mask", "tiny"):gsub(",9%-mask", ",empty")
    end)
    local out = studies.run(recipe(partly, 30), { "folds=none" })
    support.contains(support.read(out .. "/summary.txt"), "the cases that have a mask: 10 of 20")
    assert.equal(0, support.mean(support.rows(out .. "/cases.csv"), "missing_features"))
    assert.is_true(support.mean(segmented(new.masks, out), "dice") > 0.7)
    support.refuses({ "fit", partly }, "the mask is empty on line 11", "outlines=learn")
    support.refuses({ "run", recipe(variant(training, "clear", function(text)
      return text:gsub("%d+%-mask", "empty")
    end)), "folds=none" }, "no training mask marks a lesion")
    support.refuses({ "fit", training.bare, "outlines=learn" }, "outlines=cheng2015")
  end)

  it("refuses a fold that has no mask to learn from, before any fit", function()
    for _, patient in ipairs { "1", "2", "3" } do -- not all in the first fold
      local said = support.refuses({ "run", recipe(variant(training, "lone", function(text)
        return text:gsub("(%d+)%-mask.png", function(id) return id ~= patient and "" end)
      end)), "--no-cache" }, "every case that has a mask is tested in fold", "folds=none").err
      assert.is_nil(said:find "training, in steps")
    end
  end)

  it("finds nothing on a blank image, and needs no head", function()
    local folder = support.tree("odd", { ["blank.png"] = mask_png(nowhere),
      ["dot.png"] = support.png(1, 1, function() return 9 end),
      ["crop.png"] = support.png(30, 30, function(x, y)
        return ((x - 15) ^ 2 + (y - 15) ^ 2 < 25 and 190 or 80) + math.random(0, 30)
      end),
      ["index.csv"] = "id,image\nblank,blank.png\ndot,dot.png\ncrop,crop.png\n" })
    local rows = segmented(folder, fitted)
    assert.same({ 0, 0 }, { rows[1].area, rows[2].area })
    assert.near(69, rows[3].area, 25)
  end)

  it("takes the lesion that a seed or a box points at, and stays in the box", function()
    local function small(x, y) return (x - 14) ^ 2 + (y - 24) ^ 2 < 9 end
    local function both(x, y) return small(x, y) or (x - 33) ^ 2 + (y - 24) ^ 2 < 64 end
    local folder = support.tree("two", { ["a.png"] = support.png(SIDE, SIDE, head(both)),
      ["m.png"] = mask_png(small), ["index.csv"] = "id,image,mask,x,y,x0,y0,x1,y1\n"
        .. "seed,a.png,m.png,13,23,,,,\nbox,a.png,m.png,,,10,20,16,26\n"
        .. "half,a.png,m.png,,,10,20,13,26\nnone,a.png,m.png,,,,,,\n" })
    local rows = segmented(folder, fitted)
    assert.is_true(rows[1].dice > 0.75 and rows[2].dice > 0.75)
    assert.is_true(rows[3].area > 0 and rows[3].area <= 4 * 7)
    assert.is_true(rows[4].dice < 0.3)
  end)

  it("outlines a volume plane by plane, however it is stored", function()
    if not scans.has_reader "nrrd" then
      return pending "needs the reader of NRRD"
    end
    local is_lesion, lines = inside(41), { "image,mask" }
    for _, way in ipairs {
      { { SIDE, SIDE, 5 }, "(4,0,0) (0,4,0) (0,0,5)", function(i, j, k) return i, j, k end },
      { { SIDE, SIDE, 5 }, "(4,0,0) (0,-4,0) (0,0,5)", function(i, j, k) return i, 47 - j, k end },
      { { 5, SIDE, SIDE }, "(0,0,5) (4,0,0) (0,4,0)", function(i, j, k) return j, k, i end },
    } do
      local function volume(value)
        return support.file("v.nrrd", lesions.nrrd(way[1], way[2], function(...)
          return value(way[3](...))
        end))
      end
      lines[#lines + 1] = volume(function(x, y, z)
        return z > 1 and head(is_lesion)(x, y) or 0
      end) .. "," .. volume(function(x, y, z) return z > 1 and is_lesion(x, y) and 1 or 0 end)
    end
    for _, row in ipairs((segmented(support.file("v.csv", table.concat(lines, "\n")), fitted))) do
      assert.is_true(row.dice > 0.85, row.dice)
    end
  end)

  it("learns from several sequences, and from neighbouring slices", function()
    -- Only the second sequence shows the lesion. The first has a decoy.
    local contents, lines = {}, { "id,t1,flair,mask,class,patient,slice" }
    for patient = 1, 16 do
      contents[patient .. "a.png"] = support.png(SIDE, SIDE, head(inside(patient + 100)))
      contents[patient .. "b.png"] = support.png(SIDE, SIDE, head(inside(patient)))
      contents[patient .. "m.png"] = mask_png(inside(patient))
      for slice = 1, 2 do
        table.insert(lines, (("N-%d,Na.png,Nb.png,Nm.png,%s,pN,%d"):format(slice,
          patient % 2 == 1 and "large" or "small", slice):gsub("N", patient)))
      end
    end
    contents["index.csv"] = table.concat(lines, "\n")
    local data = support.tree("pairs", contents) .. "/index.csv"
    local out = studies.run(recipe(data), { "sequences=t1,flair", "folds=none" })
    local state = native.json_decode(support.read(out .. "/model.json")).stages[1].state
    assert.same({ 2, 3 }, { state.sequences, state.planes })
    assert.is_true(support.mean(segmented(data, out), "dice") > 0.8)
    for _, other in ipairs { "flair,t1", "flair" } do
      for _, words in ipairs { { "fit", data, "outlines=" .. out }, { "predict", out, data } } do
        support.refuses(lists.join(words, { "sequences=" .. other }),
          "learnt from the sequences t1,flair")
      end
    end
  end)
end)

describe("fos.network.unet", function()
  it("joins each level of its encoder, and ends with two scores for each cell", function()
    for encoder, convolutions in pairs { resnet18 = 15, vgg16 = 10 } do
      local layers = fos.network.unet { encoder = encoder }.layers
      assert.equal(convolutions, #lists.filter(layers, function(entry)
        return entry.pretrained and entry.layer.plugin == "convolution"
      end))
      assert.equal(3, #lists.filter(layers, function(entry) return entry.name:find "lateral" end))
      assert.equal("cross_entropy_dice", layers[#layers].layer.plugin)
    end
    assert.is_nil(fos.network.unet { pretrained = false }.hub)
    support.raises(function() fos.network.unet { size = 100 } end, "a multiple of 16")
  end)
end)

describe("a borrowed segmenter", function()
  local function fit(data, model)
    local out = support.path "run"
    return out, support.succeeds { "fit", data, "outlines=" .. model, "folds=2", "--out", out }
      .summary
  end
  local mixed = cohort(13, 32)

  it("outlines data without masks, and the cases that are new to it are scored apart", function()
    local out, summary = fit(mixed.bare, fitted)
    support.contains(summary, "learnt from 8 of these 20 cases", "new to the segmenter")
    local right = lists.filter(support.rows(out .. "/predictions.csv"), function(row)
      return row.solution == "chosen" and row.id > 20 and row.predicted == row.class
    end)
    local unseen = support.rows(out .. "/unseen.csv")
    assert.same({ 1, 12 }, { #unseen, unseen[1].cases })
    assert.near(#right / 12, unseen[1].accuracy, 1e-5)

    -- What it has seen goes along to the next model, and to that one's tests.
    support.contains(select(2, fit(cohort(1, 12).bare, out)), "learnt from 12 of these 12")
    support.contains(support.succeeds { "evaluate", out, cohort(5, 12).bare }.out,
      "learnt from 8 of these 8")
    support.contains(select(3, segmented(mixed.masks, fitted)).out, "mean Dice by case is 0.")
  end)

  it("has not seen the cases that segment only outlined", function()
    local out, half = support.path "run", variant(training, "half", function(text)
      return text:gsub("1%d%-mask.png", "")
    end)
    support.succeeds { "run", support.file("recipe.lua", ([[local fos = require "foschia"
      fos.segment { data = fos.dataset %q, segmenter = %s, out = true }]])
      :format(half, SEGMENTER:format(12))), "folds=none", "--out", out }
    support.contains(select(2, fit(training.bare, out)), "learnt from 10 of these 20")
  end)

  it("gives extract the features that its model reads", function()
    local words = { "extract", new.bare, "families=shape", "outlines=" .. fitted }
    local features = support.file("features.csv", support.succeeds(words).out)
    local certainty = support.mean(support.rows(features), "outline_certainty")
    assert.is_true(certainty > 0.5 and certainty < 1)
    assert.same(printed { "predict", fitted, new.bare }, printed { "predict", fitted, features })
    assert.equal(12, fos.extract { data = fos.dataset(new.bare), outlines = fitted }:rows())
    support.refuses({ "extract", new.masks, "outlines=learn" }, "trains no segmenter")
    support.refuses({ "extract", new.bare, "extractor=head", "outlines=" .. fitted }, "no effect")
  end)

  it("says if it has seen none, or cannot tell", function()
    local out, summary = fit(new.bare, fitted)
    support.contains(summary, "learnt from none of these 12")
    assert.is_false(support.exists(out .. "/unseen.csv"))
    os.remove(out .. "/model.segmenter.seen")
    support.contains(select(2, fit(mixed.bare, out)), "OVERLAP NOT CHECKED")
  end)

  it("must be there, and be of use", function()
    local plain = support.path "run"
    support.succeeds { "fit", training.masks, "folds=none", "--out", plain }
    support.refuses({ "fit", new.bare, "outlines=" .. plain }, "has no segmenter")
    support.refuses({ "fit", new.bare, "outlines=lern" }, "no such model", "outlines=learn")
    support.refuses({ "run", "quick", "outlines=learn" }, "outlines= has no effect")
    local features = support.file("features.csv", support.succeeds { "extract", new.masks }.out)
    for _, words in ipairs { { "fit", features }, { "run", "unmarked", "data=" .. features } } do
      support.refuses(lists.join(words, { "outlines=" .. fitted }), "the data has no images")
    end
    support.refuses({ "fit", training.masks, "epochs=3" }, "no network is trained")
  end)

  it("of a public data set is trained once, and kept", function()
    if not scans.has_reader "mat" then
      return pending "needs the reader of MATLAB files"
    end
    local home, random = support.path "home", support.path "random"
    local manifest = support.file("manifest.csv", "file,bytes,md5\none,1," .. ("0"):rep(32))
    local before = ("XDG_CACHE_HOME=%s FOSCHIA_CHENG2015_MANIFEST=%s"):format(home, manifest)
    support.succeeds { "fit", cohort(1, 2).masks, "outlines=learn", "weights=random", "epochs=1",
      "folds=none", "--out", random }
    -- The release and the encoder's weights are in the cache already.
    local release = ("%s/foschia/data/cheng2015-%s/one/"):format(home,
      native.hash(native.json_encode { { "one", ("0"):rep(32) } }))
    for path, bytes in pairs { [release .. "1.mat"] = scans.mat(1, 1, "A1"),
      [release .. "2.mat"] = scans.mat(2, 2, "B2"),
      [home .. "/foschia/hub/timm/resnet18.a1_in1k/model.safetensors"] =
        support.read(random .. "/model.segmenter.safetensors") } do
      files.make_folder(files.folder_of(path))
      support.write(path, bytes)
    end
    local words = { before = before, "segment", new.folder .. "/41.png", "model=cheng2015" }
    support.contains(support.succeeds(words).err, "trained once on cheng2015")
    assert.is_nil(support.succeeds(words).err:find "trained once")
  end)
end)

describe("boxes and seeds", function()
  it("stand in for masks, to fit, predict, evaluate and explain", function()
    local out = support.path "run"
    support.contains(support.succeeds { "fit", training.boxes, "--out", out }.out,
      "20 cases had no mask")
    assert.equal(1, support.mean(support.rows(out .. "/results.csv"), "test_accuracy"))
    for _, data in ipairs { new.boxes, new.seeds, new.masks } do
      assert_classified(printed { "predict", out, data, "answer=always" })
    end
    local scored = support.path "scored"
    support.succeeds { "evaluate", out, new.seeds, "answer=always", "--out", scored }
    assert.equal(1, support.rows(scored .. "/results.csv")[1].test_accuracy)
    support.contains(support.succeeds { "explain", out, new.boxes }.out, "Case 41")
    support.refuses({ "predict", out, new.bare }, "has no masks", "boxes or seeds")
  end)

  it("guide a model's own segmenter, which says so, unless they are ignored", function()
    local told = "showed segmenter.network the lesion in 12 cases"
    support.contains(support.succeeds { "evaluate", fitted, new.seeds }.out, told)
    assert.is_nil(
      support.succeeds { "evaluate", fitted, new.seeds, "ignore=x,y" }.summary:find(told))
    support.refuses({ "predict", fitted, new.seeds, "ignore=y" }, "there is no y", "ignore=x")
  end)

  it("are named where they point at nothing", function()
    support.write(new.folder .. "/blank.png", mask_png(nowhere))
    local astray = support.write(new.folder .. "/astray.csv",
      (support.read(new.seeds):gsub("42.png", "blank.png")))
    local said = support.refuses({ "fit", astray }, "1 of 12 cases cannot be used",
      "line 3 (id 42): segmenter.fuzzy finds no lesion at its box or seed").err
    assert.is_nil(said:find "1 case had no mask")
  end)

  it("give the features of their outlines, and yield to a mask", function()
    local out = support.path "outlines"
    support.succeeds { "segment", new.boxes, "--out", out }
    local of_boxes = printed { "extract", new.boxes }
    assert.same(printed { "extract", out .. "/index.csv" }, of_boxes)
    local some = support.write(new.folder .. "/some.csv", (support.read(new.boxes)
      :gsub("\n", ",\n"):gsub(",\n", ",mask\n", 1):gsub(",\n", ",42-mask.png\n", 1)))
    local mixed = printed { "extract", some }
    assert.same(of_boxes[2], mixed[2])
    assert.equal(printed { "extract", new.masks }[2].original_shape2D_PixelSurface,
      mixed[1].original_shape2D_PixelSurface)
  end)
end)

describe("a fit on images with no marks", function()
  it("trains a network, says how to get rules, and saves a model", function()
    local out, few = support.path "run", cohort(1, 4)
    local result = support.succeeds { "fit", few.bare, "weights=random", "epochs=1", "folds=none",
      "--out", out }
    support.contains(result.err, "fine-tunes a network", "outlines=cheng2015")
    assert.equal(4, #printed { "predict", out, few.bare })
    support.refuses({ "fit", few.bare, "rules=5" }, "has no masks", "outlines=cheng2015")
  end)
end)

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
  return rows, out, table.concat(header, ","), result.out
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
    assert.equal("id,patient,area,dice,hd95,hd95_unit", header)
    assert.same({ id = "c", patient = "p", area = 0, dice = 1, hd95 = "", hd95_unit = "" }, rows[1])
    assert.same({ id = "d", patient = "p", area = 0, dice = 1, hd95 = "", hd95_unit = "" }, rows[4])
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
    assert.same({ rows[1].hd95, rows[1].hd95, "mm" },
      { rows[2].hd95, rows[3].hd95, rows[1].hd95_unit })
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

describe("a segmenter's outlines, handed over in memory", function()
  local function features(data, ...)
    local found = require("foschia.data.extraction").run(
      require("foschia.data.dataset").open(fos.dataset(data)), { ... })
    assert.same({}, found.failures)
    return require("foschia.native").table_key(found.features)
  end

  it("give the features of the masks that `segment` writes, for slices and volumes", function()
    local images = { "large.png" }
    if require("scans").has_reader "nrrd" then
      images[2] = support.file("turned.nrrd", lesions.nrrd({ 96, 5, 96 }, "(0,2,0) (0,0,8) (2,0,0)",
        function(y, z, x) return lesions.value(x, y, ({ [0] = 0, 7, 9, 7, 0 })[z]) end))
    end
    for _, image in ipairs(images) do
      local data = index("image", image)
      local _, out = segment(data)
      local mask = require("foschia.base.files").list(out .. "/masks", "")[1]
      assert.equal(features(index("image,mask", image .. "," .. mask), fos.extractor.radiomics()),
        features(data, fos.segmenter.fuzzy(), fos.extractor.radiomics()))
    end
  end)
end)

describe("a segmenter that learns", function()
  local files = require "foschia.base.files"
  local native = require "foschia.native"
  local studies = require "studies"
  local module = support.file("threshold.so",
    support.read((support.command:gsub("[^/]*$", "tests/segmentation/.libs/threshold.so"))))
  local WITH = "THRESHOLD=announces FOSCHIA_PLUGIN_PATH=" .. files.folder_of(module)

  -- A patient's number is their first pixel. Odd ones have large lesions. A third slice is clear.
  local function cohort(first, last, has_masks, slices)
    local contents, lines = {}, { "id,image,class,patient,slice" .. (has_masks and ",mask" or "") }
    for patient = first, last do
      math.randomseed(patient)
      for slice = 1, slices or 2 do
        local id = ("s%d-%d"):format(patient, slice)
        local reach = slice < 3 and 20 + patient % 2 * 40 + patient // 4 + slice or 0
        local function inside(x, y) return (x - 14) ^ 2 + (y - 18) ^ 2 < reach end
        contents[id .. ".png"] = support.png(32, 32, function(x, y)
          return x + y == 2 and patient or (inside(x, y) and 170 or 20) + math.random(0, 60)
        end)
        contents[id .. "-mask.png"] = has_masks
          and support.png(32, 32, function(x, y) return inside(x, y) and 255 or 0 end) or nil
        table.insert(lines, ("%s,%s.png,%s,p%d,%d%s"):format(id, id,
          patient % 2 == 1 and "large" or "small", patient, slice,
          has_masks and ("," .. id .. "-mask.png") or ""))
      end
    end
    contents["index.csv"] = table.concat(lines, "\n") .. "\n"
    return support.tree("cohort", contents) .. "/index.csv"
  end
  local training, bare = cohort(1, 10, true), cohort(21, 26, false)

  local function recipe(data, more)
    return support.file("recipe.lua", ([[local fos = require "foschia"
      fos.fit { data = fos.dataset(%s), %s model = fos.pipeline {
        fos.segmenter.threshold(),
        fos.extractor.radiomics { families = { "shape" } }, fos.learner.compact { rules = 2 } } }]])
      :format(data:find "^fos" and data or ("%q"):format(data), more or ""))
  end
  local function run(path, words)
    words = words or { "--no-cache" }
    words.before = WITH .. " " .. (words.before or "")
    local out, result = studies.run(path, words)
    return out, select(2, result.err:gsub("threshold: a fit", ""))
  end
  local function state_in(path)
    return native.json_decode(support.read(path)).stages[1].state
  end

  it("keeps the promises of its kind", function()
    support.contains(support.succeeds { "check", module }.out, "any number of threads\n")
    for quirk, reason in pairs { deaf = "could not be read", counts_threads = "one thread and" } do
      local result = support.run { before = "THRESHOLD=" .. quirk, "check", module }
      assert.equal(1, result.status)
      support.contains(result.out, reason)
    end
  end)

  it("is fitted once in each fold, on its training patients alone", function()
    local out, fits = run(recipe(training, "trials = 2,"))
    assert.equal(6, fits)
    local tested = support.rows(out .. "/patient_predictions.csv")
    for fold = 1, 5 do
      local expected = lists.others(lists.map(support.where(tested, { fold = fold }), function(row)
        return tonumber(row.patient:sub(2))
      end), 10)
      local state = state_in(files.list(out .. "/models", "fold%-" .. fold .. ".trial%-2.json$")[1])
      assert.equal(8, #expected)
      assert.same(expected, state.firsts)
      assert.equal(8, #lists.distinct(state.groups))
    end
    assert.near((200 + 50) / 2, state_in(out .. "/model.json").threshold, 2)
    assert.equal(1, support.mean(support.rows(out .. "/results.csv"), "test_accuracy"))
  end)

  it("saves a model that predicts, explains and is tested without masks", function()
    local out = run(recipe(training, ("test = fos.dataset %q, answer = 'always',"):format(bare)))
    assert.equal(1, support.rows(out .. "/test/results.csv")[1].test_accuracy)
    local said = support.succeeds { before = WITH, "predict", out, bare, "answer=always" }.out
    for _, row in ipairs(support.rows(support.file("said.csv", said))) do
      assert.equal(row.id:match "%d+" % 2 == 1 and "large" or "small", row.predicted)
    end
    -- It outlines these perfectly, so its picture is that of the true mask.
    local pictures = support.path "pictures"
    support.succeeds { before = WITH, "explain", out, bare, "--out", pictures }
    local masked = files.folder_of(cohort(21, 21, true))
    local _, views = native.inspect({ extractors = { fos.extractor.context() },
      cases = { { masked .. "/s21-1.png", mask = masked .. "/s21-1-mask.png" } } }, {}, true)
    support.contains(support.read(pictures .. "/s21-1.svg"), native.base64(views[1].png),
      ('d="%s"'):format(views[1].outlines[1].path))

    local document = native.json_decode(support.read(out .. "/model.json"))
    document.stages[1].state = nil
    support.refuses({ before = WITH, "predict",
      support.file("m.json", native.json_encode(document)),
      training }, 'lacks its "state"')
  end)

  it("refuses, before any fit, a test on its training patients and data without masks", function()
    for path, reason in pairs {
      [recipe(training, ("test = fos.dataset %q,"):format(cohort(9, 12, false)))] = "in training",
      [recipe(cohort(1, 10, false))] = "segmenter.threshold learns from true masks",
    } do
      local result = support.refuses({ before = WITH, "run", path, "--no-cache" }, reason)
      assert.is_nil(result.err:find "a fit\n")
    end
  end)

  it("learns from slices without a lesion too", function()
    local out = run(recipe(cohort(1, 10, true, 3)))
    local ids = lists.map(support.rows(out .. "/predictions.csv"), function(row) return row.id end)
    assert.equal(30, #lists.distinct(ids))
  end)

  it("gives its certainty as a feature, so that a rule can say that there is no lesion", function()
    local function with_none(path)
      return support.write(path, (support.read(path):gsub("(%-3%.png,)%a+", "%1none")))
    end
    local path = support.file("recipe.lua", ([[local fos = require "foschia"
      fos.fit { data = fos.dataset %q, model = fos.pipeline { fos.segmenter.threshold(),
        fos.extractor.radiomics { families = { "shape" } }, fos.learner.compact { rules = 4 } } }]])
      :format(with_none(cohort(1, 10, true, 3))))
    local out = run(path)
    support.contains(support.read(out .. "/model.json"), '"outline_certainty"')
    local said = support.succeeds { before = WITH, "predict", out, cohort(21, 24, false, 3) }.out
    for _, row in ipairs(support.rows(support.file("said.csv", said))) do
      assert.equal(row.id:find "%-3$" ~= nil, row.predicted == "none")
    end
  end)

  it("leaves a case without a lesion unanswered, if training had none such", function()
    local said = support.succeeds { before = WITH, "predict", run(recipe(training)),
      cohort(21, 21, false, 3) }.out
    support.contains(said:match "s21%-3,[^\n]*", "(un", "no lesion was found")
  end)

  it("outlines each patient by a fit on the others, also those who have no mask", function()
    local partly = support.write(files.folder_of(training) .. "/partly.csv",
      (support.read(training):gsub("s3%-%d%-mask.png", "")))
    local out = support.path "out"
    support.succeeds { before = WITH .. " THRESHOLD=refuses_seen", "segment", partly,
      "segmenter=threshold", "--out", out }
    local rows = support.rows(out .. "/segmentation.csv")
    assert.equal(20, #rows)
    for _, row in ipairs(rows) do
      assert.equal(row.patient == "p3" and "" or 1, row.dice)
      assert.is_true(row.area > 50)
    end
    support.refuses({ before = WITH, "segment", bare, "segmenter=threshold" }, "true masks")
  end)

  it("leaves a model from segment, which lends its segmenter and does nothing else", function()
    local out, lent = support.path "out", support.path "lent"
    support.succeeds { before = WITH, "segment", training, "segmenter=threshold", "folds=2",
      "--out", out }
    assert.same(lists.range(10), state_in(out .. "/model.json").firsts)
    support.contains(support.read(out .. "/report.html"), "in each of 2 folds")
    support.contains(support.succeeds { before = WITH, "segment", cohort(9, 12, true),
      "model=" .. out, "--out", lent }.out, "learnt from 4 of these 8 cases")
    assert.equal(1, support.mean(support.rows(lent .. "/segmentation.csv"), "dice"))
    local fitted = support.succeeds { before = WITH, "fit", cohort(21, 30, false), "folds=2",
      "outlines=" .. out, "--out", support.path "rules" }
    support.contains(fitted.out, "learnt from none of these 20 cases")
    support.refuses({ before = WITH, "predict", out, bare }, "only outlines lesions", "outlines=")
    support.refuses({ before = WITH, "segment", training, "segmenter=threshold", "folds=2",
      "--out", out }, "not empty")
  end)

  it("scores no outline of a case that it learnt from", function()
    local out = support.path "out"
    local result = support.succeeds { before = WITH, "segment", training, "segmenter=threshold",
      "folds=none", "--no-cache", "--out", out }
    assert.equal(1, select(2, result.err:gsub("threshold: a fit", "")))
    support.contains(result.out, "no outline is scored")
    for _, row in ipairs(support.rows(out .. "/segmentation.csv")) do
      assert.same({ "", "", true }, { row.dice, row.hd95, row.area > 50 })
    end
    support.refuses({ before = WITH, "segment", training, "segmenter=threshold", "repeats=2" },
      "cannot be repeated")
    support.refuses({ "segment", training, "folds=2" }, "nothing is learnt")
  end)

  it("gets a volume's true mask turned as the volume is", function()
    if not require("scans").has_reader "nrrd" then
      return pending "needs the reader of NRRD"
    end
    local lines = { "image,mask,patient" }
    for patient = 1, 5 do
      local function volume(inside, outside)
        return support.file("v.nrrd", lesions.nrrd({ 20, 5, 24 }, "(0,2,0) (0,0,8) (2,0,0)",
          function(y, z, x)
            return y > 2 and y < 6 + patient and z < 2 and x > 15 and inside or outside
          end))
      end
      lines[patient + 1] = ("%s,%s,p%d"):format(volume(200, 150), volume(1, 0), patient)
    end
    local path = support.file("r.lua", ([[local fos = require "foschia"
      local cases = require("foschia.data.dataset").open(fos.dataset %q)
      print(require("foschia.pipeline.segmenters").fit(fos.segmenter.threshold(),
        { cases = cases, workplace = { label = "" } }, 1).state.threshold)
      ]]):format(index(table.unpack(lines))))
    assert.equal("175.0\n", support.succeeds { before = WITH, "run", path }.out)
  end)

  it("learns from the phantom, at any thread count", function()
    local path = recipe "fos.cohort.phantom { patients = 15, size = 64 }"
    local out, fits = run(path, { "--no-cache", "--threads", "1" })
    assert.equal(6, fits)
    studies.assert_same(out, (run(path, { "--no-cache", "--threads", "3" })))
  end)

  it("is found in the cache, until a training mask changes", function()
    local data, home = cohort(1, 10, true), "XDG_CACHE_HOME=" .. support.path "home"
    local path = recipe(data)
    local first, fits = run(path, { before = home })
    local second, again = run(path, { before = home })
    assert.same({ 6, 0 }, { fits, again })
    studies.assert_same(first, second)
    support.write(files.folder_of(data) .. "/s1-1-mask.png",
      support.png(32, 32, function(x, y) return x + y < 20 and 255 or 0 end))
    local edited, refits = run(path, { before = home })
    assert.equal(5, refits) -- not the fold that tests this patient
    studies.assert_same(edited, (run(path)))
  end)

  it("resumes a study that stopped, and leaves a finished one alone", function()
    local path, out = recipe(training), support.path "run"
    support.write(path, support.read(path):gsub("\n", [[

      local fitting = require "foschia.study.fitting"
      local run = fitting.run
      function fitting.run(plan, prepared, recorder, collect)
        run(plan, prepared, recorder, function(fit)
          assert(not (os.getenv "STOP" and fit.task.fold == 3), "stopped")
          collect(fit)
        end)
      end
      ]], 1))
    local words = { "run", path, "--no-cache", "--out", out, before = WITH .. " STOP=1" }
    support.refuses(words, "stopped")
    words.before = WITH
    support.contains(support.succeeds(words).err, "of 6 fits")
    studies.assert_same(run(path), out)
    assert.is_nil(support.succeeds(words).err:find "a fit\n")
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

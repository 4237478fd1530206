local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local files = require "foschia.base.files"
local fos = require "foschia"
local measurements = require "foschia.pipeline.measurements"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local support = require "support"

local SIDE = 64

-- All heads have one outline, and a texture that is faint beside it, so their thumbnails correlate.
local function head(scene, change)
  math.randomseed(scene)
  local grain = lists.map(lists.range(SIDE * SIDE), function() return 6 * support.normal() end)
  change = change or {}
  local zoom, margin, angle = change.zoom or 1, change.margin or 0, math.rad(change.degrees or 0)
  return support.png(zoom * SIDE + 2 * margin, zoom * SIDE, function(x, y)
    x, y = (x - 0.5 - margin - (change.shift or 0)) / zoom - SIDE / 2, (y - 0.5) / zoom - SIDE / 2
    x, y = math.floor(SIDE / 2 + x * math.cos(angle) - y * math.sin(angle)),
      math.floor(SIDE / 2 + x * math.sin(angle) + y * math.cos(angle))
    if change.mirrored then
      x = SIDE - 1 - x
    elseif change.turned then
      x, y = y, SIDE - 1 - x
    end
    local is_inside = (x - 31.5) ^ 2 + (y - 31.5) ^ 2 < 28 ^ 2
    return (change.gain or 1) * (is_inside and 150 + grain[y * SIDE + x + 1] or 0)
      + (change.noise or 0) * math.random()
  end)
end

local DISGUISES = { { zoom = 2 }, { mirrored = true, noise = 3 }, { turned = true, gain = 0.7 },
  { zoom = 3, margin = 9 }, { zoom = 3, shift = 4 }, { zoom = 3, degrees = 4 } }

-- Each case is a patient, a scene, and perhaps a disguise and a fold.
local function index(cases)
  local contents = { ["index.csv"] = "image,patient,class" .. (cases[1].fold and ",fold" or "") }
  for row, case in ipairs(cases) do
    contents[row .. ".png"] = head(case.scene, case.disguise)
    contents["index.csv"] = ("%s\n%d.png,%s,%s%s"):format(contents["index.csv"], row, case.patient,
      case.scene % 2 == 0 and "even" or "odd", case.fold and "," .. case.fold or "")
  end
  return support.tree("cohort", contents) .. "/index.csv"
end

local function strangers(first, count)
  return lists.map(lists.range(count), function(number)
    return { patient = "p" .. first + number - 1, scene = first + number - 1 }
  end)
end

local model = fos.pipeline { fos.extractor.outline(), fos.learner.majority() }

local function fit(path, test)
  return fos.fit { data = fos.dataset(path), test = test and fos.dataset(test), model = model,
    out = support.path "out", quiet = true }
end

local function evaluate(path, data)
  local folder = fos.evaluate { model = path, data = fos.dataset(data), out = support.path "out",
    quiet = true }.folder
  return support.read(folder .. "/summary.txt")
end

describe("copies of an image under other patients' names", function()
  local cases = strangers(1, 12)
  for scene = 1, 12 do
    cases[12 + scene] =
      { patient = "q" .. 100 + scene, scene = scene, disguise = DISGUISES[scene % #DISGUISES + 1] }
  end

  it("are tested in their original's fold, and the summary counts them", function()
    local folder, fold_of = fit(index(cases)).folder, {}
    for _, row in ipairs(support.rows(folder .. "/patient_predictions.csv")) do
      fold_of[row.patient] = row.fold
    end
    for scene = 1, 12 do
      assert.equal(assert(fold_of["p" .. scene]), fold_of["q" .. 100 + scene])
    end
    support.contains(support.read(folder .. "/summary.txt"),
      "in 12 pairs, so 24 of those count as 12", "line 14 copies line 2")
  end)

  it("stay together in a working memory", function()
    local memory = fos.working_memory { data = fos.dataset(index(cases)),
      stages = { fos.extractor.outline() }, largest = "outline_cut_by_frame" }
    local groups = labels.groups(dataset.open(memory))
    assert.same(lists.join(lists.range(12), lists.range(12)), groups)
  end)

  it("may not be split by a column of folds", function()
    local split = lists.map(lists.join(strangers(1, 8), { cases[13] }), function(case, row)
      return { patient = case.patient, scene = case.scene, disguise = case.disguise,
        fold = row <= 4 and 1 or 2 }
    end)
    support.raises(function() fit(index(split)) end, "the column 'fold' puts",
      "line 10 copies line 2")
  end)
end)

describe("another cohort's images", function()
  local training = index(strangers(1, 12))
  local study = fit(training)

  it("are new if only their outline is a training image's", function()
    local others = index(strangers(21, 12))
    local alike = extraction.run(dataset.open(fos.dataset(others)), {},
      { lookalikes = true }).duplicates
    assert.is_true(#alike > 12)
    support.contains(evaluate(study.model, others),
      "no match: patients' names, pixels, near-duplicates")
    assert.is_nil(support.read(study.folder .. "/summary.txt"):find "Copies")
  end)

  it("are refused if they copy a training image, by `evaluate` and by `test`", function()
    local test = index(lists.join(strangers(21, 2), lists.map(DISGUISES, function(disguise, scene)
      return { patient = "q" .. scene, scene = scene, disguise = disguise }
    end)))
    local expected = { "6 of 8 cases are near-duplicates", "patient q1", "patient q6" }
    support.raises(function() evaluate(study.model, test) end, table.unpack(expected))
    support.raises(function() fit(training, test) end, table.unpack(expected))
  end)

  it("may copy those that a fold's model was tested on, and no others", function()
    local tested =
      support.where(support.rows(study.folder .. "/patient_predictions.csv"), { fold = 2 })
    local test = index(lists.map(tested, function(row, position)
      return { patient = "q" .. position, scene = tonumber(row.patient:sub(2)),
        disguise = DISGUISES[2] }
    end))
    local of_fold = study.folder .. "/models/majority.fold-%d.trial-1.json"
    support.contains(evaluate(of_fold:format(2), test), "near-duplicates")
    support.raises(function() evaluate(of_fold:format(1), test) end,
      ("%d of %d cases are near-duplicates"):format(#tested, #tested))
    local shared = files.list(study.folder .. "/models", "^images")
    assert.equal(1, #shared)
    os.remove(shared[1])
    support.contains(evaluate(of_fold:format(1), test), "could not check for resized")
  end)
end)

describe("images that are not copies", function()
  local function pairs_in(data)
    local hashes = extraction.run(dataset.open(data), {}).perceptual_hashes
    return native.find_copies(table.concat(hashes))
  end

  it("include smooth ones, and drawings on one template", function()
    local contents = support.add_heads({}, "smooth", 1, 40)
    for radius = 3, 8 do
      contents[("drawn/%d.png"):format(radius)] = support.png(128, 128, function(x, y)
        local distance = math.sqrt((x - 64) ^ 2 + (y - 64) ^ 2)
        return distance < radius and 200 or distance < 56 and 120 or 0
      end)
    end
    assert.same({}, pairs_in(fos.dataset(support.tree("heads", contents))))
  end)

  it("include the different patients of real and synthetic cohorts", function()
    for _, path in ipairs(lists.join({ "phantom" }, { support.data "cases/layouts/brats" },
      { support.data "data/cheng/index.csv" })) do
      local patients = dataset.open(fos.dataset(path)).patients
      assert.same({}, lists.filter(pairs_in(fos.dataset(path)), function(pair)
        return patients[pair.first] ~= patients[pair.second]
      end))
    end
  end)
end)

describe("several models' features", function()
  local data = fos.dataset(support.images(4, 1) .. "/index.csv")
  local radiomics, context = fos.extractor.radiomics(), fos.extractor.context()
  local outline = { stages = { fos.extractor.outline() }, images_only = true }

  local function count_passes(sets, control)
    local passes = spy.on(extraction, "run")
    local tables, of_control =
      measurements.new(dataset.open(data), "none"):extract_all(sets, control)
    passes:revert()
    for position, set in ipairs(lists.join(sets, { control })) do
      local alone = extraction.run(dataset.open(data), set.stages).features
      assert.equal(native.table_key(alone), native.table_key(tables[position] or of_control))
    end
    return #passes.calls
  end

  it("come from one pass, and equal those of a pass each", function()
    assert.equal(1, count_passes({ { stages = { radiomics, context } },
      { stages = { context, fos.extractor.picture { size = 8 } } },
      { stages = { radiomics } } }, outline))
  end)

  it("lack the control's, rather than refuse channels that only it cannot read", function()
    local folder = support.images(4, 1)
    support.write(folder .. "/s2-1.png",
      support.png(32, 32, function(x, y) return (x % 3 * 70 + x * y % 40) end, true))
    local cases = dataset.open(fos.dataset(folder .. "/index.csv"))
    local grading = { stages = { fos.extractor.grading() } }
    local tables, of_control = measurements.new(cases, "none"):extract_all({ grading }, outline)
    assert.equal(4, tables[1]:rows())
    assert.is_nil(of_control)
  end)

  it("take another pass for a filter, or for other settings of an extractor", function()
    assert.equal(3, count_passes({ { stages = { radiomics } },
      { stages = { fos.extractor.radiomics { normalize = false } } },
      { stages = { fos.filter.enhance(), context } } }, outline))
  end)
end)

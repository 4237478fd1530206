local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local fos = require "foschia"
local labels = require "foschia.data.labels"
local lfs = require "lfs"
local native = require "foschia.native"
local support = require "support"

local SIDE = 24

-- Noise with one bright or dark spot, anywhere. Returns the index, and each case's spot by id.
local function plant_spots()
  local folder, spots, lines = support.path "spots", {}, { "id,image,mask,class,patient,fold" }
  assert(lfs.mkdir(folder))
  math.randomseed(3)
  for case = 1, 96 do
    local patient, x, y = (case + 1) // 2, math.random(5, SIDE - 4), math.random(5, SIDE - 4)
    local function inside(i, j) return (i - x) ^ 2 + (j - y) ^ 2 < 8 end
    support.write(("%s/%d.png"):format(folder, case), support.png(SIDE, SIDE, function(i, j)
      return 128 + 10 * support.normal() + (inside(i, j) and 200 * (patient % 2 - 0.5) or 0)
    end))
    support.write(("%s/%d-mask.png"):format(folder, case),
      support.png(SIDE, SIDE, function(i, j) return inside(i, j) and 255 or 0 end))
    spots[case] = { x = x - 1, y = y - 1 }
    lines[case + 1] = ("%d,%d.png,%d-mask.png,%s,p%d,%d"):format(case, case, case,
      patient % 2 == 1 and "bright" or "dark", patient, patient // 2 % 2 + 1)
  end
  return support.write(folder .. "/index.csv", table.concat(lines, "\n") .. "\n"), spots
end

local index, spots = plant_spots()

-- The words that fit a small network. `learner` and `network` are further options, as Lua.
local function words(options)
  local recipe = support.file("recipe.lua", ([[
    local fos = require "foschia"
    local layer = fos.layer
    local model = fos.pipeline {
      fos.extractor.picture { size = %d },
      fos.learner.network {
        network = fos.network.new {
          layer.convolution { channels = %d, padding = 1 }, layer.relu(), layer.max_pool(),
          layer.convolution { channels = 8, padding = 1 }, layer.batch_norm(), layer.relu(),
          layer.average_pool(), layer.dropout { rate = 0.1 }, layer.dense(),
          size = %d, %s
        },
        batch = 8, rate = 0.02, epochs = 3, %s
      },
    }
    local data = fos.dataset %q
    %s]]):format(options.side or SIDE, options.channels or 8, SIDE, options.network or "",
    options.learner or "", options.data or index,
    options.verb or "fos.fit { data = data, model = model }"))
  local out = support.path "run"
  return { "run", recipe, "--out", out, "--no-cache", "--threads", options.threads or "1",
    before = options.before, table.unpack(options) }, out
end

local function run(options)
  local line, out = words(options)
  return out, support.succeeds(line)
end

local function refuses(options, ...)
  local line, out = words(options)
  support.refuses(line, ...)
  return out
end

local function state_of(path)
  local stages = assert(native.json_decode(support.read(path))).stages
  return stages[#stages].state
end

local function tensors_of(path)
  return assert(native.json_decode((("<s8"):unpack(support.read(path)))))
end

local function assert_same_run(first, second)
  for _, name in ipairs { "results.csv", "predictions.csv", "model.safetensors" } do
    assert(support.read(first .. "/" .. name) == support.read(second .. "/" .. name), name)
  end
end

local function output_rows(line)
  return support.rows(support.file("out.csv", support.succeeds(line).out))
end

local scratch = run { learner = "epochs = 12", "keep_weights=true" }
local WEIGHTS = scratch .. "/model.safetensors"

local function tuning(more, weights)
  return { network = "frozen = 1", learner = ("weights = %q, %s"):format(weights or WEIGHTS, more) }
end

local tuned = run(tuning "")

describe("training", function()
  it("learns a planted pattern from scratch", function()
    assert.is_true(support.mean(support.rows(scratch .. "/results.csv"), "test_accuracy") > 0.95)
    support.contains(support.read(scratch .. "/summary.txt"), "Accuracy, size and time",
      "from random weights")
  end)

  it("gives the same bits on any number of threads, and others when it augments", function()
    local AUGMENT = "rotation_degrees = 15, shift = 0.1, zoom = 0.1, brightness = 0.1"
    local augmented = run(tuning(AUGMENT))
    local options = tuning(AUGMENT)
    options.threads = "3"
    assert_same_run(augmented, (run(options)))
    assert.are_not.equal(state_of(tuned .. "/model.json").tensors_hash,
      state_of(augmented .. "/model.json").tensors_hash)
  end)

  it("gives the same bits with frozen output in memory, on disk or computed afresh", function()
    local cache, options = support.path "cache", tuning "cache_mb = 0"
    options.before = "XDG_CACHE_HOME=" .. cache
    assert_same_run(tuned, (run(options)))
    assert(lfs.rmdir(cache .. "/foschia")) -- it was used, and left empty
    assert_same_run(tuned, (run(tuning "cache = false")))
  end)

  it("stops early, lowers the rate on a plateau, and keeps the best epoch", function()
    local RESTLESS = "rate = 0.3, plateau_patience = 2, plateau_factor = 0.5, "
    local stopped = run { learner = RESTLESS .. "epochs = 200, patience = 3" }
    local state = state_of(stopped .. "/model.json")
    local best, history = state.kept_epoch, state.history
    assert.equal(best + 3, #history)
    for _, epoch in ipairs(history) do
      assert.is_true(epoch.validation_loss >= history[best].validation_loss)
    end
    assert.equal(history[best].rate, history[best + 2].rate)
    assert.equal(history[best].rate / 2, history[best + 3].rate)
    local cut = run { learner = RESTLESS .. "patience = 0, epochs = " .. best }
    assert.equal(state.tensors_hash, state_of(cut .. "/model.json").tensors_hash)
  end)

  it("follows one cycle with AdamW, and says so", function()
    local out = run { learner = [[optimiser = "adamw", weight_decay = 0.01, schedule = "one_cycle",
      epochs = 20, patience = 0]] }
    local history = state_of(out .. "/model.json").history
    for epoch, share in pairs { [6] = 1, [13] = 0.500002, [20] = 4e-6 } do
      assert.near(0.02 * share, history[epoch].rate, 1e-12)
    end
    assert.is_true(history[1].rate < history[2].rate)
    assert.is_true(support.mean(support.rows(out .. "/results.csv"), "test_accuracy") > 0.95)
    support.succeeds { "report", out }
    support.contains(support.read(out .. "/report.html"), "] with a weight decay of 0.01 on "
      .. "cross-entropy, at a rate that rose to 0.02 and fell again in one cosine cycle, in")
  end)

  it("decays by AdamW otherwise than by Adam", function()
    local function hash(optimiser, decay)
      return state_of(run { learner = ("optimiser = %q, weight_decay = %s"):format(optimiser,
        decay) }
        .. "/model.json").tensors_hash
    end
    assert.equal(hash("adam", 0), hash("adamw", 0))
    assert.are_not.equal(hash("adam", 0.1), hash("adamw", 0.1))
  end)

  it("resumes within a cycle to the same bits", function()
    local cases = dataset.open(fos.dataset(index))
    local features = extraction.run(cases, { fos.extractor.picture { size = 8 } }).features
    local label, classes = labels.classes(cases)
    features:label(classes, label, labels.groups(cases))
    local learner = fos.learner.network { batch = 8, epochs = 4, optimiser = "adamw",
      weight_decay = 0.1, schedule = "one_cycle", validation = 0,
      network = fos.network.new { fos.layer.convolution { channels = 4 }, fos.layer.group_norm(),
        fos.layer.dense(), size = 8 } }
    local path, early = support.path "checkpoint", nil
    local function fit()
      local reports = 0
      local granted = native.new_resources(function()
        reports, early = reports + 1, early or support.exists(path) and support.read(path)
      end, nil, nil, nil, path)
      return native.fit(learner, features, 1, granted)[1]:save(classes), reports - 1
    end
    local whole, steps = fit()
    support.write(path, early)
    assert.same({ whole, steps * 3 // 4 }, { fit() })
  end)

  it("leans towards a class that weighs more", function()
    local out = run { learner = "class_weights = { dark = 1000 }, validation = 0, epochs = 1" }
    local rows = support.rows(out .. "/predictions.csv")
    local even = support.rows(run { learner = "validation = 0, epochs = 1" } .. "/predictions.csv")
    assert.is_true(support.mean(rows, "score_dark") > support.mean(even, "score_dark") + 0.1)
  end)

  it("learns through a decoder and a skip connection", function()
    local out = run { verb = [[model = fos.pipeline { model.stages[1], fos.learner.network {
      network = fos.network.new { size = 24, layer.convolution { channels = 8, padding = 1 },
        layer.group_norm { groups = 2 }, { layer.leaky_relu(), name = "skip" }, layer.max_pool(),
        layer.upsample(), { layer.concatenate(), from = { "upsample1", "skip" } },
        layer.max_pool { size = 12, stride = 12 }, layer.average_pool(), layer.dense() },
      batch = 8, rate = 0.02, epochs = 12 } }
      fos.fit { data = data, model = model }]] }
    assert.is_true(support.mean(support.rows(out .. "/results.csv"), "test_accuracy") > 0.95)
  end)

  it("takes its turn among other models", function()
    local function compare(threads)
      return support.read(run { threads = threads, verb = [[
        local other = fos.pipeline { fos.extractor.outline(), fos.learner.majority() }
        fos.compare { data = data, models = { a = other, b = model, c = other } }]] }
        .. "/results.csv")
    end
    local results = compare "1"
    assert.equal("a1 a2 b1 b2 c1 c2 ",
      (results:gsub("^.-\n", ""):gsub("%w+,(%a),(%d).-\n", "%1%2 ")))
    assert.equal(results, compare "3")
  end)
end)

describe("a saved network", function()
  it("predicts in a new process as it did in the study", function()
    local before = support.where(support.rows(scratch .. "/predictions.csv"), { fold = 1 })
    local after = output_rows { "predict", scratch .. "/models/network.fold-1.trial-1.json", index }
    assert.equal(48, #before)
    for _, row in ipairs(before) do
      assert.equal(row.score_dark, after[row.id].score_dark)
    end
  end)

  it("holds only trained tensors, and only for the final fit", function()
    local tensors = tensors_of(tuned .. "/model.safetensors")
    assert.is_nil(tensors["convolution1.weight"])
    assert.same({ 8, 8, 3, 3 }, tensors["convolution2.weight"].shape)
    assert.equal(native.hash(support.read(WEIGHTS)),
      native.json_decode(support.read(tuned .. "/run.json")).models.network.pretrained_hash)
    assert.truthy(tensors["batch_norm1.running_mean"])
    assert.equal("bright", output_rows({ "predict", tuned, index })[1].predicted)
    support.refuses({ "predict", tuned .. "/models/network.fold-1.trial-1.json", index },
      "keep_weights=true")
  end)

  it("takes its pretrained file from another place, and refuses another file", function()
    local moved = support.file("moved.safetensors", support.read(WEIGHTS))
    assert.same(output_rows { "predict", tuned, index },
      output_rows { "predict", tuned, index, "weights=" .. moved })
    support.refuses({ "predict", tuned, index,
      ("weights=%s/models/network.fold-1.trial-1.safetensors"):format(scratch) }, "with the hash")
  end)

  it("refuses the tensors of another fit", function()
    local path = support.file("model.json", support.read(scratch .. "/model.json"))
    support.write(path:gsub("json$", "safetensors"),
      support.read(scratch .. "/models/network.fold-1.trial-1.safetensors"))
    support.refuses({ "predict", path, index }, "another model's weights")
  end)
end)

describe("explain", function()
  it("finds the planted spot, and draws an overlay of each case", function()
    local out = support.path "explained"
    local rows, found = output_rows { "explain", scratch, index, "--out", out }, 0
    assert.equal(#spots, #rows)
    for _, row in ipairs(rows) do
      local spot = spots[row.id]
      if row.peak_x ~= "" and (row.peak_x - spot.x) ^ 2 + (row.peak_y - spot.y) ^ 2 <= 16 then
        found = found + 1
      end
      assert.same({ "PNG", SIDE, SIDE, 25 },
        { (">xc3" .. ("x"):rep(12) .. "I4I4"):unpack(support.read(row.overlay)) })
    end
    assert.is_true(found >= 0.9 * #spots, found)
  end)

  it("gives every case a file of its own, whatever its id", function()
    local ids, lines = { "P1", "p1", "", "a/b.jpg", ("\u{436}"):rep(200), "plain" }, { "id,image" }
    for case, id in ipairs(ids) do
      lines[case + 1] = ("%s,%s/%d.png"):format(id, index:match "^(.*)/", case)
    end
    local cases = support.file("ids.csv", table.concat(lines, "\n"))
    local rows, seen = output_rows { "explain", scratch, cases, "--out", support.path "why" }, {}
    for _, row in ipairs(rows) do
      assert.is_true(support.exists(row.overlay) and not seen[row.overlay:lower()])
      seen[row.overlay:lower()] = true
    end
    assert.equal("plain.png", rows[#ids].overlay:match "[^/]*$")
  end)

  it("stops at the last convolution, though a later pool has its shape again", function()
    local model = run { verb = [[model = fos.pipeline { model.stages[1], fos.learner.network {
      network = fos.network.new { size = 24, layer.convolution { channels = 8, padding = 1 },
        layer.relu(), layer.max_pool(), layer.average_pool { grid = 24 }, layer.dense() },
      epochs = 1 } }
      fos.fit { data = data, model = model }]] }
    local function overlay(...)
      local rows = output_rows { "explain", model, index, "--out", support.path "why", ... }
      return support.read(rows[1].overlay)
    end
    assert.is_true(overlay() == overlay "layer=relu1")
    assert.is_true(overlay() ~= overlay "layer=average_pool1")
  end)

  it("refuses a layer without a map, and a model with nothing to show", function()
    support.refuses({ "explain", scratch, index, "layer=dense1" }, "'dense1' is no map")
    support.refuses({ "explain", scratch, index, "layer=relu7" }, "relu7")
    local other = run { verb = [[fos.fit { data = data,
      model = fos.pipeline { fos.extractor.outline(), fos.learner.majority() } }]] }
    support.refuses({ "explain", other, index }, "no fuzzy rules")
  end)
end)

describe("bad input", function()
  it("names a tensor that is cut short or of another shape, before any fit", function()
    local cut = support.file("cut.safetensors", support.read(WEIGHTS):sub(1, -2))
    assert.is_false(support.exists(refuses(tuning("", cut), cut, "cut short", "'dense1.bias'")))
    local narrow = tuning ""
    narrow.channels = 4
    refuses(narrow, WEIGHTS, "convolution1.weight")
    refuses(tuning("", "absent.safetensors"), "absent.safetensors: there is no such file")
  end)

  it("refuses what a network cannot use", function()
    refuses({ side = 16 }, "fos.extractor.picture { size = 24 }")
    refuses({ network = 'frozen = { before = "dense1" }', learner = "class_weights = { ill = 2 }" },
      "no class 'ill'")
    refuses({ data = support.file("table.csv", support.table_text {}) }, "looks at pictures")
    refuses({ verb = "fos.fit { data = data, model = model, noise = { 1 } }" }, "would not feel it")
  end)

  it("refuses a second schedule beside one cycle", function()
    for _, rival in ipairs { "warmup_epochs", "plateau_patience" } do
      refuses({ learner = ('schedule = "one_cycle", %s = 2'):format(rival) }, "remove " .. rival)
    end
  end)

  it("refuses a loss on pixels before any fit, at the end or on a branch", function()
    for _, more in ipairs { "", '{ layer.dense(), from = { "input" } }' } do
      local out = refuses({ verb = ([[fos.fit { data = data, model = fos.pipeline { model.stages[1],
        fos.learner.network { network = fos.network.new { size = 24,
          layer.convolution { channels = 2, kernel = 1 }, layer.cross_entropy_dice(), %s } } } }]])
        :format(more) }, "'cross_entropy_dice1' learns a class for each pixel",
        "one class for each case")
      assert.is_false(support.exists(out))
    end
  end)

  it("stops at a loss that is not finite, and keeps a model", function()
    local out = refuses({ learner = 'optimiser = "sgd", rate = 1e12, weight_decay = 1' },
      "the loss is not finite", "network.fold-1.trial-1.json")
    assert.is_false(support.exists(out .. "/models/network.fold-2.trial-1.safetensors"))
    assert.equal(#spots,
      #output_rows { "predict", out .. "/models/network.fold-1.trial-1.json", index })
  end)
end)

describe("weights by name", function()
  local function hub(contents)
    local root, cache = support.path "hub", support.path "cache"
    assert(os.execute(("mkdir -p '%s/us/tiny/resolve/main'"):format(root)))
    local served = root .. "/us/tiny/resolve/main/model.safetensors"
    local options = tuning("", "us/tiny")
    options.before = ("HF_ENDPOINT=file://%s/ XDG_CACHE_HOME=%s"):format(root, cache)
    return options, cache .. "/foschia/hub/us/tiny", contents and support.write(served, contents)
  end

  if not package.searchpath("foschia_download", package.cpath) then
    it("name the package that downloads need", function()
      refuses(hub(), "libcurl4-openssl-dev")
    end)
    return
  end

  it("are fetched once", function()
    local options, _, served = hub(support.read(WEIGHTS))
    local out = run(options)
    assert_same_run(tuned, out)
    assert(os.remove(served))
    support.succeeds { "predict", out, index, before = options.before }
  end)

  it("leave no file after a failure, and say what to do", function()
    for _, contents in ipairs { false, support.read(WEIGHTS):sub(1, -100), "<p>Sign in</p>" } do
      local options, folder = hub(contents)
      refuses(options, "cannot fetch the weights us/tiny", "by hand",
        folder .. "/model.safetensors")
      assert(lfs.rmdir(folder))
    end
  end)
end)

describe("the papers' recipes", function()
  -- Enough of the spots to run on, as an index or as folders Training and Testing.
  local folders, lines = support.path "folders", { "image,mask,class,patient" }
  local source = index:match "^(.*)/"
  for case = 1, 24 do
    local class = (case + 1) // 2 % 2 == 1 and "bright" or "dark"
    local folder = ("%s/%s/%s"):format(folders, case <= 16 and "Training" or "Testing", class)
    assert(os.execute(("mkdir -p '%s' && cp '%s/%d.png' '%s'")
      :format(folder, source, case, folder)))
    lines[case + 1] = ("%d.png,%d-mask.png,%s,p%d"):format(case, case, class, case)
  end
  support.write(folders .. "/Testing/bright/copy.png", support.read(source .. "/1.png"))
  local few = support.write(source .. "/few.csv", table.concat(lines, "\n") .. "\n")

  local function recipe(name, ...)
    local out = support.path "run"
    return out, support.succeeds { "run", name, "--out", out, "--threads", "1", "folds=2",
      "network=resnet18", "weights=random", "size=8", "epochs=1", ... }
  end

  it("set rules beside a network", function()
    local out, result = recipe("rules-vs-vgg16", "data=" .. few, "evaluations=200")
    assert.equal(2, #support.where(support.rows(out .. "/results.csv"), { model = "resnet18" }))
    support.contains(result.summary, "Accuracy, size and time", "paes_rcs", "random weights")
  end)

  it("set a leaking split beside a grouped one", function()
    local out = recipe("vgg16-freeze5", "data=" .. folders, "frozen=body", "augment=yes")
    assert.equal(2, #support.rows(out .. "/results.csv"))
    assert.equal("Testing", support.rows(out .. "/study-2/results.csv")[1].fold)
    support.contains(support.read(out .. "/splits.txt"), "Grouped folds", "freeze_body_augmented",
      "1 of its patients or images on both sides", "approximates")
  end)
end)

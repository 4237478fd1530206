local files = require "foschia.base.files"
local fos = require "foschia"
local hub = require "foschia.cache.hub"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local support = require "support"

local SIDE, CHANNELS, MEAN, DEVIATION = 8, 5, 0.4, 0.2
local layer = fos.layer

-- One convolution's seeded weights, as numbers and as a safetensors file.
local function draw_weights(seed)
  math.randomseed(seed)
  local values = lists.map(lists.range(10 * CHANNELS), function()
    return math.random(-64, 64) / 64
  end)
  local header = native.json_encode {
    ["stem.weight"] = { dtype = "F32", shape = { CHANNELS, 1, 3, 3 },
      data_offsets = { 0, 36 * CHANNELS } },
    ["stem.bias"] = { dtype = "F32", shape = { CHANNELS },
      data_offsets = { 36 * CHANNELS, 40 * CHANNELS } },
  }
  return ("<s8" .. ("f"):rep(#values)):pack(header, table.unpack(values)), values
end

local OURS, OTHERS = draw_weights(1), (draw_weights(2))

-- The layer `aside` has no weights in those files, and only the head needs it.
local NETWORK = ([[fos.network.new { size = %d, mean = { %g }, deviation = { %g },
  { fos.layer.convolution { channels = %d, padding = 1 }, name = "aside" },
  { fos.layer.convolution { channels = %d, padding = 1 }, name = "stem", from = { "input" } },
  { fos.layer.relu(), name = "rectified" },
  { fos.layer.add(), from = { "aside", "rectified" } },
  fos.layer.average_pool(), fos.layer.dense() }]]):format(SIDE, MEAN, DEVIATION, CHANNELS, CHANNELS)
local network = assert(load("local fos = ...; return " .. NETWORK))(fos)

local cohort = support.images(12, 2)
local index = cohort .. "/index.csv"

local function values_of(data, params)
  local features = fos.extract { data = fos.dataset(data), extractor = fos.extractor.embedding(
    plain.merged({ network = network, layer = "rectified" }, params)) }
  return lists.map(lists.range(features:rows()), function(row)
    return native.json_decode(("[%s]"):format(features:format_row(row)))
  end), features:names()
end

describe("extractor.embedding", function()
  it("gives each channel's mean, as plain arithmetic does", function()
    for seed = 1, 5 do
      local bytes, weights = draw_weights(seed)
      local grey = lists.map(lists.range(SIDE * SIDE), function() return math.random(0, 255) end)
      local function input(x, y)
        local is_inside = math.min(x, y) >= 1 and math.max(x, y) <= SIDE
        return is_inside and (grey[(y - 1) * SIDE + x] / 255 - MEAN) / DEVIATION or 0
      end
      local image = support.file("image.png",
        support.png(SIDE, SIDE, function(x, y) return grey[(y - 1) * SIDE + x] end))
      local rows, names = values_of(support.file("one.csv", "id,image\n1," .. image),
        { weights = support.file("weights.safetensors", bytes), prefix = "deep" })
      assert.same({ "deep_1", "deep_2", "deep_3", "deep_4", "deep_5" }, names)
      for channel = 1, CHANNELS do
        local total = 0
        for pixel = 0, SIDE * SIDE - 1 do
          local sum = weights[9 * CHANNELS + channel]
          for tap = 0, 8 do
            sum = sum + weights[9 * (channel - 1) + tap + 1]
              * input(pixel % SIDE + tap % 3, pixel // SIDE + tap // 3)
          end
          total = total + math.max(sum, 0)
        end
        assert.near(total / SIDE ^ 2, rows[1][channel], 1e-5)
      end
    end
  end)

  it("spells out its defaults, and fetches nothing for them", function()
    local params = fos.extractor.embedding().params
    assert.same({ "resnet18", "layer4.1.act2", "timm/resnet18.a1_in1k", 224, "whole" },
      { params.network.name, params.layer, params.weights, params.picture.params.size,
        params.picture.params.region })
    assert.is_false(support.exists(hub.cache_folder() .. "/hub"))
    params = fos.extractor.embedding { network = "vgg16",
      picture = fos.extractor.picture { size = 64 } }.params
    assert.same({ "features.30", 64 }, { params.layer, params.network.size })
    params = fos.extractor.embedding { network = network, weights = "random" }.params
    assert.same({ "add1", SIDE }, { params.layer, params.picture.params.size })
  end)

  it("refuses what cannot work, with a remedy", function()
    local function refuses(params, ...)
      support.raises(function() values_of(index, params) end, ...)
    end
    local weights = support.file("weights.safetensors", OURS)
    refuses({}, "no published ones", '"random"')
    refuses({ weights = weights, layer = "rectifed" }, "did you mean 'rectified'")
    refuses({ weights = weights, layer = "add1" }, weights, "no tensor 'aside.weight'")
    refuses({ weights = "random", layer = "dense1" }, "cannot end at 'dense1'")
    refuses({ weights = weights, picture = fos.extractor.picture() }, "the same size")
    refuses({ weights = weights, picture = fos.extractor.context() }, "draws no picture")
    refuses({ weights = weights .. "x" }, "no such file", "weights=FILE")
    refuses({ network = "resnet19" }, "must be resnet18, vgg16")
    refuses({ network = fos.network.new { size = SIDE, layer.dense() }, layer = "" }, "no layer")
    refuses({ network = layer.relu() }, "a network from fos.network")
  end)

  it("keeps an extractor's promises", function()
    local out = support.succeeds { "check", "--strict", "embedding", "weights=random",
      "network=" .. native.json_encode(network) }.out
    assert.is_nil(out:find "SKIP", out)
  end)

  it("runs from the command line, alike on any number of threads", function()
    local function extracted(threads)
      return support.succeeds { "extract", index, "extractor=embedding", "weights=random",
        "size=16", "region=lesion", "layer=layer1.1.act2", "--no-cache", "--threads", threads }.out
    end
    local out = extracted "1"
    support.contains(out, "class,embedding_1,", ",embedding_64\ns1-1,")
    assert.equal(out, extracted "2")
  end)

  it("takes nothing from the cache once its file holds other weights", function()
    local weights = support.file("weights.safetensors", OURS)
    local before = values_of(index, { weights = weights })
    assert.same(before, (values_of(index, { weights = weights })))
    local after = values_of(index, { weights = support.write(weights, OTHERS) })
    assert.are_not.same(before, after)
    assert.same(after, (values_of(index, { weights = support.file("a.safetensors", OTHERS) })))
  end)

  it("takes the weights that a fit trained", function()
    local tuned = support.path "tuned"
    support.succeeds { "run",
      support.file("recipe.lua", ([[local fos = require "foschia"
        fos.fit { data = fos.dataset %q, model = fos.pipeline { fos.extractor.picture { size = %d },
          fos.learner.network { network = %s, epochs = 1, validation = 0 } } }]])
        :format(index, SIDE, NETWORK)), "folds=none", "--out", tuned, "--threads", "1" }
    local rows = values_of(index, { weights = tuned .. "/model.safetensors", layer = "" })
    assert.same({ 24, CHANNELS }, { #rows, #rows[1] })
    assert.same(rows, (values_of(index, { weights = tuned, layer = "" })))
  end)
end)

describe("a model with an embedding", function()
  -- Another machine: its cache holds these weights as us/tiny, and its hub is an empty folder.
  local function machine(bytes)
    local cache = support.tree("cache", { ["foschia/hub/us/tiny/model.safetensors"] = bytes })
    return ("XDG_CACHE_HOME='%s' HF_ENDPOINT='file://%s'"):format(cache, support.path "hub"),
      cache .. "/foschia/hub/us/tiny/model.safetensors"
  end

  -- In `stages`, E(WEIGHTS, PREFIX) is an embedding.
  local function fit(stages, before)
    local out = support.path "run"
    local words = { "run", support.file("recipe.lua", ([[local fos = require "foschia"
      local function E(weights, prefix)
        return fos.extractor.embedding { network = %s, layer = "rectified", weights = weights,
          prefix = prefix, picture = fos.extractor.picture { size = %d, region = "lesion" } }
      end
      fos.fit { data = fos.dataset %q, model = fos.pipeline { %s } }]])
      :format(NETWORK, SIDE, index, stages)), "folds=2", "--out", out, "--threads", "1",
      before = before }
    support.succeeds(words)
    return out, words
  end

  local function predicted(model, before, ...)
    return support.succeeds { "predict", model, index, "answer=always", before = before, ... }.out
  end

  local home, cached = machine(OURS)
  local run, command = fit('E "us/tiny", fos.selector.tree(), fos.learner.compact()', home)
  local expected = predicted(run, home)

  it("learns from it, and reports it", function()
    assert.is_true(support.mean(support.rows(run .. "/results.csv"), "test_accuracy") > 0.85)
    support.contains(support.read(run .. "/report.html"), "with the weights us/tiny")
    assert.equal(native.hash(OURS),
      native.json_decode(support.read(run .. "/run.json")).models.compact.pretrained_hash)
  end)

  it("names its weights and their hash, and no path in the cache", function()
    local by_path = fit(("E %q, fos.learner.logistic()"):format(cached), home)
    for _, folder in ipairs { run, by_path } do
      local text = support.read(folder .. "/model.json")
      local params = native.json_decode(text).stages[1].params
      assert.same({ "us/tiny", native.hash(OURS) }, { params.weights, params.weights_hash })
      assert.is_nil(text:find "foschia/hub")
    end
  end)

  it("predicts alike on another machine, and refuses other weights there", function()
    local model = support.file("model.json", support.read(run .. "/model.json"))
    assert.equal(expected, predicted(model, (machine(OURS))))
    local elsewhere = machine(OTHERS)
    support.refuses({ "predict", model, index, before = elsewhere }, native.hash(OURS),
      "weights=FILE")
    assert.equal(expected,
      predicted(model, elsewhere, "weights=" .. support.file("moved.safetensors", OURS)))
    support.refuses({ "predict", model, index, "weights=" .. support.file("a.safetensors", OTHERS),
      before = home }, native.hash(OTHERS))
  end)

  it("is evaluated with weights that have moved", function()
    local other = support.tree("other", { ["index.csv"] = "image,mask,class\n1.png,m.png,bright\n"
      .. "2.png,m.png,dark\n", ["1.png"] = support.head(1), ["2.png"] = support.head(2),
      ["m.png"] = support.png(48, 48, function(x, y) return math.max(x, y) < 24 and 255 or 0 end) })
    local out = support.path "evaluated"
    support.succeeds { "evaluate", run, other .. "/index.csv", "--out", out,
      "weights=" .. support.file("moved.safetensors", OURS), before = machine(OTHERS) }
    assert.equal(2, #support.rows(out .. "/predictions.csv"))
  end)

  it("finds the one of several files that has moved, also within another extractor", function()
    local first, second = support.file("a.safetensors", OURS), support.file("b.safetensors", OTHERS)
    local both = fit(("E %q, fos.extractor.head { of = E(%q, 'b') }, fos.learner.logistic()")
      :format(first, second))
    local before, moved = predicted(both), files.folder_of(second) .. "/c.safetensors"
    assert(os.rename(second, moved))
    support.refuses({ "predict", both, index }, second, "weights=FILE")
    assert.equal(before, predicted(both, nil, "weights=" .. moved))
  end)

  it("is another study once the weights have changed", function()
    support.succeeds(command)
    support.write(cached, OTHERS)
    support.refuses(command, "it holds a run of other")
  end)
end)

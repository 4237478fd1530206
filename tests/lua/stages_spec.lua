-- One list of stages, a fit in memory, and the library without its front end.
local files = require "foschia.base.files"
local fos = require "foschia"
local kinds = require "foschia.pipeline.kinds"
local lists = require "foschia.base.lists"
local support = require "support"

local function rules()
  return fos.learner.rcs { search = fos.moea.paes { evaluations = 200 } }
end

local function script(text)
  local folder = files.folder_of(support.path "recipe.lua")
  support.write(folder .. "/recipe.lua", text)
  return support.succeeds { before = "env -C " .. folder, "run", "recipe.lua" }, folder
end

describe("a study without a folder", function()
  local path = support.file("table.csv", support.table_text {})
  local function fit(out, more)
    return fos.fit { data = fos.dataset(path), model = fos.pipeline { rules() }, out = out,
      coverage = 0.9, quiet = true, test = more }
  end

  it("gives the results, the summary and the model of one with a folder", function()
    local kept, held = fit(support.path "run"), fit(false)
    assert.is_nil(held.folder)
    assert.same(kept.estimates, held.estimates)
    assert.equal(support.read(kept.folder .. "/summary.txt"), held.summary)
    local data = fos.dataset(path)
    assert.same(fos.predict { model = kept.model, data = data },
      fos.predict { model = held.model, data = data })
    assert.equal(fos.export { model = kept.model }, fos.export { model = held.model })

    local saved = support.path "model.json"
    fos.save { model = held.model, path = saved }
    assert.equal(support.read(kept.model), support.read(saved))
    support.raises(function() fos.save { model = held.model, path = saved } end,
      "never overwritten")
    for _, model in ipairs { saved, held.model } do
      support.raises(function() fos.evaluate { model = model, data = data, out = false } end,
        "train")
    end
  end)

  it("leaves no file, and from below cli/ prints nothing", function()
    local ran, folder = script(([[
      require("foschia.base.progress").listen(nil)
      local plugins = require "foschia.plugins.plugins"
      local data = require("foschia.data.dataset").new "phantom"
      local model = require("foschia.pipeline.pipeline").new {
        plugins.configure("extractor", "outline"), plugins.configure("learner", "logistic") }
      local fitted = require("foschia.verbs.studies").fit { data = data, model = model }
      assert(#require("foschia.verbs.prediction").predict { model = fitted.model, data = data } > 0)
    ]]))
    assert.same({ "", "" }, { ran.out, ran.err })
    assert.same({ "recipe.lua" }, files.names(folder))
  end)

  it("does not let --out pass for a folder that was written", function()
    support.refuses({ "run", support.file("r.lua", ([[local fos = require "foschia"
      fos.fit { data = fos.dataset %q, model = fos.pipeline { fos.learner.majority() },
        out = false }]]):format(path)), "--out", support.path "run" }, "out = false")
  end)

  it("keeps a network's weights for as long as its model", function()
    local data = fos.dataset(support.images(10, 2) .. "/index.csv")
    local function network(out)
      return fos.fit { data = data, out = out, quiet = true, model = fos.pipeline {
        fos.extractor.picture { size = 8 },
        fos.learner.network { network = fos.network.new { size = 8, fos.layer.dense() },
          epochs = 2 },
      } }.model
    end
    local held, saved = network(false), support.path "model.json"
    collectgarbage()
    fos.save { model = held, path = saved }
    local expected = fos.predict { model = network(support.path "run"), data = data }
    assert.same(expected, fos.predict { model = held, data = data })
    assert.same(expected, fos.predict { model = saved, data = data })
  end)
end)

describe("images in memory", function()
  local function cohort(prefix, seed)
    math.randomseed(seed)
    local held = { image = {}, mask = {}, patient = {}, class = {} }
    local folder, lines = files.folder_of(support.path "index.csv"), { "image,mask,patient,class" }
    for row = 1, 20 do
      local noise = lists.map(lists.range(32 * 32), function() return math.random(60) end)
      local function inside(x, y) return math.abs(x - 16) < 6 and math.abs(y - 16) < 5 end
      for column, pixel in pairs {
        image = function(x, y) return noise[y * 32 + x - 32] + (inside(x, y) and row % 2 * 90
          or 40) end,
        mask = function(x, y) return inside(x, y) and 255 or 0 end,
      } do
        support.write(("%s/%s%d.png"):format(folder, column, row), support.png(32, 32, pixel))
        held[column][row] = fos.image { size = { 32, 32 }, type = "uint8", pixels = table.concat(
          lists.map(noise,
            function(_, at) return string.char(pixel((at - 1) % 32 + 1, (at - 1) // 32 + 1)) end)) }
      end
      held.patient[row], held.class[row] = prefix .. 1000 * seed + row, "c" .. row % 2
      lines[row + 1] =
        ("image%d.png,mask%d.png,%s,c%d"):format(row, row, held.patient[row], row % 2)
    end
    support.write(folder .. "/index.csv", table.concat(lines, "\n"))
    return fos.dataset(held, { name = "scans" }), fos.dataset(folder .. "/index.csv",
      { name = "scans" })
  end

  it("refuse a misspelt field, a row 0 and a list of rows", function()
    support.raises(function()
      fos.image { pixels = "a", size = { 1, 1 }, type = "uint8", spacings = { 2, 2 } }
    end, "did you mean 'spacing'")
    support.raises(function() fos.dataset { x = { [0] = 1, 2 } } end, "'x' has a cell at 0")
    support.raises(function() fos.dataset { { x = 1 }, { x = 2 } } end, "not a list of rows")
  end)

  it("give the study, the test scores and the outlines that their files give", function()
    local training, test = { cohort("a", 1) }, { cohort("b", 2) }
    local found = lists.map({ 1, 2 }, function(way)
      local study = fos.fit { data = training[way], test = test[way], out = support.path "run",
        model = fos.pipeline { fos.extractor.radiomics(), fos.learner.logistic() }, quiet = true }
      return { support.read(study.folder .. "/predictions.csv"),
        support.read(study.folder .. "/test/predictions.csv"),
        (fos.segment { data = test[way], out = support.path "masks", quiet = true }) }
    end)
    assert.equal(20, #found[1][3])
    assert.same(found[2], found[1])
  end)
end)

describe("a stage that learns from images", function()
  it("is fitted once in each fold, on its training patients alone", function()
    local plain_filter, fits = kinds.filter, {}
    finally(function() kinds.filter = plain_filter end)
    kinds.filter = setmetatable({
      learns = function() return true end,
      fit = function(spec, on)
        table.insert(fits, lists.positions(on.cases.patients))
        return { spec = spec }
      end,
    }, { __index = plain_filter })
    local function model(learner)
      return fos.pipeline { fos.filter.enhance(), fos.extractor.outline(), learner }
    end
    local study =
      fos.compare { data = fos.dataset(support.images(10, 2) .. "/index.csv"), trials = 2,
      models = { a = model(fos.learner.logistic()), b = model(fos.learner.majority()) },
      out = support.path "run", quiet = true }
    assert.equal(5, #fits)
    local tested = support.where(support.rows(study.folder .. "/patient_predictions.csv"),
      { model = "a" })
    assert.equal(20, #tested)
    for _, row in ipairs(tested) do
      local trained = fits[tonumber(row.fold)]
      assert.equal(8, #lists.sorted_keys(trained))
      assert.is_nil(trained[row.patient])
    end
  end)
end)

describe("the source of cases", function()
  local dataset = require "foschia.data.dataset"
  local extraction = require "foschia.data.extraction"
  local lesions = require "lesions"
  local masks = require "foschia.data.masks"
  local native = require "foschia.native"
  local rows = require "foschia.data.rows"

  local function features(cases, ...)
    local found = extraction.run(cases, { ... })
    assert.same({}, found.failures)
    return found.features, found
  end
  local function packed(format, size, voxel)
    local values = {}
    for i = 0, size[1] * size[2] * (size[3] or 1) - 1 do
      values[i + 1] =
        format:pack(voxel(i % size[1], i // size[1] % size[2], i // size[1] // size[2]))
    end
    return table.concat(values)
  end
  local function held(image, mask)
    return { name = "held", source = "held", count = 1, ids = { "1" }, places = { "case 1" },
      from = {}, notes = {}, reading = {}, images = { image }, masks = mask and { mask } }
  end
  local function value(x, y) return lesions.value(x, y, 9) end
  local function marked(x, y) return lesions.in_lesion(x, y, 9) and 1 or 0 end
  local function slice(voxel, more)
    return native.new_image(require("foschia.base.plain").merged(
      { pixels = packed("B", { 96, 96 }, voxel), size = { 96, 96 }, type = "uint8" }, more))
  end

  it("gives any rows of the phantom, and any rows of those", function()
    local all = dataset.open(fos.dataset(fos.cohort.phantom { patients = 6, size = 64 }))
    local some, extractor = rows.subset(rows.subset(all, { 2, 5, 6 }), { 3, 1 }),
      fos.extractor.radiomics()
    assert.equal(native.table_key(features(all, extractor):take { 6, 2 }),
      native.table_key((features(some, extractor))))
    local stages = { fos.segmenter.fuzzy() }
    assert.same(lists.pick(masks.score(all, stages), { 6, 2 }), (masks.score(some, stages)))
  end)

  it("gives for an image in memory what it gives for the same pixels in a file", function()
    local image, mask =
      support.file("a.png", lesions.png(9)), support.file("m.png", lesions.mask(9))
    local filed = dataset.open(dataset.one_case(image, mask))
    for _, stages in ipairs { { fos.extractor.radiomics(), fos.extractor.picture { size = 8 } },
      { fos.segmenter.fuzzy(), fos.filter.enhance(), fos.extractor.radiomics() } } do
      local expected, of_file = features(filed, table.unpack(stages))
      for _, cases in ipairs { held(slice(value), slice(marked)), held(image, slice(marked)),
        held(slice(value), mask) } do
        local found, of_memory = features(cases, table.unpack(stages))
        assert.equal(native.table_key(expected), native.table_key(found))
        assert.equal(of_file.hash, of_memory.hash)
      end
    end
    local stages = { fos.segmenter.fuzzy() }
    assert.same(masks.score(filed, stages),
      (masks.score(held(slice(value), slice(marked)), stages)))
  end)

  it("does so for volumes of every pixel type, with their spacing", function()
    if not require("scans").has_reader "nrrd" then
      return pending "needs the reader of NRRD"
    end
    local size = { 18, 17, 5 }
    local function both(type, format, name, voxel)
      local pixels = packed(format, size, voxel)
      return native.new_image { pixels = pixels, size = size, type = type,
        spacing = { 1, 2, 3.5 } },
        support.file("v.nrrd", ("NRRD0004\ntype: %s\ndimension: 3\nsizes: 18 17 5\nspacings: 1 2 "
          .. "3.5\nendian: %s\nencoding: raw\n\n%s"):format(name or type,
          ("I2"):pack(1):byte() == 1 and "little" or "big", pixels))
    end
    local mask, mask_file = both("uint8", "B", nil, function(x, y, z)
      return x > 3 and x < 12 and y > x - 4 and y < 11 and z > 0 and 1 or 0
    end)
    for _, kind in ipairs { { "uint16", "I2", nil, 0 }, { "int16", "i2", nil, -90 },
      { "float32", "f", "float", 0.25 }, { "float64", "d", "double", -0.1 } } do
      local image, file = both(kind[1], kind[2], kind[3], function(x, y, z)
        return (x * 37 + y * y * 11 + z * 53) % 300 + kind[4]
      end)
      assert.equal(native.table_key((features(held(file, mask_file), fos.extractor.radiomics()))),
        native.table_key((features(held(image, mask), fos.extractor.radiomics()))))
    end
  end)

  it("keys an image in memory by its content, and takes it from the cache", function()
    local function key(image,
      mask) return native.cases_key { cases = { { image, mask = mask } } } end
    assert.equal(key(slice(value)), key(slice(value)))
    local keys = { key(slice(value)), key(slice(marked)), key(slice(value), slice(marked)),
      key(slice(value, { spacing = { 1, 1 } })), key(slice(value, { spacing = { 1, 2 } })),
      key(slice(value, { size = { 48, 192 } })), key(slice(value, { size = { 96, 96, 1 } })),
      key(slice(value, { size = { 48, 96 }, type = "int16" })),
      key(slice(value, { size = { 48, 96 }, type = "uint16" })),
      key(slice(value, { size = { 48, 96 }, channels = 2 })) }
    assert.equal(10, #lists.distinct(keys))

    local stem = support.path "cache"
    local function bytes_added(image)
      local kept <close> = native.new_case_cache(stem, 1 << 20)
      native.extract { cases = { { image, mask = slice(marked) } }, threads = 1, case_cache = kept,
        extractors = { fos.extractor.radiomics() }, report = function() end }
      return kept:flush()
    end
    assert.is_true(bytes_added(slice(value)) > 0)
    assert.equal(0, bytes_added(slice(value)))
    assert.is_true(bytes_added(slice(value, { spacing = { 2, 2 } })) > 0)
  end)

  it("reads an outline as its runs, and refuses one that does not fill its image", function()
    local function drawn(case)
      case[1] = slice(value)
      local _, views =
        native.inspect({ cases = { case }, extractors = { fos.extractor.context() } }, {})
      return views[1].outlines[1].path
    end
    -- 200 is 72 + 128, and the 9,011 that are left are 51 + 70 x 128.
    local runs = string.char(0, 2, 128 + 72, 1, 3, 128 + 51, 70)
    assert.equal(drawn { outline = runs }, drawn { mask = slice(function(x, y)
      return (y == 0 and x < 2 or y == 2 and x >= 10 and x < 13) and 1 or 0
    end) })
    for _, bad in ipairs { runs:sub(1, -2), runs .. "\1", ("\255"):rep(20), ("\128"):rep(20) } do
      support.raises(function() drawn { outline = bad } end, "changed since it was outlined")
    end
  end)

  it("refuses an image in memory that is ill described, and names a bad one's case", function()
    for reason, fields in pairs {
      ["has 18432 bytes of pixels, not 9216"] = { type = "int16" },
      ["float32 or float64"] = { type = "int32" },
      ["size is two or three"] = { size = { 9216 } },
      ["whole numbers"] = { size = { 96.5, 96 } },
      ["spacing is two or three positive"] = { spacing = { 1, 0 } },
      ["each of its 3 axes"] = { size = { 96, 48, 2 }, spacing = { 1, 1 } },
      ["channels"] = { channels = 0 },
    } do
      support.raises(function() slice(value, fields) end, reason)
    end
    local cases = held(slice(value), slice(marked, { size = { 48, 192 } }))
    rows.keep(cases, { 1, 1 })
    support.contains(extraction.run(cases, { fos.extractor.radiomics() }).failures[1], "case 1",
      "sizes differ")
  end)
end)

describe("a run's record", function()
  it("has the hash of the sheet as it was read, though it is edited during the fits", function()
    local path, plain_filter = support.images(10, 2) .. "/index.csv", kinds.filter
    local text = support.read(path)
    finally(function() kinds.filter = plain_filter end)
    kinds.filter = setmetatable({
      learns = function() return true end,
      fit = function(spec)
        support.write(path, text .. "\n")
        return { spec = spec }
      end,
    }, { __index = plain_filter })
    local study = fos.fit { data = fos.dataset(path), out = support.path "run", quiet = true,
      model = fos.pipeline { fos.filter.enhance(), fos.extractor.outline(),
        fos.learner.majority() } }
    local native = require "foschia.native"
    assert.are_not.equal(text, support.read(path))
    assert.equal(native.hash(text),
      native.json_decode(support.read(study.folder .. "/run.json")).datasets[1].hashes.file)
  end)
end)

describe("a transformer that makes new columns", function()
  local SOURCE = [[
    #include <foschia/transformer.h>
    static json_t *fit(const void *p, const fos_table *t, const fos_origins *o, fos_random *r,
                       fos_error *e) { return json_pack("{sf}", "scale", 2.0); }
    static fos_table *derive(const void *p, const json_t *state, const fos_table *t,
                             const fos_origins *o, fos_error *error) {
        double scale;
        if (json_unpack((json_t *)state, "{sF}", "scale", &scale) || scale != 2)
            return fos_error_set(error, "the scale is damaged"), NULL;
        fos_table *made = fos_table_new(t->rows, 1, (const char *[]){"gap"}, error);
        for (size_t r = 0; made && r < t->rows; r++)
            made->values[r] = scale * (t->values[r] - t->values[t->rows + r]);
        return made;
    }
    static const fos_transformer api = {.fit = fit, .derive = derive};
    static const fos_plugin plugin = {FOS_TRANSFORMER(&api), .name = "gap", .state_version = 1,
                                      .summary = "Twice the first feature less the second"};
    FOS_MODULE(&plugin);
  ]]

  it("feeds later stages, and its model predicts from the old ones", function()
    local folder = support.path "gap"
    support.succeeds { before = "env -C " .. files.folder_of(folder), "new", "transformer", "gap" }
    support.write(folder .. "/gap.c", SOURCE)
    assert(os.execute(("make -s -C %s CFLAGS=-w >/dev/null"):format(folder)))
    support.succeeds { "check", folder .. "/gap.so" }

    math.randomseed(3) -- only the difference tells the class
    local lines = { "x,y,class" }
    for row = 1, 100 do
      local x = 100 * support.normal()
      lines[row + 1] = ("%f,%f,%s"):format(x, x + row % 2 * 4 + support.normal() / 2, row % 2)
    end
    local data, out = support.file("t.csv", table.concat(lines, "\n")), support.path "run"
    local before = "env FOSCHIA_PLUGIN_PATH=" .. folder
    support.succeeds { before = before, "run", support.file("r.lua", ([[
      local fos = require "foschia"
      fos.fit { data = fos.dataset %q, model = fos.pipeline { fos.transformer.gap(),
        fos.selector.fixed { features = { "gap" } }, fos.learner.compact { rules = 2 } } }
    ]]):format(data)), "--out", out }
    assert.is_true(support.mean(support.rows(out .. "/results.csv"), "test_accuracy") > 0.95)
    support.contains(support.read(out .. "/summary.txt"), "gap is")
    local new = support.file("new.csv", "y,x\n54,50\n50,50\n")
    local said = support.succeeds { before = before, "predict", out, new }.out
    assert.same({ "1", "0" }, { said:match "\n1,(%d).*\n2,(%d)" })
  end)
end)

local files = require "foschia.base.files"
local lfs = require "lfs"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local studies = require "studies"
local support = require "support"

-- A cache of its own: the words for `before`, and its folder.
local function fresh()
  local home = support.path "home"
  return "XDG_CACHE_HOME=" .. home, home .. "/foschia"
end

local function cached(result)
  return tonumber(result.err:match "(%d+) of %d+ fits come from the cache" or 0)
end

local function bytes_in(folder)
  local total = 0
  files.walk(folder, function(_, about) total = total + about.size end)
  return total
end

-- Keeps the size and the time stamp, so that only the content tells.
local function overwrite(path, text)
  local about = lfs.attributes(path)
  assert.equal(about.size, #text)
  support.write(path, text)
  lfs.touch(path, about.access, about.modification)
end

describe("plain data", function()
  it("comes back as it was, and has one spelling", function()
    local value = { 1, 2.0, "a\0b", { [7] = false, [-1] = {} }, x = math.mininteger, y = 1 / 0 }
    local back = plain.decode(plain.encode(value))
    assert.same(value, back)
    assert.equal("float", math.type(back[2]))
    assert.is_true(plain.decode(plain.encode(0 / 0)) ~= plain.decode(plain.encode(0 / 0)))
    local up, down = {}, {}
    for i = 1, 100 do
      up["k" .. i], down["k" .. 101 - i] = i, 101 - i
    end
    assert.equal(plain.encode(up), plain.encode(down))
  end)

  it("refuses what is not plain, and what is cut short", function()
    local loop, text = {}, plain.encode { 1, name = "text" }
    loop.self = loop
    support.raises(function() plain.encode(loop) end, "nested")
    support.raises(function() plain.encode { print } end, "function")
    for size = 0, #text - 1 do
      support.raises(function() plain.decode(text:sub(1, size)) end, "ends too soon")
    end
  end)
end)

describe("the cache of fits", function()
  local BOTH = "a = rules(200), b = forest(5)"

  it("repeats only what a change touches, and gives the same files", function()
    local before = fresh()
    local function check(expected, models, ...)
      local recipe = studies.compare(models)
      local out, result = studies.run(recipe, { before = before, ... })
      assert.equal(expected, cached(result))
      local plain_out, uncached = studies.run(recipe, { before = before, "--no-cache", ... })
      assert.equal(0, cached(uncached))
      studies.assert_same(plain_out, out)
    end
    check(0, BOTH)
    check(10, BOTH)
    check(5, "a = rules(100), b = forest(5)")
    check(10, "renamed = rules(200), b = forest(5), c = forest(6)")
    check(10, BOTH, "trials=2")
    check(0, BOTH, "--seed", "2")
  end)

  it("follows the data's content, and not its path or its time", function()
    local before, text = fresh(), support.read(studies.table)
    local function run(path)
      local recipe = studies.compare("b = forest(5)", path)
      return cached(select(2, studies.run(recipe, { before = before })))
    end
    local copy = support.file("other.csv", text)
    assert.same({ 0, 5 }, { run(studies.table), run(copy) })
    overwrite(copy, (text:gsub("%.(%d)", function(digit) return "." .. (digit + 1) % 10 end, 1)))
    assert.equal(0, run(copy))
  end)

  it("misses after a plugin is rebuilt or a script is edited, for their models alone", function()
    local built = support.read((support.command:gsub("[^/]*$", "tests/core/.libs/sound.so")))
    local module, script = support.file("mine.so", built), support.file("my.lua", "")
    local before = fresh() .. " FOSCHIA_PLUGIN_PATH=" .. files.folder_of(module)
    local recipe = studies.compare(([[b = forest(5),
      c = fos.pipeline { fos.selector.last(), fos.learner.majority() },
      d = fos.pipeline { fos.learner.exfuzzy { fitness = fos.fitness.lua { file = %q },
        search = fos.moea.ga { generations = 1 } } }]]):format(script))
    local function run() return cached(select(2, studies.run(recipe, { before = before }))) end
    support.write(script, "return function(s) return  s.mcc end")
    assert.equal(0, run())
    overwrite(module, (built:gsub("The last column", "The LAST column")))
    assert.equal(10, run())
    local deferred = files.folder_of(module) .. "/selector_last-deferred.so"
    for _, library in ipairs { "one build", "another" } do
      support.write(deferred, library)
      assert.equal(10, run())
    end
    overwrite(script, "return function(s) return -s.mcc end")
    assert.equal(10, run())
  end)

  it("recomputes entries that are damaged, cut short or swapped", function()
    local before, folder = fresh()
    local recipe = studies.compare(BOTH)
    local first = studies.run(recipe, { before = before })
    local paths = files.list(folder .. "/results-1/fits", "")
    local texts = { support.read(paths[1]), support.read(paths[2]) }
    support.write(paths[1], texts[1]:sub(1, -101) .. ("?"):rep(100))
    support.write(paths[2], texts[2]:sub(1, #texts[2] // 2))
    support.write(paths[3], "")
    support.write(paths[4], texts[1])
    local second, result = studies.run(recipe, { before = before })
    assert.equal(6, cached(result))
    studies.assert_same(first, second)
    assert.equal(10, cached(select(2, studies.run(recipe, { before = before }))))
  end)

  it("is shared by runs at once", function()
    local before, recipe, other = fresh(), studies.compare(BOTH), support.path "other"
    local twice = support.file("twice.sh", ('"$1" run %s --out %s & "$@" && wait $!')
      :format(recipe, other))
    local out = studies.run(recipe, { before = before .. " bash " .. twice })
    studies.assert_same(out, other)
    assert.equal(10, cached(select(2, studies.run(recipe, { before = before }))))
  end)

  it("never fails a run by being unwritable, and is untouched with --no-cache", function()
    local recipe, before, folder = studies.compare(BOTH), fresh()
    local out, result = studies.run(recipe, { before = "XDG_CACHE_HOME=/dev/null/home" })
    assert.equal(1, select(2, result.err:gsub("The cache cannot be written", "")))
    studies.assert_same(out, (studies.run(recipe, { before = before, "--no-cache" })))
    assert.is_false(support.exists(folder))
  end)

  it("stays within its limit, and drops what was used longest ago", function()
    local before, folder = fresh()
    local old, new = studies.compare "b = forest(4)", studies.compare "b = forest(5)"
    studies.run(old, { before = before })
    local limit = 2.6 * bytes_in(folder .. "/results-1") + 40000
    before = ("%s FOSCHIA_CACHE_MB=%f"):format(before, limit / 1e6)
    for seed = 2, 5 do
      files.walk(folder, function(path, about) lfs.touch(path, 0, about.modification - 9) end)
      studies.run(new, { before = before, "--seed", tostring(seed) })
      assert.is_true(bytes_in(folder) <= limit)
    end
    assert.equal(5, cached(select(2, studies.run(new, { before = before, "--seed", "5" }))))
    assert.equal(0, cached(select(2, studies.run(old, { before = before }))))
    support.refuses({ "run", old, before = "FOSCHIA_CACHE_MB=lots" }, "FOSCHIA_CACHE_MB", "lots")
  end)
end)

describe("the cache of images", function()
  local function extract(cohort, before, ...)
    return support.succeeds { before = before, "extract", cohort .. "/index.csv", ... }.out
  end

  it("measures again only a case whose image or mask was edited", function()
    local cohort, before, folder = support.images(4, 2), fresh()
    local shelves = folder .. "/results-1/features"
    local first = extract(cohort, before)
    local record = bytes_in(shelves) / 8
    assert.equal(first, extract(support.images(4, 2), before))
    assert.equal(8 * record, bytes_in(shelves))
    overwrite(cohort .. "/s1-1.png", support.png(32, 32, function(x, y) return x * y % 200 end))
    overwrite(cohort .. "/s2-1-mask.png",
      support.png(32, 32, function(x, y) return x + y < 20 and 255 or 0 end))
    local edited = extract(cohort, before)
    assert.equal(10 * record, bytes_in(shelves))
    assert.are_not.equal(first, edited)
    assert.equal(extract(cohort, before, "--no-cache"), edited)
    assert.equal(extract(cohort, before, "bin_width=7", "--no-cache"),
      extract(cohort, before, "bin_width=7"))
  end)

  it("never takes a header for the voxels that lie beside it", function()
    if not require("foschia.plugins.plugins").find("reader", "nrrd") then
      return pending "this build cannot read NRRD"
    end
    local before, cohort = fresh(), support.images(1, 1)
    support.write(cohort .. "/s1-1.png",
      "NRRD0004\ntype: uint8\ndimension: 2\nsizes: 32 32\nencoding: raw\ndata file: voxels\n")
    support.write(cohort .. "/voxels", ("abcdefgh"):rep(128))
    local first = extract(cohort, before)
    overwrite(cohort .. "/voxels", ("ABCDEFGz"):rep(128))
    assert.are_not.equal(first, extract(cohort, before))
  end)

  it("segments again only an image that was edited", function()
    local cohort, before, folder = support.images(4, 1), fresh()
    local recipe = support.file("recipe.lua", ([[local fos = require "foschia"
      local cases = require("foschia.data.dataset").open(fos.dataset %q)
      local found = require("foschia.data.masks").find(cases, fos.segmenter.fuzzy())
      for _, outline in ipairs(found.outlines) do print(outline:byte(1, -1)) end]])
      :format(cohort .. "/index.csv"))
    local function run(...) return support.succeeds { before = before, "run", recipe, ... }.out end
    local first = run()
    assert.equal(first, run())
    support.write(cohort .. "/s1-1.png", support.head(1))
    assert.equal(run "--no-cache", run())
    assert.are_not.equal(first, run())
    assert.equal(5, #files.names(folder .. "/results-1/masks"))
  end)

  it("brings back pictures, look-alikes and weights, and holds no ids or paths", function()
    local cohort, before, folder = support.images(10, 2), fresh()
    local index = cohort .. "/index.csv"
    support.write(index, (support.read(index):gsub("\ns", "\nSECRET"):gsub(",p(%d)", ",SECRET%1")))
    local recipe = studies.recipe("fos.fit { data = data, model = network(2) }", index)
    for _, words in ipairs { { "folds=2" }, { "folds=2", "ignore=patient" } } do
      words.before = before
      local first = studies.run(recipe, words)
      local second, result = studies.run(recipe, words)
      assert.equal(3, cached(result))
      assert(studies.contents(second)["model.safetensors"])
      studies.assert_same(first, second)
    end
    files.remove(folder .. "/results-1/weights")
    assert.equal(2, cached(select(2, studies.run(recipe, { before = before, "folds=2" }))))
    for name, bytes in pairs(studies.contents(folder, true)) do
      assert(not bytes:find "SECRET" and not bytes:find(cohort, 1, true), name)
    end
    assert.equal("rwx------", lfs.attributes(folder .. "/results-1", "permissions"))
    support.contains(support.succeeds { "cache", before = before }.out, "features", "lookalikes")
  end)
end)

describe("foschia cache", function()
  it("shows and clears results, and removes downloads only when asked", function()
    local before, folder = fresh()
    local function run(...) return support.succeeds { before = before, "cache", ... } end
    support.contains(run().out, folder, "none")
    studies.run(studies.compare "b = forest(5)", { before = before })
    files.make_folder(folder .. "/hub/owner")
    local download = support.write(folder .. "/hub/owner/model.safetensors", "weights")
    assert.truthy(run().out:find "fits +5 files.*hub +1 file")
    support.contains(run("clear").err, "Downloads are kept")
    assert.same({ "hub" }, files.names(folder))
    assert.is_true(support.exists(download))
    support.refuses({ "cache", "--downloads" }, "clear")
    run("clear", "--downloads")
    assert.same({}, files.names(folder))
  end)
end)

describe("a packed table", function()
  it("comes back whole, and its key sees every part", function()
    local function made(value, label, group, name)
      local features = native.new_table(2, { name })
      features:set_numbers(1, { 1, value })
      features:label({ "a", "b" }, { 1, label }, { 1, group })
      return features
    end
    local keys = {}
    for _, features in ipairs { made(2, 2, 2, "x"), made(3, 2, 2, "x"), made(2, 1, 2, "x"),
      made(2, 2, 1, "x"), made(2, 2, 2, "y") } do
      local key, back = native.table_key(features), native.unpack_table(native.pack_table(features))
      assert.is_nil(keys[key])
      keys[key] = true
      assert.equal(key, native.table_key(back))
      assert.equal(features:value(2, 1), back:value(2, 1))
    end
  end)
end)

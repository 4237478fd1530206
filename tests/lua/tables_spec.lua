-- Tables that other programs write: KEEL's and PyRadiomics'; and tables in memory.
local dataset = require "foschia.data.dataset"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local support = require "support"

local function features_of(path, options)
  local cases = dataset.open(dataset.new(path, options))
  return dataset.features(cases), cases
end

local HEADER = "@relation r\n@attribute a real [0, 9]\n@attribute side {1, 2}\n"
  .. "@attribute unused real\n@attribute kind {x, y}\n@inputs a, side\n@outputs kind\n@data\n"

local function keel(wanted)
  local lines = {}
  for row = 1, 30 do
    lines[#lines + 1] = wanted(row)
      and ("%.2f, %d, 0, %s\n"):format(row % 2 * 4 + row / 10, row // 7 % 2 + 1,
        row % 2 == 0 and "x" or "y") or nil
  end
  return HEADER .. table.concat(lines)
end

local function partitions(contents, start, count)
  for fold = 1, count do
    local function is_tested(row) return row % count == fold - 1 end
    contents[("%s-%dtst.dat"):format(start, fold)] = keel(is_tested)
    contents[("%s-%dtra.dat"):format(start, fold)] =
      keel(function(row) return not is_tested(row) end)
  end
  return contents
end

describe("KEEL's files", function()
  it("give their inputs as features, and their output as the class", function()
    local features, cases = features_of(support.file("r.dat", keel(tostring)))
    assert.same({ "a", "side" }, features:names())
    assert.same({ "1", "2" }, features:categories(2))
    assert.same({ "y", "x" }, { cases.classes[1], cases.classes[2] })
    features = features_of(support.file("r.dat", keel(tostring)), { class = "side" })
    assert.same({ "a" }, features:names())
  end)

  it("are split by their own partitions", function()
    local folder = support.tree("keel", partitions({ ["r.dat"] = keel(tostring) }, "r-3", 3))
    local features, cases = features_of(folder)
    assert.same({ "r", 30 }, { cases.name, cases.count })
    for row = 1, 30 do
      local written = math.floor(features:value(row, 1) % 4 * 10 + 0.5)
      assert.equal(tostring(written % 3 + 1), cases.folds[row])
    end
    local out = support.path "run"
    support.succeeds { "fit", folder, "--out", out }
    assert.equal(3, #support.where(support.rows(out .. "/results.csv"),
      { dataset = "r", solution = "chosen" }))
  end)

  it("are a hold-out if there is one pair", function()
    local contents = partitions({}, "r-3", 3)
    local _, cases = features_of(support.tree("keel",
      { ["r-3-2tra.dat"] = contents["r-3-2tra.dat"], ["r-3-2tst.dat"] = contents["r-3-2tst.dat"] }))
    assert.same({ "train", "test" }, { cases.folds[20], cases.folds[21] })
  end)

  it("are refused if the partitions are not of one table", function()
    local contents = partitions({}, "r-3", 3)
    contents["r-3-2tra.dat"] = contents["r-3-2tra.dat"]:gsub("x\n", "y\n", 1)
    support.refuses({ "fit", support.tree("keel", contents) }, "r-3-2tra.dat is not the rows")
    contents["r-3-2tst.dat"] = nil
    support.refuses({ "fit", support.tree("keel", contents) }, "r-3-2tra.dat has no test file")
  end)

  it("are many data sets in one folder", function()
    local contents = partitions(partitions({}, "p/p-3", 3), "q-5dobscv", 5)
    contents["s.dat"], contents["other.dat"] = keel(tostring), "1 2 3\n"
    assert.same({ "p", "q", "s" }, lists.map(dataset.members(dataset.new(
      support.tree("keel", contents))), function(member) return member.name end))
  end)

  local iris = support.data "data/tables/keel/iris.dat"
  it("read as the repository publishes them", function()
    if not iris then
      return pending "needs FOSCHIA_TEST_DATA"
    end
    local features, cases = features_of(iris)
    assert.same({ 150, 4, 3 },
      { features:rows(), #features:names(), #lists.distinct(cases.classes) })
    assert.equal(5.1, features:value(1, 1))
  end)
end)

describe("a table that PyRadiomics wrote", function()
  local lines = { "Image,Mask,Label,diagnostics_Versions_PyRadiomics,diagnostics_Mask-original_"
    .. "BoundingBox,diagnostics_Image-original_Mean,original_glcm_Id,wavelet-LH_glcm_Idm,class" }
  for row = 1, 8 do
    lines[row + 1] = ('C:\\scans\\%d.nrrd,m%d.nrrd,%d,v3.1.0,"(1, 2, 3, 4)",%d.5,0.%d,0.5%d,%s')
      :format((row + 1) // 2, row, row % 2 + 1, row, row, row, row <= 4 and "a" or "b")
  end
  local path = support.file("radiomics.csv", table.concat(lines, "\n"))

  it("is a feature table without its bookkeeping", function()
    local features, cases = features_of(path)
    assert.same({ "original_glcm_Id", "wavelet-LH_glcm_Idm" }, features:names())
    assert.is_false(dataset.has_images(cases))
  end)

  it("keeps the regions of one image together", function()
    assert.same({ 1, 1, 3, 3, 5, 5, 7, 7 }, select(2, features_of(path)).kin)
  end)
end)

describe("columns in memory", function()
  it("give a study the results of the same table in a file, and its model's roles", function()
    local path = support.file("t.csv", (support.table_text {}:gsub("^patient", "person")))
    local rows, names = support.rows(path)
    local columns = lists.map(names, function(name)
      return { name = name, values = lists.map(rows, function(row) return row[name] end) }
    end)
    local function fitted(source)
      return fos.fit { data = fos.dataset(source, { name = "t", patient = "person" }), quiet = true,
        model = fos.pipeline { fos.learner.logistic() }, out = support.path "out" }.folder
    end
    local filed, held = fitted(path), fitted(columns)
    for _, name in ipairs { "/results.csv", "/predictions.csv" } do
      assert.equal(support.read(filed .. name), support.read(held .. name))
    end
    assert.same(fos.predict { model = filed, data = fos.dataset(path) },
      fos.predict { model = held, data = fos.dataset(columns) })
    support.raises(function()
      fos.evaluate { model = held, data = fos.dataset(columns), out = false }
    end, "p1")
  end)

  it("keep every bit of a number, and read texts as a file's", function()
    local given = { x = { 0.1 + 0.2, 5e-324, 0 / 0, 999 }, y = { " 1,5", "NA", "2,25", "none" },
      mixed = { 1 / 3, "?", "2.5", 7 }, ok = { true, false, "", true }, class = { 1.0, 2, 1, 2 },
      id = { "NA", "b", "c", "d" } }
    local features, cases = features_of(given, { missing = { "999", "None" } })
    assert.same({ "mixed", "ok", "x", "y" }, features:names())
    assert.same({ 0.1 + 0.2, 5e-324, 1 / 3, 2.5, 1.5 }, { features:value(1, 3),
      features:value(2, 3), features:value(1, 1), features:value(3, 1), features:value(1, 4) })
    assert.same({ 1, 1, 2, 2 }, features:gaps_by_column())
    assert.same({ "false", "true" }, features:categories(2))
    assert.same({ { "1", "2", "1", "2" }, "NA" }, { cases.classes, cases.ids[1] })
    assert.same({ 999, "none" }, { given.x[4], given.y[4] })
  end)

  it("leave out a row with no features, and may list images", function()
    local cases = dataset.open(dataset.new { x = { 1.5, 0 / 0, 2.5 }, class = { "a", "b", "b" } },
      { labelled = true })
    support.contains(cases.notes[1], "no features at all: row 2")
    cases = dataset.open(dataset.new { image = { "a/1.png", "" }, fold_group = { 7, 7 } })
    assert.same({ "a/1.png", "the image is empty", { 1, 1 } },
      { cases.images[1], cases.faults[2], cases.kin })
  end)

  it("are refused as a file would be, by row and column", function()
    for _, case in ipairs {
      { { x = { 1, "3 ml" } }, "the table: row 2, column 'x': '3 ml' is not a number" },
      { { x = { 1, -1 / 0 } }, "row 2, column 'x': '-inf' is infinite" },
      { { x = { 1, {} } }, "row 2, column 'x': a cell must be" },
      { { x = { "a", "caf\xe9" } }, "UTF-8" },
      { { scan_id = { 1, 2 } }, "looks like an identifier" },
      { { x = { 1, 2 }, y = { 1 } }, "'y' has no cell in row 2" },
      { { x = { 1, 2 }, class = "x" }, "Options go in a second table" },
      { { { name = "x", values = { 1 } }, class = "x" }, "Options go in a second table" },
      { { { name = "x", values = { 1 } }, { name = "x", values = { 2 } } }, "two columns" },
      { { x = {} }, "no rows" },
    } do
      support.raises(function() features_of(case[1]) end, case[2])
    end
  end)
end)

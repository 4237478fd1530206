-- What cells and folders stand for: "unknown", a tumour's site, a hospital.
local dataset = require "foschia.data.dataset"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local shell = require "foschia.base.shell"
local support = require "support"

local function sheet(header, count, cells)
  return support.file("t.csv",
    header .. "\n" .. table.concat(lists.map(lists.range(count), cells), "\n"))
end

local function opened(path, options, purpose)
  return dataset.open(dataset.new(path, options), purpose or { labelled = true })
end

local features = sheet("patient,x", 30, function(row) return ("p%d,%d.5"):format(row, row) end)

local function with_classes(third)
  return sheet("ID,MGMT", 30, function(row)
    return ("p%d,%s"):format(row, ({ "yes", "no", third })[row % 3 + 1])
  end)
end

describe("a class that is not known", function()
  it("is refused by its word, and then left out or kept as the user says", function()
    for _, word in ipairs { "Not Available", "[Not Available]", "unknown", "n.a.", "--", "-999",
      "#VALUE!" } do
      local clinical = with_classes(word)
      support.raises(function() opened(features, { clinical = clinical, class = "MGMT" }) end,
        clinical, shell.argument("missing", word))
      local cases = opened(features, { clinical = clinical, class = "MGMT", missing = { word } })
      assert.same({ 20, { "no", "yes" } }, { cases.count, select(2, labels.classes(cases)) })
      assert.equal(30, opened(features,
        { clinical = clinical, class = "MGMT", classes = { [word] = word } }).count)
    end
  end)

  it("is not a minus beside a plus, nor 'none'", function()
    local path = sheet("x,class", 9, function(row)
      return row .. ".5," .. ({ "+", "-", "none" })[row % 3 + 1]
    end)
    assert.equal(9, opened(path).count)
  end)

  it("is left out and listed where a clinical table is blank", function()
    local clinical = with_classes ""
    local cases = opened(features, { clinical = clinical, class = "MGMT" })
    assert.same({ 20, "p3", 3.5 },
      { cases.count, cases.patients[2], dataset.features(cases):value(2, 1) })
    support.contains(cases.notes[1], "10 cases were left out", clinical, "p2, p5")
  end)
end)

describe("missing=", function()
  local path = sheet("patient,x,y,class", 40, function(row)
    return ("%d,%s,%s,%s"):format(row == 1 and 999 or row,
      ({ "999.0", "n.d." })[row] or row % 2 + row / 100, math.sin(row),
      row == 3 and "N.D." or "c" .. row % 2)
  end)

  it("blanks words and numbers in features and classes, but no patient", function()
    local cases = opened(path, { missing = { "n.d.", "999" } })
    local read = dataset.features(cases)
    assert.same({ 39, "999", { 1, 2 }, 0.04 },
      { cases.count, cases.patients[1], (read:rows_with_gaps()), read:value(3, 1) })
  end)

  it("is kept by the model, which reads new data alike", function()
    local run = support.path "run"
    support.succeeds { "fit", path, "missing=n.d.,999", "rules=2", "--out", run }
    local function predicted(cell)
      local new = support.file("n.csv", "x,y\n" .. cell .. ",0\n")
      return support.succeeds { "predict", run, new }.out
    end
    assert.same({ predicted "NA", predicted "NA" }, { predicted "999", predicted "n.d." })
    assert.not_equal(predicted "NA", predicted "1.1")
  end)
end)

describe("rows with no feature at all", function()
  local path = sheet("patient,x,y,class", 12, function(row)
    return ("p%d,%s,c%d"):format(row, ({ ",", "NA,?", ",0.5" })[row] or row .. ".5,1", row % 2)
  end)

  it("are left out of a fit and listed", function()
    local cases = opened(path)
    assert.same({ 10, 4.5 }, { cases.count, dataset.features(cases):value(2, 1) })
    support.contains(cases.notes[1], "2 cases were left out", "no features at all: p1, p2.")
    assert.equal(9, opened(path, { columns = { "x" } }).count)
  end)

  it("stay where a model is to answer them", function()
    assert.same({ 12, 12 }, { opened(path, nil, {}).count,
      opened(path, nil, { labelled = true, is_scored = true }).count })
  end)
end)

describe("a column 'site'", function()
  local function read(values, options)
    local cases = opened(sheet("Site,x,class", 12, function(row)
      return ("%s,%d.5,c%d"):format(values[row % #values + 1], row, row % 2)
    end), options)
    return { dataset.features(cases):names(), cases.sites ~= nil }
  end
  local AS_FEATURE, AS_HOSPITAL = { { "Site", "x" }, false }, { { "x" }, true }

  it("is a feature if it holds parts of the body, unless site= names it", function()
    local lobes = { "Frontal", "L temporal", "parieto-occipital", "other" }
    assert.same(AS_FEATURE, read(lobes))
    assert.same(AS_HOSPITAL, read(lobes, { site = "site" }))
  end)

  it("has one category for a word with and without a full stop", function()
    local path = sheet("site,class", 8, function(row)
      return ({ "frontal", "frontal.", "temporal" })[row % 3 + 1] .. ",c" .. row % 2
    end)
    assert.same({ "frontal", "temporal" }, dataset.features(opened(path)):categories(1))
  end)

  it("is otherwise the hospital, unless it is named as a feature", function()
    assert.same(AS_HOSPITAL, read { "Boston", "Pisa", "Brain Institute" })
    assert.same(AS_FEATURE, read({ "F", "T", "P" }, { keep_columns = { "site" } }))
    assert.same({ { "Site" }, false }, read({ "F", "T", "P" }, { columns = { "Site" } }))
  end)
end)

describe("folders above the cases", function()
  local function tree(names, holds_patients)
    local contents = {}
    for at = 1, 12 do
      local start = ("%s/P%02d"):format(names[at % #names + 1], at)
      if holds_patients then
        contents[start .. "/image.nii"], contents[start .. "/mask.nii"] = "x", "x"
      else
        contents[start .. ".png"] = "x"
      end
    end
    return support.tree("scans", contents)
  end

  it("are classes if they are named as classes are", function()
    for _, names in ipairs { { "glioma", "meningioma", "notumor" }, { "no", "yes" },
      { "HGG", "LGG" }, { "Benign", "Malignant" }, { "grade2", "grade3", "grade4" },
      { "mutant", "wildtype" }, { "0", "1" }, { "II", "III" }, { "GBM", "Metastasis", "PCNSL" } } do
      for _, holds_patients in ipairs { true, false } do
        assert.same(names, select(2, labels.classes(opened(tree(names, holds_patients)))))
      end
    end
  end)

  it("need the user's word if they may be hospitals", function()
    for _, names in ipairs { { "Boston", "Pisa" }, { "Tartu", "Uppsala" }, { "KCH", "QEH" },
      { "north_hospital", "south_hospital" }, { "UCSF-PDGM", "UPENN-GBM" }, { "1.5T", "3T" } } do
      for _, holds_patients in ipairs { true, false } do
        local folder = tree(names, holds_patients)
        support.raises(function() labels.classes(opened(folder)) end, names[1], "folders=classes")
        assert.same(names, select(2, labels.classes(opened(folder, { folders = "classes" }))))
        assert.equal(12, #labels.among(opened(folder), names))
      end
    end
  end)

  it("leave the classes to a clinical table, and may give the sites", function()
    local clinical = sheet("patient,class", 12, function(row)
      return ("P%02d,%s"):format(row, row > 6 and "high" or "low")
    end)
    local cases =
      opened(tree({ "Boston", "Pisa" }, true), { clinical = clinical, folders = "sites" })
    assert.same({ "P02", "Boston", "low" }, { cases.patients[1], cases.sites[1], cases.classes[1] })
    assert.is_nil(table.concat(cases.notes):find "classes from")
  end)
end)

describe("codes in a column 'site'", function()
  it("are the tumour's site if they are ICD-O's or lobes, and else the hospital", function()
    for codes, is_hospital in pairs { ["C71.1,C71.2,C71.3"] = false, ["C711,C700"] = false,
      ["FL,TL,PL"] = false, ["LFL,RTL,BG"] = false, ["C01,C02,C03"] = true, ["FL,TX"] = true,
      ["FL1,FL2"] = true, ["PL,DE,PT"] = true } do
      local cases = opened({ site = lists.parse(codes) }, nil, {})
      assert.equal(is_hospital, cases.sites ~= nil, codes)
      assert.equal(is_hospital, not table.concat(cases.notes):find "tumour's site", codes)
    end
  end)
end)

-- Columns that are named as features, and a clinical table that is joined by patient.
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local scans = require "scans"
local support = require "support"
local tabular = require "foschia.data.tabular"

local images = support.images(12, 1)

-- An index of these patients, with what `more` adds to each line.
local function index_of(patients, header, more)
  local lines = lists.map(patients, function(patient)
    return ("%s/s%d-1.png,%s/s%d-1-mask.png,p%d%s"):format(images, patient, images, patient,
      patient, more and more(patient) or "")
  end)
  return support.file("scans.csv", header .. "\n" .. table.concat(lines, "\n"))
end

local index = index_of(lists.range(12), "image,mask,patient")

-- The class follows the age, which the images do not show.
local function table_of(patients, header)
  return support.file("clinical.csv", (header or "Patient ID;Age;Sex;Hospital;Grade;Survival")
    .. "\n" .. table.concat(lists.map(patients, function(patient)
      return ("P%d;%d,5;%s;%s;%s;%d"):format(patient, (patient > 6 and 60 or 20) + patient,
        patient % 3 == 0 and "F" or "M", patient % 2 == 0 and "north" or "south",
        patient > 6 and "high" or "low", patient > 6 and 100 or 900)
    end), "\n"))
end

local function opened(path, options, purpose)
  return dataset.open(dataset.new(path, options), purpose)
end

describe("a clinical table", function()
  local shuffled = table_of { 40, 12, 11, 10, 9, 8, 7, 1, 2, 3, 4, 6, 1 }

  it("gives class and site by patient, and only the named columns as features", function()
    local cases = opened(index,
      { clinical = shuffled, class = "grade", site = "Hospital", columns = { "age", "sex" } })
    assert.same({ "low", "", "high", "north" },
      { cases.classes[1], cases.classes[5], cases.classes[12], cases.sites[12] })
    local stages = { fos.extractor.radiomics { families = { "shape" } } }
    local features, plain = extraction.run(cases, stages).features, extraction.columns(stages)
    assert.same(lists.join(plain:names(), { "age", "sex" }), features:names())
    assert.same(features:names(), extraction.columns(stages, cases):names())
    assert.same(plain:names(),
      extraction.run(cases, stages, { images_only = true }).features:names())
    local age = #plain:names() + 1
    assert.same({ 23.5, 72.5, "F" }, { features:value(3, age), features:value(12, age),
      features:categories(age + 1)[features:value(3, age + 1) + 1] })
    assert.not_equal(features:value(5, age), features:value(5, age))
  end)

  it("lists what is unmatched, and a study leaves out the cases without a class", function()
    local cases = opened(index, { clinical = shuffled, class = "Grade", columns = { "Age" } },
      { labelled = true })
    assert.same({ 11, "p6", "6", 26.5 },
      { cases.count, cases.patients[5], cases.ids[5], tabular.numbers(cases, "age")[5] })
    support.contains(table.concat(cases.notes), "no row for 1 case, left out", ": p5.",
      "1 row with no case: P40.")
  end)

  it("is read below merged cells, and its columns are found in any letter case", function()
    local cases = opened(index, { class = "grade", columns = { "âge" }, clinical = support.file(
      "c.csv", ",Person,,Pathology\npatient,Âge,Sex,Grade\np1,41,F,low\np2,52,F,high\n") })
    assert.same({ "high", 52 }, { cases.classes[2], tabular.numbers(cases, "âge")[2] })
  end)

  it("joins a feature table too", function()
    local features = support.file("t.csv", "patient,x\np12,0.5\np5,0.6\np1,0.7\np1,0.8\n")
    local cases = opened(features, { clinical = shuffled, class = "Grade", columns = { "Age" } },
      { labelled = true })
    local joined = dataset.features(cases)
    assert.same({ { "x", "Age" }, 3, 0.7, 21.5 },
      { joined:names(), joined:rows(), joined:value(2, 1), joined:value(2, 2) })
  end)

  it("names the patients of a folder", function()
    local contents = {}
    for at = 1, 9 do
      contents[("p%d/%d.png"):format(at % 3 + 6, at)] = "x"
    end
    local cases = opened(support.tree("slices", contents), { clinical = shuffled, class = "Grade" })
    assert.same({ "p6", "low", "p8", "high" },
      { cases.patients[3], cases.classes[3], cases.patients[9], cases.classes[9] })
  end)

  it("is refused where the join would be a guess", function()
    local function refused(data, path, ...)
      local parts = { ... }
      support.refuses({ "fit", data, "clinical=" .. path, table.remove(parts, 1) },
        table.unpack(parts))
    end
    refused(index, table_of { 40, 41 }, "class=Grade", "no id in the column 'Patient ID'", "p1")
    refused(index, shuffled, "class=Stage", "no column 'Stage'")
    refused(index, shuffled, "site=Hospital", "has a column 'class'")
    refused(index, table_of({ 1, 2 }, "who;a;b;c;class;d"), "site=c", "patient=who")
    refused(index, support.file("c.csv", "patient,class\np1,a\np2,a\nP1,b\n"), "folds=2",
      "lines 2 and 4", "'class'")
    refused(images, table_of({ 1, 2 }, "patient;a;b;c;class;d"), "folds=2", "'low'", "'dark'")
  end)

  it("does not take slices' numbers for patients'", function()
    local numbered = support.file("c.csv", "id,class\n1,a\n2,b\n")
    local slices = support.tree("slices", { ["P01/1.png"] = "x", ["P02/2.png"] = "x" })
    for _, data in ipairs { slices, support.file("t.csv", "id,patient,x\n1,P01,1\n2,P02,2\n") } do
      support.raises(function() opened(data, { clinical = numbered }) end, "no id in the column")
    end
  end)

  it("never joins by numbers that match by chance", function()
    local contents = { ["1/a.png"] = "x", ["2/a.png"] = "x", ["3/a.png"] = "x" }
    local folder = support.tree("numbered", contents)
    local lines = ",PatientID,class\n1,3,a\n2,9,a\n3,1,b"
    local path = support.file("c.csv", lines)
    assert.same({ "b", "", "a" }, opened(folder, { clinical = path }).classes)
    path = support.file("c.csv", "ID" .. lines)
    support.raises(function() opened(folder, { clinical = path }) end, "id=ID or id=PatientID")
    assert.same({ "b", "", "a" }, opened(folder, { clinical = path, id = "PatientID" }).classes)
    contents = {}
    for at = 4, 9 do
      contents[("%d/%d.png"):format(at // 7 + 2, at)] = "x"
    end
    path = support.file("c.csv", "patient,age\n2,1\n3,1\n4,1\n5,1\n6,1\n7,1\n8,1\n")
    support.raises(function() opened(support.tree("grades", contents), { clinical = path }) end,
      "could be 2 or 4")
  end)

  it("joins the scans that it knows to be of one patient", function()
    local folder = support.tree("scans", { ["s01/1.png"] = "x", ["s02/1.png"] = "x" })
    local path = support.file("c.csv", "Scan ID,MRN,class\ns01,77,a\ns02,77,a\n")
    support.raises(function() opened(folder, { clinical = path }) end, "patient=MRN")
    assert.same({ "77", "77" }, opened(folder, { clinical = path, patient = "MRN" }).patients)
  end)

  it("gives each visit its own row, where it has one", function()
    local folder = support.tree("visits", { ["P1_pre/a.png"] = "x", ["P1_post/a.png"] = "x" })
    local cases = opened(folder,
      { clinical = support.file("c.csv", "patient,id,class\nP1,P1_pre,a\nP1,P1_post,b\n") })
    assert.same({ { "b", "a" }, { "P1", "P1" } }, { cases.classes, cases.patients })
  end)

  it("never lends a role as a feature", function()
    for _, name in ipairs { "Grade", "Patient ID" } do
      support.refuses({ "fit", index, "clinical=" .. shuffled, "class=Grade", "columns=" .. name },
        ("'%s' has a role"):format(name))
    end
  end)
end)

describe("named columns", function()
  it("are read by predict as they were by fit, from a table or from the index", function()
    local out, clinical = support.path "run", "clinical=" .. table_of(lists.range(12))
    support.succeeds { "run", support.file("age.lua", [[
      local fos = require "foschia"
      fos.fit { data = fos.dataset(fos.args { data = "" }.data), model = fos.pipeline {
        fos.extractor.radiomics(), fos.selector.fixed { features = { "Age", "Sex" } },
        fos.learner.logistic() } }]]),
      "data=" .. index, clinical, "class=Grade", "columns=Age,Sex", "--out", out }
    local joined = scans.printed { "predict", out, index, clinical }
    assert.same({ "low", "high" }, { joined[3].predicted, joined[9].predicted })
    local own = index_of({ 3 }, "image,mask,patient,sex,age", function() return ",f,23.5" end)
    assert.equal(joined[3].score_high, scans.printed { "predict", out, own }[1].score_high)
    assert.equal(joined[3].score_high, scans.printed { "predict", out, images .. "/s3-1.png",
      images .. "/s3-1-mask.png", "clinical=" .. support.file("c.csv", "id,age,sex\ns3-1,23.5,F") }
      [1].score_high)
    support.refuses({ "predict", out, index }, "no column 'Age'", "clinical=")
    assert.is_nil(support.read(out .. "/model.json"):find "clinical.csv")
  end)

  it("are written by extract as they were typed", function()
    local rows = scans.printed { "extract", index, "clinical=" .. table_of { 3 },
      "columns=Sex,Age" }
    assert.same({ "F", 23.5, "" }, { rows[3].Sex, rows[3].Age, rows[4].Sex })
  end)

  it("are the only features of a table that has them", function()
    local cases = opened(support.file("t.csv", support.table_text {}), { columns = { "y", "x" } })
    assert.same({ "y", "x" }, dataset.features(cases):names())
  end)
end)

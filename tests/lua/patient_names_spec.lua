-- A patient's visits and spellings in a column count as one person.
local dataset = require "foschia.data.dataset"
local lists = require "foschia.base.lists"
local patient_names = require "foschia.data.patient_names"
local support = require "support"

local PEOPLE = 24

-- Unrelated to a person's number, its parity and its last digit.
local function class_of(person) return ("abbabaaabbbabaabbababbaa"):sub(person, person) end

-- A row for each person and format. A format gets the person's number, then a number of its own.
local function table_of(formats, column, fold_of)
  local lines = { (column or "patient") .. ",x,class" .. (fold_of and ",fold" or "") }
  for person = 1, PEOPLE do
    for visit, format in ipairs(formats) do
      local name = type(format) == "function" and format(person) or format:format(person, #lines)
      lines[#lines + 1] = ("%s,%.3f,%s%s"):format(name, math.sin(#lines), class_of(person),
        fold_of and "," .. fold_of(person, visit) or "")
    end
  end
  return support.file("t.csv", table.concat(lines, "\n"))
end

local function opened(path, options) return dataset.open(dataset.new(path, options)) end

-- Each of 120 people has one name, and a class that is drawn for them alone.
local function strangers(name_of)
  math.randomseed(3)
  return support.file("t.csv", "patient,x,class\n" .. table.concat(lists.map(lists.range(120),
    function(at) return ("%s,%d.5,c%d"):format(name_of(at - 1), at, math.random(2)) end), "\n"))
end

local function surname(suffix)
  return function(person) return "Mc" .. string.char(64 + person) .. "ay" .. suffix end
end

-- Each row's recorded keys, or with 2 the sought ones.
local function keys_of(cases, which)
  return lists.map(lists.range(cases.count), (select(which, patient_names.keys(cases))))
end

describe("a column of patients", function()
  for _, formats in ipairs {
    { "P%02d_pre", "P%02d_post", "P%02d_followup" },
    { "P%d", "P%03d", "p-%03d", "P %d" },
    { "MR0402%02d", "MR0402%02dB" },
    { "P%02dpre", "P%02dpost" },
    { "P%02d_v1", "P%d_V2", "P%02d.3" },
    { "P%02d (baseline)", "P%02d (relapse)" },
    { "pre_P%02d", "post-op_P%02d", "V3_P%02d", "2019-04-12_P%02d" },
    { "pre_%02d", "post_%02d" },
    { "P%02d_20190412", "P%02d_2020-01-30" },
    { "AB%02d_%d-Apr-2019", "AB%02d %d/4/2020" },
    { "P%02d_%06d", "P%02d_scan%d" },
    { "%02d_%04d", "%02d_%04d" },
    { "P%d", "Patient %d", "sub-%02d", "%d" },
    { "123-4%02d", "1234%02d" },
    { "UPENN-GBM-%05d_11", "UPENN-GBM-%05d_21" },
    { "TCGA-02-%04d-01A", "tcga.02.%04d" },
    { "BraTS2021_%05d_1", "BraTS2021_%05d_2" },
    { surname "_1", surname "_2" },
    { surname "_pre", surname "_post", surname "_primary", surname "_recurrence" },
    { surname "1", surname "2" },
    { surname "_a", surname "_b" },
    { surname " axial", surname " coronal" },
    { surname "\u{e9}", surname "e", surname "\u{c9}", surname "e\u{301}" },
    { "preP%02d", "postP%02d" },
    { "1_%03d", "2_%03d" },
    { "prima_%02d", "dopo_%02d" },
    { "img%03d", "aug_img%03d", "flip_img%03d" },
    { "scans/v1/P%02d.nii.gz", "scans/v2/P%02d.nii.gz" },
    { "2019-01-01_1000%02d", "2020-02-03_1000%02d" },
    { surname " John", function(person) return "JOHN^" .. surname ""(person) end },
  } do
    local first = type(formats[1]) == "string" and formats[1] or formats[1](1)
    it("joins names such as " .. first, function()
      local cases = opened(table_of(formats))
      assert.equal(PEOPLE, #lists.distinct(cases.patients))
      for row, patient in ipairs(cases.patients) do
        assert.equal(cases.patients[row - (row - 1) % #formats], patient)
      end
    end)
  end

  it("keeps strangers apart, under the names that they were given", function()
    for _, formats in ipairs {
      { "TCGA-02-%04d", "TCGA-CS-%04d" },
      { function(person) return ("TCGA-%02d-0001"):format(person) end, "TCGA-%02d-1%03d" },
      { "BraTS2021_%05d", "BraTS2020_%05d" },
      { "UCSF-PDGM-%04d", "UPENN-GBM-%05d_11" },
      { "site1_P%02d", "site2_P%02d" },
      { function(person) return ("%02d-%03d"):format(person // 2, person % 2 + 1) end },
      { function(person) return class_of(person) .. "_" .. person end },
    } do
      local path = table_of(formats)
      local cases = opened(path)
      assert.same(opened(path, { patient_names = "exact" }).patients, cases.patients)
      assert.same({}, cases.notes)
    end
  end)

  it("keeps apart those who share a site, a date or a number, but not their class", function()
    for _, name_of in ipairs {
      function(at) return ("%03d-%03d"):format(at % 15 + 1, at // 15 + 1) end,
      function(at) return ("%d-%02d"):format(at % 15 + 101, at // 15 + 1) end,
      function(at) return ("2019-%02d-%02d_%d"):format(at % 12 + 1, at % 28 + 1, 1e5 + 37 * at) end,
      function(at) return ("2019%02d%d_%d"):format(at % 12 + 1, at % 16 + 10, 1e5 + 37 * at) end,
      function(at) return ("%d-03-12-%d"):format(1940 + at % 40, 1000 + 61 * at) end,
      function(at) return ("%s_%03d"):format(at % 2 == 0 and "SITE" or "OTHER", at // 2) end,
      function(at) return ("%d_%03d"):format(2019 + at % 2, at // 2) end,
      function(at) return ({ "C3L-%05d", "A%d", "B%d" })[at % 3 + 1]:format(at // 3) end,
    } do
      local cases = opened(strangers(name_of))
      assert.same({}, cases.notes)
      local keys = lists.map(keys_of(cases, 1), function(own) return own[1] end)
      assert.same({ 120, 120 }, { #lists.distinct(cases.patients), #lists.distinct(keys) })
    end
  end)

  it("says what was joined when too few patients are left", function()
    local path = strangers(function(at) return ("P%d_visit%d"):format(at % 3, at) end)
    support.refuses({ "fit", path, "--out", support.path "run" }, "only 3 patients",
      "P0_visit0 = P0_visit3", "patient_names=exact")
  end)

  local visited = { "P%02d_pre", "P%02d_post" }

  it("is counted and split by person, and the summary says what was joined", function()
    local out = support.path "run"
    local result = support.succeeds { "fit", table_of(visited), "rules=2", "--out", out }
    support.contains(result.out, "48 cases of 24 patients", "P01_pre = P01_post")
    local fold_of = {}
    for _, row in ipairs(support.rows(out .. "/predictions.csv")) do
      local person = (row.id + 1) // 2
      fold_of[person] = fold_of[person] or row.fold
      assert.equal(fold_of[person], row.fold)
    end
    assert.equal(PEOPLE, #fold_of)
  end)

  it("refuses given folds that part a person's visits, also under the column 'id'", function()
    for _, column in ipairs { "patient", "id" } do
      local path = table_of(visited, column, function(_, visit) return visit end)
      support.refuses({ "fit", path, "--out", support.path "run" }, "both sides",
        "P01_pre = P01_post", "patient_names=exact")
    end
  end)

  it("gives keys that find a person in another cohort, and nobody else", function()
    local function found(old, new)
      local is_recorded =
        lists.positions(lists.join(table.unpack(keys_of(opened(table_of(old)), 1))))
      local sought = keys_of(opened(table_of(new)), 2)
      return #lists.filter(sought, function(keys)
        return lists.filter(keys, function(key) return is_recorded[key] end)[1]
      end)
    end
    assert.same({ PEOPLE, PEOPLE, PEOPLE, PEOPLE, 0, 0 }, {
      found({ "P%02d_pre" }, { "P%02d_post" }), found({ "P%d" }, { "p-%03d" }),
      found({ "MR0402%02d" }, { "MR0402%02dB" }), found({ "A%02d_1" }, { "A%02d_2" }),
      found({ "P%02d" }, { "Q%02d" }), found({ "TCGA-02-%04d" }, { "TCGA-02-1%03d" }) })
    assert.equal(PEOPLE, found({ "prima_%02d", "dopo_%02d" }, { "dopo_%02d" }))
    assert.equal(PEOPLE, found({ surname "_a", surname "_b" }, { surname "_c" }))
  end)
end)

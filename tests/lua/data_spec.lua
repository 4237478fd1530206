local fos = require "foschia"
local shell = require "foschia.base.shell"
local support = require "support"

local text = support.table_text { patients = 30 }
local rules = fos.pipeline {
  fos.extractor.radiomics { families = { "firstorder" } },
  fos.learner.rcs { search = fos.moea.paes { evaluations = 300 } },
}

local function compare(path, options, split)
  return fos.compare { data = fos.dataset(path, options), models = { m = rules }, split = split,
    out = support.path "out", quiet = true }
end

local function study(cases, options, split)
  return compare(support.file("cases.csv", cases), options, split)
end

local function refuses(cases, ...)
  support.raises(function() study(cases) end, "cases.csv", ...)
end

-- Adds a first column. `cell` gets the row's number and its patient's.
local function with_column(name, cell)
  local row = 0
  return (text:gsub("^", name .. ","):gsub("\np(%d+)", function(patient)
    row = row + 1
    return ("\n%s,p%s"):format(cell(row, tonumber(patient)), patient)
  end))
end

-- The folds in which each value of `key(id)` was tested, as a set.
local function folds_of(result, key)
  local folds = {}
  for _, row in ipairs(support.rows(result.folder .. "/predictions.csv")) do
    folds[key(row.id)] = folds[key(row.id)] or {}
    folds[key(row.id)][row.fold] = true
  end
  return folds
end

local function each_in(count, folds)
  assert.is_not_nil(next(folds))
  for name, set in pairs(folds) do
    local found = 0
    for _ in pairs(set) do
      found = found + 1
    end
    assert.equal(count, found, name)
  end
end

describe("folds", function()
  local function patient(id) return (id - 1) // 3 end

  it("keep each patient whole and the classes even", function()
    local result = study(text)
    each_in(1, folds_of(result, patient))
    local rows = support.rows(result.folder .. "/predictions.csv")
    for fold = 1, 5 do
      assert.equal(9, #support.where(rows, { fold = fold, class = "ill", solution = "chosen" }))
    end
  end)

  it("can be drawn again, differently", function()
    local folds =
      folds_of(study(text, nil, fos.split.by_patient { folds = 3, repeats = 2 }), patient)
    each_in(2, folds)
    local moved = 0
    for _, set in pairs(folds) do
      moved = moved + ((set[1] and not set[4]) and 1 or 0)
    end
    assert.is_true(moved > 0)
  end)

  it("see one patient behind several spellings", function()
    local row = 0
    each_in(1, folds_of(study((text:gsub("\np(%d+)", function(number)
      row = row + 1
      return ({ "\n%d", "\n%03d", "\n%d.0" })[row % 3 + 1]:format(tonumber(number))
    end))), patient))
  end)

  it("see one patient behind Unicode's spellings", function()
    local row = 0
    each_in(1, folds_of(study((text:gsub("\np", function()
      row = row + 1
      return ({ "\nM\u{fc}ller", "\nMu\u{308}ller", "\nM\u{dc}LLER" })[row % 3 + 1]
    end))), patient))
  end)

  it("keep rows with one id together, and copies of a row", function()
    each_in(1, folds_of(study((text:gsub("patient", "id"))), tostring))
    local copied = text:gsub("patient,", ""):gsub("\np%d+,([^\n]*)", "\n%1\n%1\n%1")
    each_in(1, folds_of(study(copied), patient))
  end)

  it("come from the fold column, even if a class is missing from one", function()
    local cases = with_column("Fold", function(_, p) return p <= 6 and p % 2 or 2 + p % 3 end)
    local rows = support.where(study(cases).results, { solution = "chosen" })
    assert.same({ "0", "4" }, { rows[1].fold, rows[5].fold })
    assert.is_true(rows[1].auc ~= rows[1].auc and rows[5].auc > 0.5)
  end)

  it("are refused when they split a patient, unless the recipe asks by name", function()
    local cases = with_column("fold", function(row, p) return row == 5 and 9 or p % 3 end)
    refuses(cases, "patient p2", "line 6", "both sides")
    local folder = study(cases, nil, fos.split.given { allow_leak = true }).folder
    assert.truthy(support.read(folder .. "/summary.txt"):find "^THE SPLIT OF cases LEAKS")
  end)

  it("are refused for a class with too few patients", function()
    refuses(text .. "q1,1,1,1,rare\nq1,2,2,2,rare\nq2,1,1,1,rare\n", "'rare'", "2 patients",
      "folds=2")
    refuses(with_column("fold", function(_, p) return p % 3 end) .. "1,q,1,1,1,rare\n", "1 patient")
  end)
end)

describe("a feature table", function()
  local function results(cases, options)
    return support.read(study(cases, options).folder .. "/results.csv")
  end
  local clean = results(text)

  it("gives the same results as a spreadsheet saves it", function()
    local saved = text:gsub(",", ";"):gsub("%.", ","):gsub("\n", "\r\n"):gsub("patient", "PATIENT")
    assert.equal(clean, results("\xef\xbb\xbfOur cohort\r\n\r\n" .. saved:gsub("class", "Class")))
  end)

  it("never learns from a column with a role", function()
    for _, name in ipairs { "ID", "Site", "slice" } do
      assert.equal(clean,
        results(with_column(name, function(row, p) return p % 2 * 1000 + row end)))
    end
  end)

  it("takes other names for the roles", function()
    assert.equal(clean, results(text:gsub("patient", "who"):gsub("class", "diagnosis"),
      { patient = "who", class = "diagnosis" }))
    refuses(text:gsub("class", "diagnosis"), "class=diagnosis")
    refuses("grade,age\nII,40\nIII,50\n", "class=grade")
  end)

  it("takes numbers for identifiers without classes only if none repeats", function()
    local identifiers = require "foschia.data.identifiers"
    local native = require "foschia.native"
    local lines = { "shuffled,repeated" }
    for row = 1, 90 do
      lines[row + 1] = ("%d,%d"):format(row * 7 % 90, row // 3)
    end
    local sheet <close> = native.parse_sheet("numbers", table.concat(lines, "\n"))
    local features <close> = native.new_table(sheet:rows(), sheet:names())
    features:read_numbers(sheet, { 1, 2 })
    assert.is_true(identifiers.numbers_cases(features, 1))
    assert.is_false(identifiers.numbers_cases(features, 2))
    assert.is_true(identifiers.numbers_cases(features, 2, function(row)
      return tostring(row // 3 % 2)
    end))
  end)

  it("refuses what looks like an identifier until it has a role", function()
    for _, name in ipairs { "PatientID", "subject", "Case No", "MRN", "Patient Identifier" } do
      refuses(text:gsub("patient", name), shell.argument("patient", name))
    end
    for _, name in ipairs { "scan_id", "Unnamed: 0", "", "index" } do
      refuses(with_column(name, function(_, p) return p end), "identifier")
    end
    refuses(with_column("k", function(_, p) return 100 + 3 * p end), "'k'", "identifier")
    local counted = with_column("n", function(row) return row * 7 % 90 end)
    refuses(counted, "'n'", "identifier")
    assert.equal(clean, results(counted, { ignore = { "n" } }))
    assert.not_equal(clean, results(counted, { keep_columns = { "n" } }))
    refuses(with_column("note", function(row) return "seen " .. row end), "ignore=note")
  end)

  it("reads words as categories, but not numbers with a slip among them", function()
    local cases = with_column("smoker", function(_, p) return p % 2 == 1 and "Yes" or "no" end)
    support.contains(support.read(study(cases).folder .. "/summary.txt"), "smoker is Yes")
    study(with_column("age", function(_, p) return ("%d0-%d9"):format(p % 3 + 1, p % 3 + 1) end))
    for _, format in ipairs { "%d%%", "$%d", "%d 200", "%d.5 mm" } do
      refuses(with_column("size", function(_, p) return format:format(p % 9) end),
        "categorical=size")
    end
    refuses(with_column("dose", function(row) return row == 7 and "1.2x" or 0.5 end), "line 8",
      "1.2x")
  end)

  it("works with constant and empty columns, gaps, and classes that start at 1", function()
    local cases = with_column("flat,empty,gappy", function(row)
      return row % 4 == 0 and "5,,NA" or "5,," .. row % 7
    end):gsub("ill", "1"):gsub("well", "2")
    local rows = support.where(study(cases).results, { solution = "chosen" })
    assert.is_true(support.mean(rows, "test_accuracy") > 0.8)
  end)

  it("is refused with one class, or a class that is missing or spelt two ways", function()
    refuses(text:gsub("well", "ill"), "at least two classes")
    refuses(text .. "q,1,1,1,\n", "class is missing", "line 92")
    refuses(text .. ",1,1,1,ill\n", "patient is missing", "line 92")
    refuses(text .. "q,1,1,1,Ill\n", "line 92", "'Ill'")
  end)
end)

describe("an index of images", function()
  local folder = support.images(12, 3)
  local index = support.read(folder .. "/index.csv")
  local function variant(cases)
    return support.write(folder .. "/variant.csv", cases)
  end
  local function patient(id) return id:match "^s%d+" end

  it("is named after its folder, and its other columns are no features", function()
    local rows = compare(folder).results
    assert.equal("cohort", rows[1].dataset)
    local extra = compare(variant((index:gsub("\n(.)", ",7\n%1"):gsub("\n$", ",7\n")))).results
    assert.equal(rows[1].parameters, extra[1].parameters)
  end)

  it("keeps look-alikes in one fold when patients are unknown, and says so", function()
    local result = compare(folder .. "/index.csv", { ignore = { "patient" } })
    each_in(1, folds_of(result, patient))
    support.contains(support.read(result.folder .. "/summary.txt"), "patients unknown")
  end)

  it("keeps one image in one fold, whatever patients it is listed under", function()
    local folds = folds_of(compare(variant(index .. "s1-9,s1-1.png,s1-1-mask.png,dark,other\n"
      .. "s3-9,s3-1.png,s3-1-mask.png,dark,another\n")), patient)
    each_in(1, folds)
  end)

  it("is not extracted into a table that would lose its patients", function()
    local path = variant((index:gsub("patient", "PatientID")))
    support.refuses({ "extract", path }, "patient=PatientID")
    assert.truthy(support.succeeds { "extract", path, "patient=PatientID" }.out:find "^id,patient,")
  end)

  it("names every bad case, and fits nothing", function()
    support.write(folder .. "/cut.png", support.read(folder .. "/s1-1.png"):sub(1, 300))
    support.write(folder .. "/empty.png", support.png(32, 32, function() return 0 end))
    support.write(folder .. "/small.png",
      support.png(20, 24, function(x) return x > 9 and 1 or 0 end))
    local path = variant(index
      .. "a,gone.png,s1-1-mask.png,dark,p1\nb,cut.png,s1-1-mask.png,dark,p1\n"
      .. "c,s1-1.png,empty.png,dark,p1\nd,s1-1.png,small.png,dark,p1\n")
    local parts = { "4 of 40", "line 38 (id a)", "gone.png", "cut.png", "empty.png", "small.png" }
    local out = support.path "out"
    support.refuses({ "fit", path, "--out", out }, table.unpack(parts))
    assert.is_false(support.exists(out))
    local result = support.refuses({ "extract", path }, table.unpack(parts))
    assert.equal(37, select(2, result.out:gsub("\n", "")))
  end)
end)

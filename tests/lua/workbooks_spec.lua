-- Workbooks, gzip and other encodings, wherever a table is read.
local dataset = require "foschia.data.dataset"
local lists = require "foschia.base.lists"
local plugins = require "foschia.plugins.plugins"
local scans = require "scans"
local support = require "support"

-- Of sheets { name, CSV text }.
local function workbook(sheets)
  local members, listed, relations = {}, "", ""
  for at, sheet in ipairs(sheets) do
    local rows = sheet[2]:gsub("([^\n]+)\n", function(line)
      return "<row>" .. (line .. ","):gsub("(.-),", "<c t='str'><v>%1</v></c>") .. "</row>"
    end)
    members[at] = { at .. ".xml", "<sheetData>" .. rows .. "</sheetData>" }
    listed = listed .. ("<sheet name='%s' id='%d'/>"):format(sheet[1], at)
    relations = relations .. ("<Relationship Id='%d' Type='/worksheet' Target='%d.xml'/>")
      :format(at, at)
  end
  return scans.zip(lists.join(members, { { "book.xml", "<sheets>" .. listed .. "</sheets>" },
    { "_rels/book.xml.rels", "<all>" .. relations .. "</all>" },
    { "_rels/.rels", "<Relationship Type='/officeDocument' Target='book.xml'/>" } }))
end

local function table_of(prefix, count)
  local lines = { "patient,size,grade" }
  for row = 1, count do
    lines[row + 1] = ("%s%d,%.4f,%s"):format(prefix, row,
      row % 2 * 3 + row * 7 % 11 / 7 + 1 / count, row % 2 == 1 and "high" or "low")
  end
  return table.concat(lines, "\n") .. "\n"
end

local function opened(path, options)
  return dataset.open(dataset.new(path, options))
end

local RECIPE = support.file("plain.lua", [[
  local fos = require "foschia"
  fos.fit { data = fos.dataset(fos.args { data = "" }.data),
    model = fos.pipeline { fos.learner.logistic() } }]])

describe("a workbook", function()
  if plugins.find("reader", "xlsx").summary:find "not built" then
    return pending "needs libarchive and Expat"
  end
  local book = support.file("study.xlsx", workbook { { "Train", table_of("A", 20) },
    { "Test", table_of("B", 8) }, { "Ages", "patient,age\nA1,61\n" } })

  it("gives a fit, its test and its predictions their own sheets", function()
    local out = support.path "run"
    support.refuses({ "run", RECIPE, "data=" .. book }, "'Train', 'Test', 'Ages'", "sheet=")
    support.succeeds { "run", RECIPE, "data=" .. book, "sheet=Train", "class=grade", "--out", out,
      "test=" .. book, "test_sheet=Test" }
    assert.same(scans.printed { "predict", out, support.file("b.csv", table_of("B", 8)) },
      (scans.printed { "predict", out, book, "sheet=test" }))
  end)

  it("is the only table for which sheet= has an effect", function()
    local text = support.file("a.csv", table_of("A", 8))
    support.refuses({ "fit", text, "class=grade", "sheet=Train" }, "a.csv", "sheet= has no effect")
  end)

  it("may be the clinical table, on a sheet of its own", function()
    local own = support.file("own.csv", "patient,x\nB2,1\nB1,2\n")
    assert.same({ "low", "high" },
      opened(own, { clinical = book, sheet = "Test", class = "grade" }).classes)
    assert.same({ "patient", "age" },
      opened(book, { sheet = "Train", clinical = book, clinical_sheet = "3" }).from.clinical.names)
  end)

  it("may be a folder's index", function()
    local folder = support.tree("listed", { ["a.png"] = "x",
      ["index.xlsx"] = workbook { { "Cases", "image,class\na.png,high\n" } } })
    assert.same({ folder .. "/a.png" }, opened(folder).images)
  end)
end)

describe("a table in text", function()
  local latin = support.file("latin.csv", "patient,class\nP1,\xe9lev\xe9\n")

  it("is in the encoding that is named, which a clinical table may have for itself", function()
    support.refuses({ "fit", latin }, "latin.csv: line 2", "encoding=")
    assert.same({ "élevé" }, opened(latin, { encoding = "latin1" }).classes)
    local own = support.file("own.csv", "patient,côté\nP1,1\n")
    support.refuses({ "fit", own, "clinical=" .. latin }, "clinical_encoding=")
    local cases = opened(own, { clinical = latin, clinical_encoding = "latin1" })
    assert.same({ "élevé", "côté" }, { cases.classes[1], cases.from.columns.names[2] })
  end)

  it("is not garbled by the encoding of the training table", function()
    local train = support.file("train.csv", (table_of("A", 20):gsub("high", "\xe9lev\xe9")))
    local test = support.file("test.csv", (table_of("B", 8):gsub("high", "élevé")))
    local line = { "run", RECIPE, "data=" .. train, "class=grade", "encoding=latin1",
      "test=" .. test, "--out", support.path "run" }
    support.refuses(line, "test.csv: it reads as UTF-8", "test_encoding=")
    support.succeeds(lists.join(line, { "test_encoding=utf-8" }))
  end)

  it("may be gzip, in a folder of tables too", function()
    local folder = support.tree("tables", { ["a.csv.gz"] = scans.through("gzip", table_of("A", 4)),
      ["b.csv"] = table_of("B", 4), ["notes.xlsx"] = "x" })
    local members = dataset.members(dataset.new(folder))
    assert.same({ 2, "a", 4 }, { #members, members[1].name, dataset.open(members[1]).count })
  end)

  it("loses the rows that sum it up, and no case of that name", function()
    local cases = opened(support.file("t.csv", table_of("A", 6) .. "Mean,3,\nTOTAL:,18,\n"))
    assert.equal(6, dataset.open(dataset.new(cases.source, { class = "grade" })).count)
    support.contains(cases.notes[1], "Mean, TOTAL:")
    assert.equal(7, opened(support.file("t.csv", table_of("A", 6) .. "Sum,3,low\n")).count)
    assert.equal(7, opened(support.file("t.csv",
      "resection,class\n" .. ("biopsy,1\n"):rep(6) .. "total,0\n")).count)
  end)

  it("knows totals by their numbers, and keeps patients whose names are such words", function()
    local function count(header, ending)
      local body = "a,1,10\nb,2,30\nc,3,20\nd,4,60\ne,5,40\nf,9,80\n"
      body = header:find "^x" and body:gsub("%a,", "") or body
      return opened(support.file("t.csv", header .. "\n" .. body .. ending), { target = "y" }).count
    end
    for ending, cases in pairs { ["Max,3,50\nSD,7,15\n"] = 8, ["Max,3,50\nMean,4,41\n"] = 7,
      ["Min,1,10\nMax,9,80\n"] = 6, ["SD,2.8,26.1\n"] = 6, ["Mittelwert,4,40\nhöchst,9,80\n"] = 6,
      [",24,240\n"] = 6, ["g,4,41\n"] = 7, ["P7,4,40\n"] = 7, ["a,4,40\n"] = 7,
      ["Total,24,240\ng,2,50\n"] = 8 } do
      assert.equal(cases, count("patient,x,y", ending), ending)
    end
    assert.same({ 6, 7 }, { count("x,y", "24,240\n"), count("x,y", "4,40\n") })
  end)

  it("joins ids whose numbers are padded otherwise, unless that is ambiguous", function()
    local own = support.file("own.csv", "patient,x\nS-0004_nifti,1\nS-7,2\nS-08,3\nS-8,4\n")
    local sheet = support.file("c.csv", "patient,class\nS-004,a\nS-07,b\nS-007,c\nS-8,d\n")
    assert.same({ "a", "", "", "d" }, opened(own, { clinical = sheet }).classes)
    own = support.file("own.csv", "patient,x\nS-04,1\nS-0004,2\nS-8,3\n")
    assert.same({ "", "", "d" }, opened(own, { clinical = sheet }).classes)
  end)

  it("names a complex number that is not real", function()
    local path = support.file("c.csv", "x,class\n" .. ("(1+2j),a\n(2+3j),b\n"):rep(9))
    support.refuses({ "fit", path }, "'(1+2j)' is a complex number")
  end)
end)

-- A report may be passed around, and its files may be edited.
local files = require "foschia.base.files"
local gnuplot = require "foschia.report.gnuplot"
local privacy = require "foschia.report.privacy"
local reports = require "reports"
local support = require "support"

local contains, page_of = support.contains, reports.page_of

local LINEAR = "models = { linear = fos.pipeline { fos.learner.logistic() } },"

local function names_nobody(folder, ...)
  local shared = { page_of(folder) }
  files.walk(folder .. "/tables", function(path) shared[#shared + 1] = support.read(path) end)
  for _, name in ipairs { ... } do
    assert(not table.concat(shared):find(name, 1, true), name .. " is named")
  end
end

describe("a report", function()
  it("counts the people of a clinical sheet who are not in the study", function()
    local lines = { "patient,age", "Ada Lovelace,36", "Grace Hopper,85" }
    for patient = 1, 12 do
      lines[#lines + 1] = ("p%d,%d"):format(patient, 40 + patient * 7 % 13)
    end
    local sheet = support.tree("Dr Jekyll", { ["sheet.csv"] = table.concat(lines, "\n") .. "\n" })
    local out = support.path "run"
    support.succeeds { "fit", support.images(12, 1) .. "/index.csv", "folds=2",
      "clinical=" .. sheet .. "/sheet.csv", "--out", out }
    contains(support.read(out .. "/summary.txt"), "Ada Lovelace")
    contains(page_of(out), "sheet.csv has 2 rows with no case")
    names_nobody(out, "Lovelace", "Hopper", "Jekyll")
  end)

  it("shows of any note only what names no case", function()
    local names = privacy.names({ "7" }, { "Mary Shelley" })
    for note, shown in pairs {
      ["7 files were left out: Smith.png, Jones.png."] = "7 files were left out; see summary.txt.",
      ["2 were joined\n  Smith and Jones"] = "2 were joined; see summary.txt.",
      ["Classes: 1 is glioma."] = "Classes: 1 is glioma.",
      ["Of 7 images, 2 were merged."] = "Of 7 images, 2 were merged.",
      ["mary_shelley has two visits."] = "A note that names cases is in summary.txt.",
      ["Smith.nii.gz was tinted."] = "A note that names cases is in summary.txt.",
    } do
      assert.equal(shown, privacy.note(note, names))
    end
  end)

  it("of an audit or a segmentation names no file", function()
    local contents = { ["Testing/a/Smith.png"] = support.head(3), ["Training/Jones.txt"] = "" }
    support.add_heads(support.add_heads(contents, "Training/a", 1, 3), "Training/b", 4, 3)
    local audited, segmented = support.path "audit", support.path "outlines"
    support.succeeds { "audit", support.tree("heads", contents), "--out", audited }
    contains(support.read(audited .. "/summary.txt"), "Smith", "Jones")
    contains(page_of(audited), "1 of 1 test images have a near-duplicate")
    names_nobody(audited, "Smith", "Jones")
    support.succeeds { "segment", support.images(3, 1) .. "/index.csv", "--out", segmented }
    contains(page_of(segmented), "<img")
    names_nobody(segmented, "s2-1")
  end)
end)

describe("making a report again", function()
  if not gnuplot.find() then
    return pending "needs gnuplot"
  end
  local data = support.file("cohort.csv", support.table_text {})

  local function edit(folder, name)
    local text = support.read(folder .. "/" .. name) .. "# mine\n"
    support.write(folder .. "/" .. name, text)
    return text
  end

  it("leaves each edited file, and writes the new one beside it", function()
    local folder = reports.study(data, LINEAR)
    local fresh = support.read(folder .. "/figures/figures.gp")
    local edited = {}
    for _, name in ipairs { "figures/figures.gp", "figures/roc.svg", "tables/scores.tex" } do
      edited[name] = edit(folder, name)
    end
    contains(support.succeeds { "report", folder }.err, "figures/figures.new.gp")
    assert.equal(fresh, support.read(folder .. "/figures/figures.new.gp"))
    edited["figures/figures.new.gp"] = edit(folder, "figures/figures.new.gp")
    support.succeeds { "report", folder, "--no-cache" }
    for name, text in pairs(edited) do
      assert.equal(text, support.read(folder .. "/" .. name))
    end
    assert.equal(fresh, support.read(folder .. "/figures/figures.new-2.gp"))
    assert.is_false(support.exists(folder .. "/figures/roc.new.pdf"))
  end)

  it("loses nothing in a folder of an earlier release, which lists no files", function()
    local folder = reports.study(data, LINEAR)
    files.remove(folder .. "/.foschia/report.json")
    local fresh = page_of(folder)
    local script, page = edit(folder, "figures/figures.gp"), edit(folder, "report.html")
    support.succeeds { "report", folder }
    assert.equal(script, support.read(folder .. "/figures/figures.gp"))
    assert.equal(page, page_of(folder .. "/earlier-report"))
    assert.equal(fresh, page_of(folder))
  end)
end)

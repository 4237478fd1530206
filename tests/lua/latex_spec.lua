local files = require "foschia.base.files"
local latex = require "foschia.report.latex"
local lists = require "foschia.base.lists"
local reports = require "reports"
local support = require "support"
local tables = require "foschia.report.tables"

local with_latex = os.execute "{ command -v pdflatex && kpsewhich booktabs.sty; } >/dev/null 2>&1"
  and it or pending

-- Sets the files in the narrowest of the usual columns.
local function assert_fits(paths)
  local sources = { ["paper.tex"] = "\\documentclass[a4paper,twocolumn]{article}\n"
    .. "\\usepackage{array,booktabs}\n\\begin{document}\n"
    .. table.concat(lists.map(paths, function(_, at) return ("\\input{%d}\n"):format(at) end))
    .. "\\end{document}\n" }
  local labels = {}
  for at, path in ipairs(paths) do
    sources[at .. ".tex"] = support.read(path)
    labels[at] = sources[at .. ".tex"]:match "\\label{(.-)}"
  end
  assert.equal(#paths, #lists.distinct(labels))
  local folder = support.tree("paper", sources)
  local is_set = os.execute(
    ("cd '%s' && pdflatex -draftmode -halt-on-error paper </dev/null >/dev/null"):format(folder))
  local log = support.read(folder .. "/paper.log")
  assert(is_set, log:match "\n!.*")
  assert.is_nil(log:match "Overfull.-\n.-\n" or log:match "Float too large.-\n")
end

local function saved(shown)
  return support.file("table.tex", latex.table(shown, "x"))
end

describe("a table in LaTeX", function()
  with_latex("fits a column, for every outcome and whatever the names", function()
    local count, text = 0, support.table_text {}
    local timed = text:gsub(",class\n", ",time,event\n"):gsub(",(%a+)\n", function(class)
      count = count + 1
      return class ~= "event" and (",%d,%d\n"):format(count % 17 + (class == "ill" and 1 or 9),
        count % 5 > 0 and 1 or 0) or nil
    end)
    local folders = { (reports.awkward_study()), reports.released "0.2.0/audit",
      reports.released "0.2.0/compare", support.path "number", support.path "survival" }
    support.succeeds { "report", folders[2] }
    support.succeeds { "report", folders[3] }
    support.succeeds { "fit", support.file("a.csv", timed), "target=time", "rules=2", "folds=2",
      "--out", folders[4] }
    support.succeeds { "fit", support.file("b.csv", timed), "time=time", "event=event", "folds=2",
      "--out", folders[5] }
    assert_fits(lists.join(table.unpack(lists.map(folders, function(folder)
      return files.list(folder .. "/tables", "%.tex$")
    end))))
  end)

  with_latex("fits a column, however wide or long", function()
    local wide = { name = "wide", caption = ("W"):rep(90), header = { "Model" }, rows = {} }
    local long = { name = "long", caption = "", header = { "Name", "Rule" }, rows = {} }
    for at = 1, 30 do
      wide.header[at + 1] = ("ΔMW_σ²≥%d"):rep(at // 10 + 1):format(at, at, at, at)
    end
    for at = 1, 4 do
      wide.rows[at] = lists.join({ ("WM"):rep(10 * at) }, lists.map(lists.range(30), function()
        return tables.interval { difference = -10 ^ at, low = -1e5, high = 1e5 }
      end))
    end
    for at = 1, 600 do
      long.rows[at] = { tostring(at), ("a_b is low and "):rep(at % 9) }
    end
    assert_fits { saved(wide), saved(long), saved { name = "none", caption = "", header = { "A" },
      rows = {} } }
  end)

  it("keeps every cell, and each row's names in each block", function()
    local shown = { name = "t", caption = "", header = { "First", "Second" },
      rows = { { "p", "q" } } }
    for at = 1, 9 do
      shown.header[at + 2] = "Metric" .. at
      shown.rows[1][at + 2] = tables.interval { mean = at, low = 0, high = 10 }
    end
    local source = latex.table(shown, "x")
    local blocks = select(2, source:gsub("\\toprule", ""))
    assert.is_true(blocks > 1)
    assert.equal(blocks, select(2, source:gsub("{First: p} \\tabularnewline\nq &", "")))
    for at = 1, 9 do
      support.contains(source, "Metric" .. at, at .. ".000\\break (0.000 to 10.000)")
    end
  end)

  it("keeps users' text as text", function()
    support.contains(latex.table({ name = "t", caption = "5%", header = { "[a]" },
      rows = { { "\\i{x}--\n$y_1" }, { "≥3" } } }, "x"), "$\\ge$3", "\\caption{5\\%}", "\n{[}a] ",
      "\\textbackslash{}i\\{x\\}-{}- \\$y\\_1 ")
  end)
end)

it("gives a CSV table the columns of an interval that its first row lacks", function()
  assert.equal("A,A low,A high\n,,\n2,1,3\n", tables.csv { header = { "A" },
    rows = { { "" }, { tables.interval { mean = 2, low = 1, high = 3 } } } })
end)

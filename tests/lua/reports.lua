-- What the specs of the report share: small studies, run as a user runs them.
local csv = require "foschia.base.csv"
local files = require "foschia.base.files"
local native = require "foschia.native"
local support = require "support"

local reports = {}

-- Returns the run folder. `options` is Lua, and `before` is for the shell.
function reports.study(data, options, verb, before)
  local recipe = support.file("study.lua", ('local fos = require "foschia"\n'
    .. "fos.%s { data = fos.dataset(%q), %s }"):format(verb or "compare", data, options))
  local folder = support.path "it's a `run`"
  local result =
    support.succeeds { "run", recipe, "--out", folder, "--threads", "1", before = before }
  assert(not result.err:find "report failed", result.err)
  return folder
end

reports.releases = support.root .. "/tests/data/releases"

-- A copy of a folder that a release wrote, such as "0.2.0/fit".
function reports.released(name)
  local from, contents = reports.releases .. "/" .. name, {}
  files.walk(from, function(path) contents[path:sub(#from + 2)] = support.read(path) end)
  return support.tree("released", contents)
end

function reports.page_of(folder)
  return support.read(folder .. "/report.html")
end

function reports.edit_record(folder, edit)
  local record = assert(native.json_decode(support.read(folder .. "/run.json")))
  edit(record)
  support.write(folder .. "/run.json", native.json_encode(record))
end

-- A study in which every name means something to HTML, gnuplot, LaTeX or a spreadsheet.
function reports.awkward_study()
  local names = {
    classes = { '<img src="x">&#x', "=1+1 50%_{a}^b", "a\\'@x `touch ran`", "two\nlines \\n" },
    features = { '"onload="x" %s $y #1', "`touch ran` @a \\U+221E " .. ("long_"):rep(20) },
  }
  local lines = { csv.row { "patient", "site", names.features[1], names.features[2], "class" } }
  math.randomseed(3)
  for row = 0, 79 do
    lines[#lines + 1] = ('%d,"%s",%.3f,%s,"%s"'):format(row, row % 8 < 4 and "<b>%d" or "@`ls`",
      row % 2 + 0.2 * support.normal(),
      row == 5 and "" or ("%.3f"):format(row // 2 % 2 + 0.2 * support.normal()),
      names.classes[row % 4 + 1]:gsub('"', '""'))
  end
  local data = support.file("<i>50%_`x`.csv", table.concat(lines, "\n") .. "\n")
  return reports.study(data, [[note = "<script>alert(1)</script>", models = {
    ["=r_1 `touch ran` %s <b>"] = fos.pipeline { fos.learner.rcs { sets = fos.set.general(),
      search = fos.moea.paes { evaluations = 1000 } } },
    ["@'\\\"#&"] = fos.pipeline { fos.selector.tree { keep = 2 }, fos.learner.logistic() },
  },]]), names
end

return reports

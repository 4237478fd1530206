-- report.html with its figures/ and tables/, made from what a run folder holds. Each part
-- that the run's outcome lists adds findings and figures to a page. See docs/guides/report.md.
local answers = require "foschia.report.answers"
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local findings = require "foschia.report.findings"
local folder = require "foschia.report.folder"
local gnuplot = require "foschia.report.gnuplot"
local latex = require "foschia.report.latex"
local native = require "foschia.native"
local pages = require "foschia.report.page"
local progress = require "foschia.base.progress"
local saving = require "foschia.report.saving"
local shell = require "foschia.base.shell"
local tables = require "foschia.report.tables"

local report = {}

---@param path string
---@return string
local function why_no_run(path)
  if files.mode(path) ~= "directory" then
    return "no such folder"
  end
  return files.mode(path .. "/models") and "its run did not finish" or "it holds no results"
end

---Tables of several runs can share a paper, and a study that is run again keeps its labels.
---@param run foschia.RunFolder
---@return string
local function label_of(run)
  local data = run.datasets[1]
  return native.hash(native.json_encode { verb = run.record.verb, data = run:title_of(data),
    outcome = run.record.outcome, models = run:models(), split = (data.split or {}).method,
  }):sub(1, 4)
end

---Writes a folder's report, over any earlier one that nobody has edited.
---@param path string
---@param out string? another folder to write it in
---@param run foschia.RunFolder? the folder's, if that is at hand with its findings
---@return string path of the page
function report.write(path, out, run)
  run = run or folder.open(path)
    or check.fail("%s: %s. A report needs the folder of a finished `run`, `fit`, `evaluate`, "
      .. "`segment` or `audit`", path, why_no_run(path))
  local page, found, made = pages.new(), findings.of(run), {}
  out = out or path
  for _, part in ipairs(run.outcome.report_parts) do
    require("foschia.report.parts." .. part)(run, page, found)
  end
  local label = label_of(run)
  for _, shown in ipairs(page.tables) do
    made[("tables/%s.csv"):format(shown.name)] = tables.csv(shown)
    made[("tables/%s.tex"):format(shown.name)] = latex.table(shown, label)
  end
  made[answers.FILE] = answers.text(run)
  local drawings, problem = gnuplot.draw(page.figures, out .. "/figures.partial", made)
  if problem then
    local again = "%s\nTo make the report again, run `foschia report %s`%s."
    -- A path can name people, so the page has none.
    page:caveat("note", "No figures.", again:format(problem, ".", " in the run's folder"))
    progress.say(again, problem, shell.quoted(path), "")
  end
  local date = tostring(run.record.finished):match "^%d+%-%d+%-%d+"
  return saving.save(out, page:render(drawings, date), made)
end

return report

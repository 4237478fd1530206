-- report.html with its figures/ and tables/, made from the files of a run folder alone. Each part
-- adds what the folder has to a page. docs/report.md describes the result.
local cache = require "foschia.cache.cache"
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local folder = require "foschia.report.folder"
local gnuplot = require "foschia.report.gnuplot"
local lfs = require "lfs"
local lists = require "foschia.base.lists"
local pages = require "foschia.report.page"
local progress = require "foschia.base.progress"
local saving = require "foschia.report.saving"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local report = {}

---For each kind of folder, the files that mark it and its parts in order.
local KINDS = {
  { marks = { "run.json", "results.csv" }, parts = { "caveats", "answer", "scores", "differences",
    "fronts", "rules", "partitions", "grades", "errors", "stability", "training", "segmentation",
    "cohort", "audit", "methods" } },
  { marks = { "segmentation.csv" }, parts = { "caveats", "segmentation", "methods" } },
  { marks = { "duplicates.csv" }, parts = { "audit" } },
}

---@param run foschia.RunFolder
---@return string[]
local function parts_of(run)
  for _, kind in ipairs(KINDS) do
    if #lists.filter(kind.marks, function(name) return run:has(name) end) == #kind.marks then
      return kind.parts
    end
  end
  return check.fail("%s: %s. A report needs the folder of a finished `run`, `fit`, `evaluate`, "
    .. "`segment` or `audit`", run.path, files.mode(run.path) ~= "directory" and "no such folder"
    or run:has "models" and "its run did not finish" or "it holds no results")
end

---Of all that a page depends on. Times are left out, so a run from the cache finds its report too.
---@param run foschia.RunFolder
---@return table
local function identity(run)
  local record = {}
  for name, value in pairs(run.record) do
    record[name] = value
  end
  record.finished, record.seconds, record.threads = nil, nil, nil
  record.recipe = record.recipe and { files.stem(record.recipe.path), record.recipe.hash }
  record.fits = lists.map(record.fits or {}, function(fit)
    return { fit.dataset, fit.model, fit.fold, fit.trial, fit.features or {}, fit.declined or {} }
  end)
  local contents = {}
  for name in lfs.dir(run.path) do
    local path = run.path .. "/" .. name
    if name == "models" then
      contents[name] = lists.map(files.list(path, "%.json$"), cache.file)
    elseif name:find "%.csv$" or name == "model.json" or name == "splits.txt" then
      contents[name] = cache.file(path)
    elseif (name == "test" or name == "study-2") and run:has(name .. "/run.json") then
      contents[name] = identity(folder.open(path))
    end
  end
  return { record = record, contents = contents }
end

---No id may enter the cache.
---@param run foschia.RunFolder
---@return boolean
local function may_name_cases(run)
  return not run:has "results.csv" or run:has "segmentation" or run:has "segmentation.csv"
    or run:has "audit" or run:has "grades.csv"
    or #lists.filter(run.datasets, function(data) return data.notes end) > 0
end

---@class foschia.Report
---@field page string
---@field files table<string, string> the others, by path below the folder

---@param run foschia.RunFolder
---@param parts string[]
---@param out string
---@return foschia.Report
---@return boolean has_its_figures
local function make(run, parts, out)
  local page, made = pages.new(), {}
  for _, part in ipairs(parts) do
    require("foschia.report.parts." .. part)(run, page)
  end
  for _, shown in ipairs(page.tables) do
    made[("tables/%s.csv"):format(shown.name)] = tables.csv(shown)
    made[("tables/%s.tex"):format(shown.name)] = tables.latex(shown)
  end
  local drawings, problem = gnuplot.draw(page.figures, out .. "/figures.partial", made)
  if problem then
    page:caveat("note", "No figures.", problem)
    progress.say("%s", problem)
  end
  return { page = page:render(drawings), files = made }, not problem
end

---Writes a folder's report, over any earlier one that nobody has edited.
---@param path string
---@param out string? another folder to write it in
---@return string path of the page
function report.write(path, out)
  local run = folder.open(path)
  local parts = parts_of(run)
  out = out or path
  local key = cache.largest() > 0 and not may_name_cases(run)
    and cache.key { identity(run), gnuplot.find() or "" }
  local made = key and cache.get("reports", key)
  if not made then
    local is_whole
    made, is_whole = make(run, parts, out)
    if key and is_whole then
      cache.put("reports", key, made)
    end
  end
  local date = tostring(run.record.finished):match "^%d+%-%d+%-%d+"
  return saving.save(out, (made.page:gsub(pages.DATE:gsub("%p", "%%%0"),
    date and (" The run finished on %s."):format(date) or "")), made.files)
end

---The last step of a command. Its results are whole by now, so a failure here only warns.
---@param path string
---@return string? path of the page
function report.finish(path)
  local is_written, result = pcall(report.write, path)
  if not is_written then
    progress.say("The results are whole, but their report failed: %s", words.one_line(result))
  end
  return is_written and result or nil
end

return report

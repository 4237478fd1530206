-- The one writer of runs. Every verb that leaves files hands them to a Run. Each file appears only
-- when it is whole, and run.json appears last but for the report. A Run without a folder keeps
-- nothing, so that a verb can work in memory.
local csv_file = require "foschia.base.csv_file"
local files = require "foschia.base.files"
local folder = require "foschia.run.folder"
local journal = require "foschia.run.journal"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local progress = require "foschia.base.progress"
local scratch = require "foschia.base.scratch"
local spool = require "foschia.run.spool"
local words = require "foschia.base.words"

local runs = { check = folder.check }

---What a front end knows of how a verb came to be called.
---@class foschia.Invocation
---@field recipe { path: string, hash: string }?
---@field arguments table<string, string>? each name=value, as typed
---@field seed integer? that was asked for from outside the recipe
---@field on_claim fun(claim: foschia.Claim)? hears of each folder that a verb takes
---@field on_results fun(shown: foschia.Shown)? hears of results that an error may yet follow

---@class foschia.Run: foschia.Recorder
---@field finished table? what `mark_done` was given, if an earlier run of this study got that far
---@field private results foschia.RunFolder? once it is concluded
---@field private claim foschia.Claim?
---@field private drafts table<string, foschia.Draft>
---@field private made table<string, true> the folders that are known to be there
---@field private scratch foschia.Scratch? for workers' files, if there is no folder
local Run = { spool = spool.new }
Run.__index = Run

---@param path string?
---@param claim foschia.Claim?
---@return foschia.Run
local function new(path, claim)
  return setmetatable({ path = path, claim = claim, finished = claim and claim.finished,
    drafts = {}, made = {} }, Run)
end

function Run:__close()
  local _ <close> = self.claim
end

---@param name string
---@return string path in a folder that is there
function Run:place(name)
  if not self.path then
    self.scratch = self.scratch or scratch.folder "run"
  end
  local path = ("%s/%s"):format(self.path or self.scratch.path, name)
  local above = files.folder_of(path)
  if not self.made[above] then
    files.make_folder(above)
    self.made[above] = true
  end
  return path
end

---Writes a file even if the run has no folder, since a model needs it.
---@param name string
---@param bytes string
function Run:keep(name, bytes)
  files.write(self:place(name), bytes)
end

---@param name string
---@param text string
function Run:write(name, text)
  if self.path then
    self:keep(name, text)
  end
end

---@param name string without ".csv"
---@param header string[]
---@param rows table[] each a list of cells, or else cells by the names in the header
function Run:write_table(name, header, rows)
  if self.path then
    self:write(name .. ".csv", csv_file.text(header, rows))
  end
end

---The file appears when the run is finished.
---@param name string
---@param ... string|foschia.Writer
function Run:append(name, ...)
  if self.path then
    self.drafts[name] = self.drafts[name] or files.draft(self:place(name))
    self.drafts[name]:write(...)
  end
end

---@return foschia.Journal
function Run:journal()
  return journal.open(self.claim and self.claim:journal())
end

---@param name string
---@return foschia.Run run in a folder within this one's
function Run:within(name)
  return new(self.path and ("%s/%s"):format(self.path, name))
end

---Makes the files appear that were appended to.
function Run:finish()
  for _, name in ipairs(lists.sorted_keys(self.drafts)) do
    self.drafts[name]:finish()
  end
end

---Finishes with the summary and the record. The findings come from memory, so they need no folder.
---@param record table for run.json
---@param held table<string, table> the tables that findings read, by name
---@param test foschia.Run? concluded: the same models on another cohort
---@return string summary
---@return foschia.Findings
function Run:conclude(record, held, test)
  self:finish()
  -- Reports are a quarter of the library, and a run that writes only maps or masks has none.
  local results, summary = require "foschia.report.folder", require "foschia.report.summary"
  self.results = results.of_run(self.path, record, held, test and test.results)
  local found = require("foschia.report.findings").of(self.results)
  local text = summary.of(found)
  found.messages =
    lists.filter(progress.held(), function(message) return not text:find(message, 1, true) end)
  text = found.messages[1] and summary.of(found) or text
  self:write("summary.txt", text)
  if self.path then
    self:write("run.json", native.json_encode(record, true) .. "\n")
  end
  return text, found
end

---Makes its report, or makes it again. The results are whole by now, so a failure only warns.
function Run:report()
  if self.path then
    local is_written, problem =
      pcall(require("foschia.report.report").write, self.path, nil, self.results)
    if not is_written then
      progress.say("The results are whole, but their report failed: %s", words.one_line(problem))
    end
  end
end

---Marks a study as done, so that the same command finds `value` and repeats nothing.
---@param value table plain data
function Run:mark_done(value)
  if self.claim then
    self.claim:finish(value)
  end
end

---@param out string|boolean|nil a folder; true for a new one under runs/; otherwise none
---@param label string starts the name of such a new one
---@param invocation foschia.Invocation?
---@param identity (fun(): foschia.Identity)? of a study, which can carry on in its own folder
---@return foschia.Run
function runs.open(out, label, invocation, identity)
  if not out then
    return new()
  end
  local claim = folder.claim(out, label, invocation or {}, identity and identity())
  return new(claim.path, claim)
end

---For adding to a run that is finished.
---@param path string?
---@return foschia.Run
function runs.reopen(path)
  return new(path)
end

return runs

-- Shows a study on one screen: what it says on the way, its findings, and where its report is.
local alignment = require "foschia.base.alignment"
local files = require "foschia.base.files"
local listener = require "foschia.cli.listener"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local progress = require "foschia.base.progress"
local screen = require "foschia.report.screen"
local settings = require "foschia.base.settings"
local shell = require "foschia.base.shell"
local terminal = require "foschia.cli.terminal"

local results = { LINES = 40 }

---The findings are the same from run to run unless more lines than these were said before them.
local USUALLY_SAID = 3

---Calls a verb that ends in `results.show`. If it fails, its warnings may tell why.
---@param verb function
---@param ... any
---@return any ...
function results.await(verb, ...)
  if settings.is_verbose then
    return verb(...)
  end
  local before = progress.listener
  listener.reset()
  progress.listen "foschia.cli.listener"
  local returned = table.pack(pcall(verb, ...))
  progress.listen(before)
  terminal.clear()
  if not returned[1] then
    results.say_warnings()
    error(returned[2], 0)
  end
  return table.unpack(returned, 2, returned.n)
end

---For a study whose findings are not shown.
---@param notes string[]? on its data
function results.say_warnings(notes)
  for _, note in ipairs(lists.distinct(lists.join(notes, listener.held()))) do
    terminal.say(note)
  end
  listener.reset()
  terminal.turn_page()
end

---A path that is too long for a line goes on several, as a shell reads them.
---@param lead string
---@param path string
---@param columns integer
---@return string[] lines
local function path_lines(lead, path, columns)
  local whole = ("%s %s"):format(lead, shell.quoted(path))
  if alignment.size(whole) <= columns or not utf8.len(path) then
    return { whole }
  end
  local lines = { lead }
  while path ~= "" do
    local most = columns
    local head, rest
    repeat
      head, rest = alignment.split(path, most)
      most = most - 1
    until alignment.size(shell.quoted(head)) < columns
    lines[#lines + 1], path = shell.quoted(head) .. (rest ~= "" and "\\" or ""), rest
  end
  return lines
end

---@param brief foschia.Brief
---@return string? tip on the first rule's first feature, if that has a meaning to look up
local function tip_for(brief)
  local feature = brief.has_images and brief.model
    and (brief.model.items[1] or ""):match "^R1 IF (%S+) is "
  return feature and require("foschia.explain.glossary").find(feature)[1]
    and ("To look up a feature: `foschia help %s`"):format(shell.quoted(feature)) or nil
end

---@class foschia.Shown
---@field brief foschia.Brief
---@field summary string
---@field folder string?
---@field beside string? a clause on what else the folder holds
---@field lines integer? to take, if not a whole screen
---@field is_addition boolean? to a study that was just shown, so it needs no closing

---@param shown foschia.Shown
function results.show(shown)
  local columns, folder = terminal.columns(io.stdout), shown.folder
  local report = (folder or "") .. "/report.html"
  local where = folder and (files.mode(report) and path_lines("The report is", report, columns)
    or path_lines("The results are in", folder, columns)) or {}
  -- Some were told after the summary was written.
  local late = lists.filter(listener.held(), function(text)
    return not shown.summary:find(text, 1, true)
  end)
  if settings.is_verbose then
    terminal.print(shown.summary)
  else
    shown.brief.notes = lists.distinct(lists.join(late, shown.brief.notes))
    local said = math.max(native.count_lines(0), shown.is_addition and 0 or USUALLY_SAID)
    terminal.print(screen.text(shown.brief, { columns = columns,
      lines = (shown.lines or results.LINES) - said - #where,
      tip = tip_for(shown.brief), rest = folder and "summary.txt" or "what --verbose prints" },
        shown.is_addition and {} or {
      (folder and "The rest is in summary.txt" or "Nothing was saved; --verbose prints the rest")
        .. (shown.beside and ", " .. shown.beside or "") .. ". For research, not for diagnosis.",
    }))
  end
  if where[1] then
    terminal.say(table.concat(where, "\n"))
  end
  listener.reset()
  terminal.turn_page()
end

return results

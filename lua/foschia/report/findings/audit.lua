-- What an audit found, from audit.json.
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local tables = require "foschia.report.tables"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

---@param audit table
---@return string[] sentences
local function answer(audit)
  local leaks = #query.where(audit.findings, "kind", "leak")
  local shortcuts = #lists.filter(audit.shortcuts and audit.shortcuts.clues or {},
    verdicts.is_shortcut)
  local faults = lists.join(leaks > 0 and { leaks > 1 and "leaks" or "a leak" },
    query.where(audit.findings, "kind", "conflict")[1] and { "copies whose classes conflict" },
    shortcuts > 0 and { words.counted(shortcuts, "shortcut") .. " to the class" })
  local finds, meaning = words.listed(faults), "Test scores on this data can mislead."
  if not faults[1] then
    finds = audit.shortcuts and "no leak, conflict or shortcut" or "no leak or conflict"
    meaning = "That does not show that the data is free of them."
  end
  return { ("In the %s of %s, the audit finds %s."):format(words.counted(audit.images, "image"),
    audit.name, finds), meaning }
end

---@param audit table
---@return foschia.FoundTable
local function shortcuts(audit)
  local measured, is_sampled = audit.shortcuts, audit.shortcuts.images < audit.images
  return { name = "shortcuts", header = { "Clue", "Accuracy", "Gain", "Verdict" },
    caption = "Shortcuts: cross-validated accuracy without seeing the tumour"
      .. (is_sampled and (", on %d of the images"):format(measured.images) or ""),
    note = ("A forest tried to learn the class from each clue alone. Its gain, with a 95%% "
      .. "interval, is over the commonest class, which scores %.3f."):format(measured.floor),
    rows = lists.map(measured.clues, function(clue)
      return { clue.name, tables.number(clue.accuracy),
        tables.interval { difference = clue.gain or (0 / 0), low = clue.low, high = clue.high },
        verdicts.is_shortcut(clue) and "SHORTCUT" or "no detectable gain" }
    end) }
end

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  local audit = run:json "audit.json" --[[@as table]]
  found.title, found.headline[1] = "audit of " .. audit.name, answer(audit)
  found.data[1] = { name = audit.name, notes = audit.notes,
    text = ("%s%s."):format(lists.counted(audit.images, "image"),
      audit.unreadable > 0 and (", of which %d cannot be read"):format(audit.unreadable) or "") }
  -- The reason is a message about the data, so like an example it may name a case.
  found.checks = lists.join(audit.findings, not audit.shortcuts and {
    { kind = "unknown", text = "Shortcuts: not measured.", examples = { audit.why_unmeasured } } })
  found.topics.shortcuts = { audit.shortcuts and shortcuts(audit) }
end

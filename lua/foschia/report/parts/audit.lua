-- An audit's findings: a folder from `foschia audit`, or a study's subfolder audit/.
local charts = require "foschia.report.charts"
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local script = require "foschia.report.script"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local STYLES = { leak = "alarm", conflict = "alarm", unknown = "caution" }

---@param clue table
---@return boolean
local function is_shortcut(clue)
  return (clue.low or 0) > 0
end

---@param found foschia.RunFolder
---@param audit table audit.json
---@param page foschia.Page
local function answer(found, audit, page)
  ---@param kind string
  ---@return integer
  local function count(kind)
    return #lists.filter(audit.findings, function(finding) return finding.kind == kind end)
  end
  local shortcuts = #lists.filter(audit.shortcuts and audit.shortcuts.clues or {}, is_shortcut)
  local faults = lists.join(count "leak" > 0 and { count "leak" > 1 and "leaks" or "a leak" },
    count "conflict" > 0 and { "copies whose classes conflict" },
    shortcuts > 0 and { words.counted(shortcuts, "shortcut") .. " to the class" })
  page.title = "audit of " .. audit.name
  page.answer = ("In the %s of %s, the audit finds %s."):format(
    words.counted(audit.images, "image"), audit.name, faults[1] and words.listed(faults)
      or audit.shortcuts and "no leak, conflict or shortcut" or "no leak or conflict")
  local leaks = lists.filter(audit.findings, function(finding) return finding.kind == "leak" end)
  page.context = lists.join(lists.map(leaks, function(finding)
    return words.capitalised((finding.text:gsub("^LEAK: ", ""):gsub(":$", ".")))
  end), { faults[1] and "Test scores on this data can mislead."
    or "That does not show that the data is free of them." }, found:shown_notes(audit.notes))
  if (audit.unreadable or 0) > 0 then
    page:caveat("caution", "Not all was read.",
      ("The audit lacks %s."):format(words.counted(audit.unreadable, "unreadable image")))
  end
end

---@param summary string
---@param page foschia.Page
local function add_caveats(summary, page)
  if summary:find "\nSYNTHETIC DATA" then
    page:caveat("caution", "Synthetic data.", "These findings say nothing about real patients.")
  end
  if summary:find "\nPatients: unknown" then
    page:caveat("caution", "Patients unknown.",
      "Other slices of a test patient may be in training, and no audit can see that.")
  end
end

---@param shortcuts table
---@param page foschia.Page
local function add_shortcuts(shortcuts, page)
  local items = lists.map(shortcuts.clues, function(clue)
    return { name = words.capitalised(clue.name),
      colour = is_shortcut(clue) and charts.NOTABLE or script.MUTED,
      row = { difference = clue.gain or (0 / 0), low = clue.low, high = clue.high } }
  end)
  page:heading "Shortcuts"
  page:say("A forest tried to learn the class from each clue alone, without seeing the tumour. "
    .. "Always guessing the commonest class scores %s.", words.percent(shortcuts.floor))
  page:figure { name = "shortcuts",
    panels = { items[1] and charts.intervals("Gain in accuracy", items) },
    caption = "Each clue's gain over the commonest class, with its 95% interval. One that lies "
      .. "above 0 is a shortcut, and is orange." }
  page:table { name = "shortcuts", header = { "Clue", "Accuracy", "Gain", "Verdict" },
    caption = "Cross-validated accuracy from each clue, and its gain with a 95% interval.",
    rows = lists.map(shortcuts.clues, function(clue, index)
      return { items[index].name, tables.number(clue.accuracy), tables.interval(items[index].row),
        is_shortcut(clue) and "shortcut" or "no detectable gain" }
    end) }
end

---A finding that has examples ends in a colon.
---@param text string
---@return string
local function without_examples(text)
  return (text:gsub(":$", "; summary.txt names some."))
end

---Its summary has notes in the first paragraph, and examples indented among the findings.
---@param found foschia.RunFolder
---@param summary string
---@param page foschia.Page
local function add_first_release(found, summary, page)
  local opening, notes, findings, rest = summary:match "^([^\n]*)(.-)\n\n(.-)(\nShortcuts.*)$"
  local lines = { opening }
  for note in (notes or ""):gmatch "[^\n]+" do
    lines[#lines + 1] = found:shown_notes { note }[1]
  end
  for finding in ("\n" .. (findings or "")):gmatch "\n(%S[^\n]*)" do
    lines[#lines + 1] = without_examples(finding)
  end
  local text = table.concat(lines, "\n") .. "\n" .. (rest or "")
  page:add(html.format("<pre>%s</pre>", html.trusted((text:gsub("[^\n]+", html.source)))))
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local found = run:has "duplicates.csv" and run or run:within "audit"
  if not found then
    return
  end
  local audit, summary = found:json "audit.json", found:text "summary.txt" or ""
  add_caveats(found == run and summary or "", page)
  page:section "Audit"
  if not audit then -- the first release wrote its findings only as text
    page.title = page.title or "audit"
    page.answer = page.answer
      or ("The audit finds %s of near-duplicates; its other findings follow.")
      :format(words.counted(#found:rows "duplicates", "pair"))
    add_first_release(found, summary, page)
    return
  elseif not page.answer then
    answer(found, audit, page)
  end
  page:add(html.format('<ul class="findings">%s</ul>', lists.map(audit.findings, function(finding)
    return html.format('<li class="caveat %s">%s</li>\n', STYLES[finding.kind] or "clear",
      without_examples(finding.text))
  end)))
  if audit.shortcuts then
    add_shortcuts(audit.shortcuts, page)
  end
end

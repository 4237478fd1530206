-- An audit's findings: a folder from `foschia audit`, or a study's subfolder audit/.
local charts = require "foschia.report.charts"
local findings = require "foschia.report.findings"
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

local STYLES = { leak = "alarm", conflict = "alarm", unknown = "caution" }

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
local function add_to_top(run, page, found)
  local leaks = query.where(found.checks, "kind", "leak")
  page.context[1] = lists.join(lists.map(leaks, function(check)
    return words.capitalised((check.text:gsub("^LEAK: ", ""):gsub(":$", ".")))
  end), { found.headline[1][2] }, run:shown_notes(found.data[1].notes))
  if run.datasets[1].patients == "unknown" then
    page:caveat("caution", "Patients unknown.",
      "Other slices of a test patient may be in training, and no audit can see that.")
  end
  local unreadable = run:json "audit.json".unreadable
  if unreadable > 0 then
    page:caveat("caution", "Not all was read.",
      ("The audit lacks %s."):format(words.counted(unreadable, "unreadable image")))
  end
end

---@param clues table[]
---@param page foschia.Page
local function draw_shortcuts(clues, page)
  local items = lists.map(clues, function(clue)
    return charts.difference(words.capitalised(clue.name),
      { difference = clue.gain or (0 / 0), low = clue.low, high = clue.high },
      verdicts.is_shortcut(clue))
  end)
  page:heading "Shortcuts"
  page:figure { name = "shortcuts", panels = { charts.intervals("Gain in accuracy", items) },
    caption = "Each clue's gain over the commonest class, with its 95% interval. One that lies "
      .. "above 0 is a shortcut, and has a filled orange mark." }
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
return function(run, page, found)
  if run.record.verb == "audit" then
    add_to_top(run, page, found)
  else
    local audit = run:within "audit"
    if not audit then
      return
    end
    run, found = audit, findings.of(audit)
  end
  page:section "Audit"
  page:add(html.format('<ul class="findings">%s</ul>', lists.map(found.checks, function(check)
    -- One that has examples ends in a colon.
    return html.format('<li class="caveat %s">%s</li>\n', STYLES[check.kind] or "clear",
      (check.text:gsub(":$", "; summary.txt names some.")))
  end)))
  if found.topics.shortcuts[1] then
    draw_shortcuts(run:json "audit.json".shortcuts.clues, page)
    page:show(found.topics.shortcuts)
  end
end

-- What a run found, as plain data, from its record and its tables alone. summary.lua renders it as
-- text, brief.lua picks what a terminal shows, and the parts of a report put it on a page. The
-- run's outcome lists the files of findings/ that add to it.
local lists = require "foschia.base.lists"

---@class foschia.Caveat
---@field kind "alarm"|"caution"|"note" an alarm comes even before the answer
---@field title string
---@field text string
---@field banner string? opens a summary in place of the title, where there is no colour to warn by

---@class foschia.Highlight
---@field name string
---@field value string
---@field detail string

---@class foschia.FoundTable: foschia.ReportTable
---@field note string? sentences that follow its caption, which has no full stop
---@field metric_column integer? the one that names metrics as the run's files do; 0 for the header
---@field is_detail boolean? too much for a summary
---@field folded string? the title under which a page folds it away

---@alias foschia.FoundLines { caption: string?, lines: string, model: string? }

---A paragraph, a table, or lines under a caption that are shown as they are.
---@alias foschia.Finding string|foschia.FoundTable|foschia.FoundLines

---Only `data`, `overlap` and `checks` may name cases.
---@class foschia.Findings
---@field title string
---@field caveats foschia.Caveat[]
---@field data { name: string, text: string, notes: string[]?, has_images: boolean? }[]
---@field overlap string[] notes on whether the test cases are new to the model
---@field design string? a sentence on the trials
---@field headline string[][] paragraphs of sentences, of which the first answers the run's question
---@field overview foschia.Overview?
---@field warnings string[] that stand among the topics, and that a brief must not lose
---@field messages string[]? warnings that were given while it ran, and that no note holds
---@field highlights foschia.Highlight[]
---@field checks foschia.AuditFinding[] an audit's
---@field topics table<string, foschia.Finding[]>
---@field test foschia.Findings? on another cohort

local findings = {}

---@param run foschia.RunFolder
---@return foschia.Findings
function findings.of(run)
  return run:once("findings", function()
    local found = { caveats = {}, data = {}, overlap = run.record.overlap or {}, headline = {},
      highlights = {}, warnings = {}, checks = {}, topics = {} }
    for _, name in ipairs(lists.join({ "caveats" }, run.outcome.findings,
      run.phrases and { "overview" }, run.record.perturbations and { "perturbations" })) do
      require("foschia.report.findings." .. name)(run, found)
    end
    found.test = run.test and findings.of(run.test)
    return found
  end)
end

return findings

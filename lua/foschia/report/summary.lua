-- Findings as text: all of them, kept as summary.txt. Unlike a report, it may name cases.
local alignment = require "foschia.base.alignment"
local lists = require "foschia.base.lists"
local words = require "foschia.base.words"

local summary = {}

local TOPICS = { "costs", "performance", "complexity", "scores", "risk_groups", "sets", "ranks",
  "differences", "perturbations", "patient_scores", "patient_sets", "patient_differences", "sites",
  "segmenters", "tuning", "examples", "shortcuts" }
local TEST = "ANOTHER COHORT, scored once by each model as it was fitted on all the rows above\n"
local CLOSING = "For research, not for diagnosis.\n"

---@param lines string[]
---@return string[] paragraph none without lines
local function paragraph(lines)
  return { lines[1] and table.concat(lines, "\n") .. "\n" }
end

---Scripts read a summary's numbers, so they have a plain minus.
---@param text string
---@return string
function summary.plain_minus(text)
  return (text:gsub("−(%d)", "-%1"))
end

---@param cell string|foschia.NumberCell
---@return string
function summary.cell_text(cell)
  if type(cell) == "string" then
    return cell
  elseif cell.text == words.UNDEFINED then
    return "-"
  end
  return summary.plain_minus(table.concat({ cell.text, cell.aside }, " "))
end

---@param finding foschia.Finding
---@return string[] section none for what has nothing to show
local function section(finding)
  if type(finding) == "string" then
    return { finding .. "\n" }
  elseif finding.lines then
    return { finding.caption .. "\n\n" .. finding.lines }
  elseif finding.is_detail or not finding.rows[1] then
    return {}
  end
  local rows = lists.map(finding.rows, function(row) return lists.map(row, summary.cell_text) end)
  return lists.join(
    { finding.caption .. "\n\n" .. alignment.columns(lists.join({ finding.header }, rows)) },
    paragraph { finding.note })
end

---@param all foschia.Finding[]?
---@return string[]
function summary.sections(all)
  return lists.join(table.unpack(lists.map(all or {}, section)))
end

---What a reader must know before any number.
---@param found foschia.Findings
---@return string[]
local function opening(found)
  local first, last = {}, {}
  for _, caveat in ipairs(found.caveats) do
    table.insert(caveat.banner and first or last,
      (caveat.banner or caveat.title) .. " " .. caveat.text)
  end
  for _, data in ipairs(found.data) do
    first = lists.join(first, { data.name .. ": " .. data.text }, data.notes)
  end
  return paragraph(lists.join(first, found.overlap, found.messages, { found.design }, last))
end

---@param found foschia.Findings
---@return string[]
local function sections_of(found)
  local all = lists.join(opening(found),
    paragraph(lists.map(lists.join(table.unpack(found.headline)), summary.plain_minus)),
    lists.map(found.checks, function(check)
      return table.concat(lists.join({ check.text }, check.examples), "\n  ") .. "\n"
    end))
  for _, topic in ipairs(TOPICS) do
    all = lists.join(all, summary.sections(found.topics[topic]))
  end
  return lists.join(all, found.test and lists.join({ TEST }, sections_of(found.test)))
end

---@param sections string[]
---@return string
function summary.text(sections)
  return table.concat(lists.join(sections, { CLOSING }), "\n")
end

---@param found foschia.Findings
---@return string
function summary.of(found)
  return summary.text(sections_of(found))
end

return summary

-- The part of a run's findings that comes before all else, as plain text that a finished run keeps.
-- screen.lua fits it to a terminal.
local lists = require "foschia.base.lists"
local summary = require "foschia.report.summary"
local words = require "foschia.base.words"

local brief = {}

---@class foschia.Brief
---@field answer string[] paragraphs
---@field about string? the data and the design
---@field has_images boolean? so that its features are an extractor's
---@field warnings { title: string, text: string }[] the gravest first
---@field notes string[] on the data
---@field overview foschia.Overview?
---@field model { caption: string, items: string[], noun: string }? its rules, or else its lines

local GRAVITY = { "alarm", "caution", "note" }

---@param lines string as a learner describes its model
---@return string[] rules each on one line, with only the first of its statistics
local function rules_in(lines)
  local rules, is_open = {}, false
  for line in lines:gmatch "([^\n]*)\n?" do
    if line:find "^R%d+ +%u" then
      rules[#rules + 1], is_open = line, true
    elseif is_open and line:find "^ +%S" then
      rules[#rules] = rules[#rules] .. " " .. line:match "%S.*"
    else
      is_open = false
    end
  end
  return lists.map(rules, function(rule)
    local label, rest = rule:match "^(%S+) +(.*)$"
    rest = rest:gsub("  %(([^,()]*),[^()]*%)$", " (%1)"):gsub("  +", " ")
    return label .. " " .. rest
  end)
end

---The best model that has rules, or else the best.
---@param found foschia.Findings
---@return table?
local function model_of(found)
  local examples, place = lists.join(found.topics.examples), {}
  for position, row in ipairs(found.overview and found.overview.rows or {}) do
    place[row[1]] = position
  end
  local order = lists.positions(examples)
  table.sort(examples, function(a, b)
    return (place[a.model] or #examples + order[a]) < (place[b.model] or #examples + order[b])
  end)
  for _, example in ipairs(examples) do
    local rules = rules_in(example.lines)
    if rules[1] then
      return { caption = "Rules of the model " .. example.caption, items = rules, noun = "rule" }
    end
  end
  return examples[1] and { caption = examples[1].caption, noun = "line",
    items = lists.matches(examples[1].lines, "[^\n]+") }
end

---@param shown foschia.FoundTable?
---@param noun string what a row is
---@return foschia.Overview?
function brief.overview(shown, noun)
  return shown and { noun = noun, header = shown.header,
    legend = table.concat({ shown.caption .. ".", shown.note }, " "),
    rows = lists.map(shown.rows, function(row) return lists.map(row, summary.cell_text) end) }
end

---@param found foschia.Findings
---@return string?
local function about(found)
  local first = found.data[1]
  return first and table.concat(lists.join({ found.data[2]
    and words.counted(#found.data, "data set") .. "." or first.name .. ": " .. first.text },
    { found.design }), " ")
end

---@param all foschia.Findings[] of a study and of its other cohort
---@return { title: string, text: string }[]
local function warnings_of(all)
  local warnings, is_told = {}, {}
  for _, kind in ipairs(GRAVITY) do
    for _, found in ipairs(all) do
      for _, caveat in ipairs(found.caveats) do
        if caveat.kind == kind and not is_told[caveat.title] then
          warnings[#warnings + 1] = { title = caveat.banner or caveat.title, text = caveat.text }
        end
      end
      for _, warning in ipairs(kind == "caution" and found.warnings or {}) do
        warnings[#warnings + 1] = { title = "", text = warning }
      end
      for _, caveat in ipairs(found.caveats) do
        is_told[caveat.title] = is_told[caveat.title] or caveat.kind == kind
      end
    end
  end
  return warnings
end

---@param found foschia.Findings
---@return string[]
local function notes_of(found)
  local notes = lists.join(found.overlap)
  for _, data in ipairs(found.data) do
    for _, note in ipairs(data.notes or {}) do
      notes[#notes + 1] = (found.data[2] and data.name .. ": " or "") .. note
    end
  end
  return notes
end

---@param found foschia.Findings
---@return foschia.Brief
function brief.of(found)
  local answer = lists.map(found.headline, function(said) return table.concat(said, " ") end)
  if found.test then
    table.insert(answer, 2, ("ANOTHER COHORT, %s: %s %s"):format(found.test.data[1].name,
      found.test.data[1].text, table.concat(found.test.headline[1], " ")))
  end
  local warnings = warnings_of { found, found.test }
  local checked = {}
  for _, check in ipairs(found.checks) do
    if check.kind == "leak" or check.kind == "conflict" then
      warnings[#warnings + 1] = { title = check.text:gsub(":$", "."), text = "" }
    else
      checked[#checked + 1] = table.concat(lists.join({ check.text }, check.examples), " ")
    end
  end
  return {
    answer = lists.filter(answer, function(paragraph) return paragraph ~= "" end),
    about = about(found),
    has_images = (found.data[1] or {}).has_images,
    warnings = warnings,
    notes = lists.distinct(lists.join(checked, notes_of(found),
      found.test and notes_of(found.test), found.messages)),
    overview = found.overview
      or brief.overview((found.topics.shortcuts or {})[1] --[[@as foschia.FoundTable?]], "clue"),
    model = model_of(found),
  }
end

return brief

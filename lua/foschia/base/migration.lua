-- Brings what an earlier release stored up to today's layout, as it is read. The files stay as they
-- are, and no other module knows of an earlier layout. What a release never measured, such as the
-- baselines, stays absent, as does any table without rows.
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local migration = { MODEL_VERSION = 3, RUN_VERSION = 1 }

---Up to 0.3.0, a record of training cases spelt its hashes in letters. Damaged ones become false.
---@param record any it is changed
---@return any record
function migration.seen(record)
  for _, field in ipairs(type(record) == "table" and { "patients", "images", "rows" } or {}) do
    if type(record[field]) == "string" then
      record[field] = native.concealed_from_letters(record[field]) or false
    end
  end
  if type(record) == "table" then
    migration.seen(record.in_rules)
  end
  return record
end

---@param model table a model file of any released version; it is changed
---@return table? seen the record of its training cases, which version 2 held inside
function migration.model(model)
  local first = type(model.stages) == "table" and model.stages[1]
  if model.format_version == 1 and type(first) == "table" and first.kind == "extractor" then
    -- Version 1 read only slices, in formats without a spacing.
    model.reading = model.reading or { dimensions = 2, has_spacing = false }
  end
  for _, stage in ipairs(type(model.stages) == "table" and model.stages or {}) do
    -- Up to 0.3.0, it measured only what an image showed, and had no parameter.
    if type(stage) == "table" and stage.kind == "extractor" and stage.plugin == "context"
      and type(stage.params) == "table" and stage.params.estimate == nil then
      stage.params.estimate = false
    end
  end
  local seen = migration.seen(model.seen)
  model.seen, model.outcome = nil, model.outcome or "classes"
  return seen
end

---A run folder, as it is read. A change to what `json` or `rows` returned lasts.
---@class foschia.StoredRun
---@field has fun(self: foschia.StoredRun, name: string): boolean
---@field text fun(self: foschia.StoredRun, name: string): string?
---@field json fun(self: foschia.StoredRun, name: string): table?
---@field rows fun(self: foschia.StoredRun, name: string): table[]
---@field once fun(self: foschia.StoredRun, name: string, make: fun(): any): any supplies a file

---The first release kept a recipe's note only in summary.txt, as the end of its first paragraph.
---@param summary string
---@return string?
local function note_in(summary)
  local rest = (summary:match "^(.-\n)\n" or ""):match "\n%d+ trials?, seed %d+[^\n]*\n(.*)" or ""
  return rest:gsub("^Patients unknown:[^\n]*\n[^\n]*\n", ""):match "%S.*%S"
end

---@param record table
---@param stored foschia.StoredRun
local function study(record, stored)
  record.outcome = "classes"
  if not record.verb then -- the first release
    record.verb = stored:has "model.json" and "fit" or "compare"
    record.note = note_in(stored:text "summary.txt" or "")
    for _, data in ipairs(record.datasets) do
      data.has_images = data.hashes.images ~= nil or data.synthetic
      data.flow = { { step = "Analysed", cases = data.rows } }
    end
  end
  for _, data in ipairs(record.datasets) do
    if #data.split.folds == 1 then
      local own = lists.filter(stored:rows "predictions", function(row)
        return not record.datasets[2] or row.dataset == data.name
      end)
      data.split.tested = #lists.distinct(lists.map(own, function(row) return row.id end))
    end
  end
end

---Segmentations had a record of their own, and a comparison of them called the pooled Dice `dice`.
---@param record table
---@param stored foschia.StoredRun
local function segmentation(record, stored)
  record.format, record.verb, record.outcome = "foschia-run", "segment", "masks"
  for _, row in ipairs(lists.join(stored:rows "estimates", stored:rows "comparison")) do
    if record.shown and row.metric == "dice" and record.models[row.model or row.first] then
      row.metric = "dice_pooled"
    end
  end
end

---The kind of an audit's finding, by how it starts. Any other is of the kind "none".
local KINDS = { ["^LEAK"] = "leak", ["^CONFLICT"] = "conflict",
  ["^Near%-duplicates: %d"] = "unknown", ["^Patients: unknown"] = "unknown" }

---The first release wrote an audit only as text: notes in the first paragraph, then the findings
---with their examples indented, and then a table of shortcuts.
---@param summary string
---@return table? audit as audit.json has it
local function audit_in(summary)
  local name, images, rest, notes, findings, shortcuts =
    summary:match "^([^\n]*): (%d+) images?([^\n]*)(.-)\n(\n.-)\nShortcuts: (.*)$"
  if not name then
    return nil
  end
  local audit = { name = name, images = tonumber(images), findings = {},
    notes = lists.matches((notes:gsub("^\nSYNTHETIC DATA%.", "")), "\n(%S[^\n]*)"),
    unreadable = tonumber(rest:match "%d+") or 0, synthetic = notes:find "^\nSYNTHETIC" ~= nil }
  for text in findings:gmatch "\n(%S[^\n]*)" do
    local finding = { kind = "none", text = text }
    for start, kind in pairs(KINDS) do
      finding.kind = text:find(start) and kind or finding.kind
    end
    table.insert(audit.findings, finding)
  end
  local floor = shortcuts:match "^cross%-validated[^\n]* scores (%d%.%d+)"
  audit.shortcuts = floor and { images = audit.images, floor = tonumber(floor), clues = {} }
  for clue, accuracy, gain, low, high in
    (floor and shortcuts or ""):gmatch "\n +(%S[^\n]-)  +(%d%.%d+) +(%S+) %((%S+) to (%S+)%)" do
    table.insert(audit.shortcuts.clues, { name = clue, accuracy = tonumber(accuracy),
      gain = tonumber(gain), low = tonumber(low), high = tonumber(high) })
  end
  return audit
end

---Audits had no run.json.
---@param stored foschia.StoredRun
---@return table? record
local function record_of_audit(stored)
  local audit = stored:json "audit.json"
    or stored:once("audit.json", function() return audit_in(stored:text "summary.txt" or "") end)
  if not audit then
    return nil
  end
  local unknown = lists.find(audit.findings, function(finding)
    return finding.text:find "^Patients: unknown"
  end)
  return { verb = "audit", datasets = { { name = audit.name, rows = audit.images,
    synthetic = audit.synthetic, patients = unknown and "unknown" or "known" } } }
end

---@param stored foschia.StoredRun of any released version
---@return table? record its run.json; nil if it holds no finished run
function migration.run(stored)
  local record = stored:json "run.json"
  if not record then
    return stored:has "duplicates.csv" and record_of_audit(stored) or nil
  elseif record.format == "foschia-segmentation" then
    segmentation(record, stored)
  elseif not record.outcome and record.fits then
    study(record, stored)
  end
  if record.noise then -- the only perturbation up to 0.3.0
    record.perturbations = lists.map(record.noise, function(level)
      return { name = ("noise_%g"):format(level),
        spec = { kind = "perturbation", plugin = "noise", params = { level = level } } }
    end)
  end
  return record
end

return migration

-- How far outlines stray from the true masks, and how many lesions that leaves out.
local estimates = require "foschia.report.estimates"
local hausdorff = require "foschia.outcome.masks.hausdorff"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local WANTED = { metric = hausdorff.METRIC }

---@param value number
---@return string
local function length(value)
  return words.number("%.1f", value)
end

---@param row table of estimates.csv
---@param is_mixed boolean whether there is another unit
---@return string[] sentences
local function about(row, is_mixed)
  local which = is_mixed
    and (row.unit == "mm" and " of images with a spacing" or " of images without a spacing") or ""
  local missed = ("Lesions missed altogether, with no outline: %s of %s%s."):format(
    words.whole(row.missed), words.counted(row.lesions, "case"), which:gsub("^ of images", ""))
  if not words.is_defined(row.mean) then
    return { missed, "So they have no Hausdorff distance." }
  end
  local interval = words.interval(row, length)
  return {
    ("Mean 95%% Hausdorff distance (HD95)%s: %s %s%s."):format(which, length(row.mean), row.unit,
      interval ~= "" and ("%s, over %d patients)"):format(interval:sub(1, -2), row.patients) or ""),
    missed .. (row.missed > 0 and " HD95 leaves those out, so read the two together." or ""),
  }
end

---@param row table of estimates.csv
---@return foschia.Highlight
local function highlight(row)
  return { name = "Mean HD95", value = length(row.mean) .. " " .. row.unit,
    detail = table.concat(lists.join(
      words.is_defined(row.low) and { words.interval(row, length):sub(3, -2) },
      { ("%s of %s missed"):format(words.whole(row.missed), words.whole(row.lesions)) }), "; ") }
end

---@param run foschia.RunFolder
---@param rows table[] of estimates.csv, in one unit
---@return foschia.Finding[]
local function segmenters(run, rows)
  local unit = rows[1].unit
  return {
    { name = "hd95 " .. unit, header = { "Model", "HD95", "Patients", "Lesions missed" },
      caption = ("95%% Hausdorff distance in %s, with 95%% intervals; lower is better")
        :format(unit),
      note = ("It leaves out the lesions that a segmenter missed, of %s with one."):format(
        words.counted(rows[1].lesions, "case")),
      rows = lists.map(rows, function(row)
        return { row.model, tables.interval(row), tables.count(row.patients),
          tables.count(row.missed) }
      end) },
    estimates.differences("hd95 differences " .. unit,
      ("Differences in HD95 in %s, on the cases that both outlined (95%% intervals)"):format(unit),
      query.where(run:differences("comparison", WANTED), "unit", unit), true),
  }
end

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  local all = run:rows("estimates", WANTED)
  local compared = query.where(all, "model", run.record.shown)
  local own, said = compared[1] and compared or all, {}
  for _, row in ipairs(own) do
    said = lists.join(said, about(row, own[2] ~= nil))
    found.highlights[#found.highlights + 1] = words.is_defined(row.mean) and highlight(row) or nil
  end
  if lists.find(own, function(row) return words.is_defined(row.mean) end) then
    table.insert(said, "Lower is better: 95% of the points on either edge lie within HD95 of the "
      .. "other edge.")
  end
  found.headline[#found.headline + 1] = said[1] and said
  for _, rows in ipairs(compared[1] and query.grouped_by(all, "unit") or {}) do
    found.topics.segmenters = lists.join(found.topics.segmenters, segmenters(run, rows))
  end
end

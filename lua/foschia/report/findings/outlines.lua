-- How well outlines match the true masks, and how segmenters compare.
local estimates = require "foschia.report.estimates"
local lists = require "foschia.base.lists"
local masks = require "foschia.outcome.masks"
local query = require "foschia.base.query"
local sample = require "foschia.statistics.sample"
local tables = require "foschia.report.tables"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

local POOLED = { metric = "dice_pooled" }
local POOR_DICE = 0.5
local BANDS = { { least = 0.8, name = "0.8 or more" }, { least = POOR_DICE, name = "0.5 to 0.8" },
  { least = 0, name = "below 0.5" } }

local decimal = words.decimal

---@param run foschia.RunFolder
---@param scores number[] of the cases, in order
---@return string sentence
---@return table estimate
local function mean_dice(run, scores)
  local all, patients = run:rows("estimates", { metric = "dice" }), run.datasets[1].with_lesion
  local own = query.where(all, "model", run.record.shown)[1] or all[1]
  if not own then
    local mean = sample.mean(scores)
    return ("Mean Dice over the cases: %s."):format(decimal(mean)), { mean = mean }
  end
  local interval = words.interval(own, decimal)
  if patients and interval ~= "" then
    interval = ("%s, over %d patients)"):format(interval:sub(1, -2), patients)
  end
  return ("Mean Dice where there is a lesion: %s%s."):format(decimal(own.mean), interval), own
end

---@param run foschia.RunFolder
---@return foschia.Finding[]
local function segmenters(run)
  local means, patients = run:rows("estimates", POOLED), run.datasets[1].with_lesion
  if not means[1] then
    return { "The segmenters are not scored: that needs true masks of two patients or more." }
  end
  return {
    estimates.pivot(means, "model", "metric", { name = "dice",
      caption = "Dice pooled over all of a patient's slices, with 95% intervals"
        .. (patients and (" over %d patients"):format(patients) or "") }),
    estimates.differences("dice differences", "Differences in pooled Dice (95% intervals)",
      run:differences("comparison", POOLED)),
  }
end

---@param scores number[] of the cases
---@return foschia.Overview
local function by_quality(scores)
  return { noun = "band", header = { "Dice of the outline", "Cases", "Share" },
    rows = lists.map(BANDS, function(band, position)
      local above = BANDS[position - 1] and BANDS[position - 1].least or math.huge
      local count =
        #lists.filter(scores, function(dice) return dice >= band.least and dice < above end)
      return { band.name, words.whole(count), words.percent(count / #scores) }
    end) }
end

---@param run foschia.RunFolder
---@return foschia.Overview?
local function overview(run)
  local means, compared = verdicts.by_mean(run:rows("estimates", POOLED)),
    run:differences("comparison", POOLED)
  return means[1] and { noun = "segmenter",
    header = { "Segmenter", "Pooled Dice (95% interval)", "Against the first" },
    rows = lists.map(means, function(row)
      local pair, cell = verdicts.between(compared, means[1].model, row.model), tables.interval(row)
      return { row.model, table.concat({ cell.text, cell.aside }, " "),
        pair and estimates.verdict(pair) or "" }
    end) }
end

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  local data, rows = run.datasets[1], run:rows "segmentation"
  local outlined = #lists.filter(rows, function(row) return row.area > 0 end)
  found.data[1] = { name = data.name, notes = data.notes,
    text = ("%d of %s outlined; %s."):format(outlined, lists.counted(#rows, "case"),
    data.hinted == 0 and "no seed or box was used" or data.hinted .. " had a seed or a box") }
  if #rows < data.rows then
    table.insert(found.caveats, { kind = "alarm", title = "Not all was segmented.",
      text = ("%s of %s failed, and no figure here counts them."):format(
        words.whole(data.rows - #rows), words.counted(data.rows, "case")) })
  end
  found.topics.segmenters = run.record.shown and segmenters(run)
  found.overview = run.record.shown and overview(run)
  found.highlights = { { name = "Outlined", value = words.whole(outlined),
    detail = "of " .. words.counted(#rows, "case") } }
  local scores = query.column(lists.filter(rows, masks.is_scored), "dice")
  local said = { data.split and not data.split.folds[1]
    and "No case was left out of training, so no outline is scored."
    or "No true mask of a lesion scores the outlines." }
  if scores[1] then
    table.sort(scores)
    local sentence, estimate = mean_dice(run, scores)
    local poor = #lists.filter(scores, function(score) return score < POOR_DICE end)
    said = { sentence, "Dice is 1 for a perfect outline, and 0 for one that misses." }
    found.overview = found.overview or by_quality(scores)
    found.highlights = lists.join({
      { name = "Mean Dice", value = decimal(estimate.mean),
        detail = words.interval(estimate, decimal):sub(3, -2) },
      { name = "Median Dice",
        detail = ("of the %s with a lesion or an outline"):format(words.counted(#scores, "case")),
        value = decimal((scores[(#scores + 1) // 2] + scores[#scores // 2 + 1]) / 2) },
      { name = "Dice below " .. POOR_DICE, value = words.percent(poor / #scores),
        detail = words.counted(poor, "case") },
    }, found.highlights)
  end
  said[#said + 1] = data.without_lesion and ("Outlined where the true mask is empty: %d of %d.")
    :format(data.without_lesion.outlined, data.without_lesion.cases)
  if (run.record.indexed or #rows) < #rows then
    said[#said + 1] = "index.csv leaves out the cases in which nothing was outlined."
  end
  found.headline[1] = said
end

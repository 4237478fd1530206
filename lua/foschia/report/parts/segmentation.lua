-- Outlines: how well they match the true masks, and a sample of them. They are the whole of a
-- folder from `foschia segment`, or the subfolder segmentation/ of a study.
local charts = require "foschia.report.charts"
local estimates = require "foschia.report.estimates"
local folder = require "foschia.report.folder"
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local sample = require "foschia.statistics.sample"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

local BINS = 10
local MOST_OVERLAYS, MOST_BYTES = 12, 3 << 20
local POOLED = { metric = "dice_pooled" }
local BY_PATIENT = "Mean of each patient's Dice, pooled over all their images, with 95% intervals."
local PNG = "\x89PNG"

---@param value number
---@return string
local function dice(value)
  return words.number("%.3f", value)
end

---@param rows table[]
---@return foschia.Panel
local function histogram(rows)
  local counts = lists.map(lists.range(BINS), function() return 0 end)
  for _, row in ipairs(rows) do
    local bin = math.max(1, math.min(BINS, math.floor(row.dice * BINS) + 1))
    counts[bin] = counts[bin] + 1
  end
  return { title = rows[1].model or "Dice of each case", x = charts.shares "Dice", height = 170,
    y = charts.axis(lists.join({ 0 }, counts), "Cases", 1),
    traces = lists.map(counts, function(count, bin)
      return charts.box((bin - 0.95) / BINS, (bin - 0.05) / BINS, 0, count, charts.colour(1))
    end),
    summary = "Cases in each tenth of Dice, from 0 to 1: " .. table.concat(counts, ", ") }
end

---Only a PNG file right in overlays/ is embedded, whatever the table names.
---@param outlines foschia.RunFolder
---@param row table
---@return string?
local function overlay_of(outlines, row)
  local path = row.overlay or ("overlays/%s.png"):format(row.id)
  local bytes = path:find "^overlays/[^/]+%.png$" and outlines:text(path)
  return bytes and bytes:sub(1, #PNG) == PNG and bytes or nil
end

---Evenly spaced in order of Dice, or else of area, so that the sample flatters nothing.
---@param outlines foschia.RunFolder
---@param rows table[]
---@param column string
---@return foschia.Markup[]
local function overlays(outlines, rows, column)
  local ordered = lists.filter(rows, function(row)
    return row.model == rows[1].model and row.overlay ~= ""
  end)
  table.sort(ordered, function(a, b)
    return a[column] < b[column] or a[column] == b[column] and a.id < b.id
  end)
  for most = math.min(MOST_OVERLAYS, #ordered), 1, -1 do
    local picked, bytes = {}, 0
    for step = 0, most - 1 do
      local row = ordered[1 + step * (#ordered - 1) // math.max(1, most - 1)]
      local png = overlay_of(outlines, row)
      picked[#picked + 1], bytes = png and { row = row, png = png }, bytes + #(png or "")
    end
    if bytes <= MOST_BYTES then
      return lists.map(picked, function(one)
        return html.format('<figure><img src="%s" alt="The outline found in a case"><figcaption>'
          .. "<b>%s</b></figcaption></figure>\n", html.embedded_png(one.png),
          column == "dice" and "Dice " .. dice(one.row.dice)
            or "Area " .. words.whole(one.row.area))
      end)
    end
  end
  return {}
end

---@param rows table[]
---@param scored table[]
---@param best table? a row of estimates.csv
---@param page foschia.Page
local function answer(rows, scored, best, page)
  local scores = lists.map(scored, function(row) return row.dice end)
  local outlined = #lists.filter(rows, function(row) return row.area > 0 end)
  local found = ("A lesion was outlined in %s of %s"):format(words.whole(outlined),
    words.counted(#rows, "case"))
  page.highlights = { { name = "Outlined", value = words.whole(outlined),
    detail = "of " .. words.counted(#rows, "case") } }
  if not scores[1] then
    page.answer = found .. "; no true mask of a lesion scores the outlines."
    return
  end
  local unit = best and " where there is a lesion" or " over the cases"
  best = best or { mean = sample.mean(scores) }
  page.answer = ("The outlines match the true masks with a mean Dice of %s%s%s."):format(
    dice(best.mean), unit, words.interval(best, dice))
  page.context = { found .. ". Dice is 1 for a perfect outline, and 0 for one that misses." }
  table.sort(scores)
  local poor = #lists.filter(scores, function(score) return score < 0.5 end)
  page.highlights = lists.join({
    { name = "Mean Dice", value = dice(best.mean), detail = words.interval(best, dice):sub(3, -2) },
    { name = "Median Dice",
      detail = ("of the %s with a lesion or an outline"):format(words.counted(#scores, "case")),
      value = dice((scores[(#scores + 1) // 2] + scores[#scores // 2 + 1]) / 2) },
    { name = "Dice below 0.5", value = words.percent(poor / #scores),
      detail = words.counted(poor, "case") },
  }, page.highlights)
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local outlines = run:has "segmentation.csv" and run or run:within "segmentation"
  if not outlines then
    return
  end
  local rows, means = outlines:rows "segmentation", outlines:rows("estimates", POOLED)
  -- Where both masks are empty, Dice is 1 by convention and says nothing.
  local scored = lists.filter(rows, function(row)
    return words.is_defined(row.dice) and (row.area > 0 or row.dice < 1)
  end)
  if not page.answer then
    answer(rows, scored,
      verdicts.ordered(outlines:rows("estimates", { metric = "dice" }), "mean", 1)[1], page)
  end
  local lacking = (outlines.datasets[1] or { rows = #rows }).rows - #rows
  if lacking > 0 then
    page:caveat("alarm", "Not all was segmented.", ("%s of %s failed, and no figure here counts "
      .. "them."):format(words.whole(lacking), words.counted(lacking + #rows, "case")))
  end
  page:section "Segmentation"
  if outlines.record.shown then
    page:say("The Dice of each case and the overlays are those of %s.", outlines.record.shown)
  end
  page:figure { name = "dice", caption = "Dice between each outline and its true mask. Cases in "
    .. "which both are empty are left out.",
    panels =
      lists.map(folder.grouped(scored, function(row) return row.model or "" end), histogram) }
  page:figure { name = "pooled dice", caption = BY_PATIENT,
    panels = means[2] and estimates.panels(means, { POOLED.metric }) or {} }
  estimates.table(page, "dice", BY_PATIENT, means[2] and means or {})
  page:table(estimates.differences("dice differences",
    "Differences in pooled Dice, with 95% intervals.", outlines:differences("comparison", POOLED)))
  local shown = overlays(outlines, scored[1] and scored or rows, scored[1] and "dice" or "area")
  if shown[1] then
    page:heading "Overlays"
    page:say("The outline that was found is orange, and any true one is blue. These are evenly "
      .. "spaced from %s; overlays/ has them all.",
      scored[1] and "the worst outline to the best" or "the smallest outline to the largest")
    page:add(html.format('<div class="overlays">%s</div>', shown))
  end
end

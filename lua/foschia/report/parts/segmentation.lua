-- Outlines: how well they match the true masks, and a sample of them. They are the whole of a
-- folder from `foschia segment`, or the subfolder segmentation/ of a study.
local charts = require "foschia.report.charts"
local estimates = require "foschia.report.estimates"
local findings = require "foschia.report.findings"
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local masks = require "foschia.outcome.masks"
local query = require "foschia.base.query"
local words = require "foschia.base.words"

local BINS = 10
local MOST_OVERLAYS, MOST_BYTES = 12, 3 << 20
local POOLED = "dice_pooled"
local PNG = "\x89PNG"

---@param rows table[]
---@return foschia.Panel
local function histogram(rows)
  local counts = lists.map(lists.range(BINS), function() return 0 end)
  for _, row in ipairs(rows) do
    local bin = math.max(1, math.min(BINS, math.floor(row.dice * BINS) + 1))
    counts[bin] = counts[bin] + 1
  end
  return { title = "Dice of each case", x = charts.shares "Dice", height = 170,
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
  local ordered = query.sorted(rows, column, 1, "id")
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
          column == "dice" and "Dice " .. words.decimal(one.row.dice)
            or "Area " .. words.whole(one.row.area))
      end)
    end
  end
  return {}
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
return function(run, page, found)
  local outlines = run.record.verb == "segment" and run or run:within "segmentation"
  if not outlines then
    return
  elseif outlines ~= run then
    found = findings.of(outlines)
    for _, caveat in ipairs(found.caveats) do
      if caveat.kind == "alarm" then
        page:caveat(caveat.kind, caveat.title, caveat.text)
      end
    end
  end
  local rows, means = outlines:rows "segmentation", outlines:rows("estimates", { metric = POOLED })
  local scored = lists.filter(rows, masks.is_scored)
  page:section "Segmentation"
  if outlines.record.shown then
    page:say("The Dice of each case and the overlays are those of %s.", outlines.record.shown)
  end
  page:figure { name = "dice", panels = { scored[1] and histogram(scored) }, caption = "Dice "
    .. "between each outline and its true mask. Cases in which both are empty are left out." }
  page:figure { name = "pooled dice",
    panels = means[2] and estimates.panels(means, { POOLED }) or {},
    caption = "Mean of each patient's Dice, pooled over all their images, with 95% intervals." }
  page:show(found.topics.segmenters)
  local shown = overlays(outlines, scored[1] and scored or rows, scored[1] and "dice" or "area")
  if shown[1] then
    page:heading "Overlays"
    page:say("The outline that was found is orange, and any true one is blue. These are evenly "
      .. "spaced from %s; overlays/ has them all.",
      scored[1] and "the worst outline to the best" or "the smallest outline to the largest")
    page:add(html.format('<div class="overlays">%s</div>', shown))
  end
end

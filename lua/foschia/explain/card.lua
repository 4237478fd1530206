-- A case's reasons as an SVG picture. At the top are the slice with its outline, a close-up, and
-- the votes. Below them each condition has a row: its zone on the image, its words, and its axis.
local axis = require "foschia.explain.axis"
local base_words = require "foschia.base.words"
local captions = require "foschia.explain.captions"
local lists = require "foschia.base.lists"
local page = require "foschia.explain.page"
local panels = require "foschia.explain.panels"
local query = require "foschia.base.query"
local words = require "foschia.explain.words"

local WIDTH, MARGIN, GAP = 1000, 24, 16
local ROOM, SLICE, ZONE = WIDTH - 2 * MARGIN, 320, 168
local QUIET, BAR, PALE_BAR, RULED = "#595959", "#0072b2", "#a6cbe3", "#dddddd"
local STYLES = {
  title = { size = 20, bold = true },
  heading = { size = 16, bold = true },
  strong = { size = 14, bold = true },
  plain = { size = 13 },
  quiet = { size = 12, colour = QUIET },
}

local KEY = "A match runs from 0 to 1. It says how well a value fits a term. Where a term's own "
  .. "limits are uncertain, which is shown pale, a match is a range."

---@class foschia.Card
---@field on foschia.SvgPage
---@field reasons foschia.Reasons
---@field panel fun(x: number, y: number, side: number, panel: foschia.SlicePanel)
---@field axis fun(on: foschia.SvgPage, x: number, y: number, condition: foschia.Condition)

---A line of a legend.
---@param on foschia.SvgPage
---@param x number
---@param top number
---@param room number
---@param colour string?
---@param text string?
---@return number bottom
local function key(on, x, top, room, colour, text)
  if text and colour then
    on:box(x, top + 2, 12, 12, "#333333")
    on:box(x + 1, top + 3, 10, 10, colour)
    x, room = x + 18, room - 18
  end
  return text and on:paragraph(x, top, room, text, STYLES.quiet) or top
end

---@param view foschia.View
---@param region string? the only one to draw
---@return foschia.SliceLayer[] layers
---@return integer[][] boxes
local function outlines_of(view, region)
  local layers, boxes = {}, {}
  for index, outline in ipairs(view.outlines) do
    if not region or outline.region == region then
      layers[#layers + 1] =
        { contour = outline, colour = panels.OUTLINES[(index - 1) % #panels.OUTLINES + 1] }
      boxes[#boxes + 1] = outline.box
    end
  end
  return layers, boxes
end

---@param view foschia.View
---@return string
local function name_of(view)
  return view.sequence or view.channel and "channel " .. view.channel or "the image"
end

---@param card foschia.Card
---@param x number
---@param y number
---@return number bottom
local function draw_votes(card, x, y)
  local on, room, scores = card.on, WIDTH - MARGIN - x, words.voted(card.reasons)
  if not scores[1] then
    return y
  end
  y = on:paragraph(x, y, room, words.VOTES, STYLES.strong) + 6
  -- A bar never fills its room, which would look like certainty.
  local unit = 0.9 * room / math.max(1, table.unpack(query.column(scores, "upper")))
  for _, score in ipairs(scores) do
    y = on:paragraph(x, y, room, ("%s: %s"):format(score.class, words.points(score)), STYLES.plain)
    on:box(x, y, unit * score.upper, 10, PALE_BAR)
    on:box(x, y, unit * score.lower, 10, BAR)
    on:box(x, y - 1, 1, 12, QUIET)
    y = y + 20
  end
  return y + GAP / 2
end

---The close-up has no outline over the margin that the reader will want to judge.
---@param card foschia.Card
---@param top number
---@return number bottom
local function draw_overview(card, top)
  local on = card.on
  local view = assert(lists.find(card.reasons.views, function(each) return each.png end))
  local layers, boxes = outlines_of(view)
  local x, bottom = MARGIN, top
  for _, panel in ipairs(lists.join({ { view = view, layers = layers } },
    { boxes[1] and { view = view, layers = {}, close_on = boxes } })) do
    card.panel(x, top, SLICE, panel)
    local legend = panel.close_on and "Close-up, without the outline" or base_words.capitalised(
      table.concat(lists.join({ view.sequence and "sequence " .. view.sequence or name_of(view) },
        { words.slice(view) }), ", "))
    local y = on:paragraph(x, top + SLICE + 4, SLICE, legend, STYLES.quiet)
    for _, layer in ipairs(panel.layers) do
      y = key(on, x, y, SLICE, layer.colour, "Outline of " .. captions.region(layer.contour.region))
    end
    x, bottom = x + SLICE + GAP / 2, math.max(bottom, y)
  end
  return math.max(bottom, draw_votes(card, x + GAP, top))
end

---@param card foschia.Card
---@param top number
---@param condition foschia.Condition
---@param marks foschia.ZoneMarks
local function draw_zone(card, top, condition, marks)
  local view = card.reasons.views[marks.view]
  local outlines, boxes = outlines_of(view, condition.region)
  local reference = marks.reference
  local layers = lists.join(
    { reference and { contour = reference, colour = panels.REFERENCE, opacity = 0.13 } },
    { { contour = marks.zone, colour = panels.ZONE, opacity = 0.22 } }, outlines)
  card.panel(MARGIN, top, ZONE, { view = view, layers = layers,
    close_on = lists.join(boxes, { marks.zone.box }), context = reference and reference.box })
  if card.reasons.views[2] then
    card.on:label(MARGIN + 5, top + 14, base_words.shortened(name_of(view), 18),
      { size = 11, colour = "white" })
  end
end

---@param card foschia.Card
---@param top number
---@param condition foschia.Condition
---@param joiner string
---@return number bottom
local function draw_condition(card, top, condition, joiner)
  local on, marks = card.on, condition.marks
  local x, axis_x = MARGIN + ZONE + GAP, WIDTH - MARGIN - axis.WIDTH
  local room = axis_x - x - GAP
  marks = marks and card.reasons.views[marks.view].png and marks
  if marks then
    draw_zone(card, top, condition, marks)
  end
  local y = on:paragraph(x, top, room, ("%s %s is %s"):format(joiner,
    condition.label or condition.feature, condition.term), STYLES.strong)
  y = key(on, x, y, room, nil, condition.label and condition.feature)
  y = on:paragraph(x, y + 8, room, words.match(condition) .. ".", STYLES.plain) + 8
  local zone, reference = words.zones(condition)
  y = key(on, x, y, room, marks and panels.ZONE, zone)
  y = key(on, x, y, room, marks and panels.REFERENCE, reference)
  if condition.range then
    card.axis(on, axis_x, top, condition)
  end
  return math.max(y, top + (marks and ZONE or condition.range and axis.HEIGHT or 0))
end

---@param card foschia.Card
---@param y number
---@return number bottom
local function draw_rules(card, y)
  local on = card.on
  for _, section in ipairs(words.sections(card.reasons)) do
    on:box(MARGIN, y + GAP, ROOM, 2, "#1a1a1a")
    y = on:paragraph(MARGIN, y + GAP + 8, ROOM, section.heading, STYLES.heading)
    for _, rule in ipairs(section.rules) do
      on:box(MARGIN, y + 6, ROOM, 24, "#f0f0f0")
      y = on:paragraph(MARGIN + 8, y + 9, ROOM, words.rule(rule), STYLES.plain) + 3
      for at, condition in ipairs(rule.conditions) do
        if at > 1 then
          on:box(MARGIN + ZONE + GAP, y + 4, ROOM - ZONE - GAP, 1, RULED)
        end
        y = draw_condition(card, y + 8, condition, at == 1 and "IF" or "AND")
      end
    end
  end
  return y
end

---@param scales table<string, foschia.Scale>
---@param note string? for the foot of every card
---@return fun(reasons: foschia.Reasons): string svg of reasons whose views have their pictures
return function(scales, note)
  local draw_axis = axis.drawer(scales)
  return function(reasons)
    local on = page.new()
    local card = { on = on, reasons = reasons, panel = panels.drawer(on), axis = draw_axis }
    local title = ("Case %s: %s"):format(reasons.id, words.verdict(reasons))
    local y = on:paragraph(MARGIN, MARGIN - 4, ROOM, title, STYLES.title)
    if reasons.no_lesion then
      y = on:paragraph(MARGIN, y + 4, ROOM, words.NO_LESION, STYLES.plain)
    end
    y = draw_rules(card, draw_overview(card, y + GAP / 2)) + GAP
    local flip = words.flip(reasons)
    if flip then
      on:box(MARGIN, y, ROOM, 2, "#1a1a1a")
      y = on:paragraph(MARGIN, y + 10, ROOM, flip, STYLES.plain) + 8
    end
    y = key(on, MARGIN, y, ROOM, nil, words.sections(reasons)[1] and KEY)
    y = key(on, MARGIN, y, ROOM, nil, note)
    y = key(on, MARGIN, y, ROOM, nil, "For research, not for diagnosis.")
    return on:finish(WIDTH, y + MARGIN, title)
  end
end

-- A case's feature maps as one SVG picture. Each lies in colour over its slice of the image, with
-- its scale and its meaning below.
local lists = require "foschia.base.lists"
local numbers = require "foschia.explain.numbers"
local page = require "foschia.explain.page"
local panels = require "foschia.explain.panels"
local words = require "foschia.base.words"

local COLUMNS, SIDE, GAP, MARGIN, BAR = 5, 224, 20, 24, 8
local TITLE, NAME = { size = 20, bold = true }, { size = 12, bold = true }
local QUIET = { size = 12, colour = "#595959" }
local QUIET_END = { size = QUIET.size, colour = QUIET.colour, anchor = "end" }

---Points along viridis, whose lightness rises evenly, in colour blindness too.
local COLOURS = { { 68, 1, 84 }, { 65, 68, 135 }, { 42, 120, 142 }, { 34, 168, 132 },
  { 122, 209, 81 }, { 253, 231, 37 } }

local KEY = "Each scale leaves out the lowest and the highest 2% of the slice's values. "
  .. "For research, not for diagnosis."

---A filter that colours a grey picture, and a gradient of the same colours.
---@param on foschia.SvgPage
local function define_colours(on)
  local ramps = lists.map({ "R", "G", "B" }, function(name, channel)
    return ('<feFunc%s type="table" tableValues="%s"/>'):format(name, table.concat(
      lists.map(COLOURS, function(colour) return ("%.3f"):format(colour[channel] / 255) end), " "))
  end)
  local stops = lists.map(COLOURS, function(colour, at)
    return ('<stop offset="%g" stop-color="rgb(%d,%d,%d)"/>'):format((at - 1) / (#COLOURS - 1),
      table.unpack(colour))
  end)
  on:draw('<defs><filter id="colours" color-interpolation-filters="sRGB"><feComponentTransfer>%s'
    .. '</feComponentTransfer></filter><linearGradient id="scale">%s</linearGradient></defs>\n',
    table.concat(ramps), table.concat(stops))
end

---@param map foschia.FinishedMap
---@return number[] box on its view: the least x and y, and then the greatest
local function box_of(map)
  local left, top = map.corner[1] + (1 - map.step[1]) / 2, map.corner[2] + (1 - map.step[2]) / 2
  return { left, top, left + map.size[1] * map.step[1], top + map.size[2] * map.step[2] }
end

---@param view foschia.View
---@return integer[][] boxes of the regions that reach its slice
local function boxes_of(view)
  local boxes = {}
  for _, outline in ipairs(view.outlines) do
    boxes[#boxes + 1] = outline.box
  end
  return boxes
end

---@class foschia.AtlasEntry
---@field name string
---@field label string?
---@field map foschia.FinishedMap

---@param on foschia.SvgPage
---@param x number
---@param top number
---@param entry foschia.AtlasEntry
---@return number bottom
local function draw_key(on, x, top, entry)
  local range = entry.map.range
  if range then
    local span = range[2] - range[1]
    on:box(x, top + 4, SIDE, BAR, "url(#scale)")
    on:label(x, top + BAR + 18, numbers.rounded(range[1], span), QUIET)
    on:label(x + SIDE, top + BAR + 18, numbers.rounded(range[2], span), QUIET_END)
  else
    on:label(x, top + BAR + 18, "No value on this slice", QUIET)
  end
  local y = top + BAR + 24
  local start, last = entry.name:match "^(.*_)([^_]+)$"
  local is_long = start and page.width(entry.name, NAME) > SIDE
  for _, line in ipairs(is_long and { start, last } or { entry.name }) do
    y = on:paragraph(x, y, SIDE, line, NAME)
  end
  return entry.label and on:paragraph(x, y, SIDE, words.capitalised(entry.label), QUIET) or y
end

---@param entries foschia.AtlasEntry[]
---@param views foschia.View[] with their pictures
---@return string svg
return function(entries, views)
  local on, title = page.new(), "Feature maps"
  local draw_panel = panels.drawer(on)
  local columns = math.min(COLUMNS, #entries + 1)
  local room = columns * (SIDE + GAP) - GAP
  define_colours(on)
  local top = on:paragraph(MARGIN, on:paragraph(MARGIN, MARGIN - 4, room, title, TITLE), room, KEY,
    QUIET) + GAP

  local view = views[entries[1].map.view]
  local outlines = lists.map(view.outlines, function(contour, at)
    return { contour = contour, colour = panels.OUTLINES[(at - 1) % #panels.OUTLINES + 1] }
  end)
  draw_panel(MARGIN, top, SIDE, { view = view, layers = outlines })
  local bottom = on:paragraph(MARGIN, top + SIDE + 4, SIDE, view.slices > 1
    and ("Slice %d of %d, with the region's outline"):format(view.slice, view.slices)
    or "The image, with the region's outline", QUIET)
  for at, entry in ipairs(entries) do
    top = at % columns == 0 and bottom + GAP or top
    local x, map = MARGIN + at % columns * (SIDE + GAP), entry.map
    local under = views[map.view]
    draw_panel(x, top, SIDE, { view = under, layers = {}, close_on = boxes_of(under),
      overlay = map.png and { png = map.png, box = box_of(map), filter = "colours" } })
    bottom = math.max(bottom, draw_key(on, x, top + SIDE, entry))
  end
  return on:finish(room + 2 * MARGIN, bottom + MARGIN, title)
end

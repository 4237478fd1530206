-- Square panels that show a slice, or a part of it, with outlines and zones drawn on it. A page
-- holds each picture and each path once, however many panels show it.
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"

local panels = {}

---Apart from each other in colour blindness, and from any grey.
panels.ZONE, panels.REFERENCE = "#19c8ff", "#e86bc1"
panels.OUTLINES = { "#ffe11a", "#ff7a1a", "#3ddc84", "#ffffff" }

local PADDING = 1.35
local CLOSEST = 1 / 5 -- of the slice's side
local WIDER = 2.5 -- a reference that needs a frame so much wider than its zone's is cut off
local SIDES = { { "R", "L" }, { "A", "P" }, { "S", "I" } }

---@param direction number[]
---@return integer axis of the patient that is nearest
---@return integer sign 1 if it runs as on a radiologist's screen
local function nearest_axis(direction)
  local axis = 1
  for other = 2, 3 do
    axis = math.abs(direction[other]) > math.abs(direction[axis]) and other or axis
  end
  return axis, (direction[axis] < 0) == (axis == 3) and 1 or -1
end

---A slice with a place is turned so that the patient's left is on the right, and the face or the
---top of the head is up; in a sagittal one the face is on the left.
---@param view foschia.View
---@return number[] matrix from its pixels to the screen, in the order of SVG
---@return string[]? letters for the left, right, upper and lower edges
local function orientation(view)
  local x, y = 1, view.spacing[2] / view.spacing[1]
  if not view.across then
    return { x, 0, 0, y }
  end
  local across, x_sign = nearest_axis(view.across)
  local down, y_sign = nearest_axis(view.down)
  if across == down then
    return { x, 0, 0, y }
  end
  x, y = x * x_sign, y * y_sign
  return across < down and { x, 0, 0, y } or { 0, x, y, 0 },
    lists.join(SIDES[math.min(across, down)], SIDES[math.max(across, down)])
end

---@param matrix number[]
---@param boxes integer[][]
---@return { x: number, y: number, side: number } square on the screen that holds them
local function frame_of(matrix, boxes)
  local left, top, right, bottom = math.huge, math.huge, -math.huge, -math.huge
  for _, box in ipairs(boxes) do
    for corner = 1, 3, 2 do
      local x = matrix[1] * box[corner] + matrix[3] * box[corner + 1]
      local y = matrix[2] * box[corner] + matrix[4] * box[corner + 1]
      left, right = math.min(left, x), math.max(right, x)
      top, bottom = math.min(top, y), math.max(bottom, y)
    end
  end
  return { x = (left + right) / 2, y = (top + bottom) / 2,
    side = math.max(right - left, bottom - top) }
end

---@class foschia.SliceLayer
---@field contour foschia.Contour
---@field colour string
---@field opacity number? of its filling

---@class foschia.SlicePanel
---@field view foschia.View
---@field layers foschia.SliceLayer[]
---@field close_on integer[][]? boxes of pixels to frame; by default the whole slice
---@field context integer[]? one more, if it is not far larger
---@field overlay { png: string, box: number[], filter: string }? laid on a box, through a filter

---@param panel foschia.SlicePanel
---@param matrix number[]
---@return { x: number, y: number, side: number }
local function framed(panel, matrix)
  local whole = frame_of(matrix, { { 0, 0, panel.view.width, panel.view.height } })
  if not (panel.close_on and panel.close_on[1]) then
    return whole
  end
  local frame = frame_of(matrix, panel.close_on)
  local wider = frame_of(matrix, lists.join(panel.close_on, { panel.context }))
  frame = wider.side <= WIDER * frame.side and wider or frame
  frame.side = math.max(PADDING * frame.side, CLOSEST * whole.side)
  return frame.side < whole.side and frame or whole
end

---@param on foschia.SvgPage
---@return fun(x: number, y: number, side: number, panel: foschia.SlicePanel)
function panels.drawer(on)
  local ids, count = {}, 0
  ---@param key any
  ---@param template string with the id first
  ---@param fill fun(): ...
  ---@return integer
  local function defined(key, template, fill)
    if not ids[key] then
      count, ids[key] = count + 1, count + 1
      on:draw("<defs>" .. template .. "</defs>\n", count, fill())
    end
    return ids[key]
  end

  return function(x, y, side, panel)
    local view = panel.view
    local matrix, letters = orientation(view)
    local frame = framed(panel, matrix)
    local uses = { ('<use href="#d%d"/>'):format(defined(view,
      '<image id="d%d" width="%d" height="%d" preserveAspectRatio="none" href="%s"/>',
      function() return view.width, view.height, html.embedded_png(assert(view.png)).source end)) }
    local overlay = panel.overlay
    if overlay then
      local left, top, right, bottom = table.unpack(overlay.box)
      uses[2] = ('<image x="%g" y="%g" width="%g" height="%g" preserveAspectRatio="none" '
        .. 'style="image-rendering:pixelated" filter="url(#%s)" href="%s"/>'):format(left, top,
        right - left, bottom - top, overlay.filter, html.embedded_png(overlay.png).source)
    end
    for _, layer in ipairs(panel.layers) do
      local path = layer.contour.path
      uses[#uses + 1] = path ~= "" and
        ('<use href="#d%d" stroke="%s" fill="%s" fill-opacity="%g"/>'):format(
          defined(path, '<path id="d%d" d="%s"/>', function() return path end), layer.colour,
          layer.colour, layer.opacity or 0) or nil
    end
    on:box(x, y, side, side, "black")
    on:draw('<svg x="%.0f" y="%.0f" width="%g" height="%g" viewBox="%.2f %.2f %.2f %.2f">'
      .. '<g transform="matrix(%g %g %g %g 0 0)" stroke-width="%.3g" stroke-linejoin="round">%s'
      .. "</g></svg>\n", x, y, side, side, frame.x - frame.side / 2, frame.y - frame.side / 2,
      frame.side, frame.side, matrix[1], matrix[2], matrix[3], matrix[4], 1.1 * frame.side / side,
      table.concat(uses))
    local places = { { 10, side / 2 + 4 }, { side - 10, side / 2 + 4 }, { side / 2, 15 },
      { side / 2, side - 6 } }
    for edge, letter in ipairs(not panel.close_on and letters or {}) do
      on:label(x + places[edge][1], y + places[edge][2], letter,
        { size = 12, colour = "white", anchor = "middle" })
    end
  end
end

return panels

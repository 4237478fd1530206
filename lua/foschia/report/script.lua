-- Panels, which are plain data, as gnuplot's commands. Every length is in a panel's own pixels and
-- every margin is explicit, so a panel looks the same alone or in a grid, as SVG or as PDF.
local lists = require "foschia.base.lists"
local words = require "foschia.base.words"

local script = {}

---@class foschia.Axis
---@field low number
---@field high number
---@field step number? between tics; without it the axis is not drawn
---@field tics { at: number, text: string }[]? in place of those
---@field label string?

---@class foschia.Trace
---@field style "line"|"points"|"band" a band's rows are x, lower and upper
---@field rows number[][] an empty row lifts the pen
---@field colour string
---@field key string? the name of a line or of points in the legend
---@field aside string? ends its line of the legend
---@field opacity number?
---@field weight number? of a line, or the size of points
---@field dash string? lengths of ink and of gaps, with commas between
---@field shape integer? gnuplot's point type; a line shows it only in the legend

---@class foschia.Label
---@field text string
---@field x number
---@field y number
---@field right number? pixels further
---@field up number?
---@field align "left"|"center"|"right"?
---@field colour string?
---@field upright boolean? reads from the bottom up
---@field bold boolean?
---@field small boolean?
---@field shape integer? of a point, which stands in place of the text

---@class foschia.Panel
---@field title string?
---@field summary string for those who cannot see it
---@field x foschia.Axis
---@field y foschia.Axis
---@field height number of the plotted area
---@field traces foschia.Trace[]
---@field labels foschia.Label[]?
---@field margins { left: number?, top: number?, bottom: number? }?

script.WIDTH = 340
script.INK, script.MUTED, script.FAINT = "#1c2530", "#566270", "#c3cad2"

local GRID = "#e9ecf0"
local RIGHT_MARGIN, KEY_LINE, KEY_SAMPLE = 16, 16, 36
local TEXT_LINE, MOST_LINES = 13, 3
local MOST_COLUMNS = 3
local SMALLEST_PLAIN, LARGEST_PLAIN = 1e-3, 1e6 -- axes beyond them get exponents
local LETTER = 6.8 -- a mean width in DejaVu Sans, the widest font that a browser may fall back on

---Text that gnuplot neither runs nor formats. In octal, it hides from backticks and macros, which
---act on the raw line. A digit after an escape is escaped too, or it would lengthen that. The SVG
---terminal takes "&#" for an entity, so an invisible joiner parts the two.
---@param text string
---@return string
function script.quoted(text)
  return '"' .. words.one_line(text):gsub("&#", "&\u{2060}#"):gsub("[\"'`@\\#;$]%d*", function(run)
    return (run:gsub(".", function(byte) return ("\\%03o"):format(byte:byte()) end))
  end) .. '"'
end

---@param colour string
---@param opacity number?
---@return string
local function rgb(colour, opacity)
  return opacity and ('rgb "#%02x%s"'):format(math.floor(255 * (1 - opacity)), colour:sub(2))
    or ('rgb "%s"'):format(colour)
end

---@param text string
---@return number pixels that it takes in most sans-serif fonts
function script.length_of(text)
  local _, wide = text:gsub("[mw%u#%%&+<=>@^~\194-\244]", "")
  local _, narrow = text:gsub("[ijlrtf .,']", "")
  return LETTER * (utf8.len(text) + 0.5 * wide - 0.4 * narrow)
end

---@param text string
---@param pixels number
---@return string text without as much of its middle as must go
function script.fitted(text, pixels)
  local most = math.floor(pixels / (0.6 * LETTER))
  while most > 4 and script.length_of(words.shortened(text, most)) > pixels do
    most = most - 1
  end
  return words.shortened(text, most)
end

---Long names often differ only in their middle, so they get more lines before they lose any.
---@param text string
---@param pixels number
---@param after string? to stand at the end of the last line, which may then hold nothing else
---@return string[] lines
function script.wrapped(text, pixels, after)
  local lines, rest = {}, words.one_line(text)
  while #lines < MOST_LINES - 1 and script.length_of(rest) > pixels do
    local fits, parted = 1, nil
    for next_at in utf8.codes(rest) do
      if script.length_of(rest:sub(1, next_at - 1)) > pixels then
        break
      end
      local is_joint = next_at > 1
        and (rest:find("^[ _,;/-]", next_at - 1) or rest:find("^%l%u", next_at - 1))
      fits, parted = next_at, is_joint and next_at or parted
    end
    local start = parted and 2 * parted > fits and parted or fits
    lines[#lines + 1], rest = rest:sub(1, start - 1), rest:sub(start)
  end
  lines[#lines + 1] = script.fitted(rest, pixels)
  lines[#lines + 1] = after and script.length_of(lines[#lines] .. after) > pixels and "" or nil
  return lines
end

---@class foschia.Frame
---@field left number
---@field top number
---@field width number of the plotted area
---@field height number
---@field whole number the panel's height
---@field title string[]
---@field x_label string[]
---@field keys { trace: foschia.Trace, lines: string[], x: number, y: number }[]

---@param panel foschia.Panel
---@return foschia.Frame
local function frame_of(panel)
  local margins = panel.margins or {}
  local left = margins.left or panel.y.step and 52 or RIGHT_MARGIN
  local title = panel.title and script.wrapped(panel.title, (script.WIDTH - 16) / 1.1) or {}
  local frame = { left = left, keys = {}, title = title, height = panel.height,
    top = (margins.top or 0) + (title[1] and 32 - TEXT_LINE + TEXT_LINE * #title or 12),
    width = script.WIDTH - left - RIGHT_MARGIN }
  local indent = RIGHT_MARGIN - left
  frame.x_label = panel.x.label and script.wrapped(panel.x.label, frame.width + RIGHT_MARGIN) or {}
  local x = math.huge
  local below = margins.bottom or frame.x_label[1] and 33 + TEXT_LINE * #frame.x_label or 26
  for _, trace in ipairs(lists.filter(panel.traces, function(trace) return trace.key end)) do
    local room = frame.width - indent - KEY_SAMPLE
    local lines = script.wrapped(trace.key, room, trace.aside)
    local length = (trace.aside or lines[2]) and math.huge
      or KEY_SAMPLE + script.length_of(lines[1])
    if x + length > frame.width + RIGHT_MARGIN then
      x, below = indent, below + KEY_LINE
    end
    table.insert(frame.keys, { trace = trace, lines = lines, x = x, y = KEY_LINE // 2 - below })
    x, below = x + length + 11, below + TEXT_LINE * (#lines - 1)
  end
  frame.whole = frame.top + panel.height + below + 6
  return frame
end

---@param frame foschia.Frame
---@param x number pixels from the plotted area's lower left corner
---@param y number
---@return string
local function place(frame, x, y)
  return ("graph %.4f,%.4f"):format(x / frame.width, y / frame.height)
end

---@param label table a foschia.Label but for its place
---@param at string
---@return string
local function label_command(label, at)
  if label.shape then
    return ("set label at %s front point pointtype %d pointsize 0.95 linecolor %s"):format(at,
      label.shape, rgb(label.colour))
  end
  return ("set label %s at %s %s front textcolor %s%s%s"):format(script.quoted(label.text), at,
    label.align or "left", rgb(label.colour or script.INK), label.upright and " rotate" or "",
    label.bold and ' font "Helvetica Bold,11"' or label.small and ' font "Helvetica,9"' or "")
end

---@param trace foschia.Trace
---@return string
local function pen(trace)
  if trace.style == "band" then
    return ("fillcolor %s fillstyle transparent solid %g noborder"):format(rgb(trace.colour),
      trace.opacity or 1)
  elseif trace.style == "points" then
    return ("pointtype %d pointsize %g linecolor %s"):format(trace.shape or 7,
      trace.weight or 0.9, rgb(trace.colour, trace.opacity))
  end
  return ("linewidth %g linecolor %s%s"):format(trace.weight or 1.8,
    rgb(trace.colour, trace.opacity), trace.dash and (" dashtype (%s)"):format(trace.dash) or "")
end

---@param frame foschia.Frame
---@param lines string[]
local function add_legend(frame, lines)
  for _, key in ipairs(frame.keys) do
    ---@param right number
    ---@return string
    local function at(right)
      return place(frame, key.x + right, key.y)
    end
    local trace, last = key.trace, key.y - TEXT_LINE * (#key.lines - 1)
    if trace.style == "line" then
      lines[#lines + 1] = ("set arrow from %s to %s nohead front %s"):format(at(0), at(30),
        pen(trace))
    end
    if trace.shape or trace.style == "points" then
      lines[#lines + 1] = label_command({ shape = trace.shape or 7, colour = trace.colour }, at(15))
    end
    for number, text in ipairs(key.lines) do
      lines[#lines + 1] = label_command({ text = text },
        place(frame, key.x + KEY_SAMPLE - 1, key.y - TEXT_LINE * (number - 1)))
    end
    lines[#lines + 1] = trace.aside and label_command({ text = trace.aside, align = "right",
      colour = script.MUTED }, place(frame, frame.width, last))
  end
end

---@param name "x"|"y"
---@param axis foschia.Axis
---@return string
local function axis_commands(name, axis)
  local range = ("set %srange [%.15g:%.15g]; "):format(name, axis.low, axis.high)
  if not axis.step then
    return range .. ("unset %stics"):format(name)
  end
  local size = math.max(math.abs(axis.low), math.abs(axis.high))
  local decimals = math.max(0, -math.floor(math.log(axis.step, 10) + 1e-9))
  local format = ("%%.%df"):format(decimals)
  if size >= LARGEST_PLAIN or size < SMALLEST_PLAIN then
    format = ("%%.%dg"):format(2 + math.floor(math.log(size / axis.step, 10)))
  end
  local tics = axis.tics and ("(%s)"):format(table.concat(lists.map(axis.tics, function(tic)
    return ("%s %.15g"):format(script.quoted((tic.text:gsub("%%", "%%%%"))), tic.at)
  end), ", ")) or ("%.15g"):format(axis.step)
  return range .. ('set %stics %s nomirror out scale 0.4 format "%s" textcolor %s offset %s')
    :format(name, tics, format, rgb(script.MUTED), name == "x" and "0,0.2" or "0.3,0")
end

---@param panel foschia.Panel
---@param frame foschia.Frame
---@param lines string[]
local function add_labels(panel, frame, lines)
  ---@param label table
  ---@param x number
  ---@param y number
  local function add(label, x, y)
    lines[#lines + 1] = (label.text or label.shape) and label_command(label, place(frame, x, y))
  end
  for number, text in ipairs(frame.title) do
    add({ text = text, bold = true }, 8 - frame.left, frame.height + frame.top - TEXT_LINE * number)
  end
  for number, text in ipairs(frame.x_label) do
    add({ text = text, align = "center", colour = script.MUTED }, frame.width / 2,
      -21 - TEXT_LINE * number)
  end
  add({ text = panel.y.label, align = "center", colour = script.MUTED, upright = true },
    12 - frame.left, frame.height / 2)
  for _, label in ipairs(panel.labels or {}) do
    add(label, (label.x - panel.x.low) / (panel.x.high - panel.x.low) * frame.width
      + (label.right or 0),
      (label.y - panel.y.low) / (panel.y.high - panel.y.low) * frame.height + (label.up or 0))
  end
end

local WITH = { line = "lines", points = "points", band = "filledcurves" }

---@param trace foschia.Trace
---@return string
local function data_of(trace)
  local format = trace.style == "band" and "%.12g %.5g %.5g\n" or "%.12g %.5g\n"
  return table.concat(lists.map(trace.rows, function(row)
    local is_drawn = words.is_defined(row[1]) and words.is_defined(row[2])
    return is_drawn and format:format(table.unpack(row)) or "\n"
  end)) .. "e\n"
end

---@param panel foschia.Panel
---@param frame foschia.Frame
---@param corner { x: number, y: number } the panel's upper left, from the canvas's
---@param canvas { width: number, height: number }
---@return string
local function panel_commands(panel, frame, corner, canvas)
  local left, top = corner.x + frame.left, canvas.height - corner.y - frame.top
  local lines = {
    "unset label; unset arrow; unset object; unset key; set clip two; set tics back",
    ("set margins at screen %.5f, at screen %.5f, at screen %.5f, at screen %.5f"):format(
      left / canvas.width, (left + frame.width) / canvas.width,
      (top - frame.height) / canvas.height, top / canvas.height),
    axis_commands("x", panel.x),
    axis_commands("y", panel.y),
    ("set border %d back linecolor %s"):format(panel.x.step and 1 or 0, rgb(script.FAINT)),
    ("set grid %sxtics %sytics back linetype 1 linecolor %s"):format(panel.y.step and "no" or "",
      panel.y.step and "" or "no", rgb(GRID)),
  }
  add_labels(panel, frame, lines)
  add_legend(frame, lines)
  local drawn = lists.filter(panel.traces, function(trace) return trace.rows[1] end)
  lines[#lines + 1] = "plot " .. table.concat(lists.join({ "NaN" }, lists.map(drawn, function(trace)
    return ("'-' with %s %s"):format(WITH[trace.style], pen(trace))
  end)), ", \\\n  ")
  return table.concat(lines, "\n") .. "\n" .. table.concat(lists.map(drawn, data_of))
end

---@alias foschia.Grid { panels: foschia.Panel[], columns: integer? }

---@param grid foschia.Grid
---@return integer
function script.columns(grid)
  return grid.columns or #grid.panels == 4 and 2 or math.min(#grid.panels, MOST_COLUMNS)
end

---The commands that draw panels in a grid on any terminal.
---@param grid foschia.Grid
---@return string
---@return { width: number, height: number } canvas
function script.grid(grid)
  local panels = grid.panels
  local columns, frames, corners = script.columns(grid), lists.map(panels, frame_of), {}
  local canvas, row_top = { width = columns * script.WIDTH, height = 0 }, 0
  for index, frame in ipairs(frames) do
    local column = (index - 1) % columns
    row_top = column == 0 and canvas.height or row_top
    corners[index] = { x = column * script.WIDTH, y = row_top }
    canvas.height = math.max(canvas.height, math.ceil(row_top + frame.whole))
  end
  return "set multiplot\n" .. table.concat(lists.map(panels, function(panel, index)
    return panel_commands(panel, frames[index], corners[index], canvas)
  end)) .. "unset multiplot\n", canvas
end

-- The scales make a PDF look as its SVG does.
local TERMINALS = {
  svg = 'set terminal svg size %d,%d noenhanced rounded font "Helvetica,11"\n',
  pdf = 'set terminal pdfcairo size %d/72.,%d/72. noenhanced rounded font "Helvetica,11" '
    .. "fontscale 0.68 linewidth 1.8 pointscale 1.05\n",
}

---@param kind "svg"|"pdf"
---@param canvas { width: number, height: number }
---@return string
function script.terminal(kind, canvas)
  return TERMINALS[kind]:format(canvas.width, canvas.height)
end

return script

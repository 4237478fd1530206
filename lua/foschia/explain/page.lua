-- An SVG page that is written from the top down. SVG wraps no text, so lines are broken here, by
-- the widths of a wide sans-serif font.
local base_words = require "foschia.base.words"
local html = require "foschia.base.html"

local page = {}

---@class foschia.TextStyle
---@field size number
---@field bold boolean?
---@field colour string?
---@field anchor "middle"|"end"?

---@class foschia.SvgPage
---@field parts string[]
local Page = {}
Page.__index = Page

---@return foschia.SvgPage
function page.new()
  return setmetatable({ parts = {} }, Page)
end

---The width that each byte of UTF-8 adds, in ems.
local EMS = {}
for byte = 0, 255 do
  local character = string.char(byte)
  EMS[byte] = character:find "[\128-\191]" and 0 or character:find "[MWmw@%%\226-\255]" and 1.02
    or character:find "[ ijlI.,;:']" and 0.33 or character:find "[frt]" and 0.41
    or character:find "[%u\192-\225]" and 0.76 or 0.63
end

---By text. A page has the same few words many times.
local ems_of = setmetatable({}, { __index = function(known, text)
  local ems = 0
  for at = 1, #text do
    ems = ems + EMS[text:byte(at)]
  end
  known[text] = ems
  return ems
end })

---An estimate that errs on the wide side.
---@param text string
---@param style foschia.TextStyle
---@return number
function page.width(text, style)
  return ems_of[text] * style.size * (style.bold and 1.14 or 1)
end

---A word that is wider than a line is broken anywhere.
---@param text string
---@param style foschia.TextStyle
---@param room number
---@return string[]
local function wrapped(text, style, room)
  local lines, start, used = {}, 1, 0
  local function add(at, width)
    if used > 0 and used + width > room then
      lines[#lines + 1], start, used = text:sub(start, at - 1), at, 0
    end
    used = used + width
  end
  local space = page.width(" ", style)
  for at, word in text:gmatch "()([^ ]+)" do
    local width = page.width(word, style)
    if width <= room then
      add(at, width)
    else
      for offset, character in word:gmatch("()(" .. utf8.charpattern .. ")") do
        add(at + offset - 1, page.width(character, style))
      end
    end
    used = used + space
  end
  lines[#lines + 1] = text:sub(start)
  return lines
end

---@param template string markup. What fills it must be numbers, or markup too.
---@param ... number|string
function Page:draw(template, ...)
  self.parts[#self.parts + 1] = template:format(...)
end

---One line, on the baseline `y`.
---@param x number
---@param y number
---@param text string
---@param style foschia.TextStyle
function Page:label(x, y, text, style)
  self:draw('<text x="%.0f" y="%.0f" font-size="%g"%s%s%s>%s</text>\n', x, y, style.size,
    style.bold and ' font-weight="bold"' or "",
    style.colour and (' fill="%s"'):format(style.colour) or "",
    style.anchor and (' text-anchor="%s"'):format(style.anchor) or "", html.source(text))
end

---@param x number
---@param top number
---@param room number
---@param text string
---@param style foschia.TextStyle
---@return number bottom
function Page:paragraph(x, top, room, text, style)
  for _, line in ipairs(wrapped(base_words.one_line(text), style, room)) do
    self:label(x, top + 1.05 * style.size, line, style)
    top = top + 1.4 * style.size
  end
  return top
end

---@param x number
---@param y number
---@param width number
---@param height number
---@param colour string
function Page:box(x, y, width, height, colour)
  self:draw('<rect x="%.1f" y="%.1f" width="%.1f" height="%.1f" fill="%s"/>\n', x, y, width, height,
    colour)
end

---@param width number
---@param height number
---@param title string
---@return string svg
function Page:finish(width, height, title)
  local size = ('width="%.0f" height="%.0f"'):format(width, height)
  return ([[
<svg xmlns="http://www.w3.org/2000/svg" %s viewBox="0 0 %.0f %.0f"
  font-family="Helvetica, Arial, sans-serif" fill="#1a1a1a">
<title>%s</title>
<rect %s fill="white"/>
%s</svg>
]]):format(size, width, height, html.source(title), size, table.concat(self.parts))
end

return page

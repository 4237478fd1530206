-- Text on a terminal: in aligned columns, cut to a width, or broken into lines.
local native = require "foschia.native"

local alignment = {}

local width = native.width

---@param rows string[][]
---@return string lines
function alignment.columns(rows)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, width(cell))
    end
  end
  for number, row in ipairs(rows) do
    local cells = {}
    for column, cell in ipairs(row) do
      cells[column] = column < #row and cell .. (" "):rep(widths[column] - width(cell)) or cell
    end
    lines[number] = table.concat(cells, "  ") .. "\n"
  end
  return table.concat(lines)
end

---A mark that takes no column counts as one, so that a line is bounded in characters too.
---@param text string
---@return integer
function alignment.size(text)
  return math.max(width(text), utf8.len(text) or #text)
end

local size = alignment.size

---@param text string in UTF-8
---@param most integer columns
---@return string head as much as fits
---@return string rest
function alignment.split(text, most)
  local used = 0
  for at, letter in text:gmatch("()(" .. utf8.charpattern .. ")") do
    used = used + size(letter)
    if used > most then
      local from = at --[[@as integer]]
      return text:sub(1, from - 1), text:sub(from)
    end
  end
  return text, ""
end

---Keeps both ends, since names often differ only in their last word.
---@param text string in UTF-8
---@param most integer columns
---@return string
function alignment.shortened(text, most)
  local head, tail = alignment.split(text, most)
  if tail == "" then
    return head
  end
  head = alignment.split(text, most // 2)
  local from, left = #text + 1, most - 1 - size(head)
  while true do
    local before = utf8.offset(text, -1, from)
    left = left - size(text:sub(before, from - 1))
    if left < 0 then
      return head .. "…" .. text:sub(from)
    end
    from = before
  end
end

---@param pieces string[] each of which stays whole
---@param most integer columns
---@param indent string of the lines after the first
---@return string[]? lines none if a piece fits no line
function alignment.joined(pieces, most, indent)
  local lines = {}
  for _, piece in ipairs(pieces) do
    if lines[1] and size(lines[#lines]) + 1 + size(piece) <= most then
      lines[#lines] = lines[#lines] .. " " .. piece
    else
      lines[#lines + 1] = (lines[1] and indent or "") .. piece
    end
    if size(lines[#lines]) > most then
      return nil
    end
  end
  return lines
end

---@param text string
---@param room integer columns
---@return string[] words of which a `command` or a name='quoted value' is one, if it fits
local function words_to_paste(text, room)
  ---@param piece string
  ---@return string?
  local function whole(piece)
    return size(piece) < room and piece:gsub(" ", "\1") or nil
  end
  local words = {}
  for word in text:gsub("`[^`]+`", whole):gsub("[%w_]='[^']+'", whole):gmatch "[^ ]+" do
    words[#words + 1] = word:gsub("\1", " ")
  end
  return words
end

---Breaks at spaces, but not within what a user would paste. A word that fits no line is shortened.
---@param text string one line of UTF-8
---@param most integer columns
---@param indent string? of the lines after the first
---@return string[] lines
function alignment.wrapped(text, most, indent)
  indent = indent or ""
  local pieces = words_to_paste(text, most - #indent)
  for position, piece in ipairs(pieces) do
    pieces[position] = alignment.shortened(piece, most - #indent)
  end
  return assert(alignment.joined(pieces, most, indent))
end

---Breaks a message's long lines, and loses nothing: a line with a longer path stays as it is.
---@param message string
---@param most integer columns
---@return string
function alignment.message(message, most)
  return (message:gsub("[^\n]+", function(line)
    if not utf8.len(line) or size(line) <= most or not line:find "%S" then
      return nil
    end
    local margin = line:match "^ *"
    local pieces = words_to_paste(line, most - #margin - 2)
    pieces[1] = margin .. pieces[1]
    local lines = alignment.joined(pieces, most, margin .. "  ")
    return lines and table.concat(lines, "\n")
  end))
end

return alignment

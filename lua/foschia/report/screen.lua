-- A brief within a terminal's lines and columns. Each part first gets the least that it can do
-- with, and the lines that are left go to the parts in order of weight. Whatever is cut says so.
local alignment = require "foschia.base.alignment"
local lists = require "foschia.base.lists"
local summary = require "foschia.report.summary"
local words = require "foschia.base.words"

local screen = {}

local NARROWEST_NAME, WIDEST_NAME = 18, 40
local MOST_OF_A_NOTE = 3 -- lines
local INDENT = "   " -- of a rule's later lines
local size = alignment.size

---@class foschia.Room
---@field lines integer
---@field columns integer
---@field rest string where the rest is
---@field tip string? to follow the rules, if there is room

---A part's lines, when it may take so many. It takes more only if it cannot do with fewer.
---@alias foschia.ScreenPart fun(lines: integer): string[]

---@param text string
---@return string text that no name in it can break, or turn into a terminal's command
local function tame(text)
  return summary.plain_minus((words.one_line(text):gsub("\194[\128-\159]", " ")))
end

---@param lines string[]
---@param most integer
---@param columns integer
---@return string[]
local function cut(lines, most, columns)
  if #lines <= most then
    return lines
  end
  local kept = { table.unpack(lines, 1, most) }
  local last = alignment.split(kept[most], columns - 2)
  kept[most] = (last ~= kept[most] and last:match "^(.*%S) " or last) .. " …"
  return kept
end

---@param count integer
---@param noun string
---@param room foschia.Room
---@return string
local function left_out(count, noun, room)
  return ("… and %s in %s"):format(words.counted(count, "more " .. noun), room.rest)
end

---Items that each get a line before any gets two.
---@param items string[][] the lines of each
---@param noun string
---@param room foschia.Room
---@param plea string? ends the line that counts those left out
---@return foschia.ScreenPart
local function evenly(items, noun, room, plea)
  return function(most)
    local shown = #items <= math.max(most, 1) and #items or math.max(most - 1, 0)
    local spare, taken, lines = most - #items, {}, {}
    for depth = 1, math.max(most, 1) do
      for position = 1, shown do
        if depth == 1 or spare > 0 and items[position][depth] then
          taken[position], spare = depth, spare - (depth > 1 and 1 or 0)
        end
      end
    end
    for position = 1, shown do
      lines = lists.join(lines, cut(items[position], taken[position], room.columns))
    end
    return lists.join(lines, shown < #items
      and { left_out(#items - shown, noun, room) .. (plea or "") })
  end
end

---@param lines string[]?
---@return foschia.ScreenPart part that shows whole, if there is room
local function optional(lines)
  return function(most) return lines and #lines <= most and lines or {} end
end

---@param model { caption: string, items: string[], noun: string }
---@param room foschia.Room
---@return foschia.ScreenPart part that shows each rule whole, or not at all
local function rules(model, room)
  local items = lists.map(model.items, function(item)
    -- A line ends between two clauses, unless that takes more lines.
    local by_word = alignment.wrapped(tame(item), room.columns, INDENT)
    local clauses = tame(item):gsub(" (AND) ", "\n%1 "):gsub(" (THEN) ", "\n%1 ")
    local by_clause = alignment.joined(lists.matches(clauses, "[^\n]+"), room.columns, INDENT)
    return by_clause and #by_clause <= #by_word and by_clause or by_word
  end)
  return function(most)
    local lines = { alignment.shortened(tame(model.caption), room.columns) }
    local is_whole = #lists.join(table.unpack(items, 1, math.min(#items, most))) < most
    for position, item in ipairs(items) do
      if not is_whole and #lines + #item >= most then
        return lists.join(lines, { position > 1 and left_out(#items - position + 1, model.noun,
          room)
          or ("… %s, in %s"):format(words.counted(#items, model.noun), room.rest) })
      end
      lines = lists.join(lines, item)
    end
    return lines
  end
end

---Long names are shortened, and then the last columns are left out.
---@param rows string[][]
---@param columns integer
---@return string[] lines
local function aligned(rows, columns)
  local lines
  for count = #rows[1], 1, -1 do
    for widest = WIDEST_NAME, count > 3 and WIDEST_NAME or NARROWEST_NAME, -2 do
      lines = lists.matches(alignment.columns(lists.map(rows, function(row)
        return lists.map({ table.unpack(row, 1, count) }, function(cell)
          return alignment.shortened(tame(cell), cell:find " to " and WIDEST_NAME or widest)
        end)
      end)), "[^\n]+")
      if not lists.find(lines, function(line) return size(line) > columns end) then
        return lines
      end
    end
  end
  return lines
end

---@param shown foschia.Overview
---@param room foschia.Room
---@return foschia.ScreenPart
local function overview(shown, room)
  local is_kept = shown.is_kept or { true }
  return function(most)
    local rows = { shown.header }
    local spare = most - (#shown.rows < most and 1 or 2)
      - #lists.filter(is_kept, function(kept) return kept end)
    for position, row in ipairs(shown.rows) do
      if is_kept[position] or spare > 0 then
        rows[#rows + 1], spare = row, spare - (is_kept[position] and 0 or 1)
      end
    end
    return lists.join(aligned(rows, room.columns),
      #rows <= #shown.rows and { left_out(#shown.rows + 1 - #rows, shown.noun, room) })
  end
end

---@param from foschia.Brief
---@param room foschia.Room
---@return table<string, foschia.ScreenPart>
local function parts_of(from, room)
  ---@param texts string[]
  ---@param indent string?
  ---@param most integer?
  ---@return string[][]
  local function broken(texts, indent, most)
    return lists.map(texts, function(text)
      return cut(alignment.wrapped(tame(text), room.columns, indent), most or room.lines,
        room.columns)
    end)
  end
  local plea = "; read them before you quote a score"
  return {
    answer = evenly(broken { from.answer[1] }, "paragraph", room),
    context = evenly(broken(lists.join({ table.unpack(from.answer, 2) }, { from.about })),
      "paragraph", room),
    warnings = evenly(broken(lists.map(from.warnings, function(warning)
      return (("! %s %s"):format(warning.title, warning.text):gsub("^!  ", "! "))
    end), "  "), "warning", room, plea),
    notes = evenly(broken(lists.map(from.notes, function(note) return "- " .. note end), "  ",
      MOST_OF_A_NOTE), "note", room, plea),
    overview = from.overview and overview(from.overview, room),
    legend = optional(broken { (from.overview or {}).legend }[1]),
    tip = optional(broken { room.tip }[1]),
    model = from.model and rules(from.model, room),
  }
end

---Parts with a blank line between them; those of one list have none.
local ORDER = { { "answer", "context" }, { "warnings", "notes" }, { "overview", "legend" },
  { "model", "tip" } }

---In turn, each part may grow to so many lines.
local CLAIMS = {
  { "answer", 4 }, { "warnings", 9 }, { "answer", 6 }, { "context", 4 }, { "notes", 4 },
  { "overview", 6 }, { "model", 6 }, { "answer", 9 }, { "context", 7 }, { "notes", 7 },
  { "overview", 9 }, { "warnings", 14 }, { "model", 16 }, { "notes", 14 }, { "context", 12 },
  { "model", 40 }, { "answer", 40 }, { "warnings", 40 }, { "overview", 14 }, { "legend", 3 },
  { "tip", 2 },  { "notes", 40 }, { "overview", 40 },
}

---@param from foschia.Brief
---@param room foschia.Room
---@param closing string[] paragraphs
---@return string
function screen.text(from, room, closing)
  local parts, shown = parts_of(from, room), {}
  local last = lists.join(table.unpack(lists.map(closing, function(text)
    return alignment.wrapped(tame(text), room.columns)
  end)))
  ---@return string[]
  local function assembled()
    local lines = {}
    for _, names in ipairs(ORDER) do
      local group = lists.join(shown[names[1]], shown[names[2]])
      lines = lists.join(lines, group, group[1] and { "" })
    end
    return lists.join(lines, last)
  end
  for name, part in pairs(parts) do
    shown[name] = part(0)
  end
  for _, claim in ipairs(CLAIMS) do
    local name, most = claim[1], claim[2]
    if parts[name] and most > #shown[name] then
      local spare = math.max(room.lines - #assembled(), 0)
      shown[name] = parts[name](math.min(most, #shown[name] + spare))
    end
  end
  return table.concat(assembled(), "\n") .. "\n"
end

return screen

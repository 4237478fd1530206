-- A table as LaTeX that fits one column of a two-column paper at 8 points. Nothing is scaled. One
-- that is too wide gives way in this order: intervals go under their numbers, leading columns that
-- repeat become headings, and the remaining columns are set in blocks, one under the other. One
-- that is too long is continued in further floats.
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local latex = {}

local WIDTH, GAP = 220, 6 -- points; the column of LaTeX's article on A4 has 221
local LONGEST_WORD, EASY_WIDTH = 52, 70 -- points that a column of text may demand, and would like
local MOST_LINES = 52 -- in a float

-- A row's \\ would take a leading [ or * of the next as its own.
local TEX = {
  ["\\"] = "\\textbackslash{}", ["{"] = "\\{", ["}"] = "\\}", ["$"] = "\\$", ["&"] = "\\&",
  ["#"] = "\\#", ["%"] = "\\%", ["_"] = "\\_", ["^"] = "\\textasciicircum{}",
  ["~"] = "\\textasciitilde{}", ["<"] = "\\textless{}", [">"] = "\\textgreater{}",
  ["|"] = "\\textbar{}", ['"'] = "\\texttt{\\char34}", ["'"] = "{'}",
  ["`"] = "\\texttt{\\char18}", ["["] = "{[}", ["*"] = "{*}", ["–"] = "\\textendash{}",
  ["…"] = "\\ldots{}", ["\u{FFFD}"] = "?",
}
for symbol, name in ([[−- ±\pm ≤\le ≥\ge ≠\ne ≈\approx ×\times ·\cdot √\surd ∞\infty →\rightarrow
  °^\circ ²^2 ³^3 µ\mu α\alpha β\beta γ\gamma δ\delta ε\varepsilon ζ\zeta η\eta θ\theta ι\iota
  κ\kappa λ\lambda μ\mu ν\nu ξ\xi οo π\pi ρ\rho ς\varsigma σ\sigma τ\tau υ\upsilon φ\varphi χ\chi
  ψ\psi ω\omega Γ\Gamma Δ\Delta Θ\Theta Λ\Lambda Ξ\Xi Π\Pi Σ\Sigma Φ\Phi Ψ\Psi Ω\Omega]])
  :gmatch "([\194-\244][\128-\191]+)(%S+)" do
  TEX[symbol] = "$" .. name .. "$"
end

---At least the points that Computer Modern and Times need for a character.
local WIDTHS = setmetatable({}, { __index = function(known, character)
  known[character] = character:find "^[ijl.,:;!]" and 2.4 or character:find "^[ ftrI()-]" and 3.4
    or character:find "^[%d_/acegosz]" and 4.3 or character:find "^[mw%%@+<=>]" and 7.1
    or character:find "^%l" and 4.8 or character:find "^[MW]" and 8.8 or 6.7
  return known[character]
end })

---@param text string
---@return number points
local function width_of(text)
  local width = 0
  for character in text:gmatch(utf8.charpattern) do
    width = width + WIDTHS[character]
  end
  return width
end

---A long word may part after its punctuation and before a capital. Where that still leaves a piece
---that no column need hold, it may also part between letters.
---@param word string
---@return string
local function breakable(word)
  local is_long, before, run = width_of(word) > LONGEST_WORD, "", 0
  return (word:gsub(utf8.charpattern, function(character)
    local joint = character == "-" and before == "-" and "{}" or ""
    run = run + WIDTHS[character]
    if is_long and (before:find "^[_/=,-]" or before:find "^%l" and character:find "^%u"
      or before == "." and character:find "^%a") then
      joint, run = "\\allowbreak{}", WIDTHS[character]
    elseif run > LONGEST_WORD then
      joint, run = "\\penalty999{}", WIDTHS[character]
    end
    before = character
    return joint .. (TEX[character] or character)
  end))
end

---@param text string
---@return string
local function tex(text)
  return (words.one_line(text):gsub("[^ ]+", breakable))
end

---@class foschia.LatexColumn
---@field title string
---@field cells string[][] of each row: its text, and any interval or deviation
---@field is_numeric boolean

---@class foschia.LatexBlock
---@field columns foschia.LatexColumn[]
---@field widths number[]
---@field is_stacked boolean whether intervals go under their numbers

---@param text string
---@return number points that its longest word needs, unless that is parted
local function least_of(text)
  local least = 0
  for word in text:gmatch "[^ ]+" do
    least = math.max(least, math.min(width_of(word), LONGEST_WORD))
  end
  return least
end

---@param column foschia.LatexColumn
---@param is_stacked boolean
---@return number least points in which it is easily read
---@return number whole in which nothing wraps
local function needs(column, is_stacked)
  local least, whole = least_of(column.title), 0
  for _, cell in ipairs(column.cells) do
    local own = is_stacked and math.max(width_of(cell[1]), width_of(cell[2] or ""))
      or width_of(table.concat(cell, " "))
    whole = math.max(whole, own)
    least = math.max(least, column.is_numeric and own or least_of(cell[1]),
      math.min(own / 3, EASY_WIDTH))
  end
  return least, math.max(whole, least, width_of(column.title))
end

---What is left after each column's least goes to those that would wrap.
---@param columns foschia.LatexColumn[]
---@param is_stacked boolean
---@return foschia.LatexBlock
---@return boolean fits
local function block_of(columns, is_stacked)
  local needed = lists.map(columns, function(column) return { needs(column, is_stacked) } end)
  local least, whole = lists.sum(query.column(needed, 1)), lists.sum(query.column(needed, 2))
  local room = WIDTH - GAP * (#columns - 1)
  local share = math.max(0, math.min(1, (room - least) / math.max(whole - least, 1e-9)))
  return { columns = columns, is_stacked = is_stacked, widths = lists.map(needed, function(one)
    return (one[1] + share * (one[2] - one[1])) * math.min(1, room / least)
  end) }, least <= room
end

---@param columns foschia.LatexColumn[]
---@return foschia.LatexBlock? block nothing if they do not fit
local function fitting(columns)
  for _, is_stacked in ipairs { false, true } do
    local block, fits = block_of(columns, is_stacked)
    if fits then
      return block
    end
  end
  return nil
end

---Each block starts with the first column, which names the rows.
---@param columns foschia.LatexColumn[]
---@param most integer other columns in a block
---@return foschia.LatexBlock[]
local function dealt(columns, most)
  local blocks, taken = {}, { columns[1] }
  for at = 2, #columns do
    if taken[2] and (#taken > most or not fitting(lists.join(taken, { columns[at] }))) then
      blocks[#blocks + 1], taken = block_of(taken, true), { columns[1] }
    end
    taken[#taken + 1] = columns[at]
  end
  return lists.join(blocks, { not blocks[1] and fitting(taken) or (block_of(taken, true)) })
end

---@param columns foschia.LatexColumn[]
---@return foschia.LatexBlock[] blocks as few as can be, and as even
local function blocks_of(columns)
  local fewest = dealt(columns, #columns)
  local even = dealt(columns, math.ceil((#columns - 1) / #fewest))
  return #even == #fewest and even or fewest
end

---Takes leading columns away while the rest lack room: those that repeat themselves, and else those
---that name a row together with the next. An empty cell repeats the one above.
---@param columns foschia.LatexColumn[]
---@return string[] headings of each row
local function take_headings(columns)
  local headings = lists.map(columns[1].cells, function() return "" end)
  while columns[3] do
    local taken, changes, above = {}, 0, ""
    for row, cell in ipairs(columns[1].cells) do
      above = cell[1] ~= "" and table.concat(cell, " ") or above
      taken[row] = ("%s%s%s: %s"):format(headings[row], headings[row] == "" and "" or "; ",
        columns[1].title, above)
      changes = changes + (taken[row] ~= taken[row - 1] and 1 or 0)
    end
    local repeats, is_wordy = 2 * changes <= #taken, lists.find(columns, function(column)
      return select(2, needs(column, true)) > WIDTH
    end)
    if not (repeats and is_wordy or not fitting(columns) and (repeats or not columns[2].is_numeric))
    then
      break
    end
    headings = taken
    table.remove(columns, 1)
  end
  return headings
end

---@param text string
---@param width number
---@return integer lines that it is likely to take
local function lines_of(text, width)
  local needed = width_of(text) / width
  return needed <= 1.001 and 1 or math.ceil(1.15 * needed)
end

---@param block foschia.LatexBlock
---@param cell_of fun(column: foschia.LatexColumn): string[]
---@return string source
---@return number lines
local function row_of(block, cell_of)
  local lines = 1
  return table.concat(lists.map(block.columns, function(column, at)
    local cell = cell_of(column)
    lines = math.max(lines, cell[2] and (block.is_stacked and 2 or 1)
      or lines_of(cell[1], block.widths[at]))
    return table.concat(lists.map(cell, tex), block.is_stacked and "\\break " or " ")
  end), " & ") .. " \\tabularnewline\n", lines
end

---@param block foschia.LatexBlock
---@return string source
---@return number lines
local function opening_of(block)
  local header, lines = row_of(block, function(column) return { column.title } end)
  return ("\\begin{tabular}{@{}%s@{}}\n\\toprule\n%s\\midrule\n"):format(
    table.concat(lists.map(block.columns, function(column, at)
      return (">{\\ragged%s}p{%.1fpt}"):format(column.is_numeric and "left" or "right",
        block.widths[at])
    end)), header), lines + 2
end

local CLOSING = "\\bottomrule\n\\end{tabular}\\par\\smallskip\n"

---@param blocks foschia.LatexBlock[]
---@param headings string[]
---@param used number lines that the caption takes
---@return string[] bodies of each float
local function floats_of(blocks, headings, used)
  local floats, body = {}, {}
  for _, block in ipairs(blocks) do
    local opening, opening_lines = opening_of(block)
    local width, is_open = lists.sum(block.widths) + GAP * (#block.widths - 1), false
    local is_tall = lists.find(lists.range(#headings), function(row)
      return select(2, row_of(block, function(column) return column.cells[row] end)) > 1
    end)
    for row, heading in ipairs(headings) do
      local source, lines = row_of(block, function(column) return column.cells[row] end)
      -- A block that would fit a float of its own is not begun at the foot of another.
      local ahead = row == 1 and #headings * lines < MOST_LINES and #headings * lines or lines
      if body[1] and used + ahead + (is_open and 0 or opening_lines) > MOST_LINES then
        floats[#floats + 1] = table.concat(body) .. (is_open and CLOSING or "")
        body, used, is_open = {}, 0, false
      end
      if heading ~= "" and (not is_open or heading ~= headings[row - 1]) then
        source = ("%s\\multicolumn{%d}{@{}>{\\raggedright\\itshape}p{%.1fpt}@{}}{%s} "
          .. "\\tabularnewline\n%s"):format(is_open and "\\addlinespace\n" or "", #block.columns,
          width, tex(heading), source)
        lines = lines + lines_of(heading, width) + 1
      end
      if is_open and is_tall and not source:find "^\\addlinespace" then
        source, lines = "\\addlinespace[2pt]\n" .. source, lines + 0.2
      end
      body[#body + 1] = (is_open and "" or opening) .. source
      used, is_open = used + lines + (is_open and 0 or opening_lines), true
    end
    body[#body + 1] = is_open and CLOSING or opening .. CLOSING
  end
  return lists.join(floats, { table.concat(body) })
end

local MAKE_ROOM = "\\expandafter\\ifx\\csname @freelist\\endcsname\\empty\\clearpage\\fi "
  .. "% if too many floats are waiting\n"
local SETTINGS = "\\centering\\fontsize{8}{10}\\selectfont\\setlength\\tabcolsep{3pt}\n"

---@param of foschia.ReportTable
---@param run string tells its label from that of another run's table
---@return string
function latex.table(of, run)
  local columns = lists.map(of.header, function(title, at)
    return { title = words.one_line(title), is_numeric = tables.first_number(of, at) ~= nil,
      cells = lists.map(of.rows, function(row)
        local cell = row[at]
        return type(cell) == "table" and { cell.text, cell.aside }
          or { words.one_line(cell --[[@as string]]) }
      end) }
  end)
  local headings, label = take_headings(columns), ("tab:%s-%s"):format(of.name, run)
  local blocks = blocks_of(columns)
  for _, block in ipairs((blocks[2] or (headings[1] or "") ~= "") and blocks or {}) do -- to line up
    local scale = (WIDTH - GAP * (#block.widths - 1)) / lists.sum(block.widths)
    block.widths = lists.map(block.widths, function(width) return width * scale end)
  end
  local floats = floats_of(blocks, headings, 2 * lines_of(of.caption, WIDTH))
  local sources = lists.map(floats, function(body, at)
    return ("%s\\begin{table}[tbp]\n%s\\smallskip\n%s%s\\end{table}\n"):format(MAKE_ROOM,
      at == 1 and ("\\caption{%s}\\label{%s}"):format(tex(of.caption), label)
        or ("\\centerline{\\small\\tablename~\\ref{%s}, continued}"):format(label),
      SETTINGS, body)
  end)
  return "% Needs \\usepackage{array,booktabs}.\n" .. table.concat(sources)
end

return latex

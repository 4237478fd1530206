-- A report while its parts add to it, and then as one HTML page that loads and runs nothing.
local html = require "foschia.base.html"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local script = require "foschia.report.script"
local style = require "foschia.report.style"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local page = {}

local MOST_OPEN_ROWS, MOST_ROWS = 30, 500
local LONGEST_FILE_NAME, LONGEST_TITLE = 60, 80

---@alias foschia.Drawings table<foschia.Panel, foschia.Markup>

---@class foschia.Page
---@field title string
---@field answer string
---@field context string[][] paragraphs of sentences under the answer
---@field caveats foschia.Caveat[]
---@field highlights foschia.Highlight[]
---@field figures foschia.Figure[]
---@field tables foschia.ReportTable[]
---@field private sections { title: string, blocks: table[] }[] markup, or a row of figures
---@field private cited string[]
---@field private names table<string, boolean>
local Page = {}
Page.__index = Page

---@param title string
function Page:section(title)
  table.insert(self.sections, { title = title, blocks = {} })
end

---@param block foschia.Markup
function Page:add(block)
  table.insert(self.sections[#self.sections].blocks, block)
end

---@param format string
---@param ... any
function Page:say(format, ...)
  self:add(html.format("<p>%s</p>\n", format:format(...)))
end

---@param title string
function Page:heading(title)
  self:add(html.format("<h3>%s</h3>\n", title))
end

---@param summary string
---@param content foschia.Content
function Page:folded(summary, content)
  self:add(html.format("<details><summary>%s</summary>\n%s</details>\n", summary, content))
end

---@param kind "alarm"|"caution"|"note"
---@param title string
---@param text string
function Page:caveat(kind, title, text)
  if not query.where(self.caveats, "text", text)[1] then
    table.insert(self.caveats, { kind = kind, title = title, text = text })
  end
end

---@param references string each in full, with "|" between them
---@return string "[1, 2]"
function Page:cite(references)
  local numbers = {}
  for reference in references:gmatch "[^|]+" do
    self.cited = lists.distinct(lists.join(self.cited, { reference }))
    numbers[#numbers + 1] = lists.positions(self.cited)[reference]
  end
  table.sort(numbers)
  return "[" .. table.concat(numbers, ", ") .. "]"
end

---A name that is safe in any shell, file system and LaTeX label, whatever a user's text was.
---@private
---@param folder string
---@param wanted string
---@return string
function Page:file_name(folder, wanted)
  local stem = wanted:lower():gsub("[^a-z0-9]+", "-"):sub(1, LONGEST_FILE_NAME):gsub("%-$", "")
  local name, attempt = stem, 1
  while self.names[folder .. name] do
    attempt = attempt + 1
    name = ("%s-%d"):format(stem, attempt)
  end
  self.names[folder .. name] = true
  return name
end

---Figures that follow one another share a row where they fit.
---@param figure foschia.Figure
function Page:figure(figure)
  if #figure.panels == 0 then
    return
  end
  figure.name = self:file_name("figures", figure.name)
  table.insert(self.figures, figure)
  local blocks = self.sections[#self.sections].blocks
  if not blocks[1] or blocks[#blocks].source then
    table.insert(blocks, {})
  end
  table.insert(blocks[#blocks], #self.figures)
end

---Saves a table, and returns it under its caption.
---@param shown foschia.ReportTable
---@param body foschia.Markup? to show in its place
---@return foschia.Markup
function Page:captioned(shown, body)
  shown.name = self:file_name("tables", shown.name)
  table.insert(self.tables, shown)
  local label = "table-" .. #self.tables
  local first = { header = shown.header, rows = { table.unpack(shown.rows, 1, MOST_ROWS) } }
  return html.format('<figure class="table"><figcaption id="%s"><b>Table %s.</b> %s '
    .. '<span class="file">tables/%s.csv, .tex</span></figcaption>\n%s</figure>\n', label,
    #self.tables, shown.caption .. (#first.rows < #shown.rows and not body
      and (" The first %d rows are here, and all are in the files."):format(MOST_ROWS) or ""),
    shown.name, body or tables.html(first, label))
end

---A long one is folded away.
---@param shown foschia.ReportTable
function Page:table(shown)
  if #shown.rows > MOST_OPEN_ROWS then
    self:folded(("%s: %d rows"):format(words.capitalised(shown.name), #shown.rows),
      self:captioned(shown))
  elseif shown.rows[1] then
    self:add(self:captioned(shown))
  end
end

---A page has room for captions in full, and for the names of metrics in words.
---@param found foschia.FoundTable
---@return foschia.ReportTable
local function in_words(found)
  local column = found.metric_column
  local shown = { name = found.name, rows = found.rows, header = found.header,
    caption = table.concat({ found.caption .. ".", found.note }, " ") }
  if column == 0 then
    shown.header = lists.map(found.header, function(title, at)
      return at > 1 and words.metric(title) or title
    end)
  elseif column then
    shown.rows = lists.map(found.rows, function(row)
      local copy = lists.join(row)
      copy[column] = words.metric(row[column] --[[@as string]])
      return copy
    end)
  end
  return shown
end

---@param all foschia.Finding[]?
function Page:show(all)
  for _, finding in ipairs(all or {}) do
    if type(finding) == "string" then
      self:say("%s", finding)
    elseif finding.folded and finding.rows[1] then
      self:folded(finding.folded, self:captioned(in_words(finding)))
    else
      self:table(in_words(finding))
    end
  end
end

---@private
---@param numbers integer[]
---@param drawings foschia.Drawings
---@return foschia.Markup
function Page:figure_row(numbers, drawings)
  return html.format('<div class="figures">%s</div>\n', lists.map(numbers, function(number)
    local figure = self.figures[number]
    return html.format('<figure class="across-%s"><div class="panels">%s</div><figcaption>'
      .. '<b>Figure %s.</b> %s <span class="file">figures/%s.svg, .pdf</span></figcaption>'
      .. "</figure>\n", script.columns(figure),
      lists.map(figure.panels, function(panel) return drawings[panel] end), number, figure.caption,
      figure.name)
  end))
end

---@private
---@param drawings foschia.Drawings?
---@return foschia.Markup[] links
---@return foschia.Markup[] sections
function Page:body(drawings)
  local links, sections = {}, {}
  for _, section in ipairs(self.sections) do
    local blocks = lists.filter(section.blocks, function(block) return block.source or drawings end)
    if blocks[1] then
      local id = self:file_name("#", section.title)
      links[#links + 1] = html.format('<li><a href="#%s">%s</a></li>', id, section.title)
      sections[#sections + 1] = html.format('<section id="%s">\n<h2>%s</h2>\n%s</section>\n', id,
        section.title, lists.map(blocks, function(block)
          return block.source and block or self:figure_row(block, drawings or {})
        end))
    end
  end
  return links, sections
end

---@private
---@param are_alarms boolean
---@return foschia.Markup[]
function Page:banners(are_alarms)
  return lists.map(lists.filter(self.caveats, function(caveat)
    return (caveat.kind == "alarm") == are_alarms
  end), function(caveat)
    return html.format('<p class="caveat %s" role="note"><b>%s</b> %s</p>\n', caveat.kind,
      caveat.title, caveat.text)
  end)
end

local TEMPLATE = [[
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>%s · Foschia</title>
<style>%s</style>
</head>
<body>
<header>
<p class="masthead"><span><b>Foschia</b> %s</span>
<span class="use">For research, not for diagnosis.</span></p>
%s<h1>%s</h1>
%s%s%s
</header>
%s
<main>
%s</main>
<footer><p>For research, not for diagnosis.%s</p></footer>
</body>
</html>
]]

---@param drawings foschia.Drawings? nothing leaves the figures out
---@param date string? on which the run finished
---@return string
function Page:render(drawings, date)
  if self.cited[1] then
    self:section "References"
    self:add(html.format('<ol class="references">%s</ol>', html.each("<li>%s</li>\n", self.cited)))
  end
  local highlights = lists.map(self.highlights, function(one)
    return html.format("<div><dt>%s</dt><dd><b>%s</b> %s</dd></div>\n", one.name, one.value,
      one.detail)
  end)
  local paragraphs = lists.filter(self.context, next)
  local context = html.each('<p class="context">%s</p>\n',
    lists.map(paragraphs, function(sentences) return table.concat(sentences, " ") end))
  local links, sections = self:body(drawings)
  return html.format(TEMPLATE, words.shortened(self.title, LONGEST_TITLE), html.trusted(style),
    self.title, self:banners(true), self.answer, context, self:banners(false),
    highlights[1] and html.format('<dl class="highlights">%s</dl>', highlights) or "",
    links[2] and html.format('<nav aria-label="Contents"><ul>%s</ul></nav>', links) or "",
    sections, date and (" The run finished on %s."):format(date) or "").source
end

---@return foschia.Page
function page.new()
  return setmetatable({ context = {}, caveats = {}, highlights = {}, figures = {}, tables = {},
    sections = {}, cited = {}, names = {} }, Page)
end

return page

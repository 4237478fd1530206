-- The layout of help, and the pages that come from the parser.
local alignment = require "foschia.base.alignment"
local general = require "foschia.cli.general"
local lists = require "foschia.base.lists"
local reference = require "foschia.cli.reference.reference"
local terminal = require "foschia.cli.terminal"

local pages = {}

local WIDEST_TERM = 26

---@param text string
---@param indent string? of every line
---@return string lines
function pages.paragraph(text, indent)
  indent = indent or ""
  return indent .. table.concat(alignment.wrapped(text:gsub("\n", " "),
    terminal.columns(io.stdout) - #indent), "\n" .. indent) .. "\n"
end

---@param entries foschia.Entry[]
---@param least integer? the columns of the terms, to line up with another list
---@return string lines each term with its meaning beside it
function pages.list(entries, least)
  local width = least or 0
  for _, entry in ipairs(entries) do
    width = math.max(width, #entry.term <= WIDEST_TERM and #entry.term or 0)
  end
  local indent = (" "):rep(width + 4)
  return table.concat(lists.map(entries, function(entry)
    local lead, text = "  " .. entry.term, pages.paragraph(entry.text, indent)
    return lead .. (#entry.term > width and "\n" .. text or text:sub(#lead + 1))
  end))
end

---@param title string
---@param entries foschia.Entry[]
---@param least integer?
---@return string? section
local function section(title, entries, least)
  return entries[1] and ("%s:\n%s"):format(title, pages.list(entries, least))
end

---@param ... string?
---@return string
local function page(...)
  local given, blocks = table.pack(...), {}
  for position = 1, given.n do
    blocks[#blocks + 1] = given[position]
  end
  return (table.concat(blocks, "\n"):gsub("\n$", ""))
end

---@param parser table with every command
---@return string page without its last newline, as argparse wants it
function pages.top(parser)
  local from = reference.gather(parser)
  return page(from.summary .. "\nUsage: foschia COMMAND [ARGUMENT ...] [name=value ...]\n",
    section("Commands", lists.map(from.commands, function(command)
      return { term = command.name, text = command.summary }
    end)),
    section("Options of every command", from.options),
    pages.paragraph(from.note),
    pages.paragraph "To start, run `foschia fit phantom`. `foschia help fit` describes a command, \z
      `foschia help options` the name=value arguments, and `foschia help enhancing_share` a \z
      feature.")
end

---@param parser table of one command
---@return string page likewise
function pages.command(parser)
  local topic = reference.topic(parser)
  return page(("Usage: %s\n%s"):format(topic.usage, pages.paragraph(topic.summary)),
    section("Arguments", topic.entries),
    topic.examples[1] and ("Examples:\n  %s\n"):format(table.concat(topic.examples, "\n  ")),
    topic.takes_words and "`foschia help options` lists the other name=value arguments, such as \z
      how to read data.\n" or nil)
end

---@return string
function pages.options()
  return page("Every recipe takes these, as do `fit` and, where they apply, the other commands.\n",
    table.unpack(lists.map(general.groups, function(group)
      return section(group.title, group.entries, WIDEST_TERM - 2)
    end))) .. "\n"
end

return pages

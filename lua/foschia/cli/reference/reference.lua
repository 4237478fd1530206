-- The reference, gathered from the parser and the plugins' schemas. reference/ renders it.
local general = require "foschia.cli.general"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"

local reference = {}

---@class foschia.Entry
---@field term string
---@field text string

---@class foschia.Topic
---@field name string
---@field usage string
---@field summary string
---@field entries foschia.Entry[]
---@field examples string[]
---@field takes_words boolean

---@class foschia.Reference
---@field summary string
---@field note string
---@field options foschia.Entry[]
---@field commands foschia.Topic[]
---@field general { title: string, entries: foschia.Entry[] }[] the arguments of every recipe
---@field environment foschia.Entry[]
---@field kinds { name: string, plugins: foschia.Plugin[] }[]

---@type foschia.Entry[]
local ENVIRONMENT = {
  { term = "FOSCHIA_PLUGIN_PATH", text = "More folders of plugins, separated by colons." },
  { term = "FOSCHIA_EXECUTOR", text = "The executor to use, or none; mpi under mpirun." },
  { term = "FOSCHIA_CACHE_MB", text = "The most megabytes of results that the cache keeps." },
  { term = "XDG_CACHE_HOME", text = "Where downloads and the cache lie; ~/.cache by default." },
}

---argparse has no public way to list what a parser takes.
---@param parser table
---@return foschia.Entry[]
local function entries_of(parser)
  local entries = {}
  for _, each in ipairs(lists.join(parser._arguments, parser._options)) do
    local term = each._argname or each._name
    if each._name:find "^%-" and each._argname then
      term = each._name .. " " .. each._argname
    end
    entries[#entries + 1] = term ~= "-h" and each._description ~= ""
      and { term = term, text = each._description } or nil
  end
  return entries
end

---@param parser table of one command
---@return foschia.Topic
function reference.topic(parser)
  ---@type foschia.Command
  local command = parser.declaration
  return { name = parser._name, summary = parser._description, examples = command.examples or {},
    entries = lists.join(entries_of(parser), general.entries(command.settings)),
    takes_words = command.settings ~= nil,
    usage = parser:get_usage():gsub("^Usage: ", ""):gsub(" %[%-h%]", ""):gsub("%s+", " ")
      :gsub("%[DATA%]", "[name=value]") }
end

---@param parser table
---@return foschia.Reference
function reference.gather(parser)
  local kinds = native.kinds()
  table.sort(kinds)
  return {
    summary = parser._description,
    note = (parser._epilog:gsub("\n", " ")),
    options = entries_of(parser),
    commands = lists.map(parser._commands, reference.topic),
    general = general.groups,
    environment = ENVIRONMENT,
    kinds = lists.map(kinds, function(kind)
      local function is_member(plugin) return plugin.kind == kind end
      return { name = kind, plugins = lists.filter(plugins.all, is_member) }
    end),
  }
end

return reference

-- What several subcommands do alike.
local arguments = require "foschia.cli.arguments"
local dataset = require "foschia.data.dataset"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local overrides = require "foschia.cli.overrides"
local plugins = require "foschia.plugins.plugins"
local terminal = require "foschia.cli.terminal"

local common = {}

local LINES_A_WRITE = 256

---Splits DATA, or IMAGE MASK, from the name=value arguments that follow.
---@param words string[]
---@return foschia.Dataset
function common.data_of(words)
  local has_mask = words[2] and (files.mode(words[2]) or not words[2]:find "^[%a_][%w_]*=")
  arguments.parse { table.unpack(words, has_mask and 3 or 2) }
  return overrides.dataset(has_mask and dataset.one_case(words[1], words[2])
    or dataset.new(words[1]))
end

---@param count integer
---@param line_of fun(row: integer): string?
function common.print_rows(count, line_of)
  for first = 1, count, LINES_A_WRITE do
    local lines = {}
    for row = first, math.min(count, first + LINES_A_WRITE - 1) do
      local line = line_of(row)
      lines[#lines + 1] = line and line .. "\n"
    end
    terminal.print(table.concat(lines))
  end
end

---A plugin whose parameters are the command's name=value arguments.
---@param kind string
---@param name string
---@param shorthands string[]? further arguments, which its constructor turns into parameters
---@return foschia.Spec
function common.configured_by_arguments(kind, name, shorthands)
  local params, schema = {}, (plugins.find(kind, name) or { params = {} }).params
  arguments.refuse_others(lists.join(lists.map(schema, function(param) return param.name end),
    shorthands))
  for _, shorthand in ipairs(shorthands or {}) do
    params[shorthand] = arguments.take(shorthand)
  end
  for _, param in ipairs(schema) do
    local text = param.name ~= "label" and arguments.take(param.name) -- that is the data set's
    if text then
      params[param.name] = param.is_list and lists.parse(text) or arguments.literal(text)
    end
  end
  return plugins.configure(kind, name, params)
end

return common

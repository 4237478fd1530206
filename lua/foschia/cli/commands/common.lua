-- What several subcommands do alike.
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local companions = require "foschia.plugins.companions"
local dataset = require "foschia.data.dataset"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local overrides = require "foschia.cli.overrides"
local plugins = require "foschia.plugins.plugins"
local progress = require "foschia.base.progress"
local terminal = require "foschia.cli.terminal"

local common = {}

local LINES_A_WRITE = 256

---Splits DATA, or IMAGE MASK, from the name=value arguments that follow.
---@param words any[]
---@return foschia.Dataset
function common.data_of(words)
  local has_mask = type(words[2]) == "string"
    and (files.mode(words[2]) or not words[2]:find "^[%a_][%w_]*=")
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

---Takes the arguments of a plugin, and of those nested in it.
---@param kind string
---@param name any its name, or from a program the plugin with its parameters
---@param known string[] gains their names
---@param preset table? parameters of the plugin that it replaces, which it keeps if it has them
---@return fun(): foschia.Spec configure
local function take_arguments(kind, name, known, preset)
  if type(name) == "table" then
    check.options("an argument", { [kind] = name }, { [kind] = check.made_by(kind) })
    return function() return name end
  end
  local plugin = plugins.find(kind, name) or plugins.configure(kind, name) -- says which is nearest
  ---@cast plugin foschia.Plugin
  local params, nested = {}, {}
  for _, shorthand in ipairs(companions.of(plugin).shorthands or {}) do
    known[#known + 1], params[shorthand] = shorthand, arguments.take(shorthand)
  end
  for _, param in ipairs(plugin.params) do
    -- A label is the data set's to take, and a name that two plugins share is the first one's.
    local is_own = param.name ~= plugin.roles.label and not lists.positions(known)[param.name]
    local text = is_own and arguments.take(param.name)
    known[#known + 1] = param.name
    if param.kind and (text or param.default) then
      local usual = native.json_decode(("[%s]"):format(param.default or "{}"))[1]
      nested[param.name] =
        take_arguments(param.kind, text or usual.plugin or usual, known, usual.params)
    elseif text then
      params[param.name] = arguments.value_for(param, text)
    else
      params[param.name] = (preset or {})[param.name]
    end
  end
  return function()
    for key, configure in pairs(nested) do
      params[key] = configure()
    end
    return plugins.configure(kind, name, params)
  end
end

---@param kind string
---@param names string[]
---@param own string[] the command's arguments
---@return foschia.Spec[]
local function configure_each(kind, names, own)
  local all_known = own
  local configurers = lists.map(names, function(name)
    local known = lists.join(own)
    local configure = take_arguments(kind, name, known)
    all_known = lists.distinct(lists.join(all_known, known))
    return configure
  end)
  arguments.refuse_others(all_known)
  return lists.map(configurers, function(configure) return configure() end)
end

---The plugin that KIND=NAME chooses, whose parameters are the other name=value arguments.
---@param kind string
---@param usual string its name by default
---@param others string[]? the command's own arguments
---@return foschia.Spec
function common.configured_by_arguments(kind, usual, others)
  return configure_each(kind, { arguments.take(kind) or usual }, lists.join({ kind }, others))[1]
end

---The same for KIND=NAME,NAME. An argument goes to each of them that has that parameter.
---@param kind string
---@param usual string
---@return foschia.Spec[]
function common.several_by_arguments(kind, usual)
  local text = arguments.take(kind) or usual
  if type(text) == "table" then
    return configure_each(kind, text[1] and text or { text }, { kind })
  end
  local names = lists.parse(text)
  if not names[1] or lists.positions(names)[""] or #lists.distinct(names) < #names then
    check.fail('%s= must be a name, or different names with commas between them, not "%s"', kind,
      text)
  end
  return configure_each(kind, names, { kind })
end

---Says what the plugin's companion has to say of its parameters.
---@param spec foschia.Spec
function common.state_settings(spec)
  local remark = companions.of(plugins.find(spec.kind, spec.plugin)).remark
  if remark then
    progress.say("%s", remark(spec.params))
  end
end

return common

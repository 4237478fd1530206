-- The commands, for Python. Those that would print a table or write images give them as data.
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local common = require "foschia.cli.commands.common"
local explanation = require "foschia.verbs.explanation"
local export = require "foschia.export.export"
local extract = require "foschia.cli.commands.extract"
local extraction = require "foschia.data.extraction"
local failures = require "foschia.data.failures"
local fos = require "foschia"
local help = require "foschia.cli.help"
local lists = require "foschia.base.lists"
local maps = require "foschia.verbs.maps"
local maps_command = require "foschia.cli.commands.maps"
local native = require "foschia.native"
local overrides = require "foschia.cli.overrides"
local plugins = require "foschia.plugins.plugins"
local progress = require "foschia.base.progress"
local requests = require "foschia.python.requests"

local verbs = {}

---@param request foschia.Request
---@param name string
---@param recipe string? for `run`
function verbs.command(request, name, recipe)
  local given = requests.begin(request)
  given.recipe = recipe
  require("foschia.cli.commands." .. name).run(given)
end

---@param request foschia.Request whose words hold the data
function verbs.fit(request)
  verbs.command(request, "run", native.places.recipes .. "/fit.lua")
end

---@param request foschia.Request
---@return { before: foschia.CarriedColumn[], features: foschia.Table, after: table[] }
function verbs.extract(request)
  local stages, cases, before, after = extract.open(requests.begin(request).words)
  local extracted = extraction.run(cases, stages)
  failures.refuse(cases, extracted, "no table was made")
  return { before = before, features = extracted.features, after = after }
end

---@param request foschia.Request
---@return foschia.CaseMaps[]
function verbs.maps(request)
  local options = maps_command.options_of(requests.begin(request).words)
  options.out = request.out
  local cases = maps.make(options)
  for _, case in ipairs(cases) do
    for _, map in pairs(case.maps) do
      map.pixels = map.pixels and { __bytes = map.pixels } --[[@as any]]
    end
  end
  return cases
end

---@param request foschia.Request
---@return string[] texts one for each case; of a network, rows of CSV after their header
function verbs.explain(request)
  local options = overrides.options({ model = request.model, out = request.out,
    data = common.data_of(requests.begin(request).words) }, { "adapt", "layer", "weights" })
  arguments.refuse_unread()
  local texts = {}
  explanation.show(options, function(...) table.insert(texts, table.concat { ... }) end)
  return texts
end

---@param options table
---@return string
function verbs.export(options)
  local text, notes = export.source(options)
  for _, note in ipairs(notes or {}) do
    progress.say("%s", note)
  end
  return text
end

---@param path string[] such as { "set", "interval" }
---@param params any
---@return table what that constructor of a recipe's gives
function verbs.construct(path, params)
  return (path[2] and fos[path[1]][path[2]] or fos[path[1]])(params)
end

---@return table<string, string[]> names of the constructors in each of their tables
function verbs.constructors()
  local names = { network = lists.sorted_keys(fos.network), split = lists.sorted_keys(fos.split) }
  for _, kind in ipairs(native.kinds()) do
    names[kind] = lists.map(lists.filter(plugins.all, function(plugin)
      return plugin.kind == kind
    end), function(plugin) return plugin.name end)
  end
  return names
end

---@param name string
---@return string
function verbs.help(name)
  check.options("fos.help", { name = name }, { name = check.required(check.text) })
  return help.about(name, {})
end

return verbs

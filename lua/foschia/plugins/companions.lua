-- The files that a plugin's descriptor names, and its companion: Lua that says for it what C would
-- say badly.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local native = require "foschia.native"

local companions = {}

---`expand` turns a copy of what a recipe gave into parameters, or else returns nil, the problem,
---and the name at fault.
---@class foschia.Companion
---@field methods? fun(params: table, facts: foschia.DataFacts): string? before the descriptor's
---@field expand? fun(params: table): table?, string?, string?
---@field shorthands string[]? names that `expand` takes and the schema lacks
---@field of_maps string[]? an extractor's parameters that change only its maps
---@field scripts? fun(): table what a stand-in for another program's classes needs of it
---@field remark? fun(params: table): string a line for the user, before features are extracted
---@field footprint? fun(planes: number[][]): number[], number[] where that is not the first pair
---@field glossary? fun(): foschia.FeatureGlossary what an extractor's features mean
---@field describe? fun(params: table, of: any): table?, string? for an exchange file, or why not
---@field adopt? fun(part: any): table?, number[][]? the parameters that stand for a part of one

---@param plugin foschia.Plugin
---@param path string from its module's folder, or else from Foschia's plugins/
---@return string path the former, if there is no such file
function companions.locate(plugin, path)
  local beside = files.folder_of(plugin.module) .. "/" .. path
  local shared = native.places.plugin_files .. "/" .. path
  return not files.mode(beside) and files.mode(shared) and shared or beside
end

---@type table<string, any>
local loaded = {}

---Runs a file once. Its argument does the same for another of its folder.
---@param path string
---@return any
local function run(path)
  if not loaded[path] then
    local chunk, problem = loadfile(path, "t")
    loaded[path] = (chunk or check.fail("%s", problem))(function(name)
      return run(("%s/%s.lua"):format(files.folder_of(path), name))
    end)
  end
  return loaded[path]
end

---@param plugin foschia.Plugin?
---@return foschia.Companion companion empty if it has none
function companions.of(plugin)
  if not (plugin and plugin.companion) then
    return {}
  end
  local path = companions.locate(plugin, plugin.companion)
  local mode = files.mode(path) or check.fail("%s.%s lacks its companion %s. Copy that from its "
    .. "source", plugin.kind, plugin.name, path)
  local companion = run(mode == "directory" and path .. "/init.lua" or path)
  return type(companion) == "table" and companion or check.fail("%s must return a table", path)
end

return companions

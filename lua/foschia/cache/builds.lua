-- Keys of the code that computes a result: the kernel, the binding, the Lua library and the
-- plugins. Each is a hash of the files' bytes, taken once.
local check = require "foschia.base.check"
local companions = require "foschia.plugins.companions"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"

local builds = {}

local LIBRARY = debug.getinfo(1, "S").source:match "^@(.*)/cache/builds%.lua$"
local LONGEST_PATH = 4096

---@type table<string, string>
local known = {}

---@param path string
---@return string
local function key_of(path)
  if not known[path] then
    local key, problem = native.file_key(path)
    known[path] = key or check.fail("%s", problem)
  end
  return known[path]
end

---@param path string of a file or a folder
---@return string keys joined; empty if nothing is there
local function keys_below(path)
  local keys = {}
  files.walk(path, function(file)
    keys[#keys + 1] = file:find "/[^./][^/]*[^~]$" and key_of(file) -- no editor's leavings
  end)
  return table.concat(keys)
end

---@type table<foschia.Plugin, string>
local of_plugin = {}

---@param plugin foschia.Plugin
---@return string key of its module, of what fos_deferred would load for it, and of its companion
local function key_of_plugin(plugin)
  local deferred =
    ("%s/%s_%s-deferred.so"):format(files.folder_of(plugin.module), plugin.kind, plugin.name)
  of_plugin[plugin] = of_plugin[plugin] or key_of(plugin.module) .. keys_below(deferred)
    .. (plugin.companion and keys_below(companions.locate(plugin, plugin.companion)) or "")
  return of_plugin[plugin]
end

local base

---@return string key of all but the plugins
local function key_of_base()
  base = base or native.key(keys_below(LIBRARY),
    table.concat(lists.map({ LIBRARY .. ".lua", native.binaries() }, key_of)))
  return base
end

---@param kind string? by default, of every kind
---@return string
function builds.of_plugins(kind)
  return native.key(table.concat(lists.map(plugins.all, function(plugin)
    return (not kind or plugin.kind == kind) and key_of_plugin(plugin) or ""
  end)))
end

---@return string
function builds.all()
  return native.key(key_of_base(), builds.of_plugins())
end

---@param value any
---@param is_parameter boolean
---@param found table<string, true>
local function gather(value, is_parameter, found)
  if type(value) == "string" and is_parameter and #value < LONGEST_PATH then
    local key = native.file_key(value)
    found[key and native.key(value, key) or ""] = key and true
  elseif type(value) == "table" then
    local kind = rawget(value, "kind")
    local plugin = kind and plugins.find(kind, rawget(value, "plugin"))
    if plugin or kind == "network" then
      found[plugin and key_of_plugin(plugin) or builds.of_plugins "layer"] = true
    end
    for _, item in pairs(value) do
      gather(item, is_parameter or plugin ~= nil, found)
    end
  end
end

---Of the code that some plain data calls for: the base, and each plugin that is specified anywhere
---in it. A plugin may read a file that one of its parameters names, so such files count too.
---@param inputs any
---@return string
function builds.behind(inputs)
  local found = {}
  gather(inputs, false, found)
  return native.key(key_of_base(), native.encode_plain(found))
end

return builds

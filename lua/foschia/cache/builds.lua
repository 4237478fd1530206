-- Keys of the code that computes a result: the kernel, the binding, the Lua library and the
-- plugins. Each is a hash of the files' bytes, taken once.
local check = require "foschia.base.check"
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

---@param plugin foschia.Plugin
---@return string key of its module, and of the library that fos_deferred would load for it
local function key_of_plugin(plugin)
  local deferred =
    ("%s/%s_%s-deferred.so"):format(files.folder_of(plugin.module), plugin.kind, plugin.name)
  known[deferred] = known[deferred] or native.file_key(deferred) or ""
  return key_of(plugin.module) .. known[deferred]
end

local base

---Of all but the plugins.
---@return string
function builds.base()
  if not base then
    local keys = lists.map({ LIBRARY .. ".lua", native.binaries() }, key_of)
    files.walk(LIBRARY, function(path)
      keys[#keys + 1] = path:find "/[^./][^/]*[^~]$" and key_of(path) -- no editor's leavings
    end)
    base = native.key(table.concat(keys))
  end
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
  return native.key(builds.base(), builds.of_plugins())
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
  return native.key(builds.base(), native.encode_plain(found))
end

return builds

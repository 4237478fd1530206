-- A constructor for each plugin, such as fos.set.triangle.
local check = require "foschia.check"
local files = require "foschia.files"
local native = require "foschia.native"
local settings = require "foschia.settings"

local plugins = { all = native.plugins() }

local MAX_CODE_BYTES = 1 << 20

---@param kind string
---@param name string
---@return foschia.Plugin?
function plugins.find(kind, name)
  for _, plugin in ipairs(plugins.all) do
    if plugin.kind == kind and plugin.name == name then
      return plugin
    end
  end
  return nil
end

---A plugin with parameters `file`, `code` and `hash` runs a script. Its text is read once, here,
---and travels to the workers as a parameter.
---@param kind any
---@param name any
---@return boolean
local function runs_a_script(kind, name)
  local plugin, takes = plugins.find(kind, name), {}
  for _, param in ipairs(plugin and plugin.params or {}) do
    takes[param.name] = true
  end
  return takes.file and takes.code and takes.hash or false
end

---A relative path is looked for in the working folder, and then beside the recipe.
---@param path string
---@return string
local function read_script(path)
  if settings.recipe and not files.mode(path) and not path:find "^/" then
    local beside = files.folder_of(settings.recipe.path) .. "/" .. path
    path = files.mode(beside) and beside or path
  end
  local code = files.read(path, MAX_CODE_BYTES)
  if not utf8.len(code) or code:find "\0" then
    check.fail("%s: this is not UTF-8 text", path)
  end
  return (code:gsub("^\u{FEFF}", ""))
end

---@param kind string
---@param name string
---@param params table
---@return table params a copy, with the script's text and its hash
local function with_script(kind, name, params)
  local filled = {}
  for key, value in pairs(params) do
    filled[key] = value
  end
  if filled.code == nil and type(filled.file) == "string" then
    local is_read, code = pcall(read_script, filled.file)
    filled.code = is_read and code or check.refuse("file", "%s.%s: %s", kind, name, code)
  end
  filled.hash = type(filled.code) == "string" and native.hash(filled.code) or nil
  return filled
end

---A copy of a specification without the text of any script, at any depth.
---@param spec foschia.Spec
---@return foschia.Spec
function plugins.without_code(spec)
  local params = {}
  for key, value in pairs(spec.params) do
    params[key] = type(value) == "table" and type(value.plugin) == "string"
      and plugins.without_code(value) or value
  end
  if runs_a_script(spec.kind, spec.plugin) then
    params.code = nil
  end
  return { kind = spec.kind, plugin = spec.plugin, params = params }
end

---Checks a plugin's parameters, and fills in the defaults.
---@param kind string
---@param name string
---@param params any
---@return foschia.Spec
function plugins.configure(kind, name, params)
  -- Such a module turns a shorthand, like a file of settings, into the plugin's own parameters.
  local expander = ("foschia.params.%s_%s"):format(kind, name)
  if type(params) == "table" and package.searchpath(expander, package.path) then
    params = require(expander)(params)
  end
  if type(params) == "table" and runs_a_script(kind, name) then
    params = with_script(kind, name, params)
  end
  for key, value in pairs(type(params) == "table" and params or {}) do
    local is_plain, problem = pcall(native.json_encode, value)
    if type(value) == "function" then
      problem = "it is a function; a constructor must be called, as in fos.set.triangle()"
    end
    if not is_plain then
      check.refuse(tostring(key), "%s.%s: %s: %s", kind, name, key, problem)
    end
  end
  local is_plain, spec, problem, parameter =
    pcall(native.resolve, kind, { plugin = name, params = params })
  if not is_plain then
    check.refuse(nil, "%s.%s: %s", kind, name, spec)
  elseif not spec then
    check.refuse(parameter, "%s", problem)
  end
  return spec --[[@as foschia.Spec]]
end

---@param kind string
---@return foschia.Constructors
function plugins.constructors(kind)
  return setmetatable({}, {
    __index = function(_, name)
      if not plugins.find(kind, name) then
        plugins.configure(kind, tostring(name)) -- says which is nearest
      end
      return native.keep_caller(function(params)
        return plugins.configure(kind, name, params)
      end)
    end,
  })
end

---The plugins of a specification, and of those nested in it, by "kind.name".
---@param spec table
---@param found table<string, foschia.Plugin>
---@return table<string, foschia.Plugin> found
function plugins.used_by(spec, found)
  if type(spec.kind) == "string" and type(spec.plugin) == "string" then
    found[spec.kind .. "." .. spec.plugin] = plugins.find(spec.kind, spec.plugin)
  end
  for _, value in pairs(spec) do
    if type(value) == "table" then
      plugins.used_by(value, found)
    end
  end
  return found
end

return plugins

-- A constructor for each plugin, such as fos.set.triangle.
local check = require "foschia.base.check"
local companions = require "foschia.plugins.companions"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local scripts = require "foschia.plugins.scripts"

local plugins = { all = native.plugins() }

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

---@param spec foschia.Spec
---@param role foschia.Role
---@return any value of the parameter with that role; nil if there is none
---@return string? name of that parameter
function plugins.value_of(spec, role)
  local plugin = plugins.find(spec.kind, spec.plugin)
  local name = plugin and plugin.roles[role]
  return (spec.params or {})[name], name
end

---@param name string of a plugin, with or without its kind, or of a kind
---@return foschia.Plugin[]
function plugins.named(name)
  name = name:gsub("^fos%.", "")
  return lists.filter(plugins.all, function(plugin)
    return name == plugin.name or name == plugin.kind or name == plugin.kind .. "." .. plugin.name
  end)
end

---For a name that no plugin answers to, which may still be a kind's.
---@param name string
function plugins.refuse_empty_kind(name)
  if lists.positions(native.kinds())[name] then
    check.fail("this build has no %s plugin; docs/guides/install.md lists the optional "
      .. "libraries, and `foschia new %s NAME` writes one", name, name)
  end
end

---@param spec foschia.Spec
---@param edit fun(part: foschia.Spec) changes the `params` of the copy, and of each plugin in it
---@return foschia.Spec copy
function plugins.edited(spec, edit)
  local copy = plain.merged(spec, { params = {} })
  for key, value in pairs(spec.params or {}) do
    copy.params[key] = type(value) == "table" and type(value.plugin) == "string"
      and plugins.edited(value, edit) or value
  end
  edit(copy)
  return copy
end

---A copy of a specification with other text in each script, at any depth.
---@param spec foschia.Spec
---@param code_of fun(spec: foschia.Spec): string?
---@return foschia.Spec
local function with_code(spec, code_of)
  return plugins.edited(spec, function(part)
    local _, code = plugins.value_of(part, "code")
    if code then
      part.params[code] = code_of(part)
    end
  end)
end

---For a model file, which holds no code.
---@param spec foschia.Spec
---@return foschia.Spec
function plugins.without_code(spec)
  return with_code(spec, function() return nil end)
end

---For a stage from a model file. Only an extractor needs its script to predict.
---@param spec foschia.Spec
---@param folder string of the model
---@return foschia.Spec
function plugins.with_scripts(spec, folder)
  return with_code(spec, function(part)
    local file, hash = plugins.value_of(part, "script"), plugins.value_of(part, "hash")
    return part.kind == "extractor" and scripts.recover(folder, file, hash) or ""
  end)
end

---@param plugin foschia.Plugin
---@param given table
---@return table params with what its script and its companion make of them
local function expanded(plugin, given)
  local params, expand = plain.merged(given), companions.of(plugin).expand
  if plugin.roles.script then
    scripts.fill(plugin, params)
  end
  if not expand then
    return params
  end
  local is_run, result, problem, parameter = pcall(expand, params)
  if not is_run then
    check.refuse(plugin.roles.script, "%s.%s: %s", plugin.kind, plugin.name, result)
  elseif not result then
    check.refuse(parameter, "%s", problem or plugin.companion .. ": expand returned nothing")
  end
  return result --[[@as table]]
end

---Checks a plugin's parameters, and fills in the defaults.
---@param kind string
---@param name string
---@param params any
---@return foschia.Spec
function plugins.configure(kind, name, params)
  local plugin = plugins.find(kind, name)
  if plugin and (params == nil or type(params) == "table") then
    params = expanded(plugin, params or {})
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

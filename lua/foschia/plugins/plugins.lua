-- A constructor for each plugin, such as fos.set.triangle.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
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
    check.fail("this build has no %s plugin; docs/install.md lists the optional libraries, and "
      .. "`foschia new %s NAME` writes one", name, name)
  end
end

---A copy of a specification with other text in each script, at any depth.
---@param spec foschia.Spec
---@param code_of fun(spec: foschia.Spec): string?
---@return foschia.Spec
local function with_code(spec, code_of)
  local params = {}
  for key, value in pairs(spec.params) do
    params[key] = type(value) == "table" and type(value.plugin) == "string"
      and with_code(value, code_of) or value
  end
  if scripts.are_run_by(plugins.find(spec.kind, spec.plugin)) then
    params.code = code_of(spec)
  end
  return { kind = spec.kind, plugin = spec.plugin, params = params }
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
    return part.kind == "extractor" and scripts.recover(part.params, folder) or ""
  end)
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
  local plugin = plugins.find(kind, name)
  if plugin and type(params) == "table" and scripts.are_run_by(plugin) then
    params = scripts.filled(plugin, params)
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

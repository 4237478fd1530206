-- A constructor for each plugin, such as fos.set.triangle.
local check = require "foschia.check"
local native = require "foschia.native"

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

---Checks a plugin's parameters, and fills in the defaults.
---@param kind string
---@param name string
---@param params any
---@return foschia.Spec
function plugins.configure(kind, name, params)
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
---@param spec foschia.Spec
---@param found table<string, foschia.Plugin>
---@return table<string, foschia.Plugin> found
function plugins.used_by(spec, found)
  found[spec.kind .. "." .. spec.plugin] = plugins.find(spec.kind, spec.plugin)
  for _, value in pairs(spec.params) do
    if type(value) == "table" and value.plugin then
      plugins.used_by(value, found)
    end
  end
  return found
end

return plugins

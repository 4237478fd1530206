-- The C source of a set or an inference method. Each plugin has a template, KIND_NAME.c.in, here
-- or beside its module. docs/explaining.md has the contract.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local plugins = require "foschia.plugins.plugins"

local methods = {}

local FOLDER = debug.getinfo(1, "S").source:match "^@(.*)/[^/]*$"
local MAX_BYTES = 1 << 20

---@param name string
---@return string
function methods.template(name)
  return files.read(("%s/%s.c.in"):format(FOLDER, name), MAX_BYTES)
end

---@param spec foschia.Spec
---@return string
local function template_of(spec)
  local name = spec.kind .. "_" .. spec.plugin
  local module = assert(plugins.find(spec.kind, spec.plugin)).module
  local beside = ("%s/%s.c.in"):format(files.folder_of(module), name)
  if files.mode(beside) then
    return files.read(beside, MAX_BYTES)
  elseif not files.mode(("%s/%s.c.in"):format(FOLDER, name)) then
    check.fail("%s.%s cannot be exported, since it has no C source for that. Its author can add "
      .. "%s", spec.kind, spec.plugin, beside)
  end
  return methods.template(name)
end

---Appends the functions of a plugin to `parts`, after those that they call.
---@param spec foschia.Spec
---@param parts string[]
---@return string name of its function, or the prefix of its functions
function methods.add(spec, parts)
  local name, nested = spec.kind .. "_" .. spec.plugin, {}
  ---@param template string
  local function add(template)
    local text = template:gsub("@include ([%w_]+)@\n", function(other)
      add(methods.template(other))
      return ""
    end)
    text = text:gsub("@([%w_]+)(=?)([%w_]*)@", function(key, equals, choice)
      local value = spec.params[key]
      if key == "self" then
        return name
      elseif equals ~= "" then
        return tostring(value) == choice and "1" or "0"
      elseif type(value) == "table" and value.plugin then
        nested[key] = nested[key] or methods.add(value, parts)
        return nested[key]
      elseif type(value) == "table" and math.type(value[1]) then
        return ("%.17g,\n"):rep(#value):format(table.unpack(value))
      end
      return type(value) == "number" and ("%.17g"):format(value) or check.fail(
        "the C source of %s.%s asks for @%s@, which is no number among its parameters", spec.kind,
        spec.plugin, key)
    end)
    parts[#parts + 1] = text ~= "" and text or nil
  end
  add(template_of(spec))
  return name
end

return methods

-- A set or an inference method in another language, from the templates that its plugin declares.
-- docs/reference/plugins.md has the contract.
local check = require "foschia.base.check"
local companions = require "foschia.plugins.companions"
local files = require "foschia.base.files"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"

local methods = {}

local MAX_BYTES = 1 << 20

---@param plugin foschia.Plugin
---@param stem string
---@param format string
---@return string
local function template_of(plugin, stem, format)
  local path = companions.locate(plugin, ("%s.%s.in"):format(stem, format))
  if not files.mode(path) then
    check.fail("%s.%s cannot be exported as %s, since it has no template for that. Its author can "
      .. "add %s", plugin.kind, plugin.name, format:upper(), path)
  end
  return files.read(path, MAX_BYTES)
end

---What is so of the model that is exported.
---@alias foschia.ExportFacts { nonsingleton: boolean, classes: boolean, number: boolean }

---Keeps the lines from each `@if FACT@` to its `@end@` only if that fact holds.
---@param template string
---@param facts foschia.ExportFacts
---@return string
function methods.applicable(template, facts)
  return (template:gsub("@if ([%w_]+)@\n(.-)@end@\n", function(fact, lines)
    if facts[fact] == nil then
      check.fail("a template asks @if %s@, and can only ask about nonsingleton, classes and "
        .. "number", fact)
    end
    return facts[fact] and lines or ""
  end))
end

---Appends the functions of a plugin to `parts`, after those that they call.
---@param spec foschia.Spec
---@param format string such as "c"
---@param facts foschia.ExportFacts
---@param parts string[]
---@return string name of its function, or the prefix of its functions
function methods.add(spec, format, facts, parts)
  local plugin = assert(plugins.find(spec.kind, spec.plugin))
  local name, nested = spec.kind .. "_" .. spec.plugin, {}
  ---@param stem string
  local function add(stem)
    local text = methods.applicable(template_of(plugin, stem, format), facts)
    local refusal = text:match "@refuse ([^@]*)@"
    if refusal then
      check.fail("%s.%s cannot be exported as %s %s", spec.kind, spec.plugin, format:upper(),
        refusal)
    end
    text = text:gsub("@include ([%w_]+)@\n", function(other)
      add("common/" .. other)
      return ""
    end)
    text = text:gsub("@([%w_]+)%.points@", function(key)
      return check.made_by("set").accepts(spec.params[key])
        and native.set_layout(spec.params[key]).points
        or check.fail("the template of %s.%s asks for @%s.points@, but that is no set", spec.kind,
          spec.plugin, key)
    end)
    text = text:gsub("@([%w_]+)(=?)([%w_]*)@", function(key, equals, choice)
      local value = spec.params[key]
      if key == "self" then
        return name
      elseif equals ~= "" then
        return tostring(value) == choice and "1" or "0"
      elseif type(value) == "table" and value.plugin then
        nested[key] = nested[key] or methods.add(value, format, facts, parts)
        return nested[key]
      elseif type(value) == "table" and math.type(value[1]) then
        return ("%.17g,\n"):rep(#value):format(table.unpack(value))
      end
      return type(value) == "number" and ("%.17g"):format(value) or check.fail(
        "the template of %s.%s asks for @%s@, which is no number among its parameters", spec.kind,
        spec.plugin, key)
    end)
    parts[#parts + 1] = text ~= "" and text or nil
  end
  add(plugin.templates or name)
  return name
end

return methods

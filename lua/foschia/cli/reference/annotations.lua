-- The plugins' constructors as LuaCATS annotations. They add to the class `foschia`, whose other
-- fields the library annotates itself.
local lists = require "foschia.base.lists"

local TYPES = {
  integer = "integer", number = "number", boolean = "boolean", text = "string", names = "string[]",
  numbers = "number[]", weights = '"equal"|"balanced"|table<string, number>',
}

---@param param foschia.Param
---@return string
local function type_of(param)
  local function quoted(name) return ("%q"):format(name) end
  local choices = table.concat(lists.map(param.choices, quoted), "|")
  if param.type == "choice" then
    return choices
  elseif param.type == "choices" then
    return ("(%s)[]"):format(choices)
  elseif param.kind then
    return "foschia.Spec|string"
  end
  return TYPES[param.type] or "table"
end

---@param plugin foschia.Plugin
---@return string[] lines
local function constructor(plugin)
  local params, is_optional = ("foschia.%s.%s.Params"):format(plugin.kind, plugin.name), true
  local lines = { "", "---@class " .. params }
  for _, param in ipairs(plugin.params) do
    local is_required = not param.default and param.name ~= plugin.roles.derived
    is_optional = is_optional and not is_required
    lines[#lines + 1] = ("---@field %s%s %s # %s; %s%s"):format(
      param.name, is_required and "" or "?", type_of(param), param.summary, param.domain,
      param.default and "; default " .. param.default or "")
  end
  return lists.join(lines, {
    "",
    "---" .. plugin.summary,
    ("---@param params%s %s"):format(is_optional and "?" or "", params),
    "---@return foschia.Spec",
    ("function %s.%s(params) end"):format(plugin.kind, plugin.name),
  })
end

---@param from foschia.Reference
---@return string
return function(from)
  local lines = { "---@meta _", "-- Written by `foschia help --format annotations`.", "",
    "---@class foschia" }
  for _, kind in ipairs(from.kinds) do
    lines[#lines + 1] = ("---@field %s foschia.%s.Members"):format(kind.name, kind.name)
  end
  for _, kind in ipairs(from.kinds) do
    lines = lists.join(lines, {
      "",
      ("---@class foschia.%s.Members"):format(kind.name),
      ("local %s = {}"):format(kind.name),
    }, table.unpack(lists.map(kind.plugins, constructor)))
  end
  return table.concat(lines, "\n") .. "\n"
end

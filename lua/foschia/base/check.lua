-- Refusing a recipe's mistakes, with its line and any valid name that is near.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local shell = require "foschia.base.shell"

local check = {}

local LIBRARY = debug.getinfo(1, "S").source:match "^(.*)/base/check%.lua$"

---Raises a message that says for itself where the fault is. As in every message, the value in a
---name=%s is quoted for a shell.
---@param format string
---@param ... any
---@return any never it may end an `or`, since it does not return
function check.fail(format, ...)
  error(shell.format(format, ...), 0)
end

---Lua knows the line where a call starts; a parameter is often a few lines below it.
---@param frame debuginfo
---@param parameter string
---@return integer
local function line_of(frame, parameter)
  local file <close> = frame.source:sub(1, 1) == "@" and io.open(frame.source:sub(2)) or nil
  if not file then
    return frame.currentline
  end
  local assignment = "%f[%w_]" .. parameter:gsub("%W", "%%%0") .. "%s*=[^=]"
  local number, depth = 0, 0
  for line in file:lines() do
    number = number + 1
    if number >= frame.currentline then
      local code = line:gsub("%-%-.*", "") .. " "
      if depth <= 1 and code:find(assignment) then
        return number
      end
      depth = depth + select(2, code:gsub("{", "")) - select(2, code:gsub("}", ""))
      if depth <= 0 then
        break
      end
    end
  end
  return frame.currentline
end

---Raises a message at the recipe's line: that of `parameter`, if it can be found.
---@param parameter string?
---@param format string
---@param ... any
function check.refuse(parameter, format, ...)
  for level = 2, math.maxinteger do
    local frame = debug.getinfo(level, "Sl")
    if not frame then
      check.fail(format, ...)
    elseif frame.what ~= "C" and frame.source:sub(1, #LIBRARY + 1) ~= LIBRARY .. "/" then
      local line = parameter and line_of(frame, parameter) or frame.currentline
      local file = frame.source:match "^@(.*)" or frame.short_src
      if file:find(native.places.recipes .. "/", 1, true) == 1 then
        check.fail(format, ...) -- a bundled recipe's line tells its user nothing
      end
      check.fail("%s:%d: %s", file, line, shell.format(format, ...))
    end
  end
end

check.suggestion = native.suggest

---Makes reading a field that is not there an error.
---@generic T: table
---@param name string
---@param fields T
---@return T
function check.strict(name, fields)
  return setmetatable(fields, {
    __index = function(_, key)
      check.refuse(nil, "%s has no '%s'%s", name, key,
        check.suggestion(tostring(key), lists.sorted_keys(fields)))
    end,
  })
end

---What an option of the library accepts.
---@class foschia.Validator
---@field domain string
---@field accepts fun(value: any): boolean
---@field required boolean?

---@param least integer
---@param most integer
---@return foschia.Validator
function check.integer(least, most)
  return {
    domain = ("a whole number from %d to %d"):format(least, most),
    accepts = function(value)
      return math.type(value) ~= nil and value == value // 1 and value >= least and value <= most
    end,
  }
end

---@param name type
---@param domain string
---@return foschia.Validator
local function of_type(name, domain)
  return { domain = domain, accepts = function(value) return type(value) == name end }
end

check.text = of_type("string", "text")
check.boolean = of_type("boolean", "true or false")
check.table = of_type("table", "a table")

---@type foschia.Validator
check.names = {
  domain = "a list of names",
  accepts = function(value)
    if type(value) ~= "table" then
      return false
    end
    for key, name in pairs(value) do
      if math.type(key) ~= "integer" or type(name) ~= "string" then
        return false
      end
    end
    return true
  end,
}

---@param choices string[]
---@return foschia.Validator
function check.one_of(choices)
  return {
    domain = "one of " .. table.concat(choices, ", "),
    accepts = function(value) return lists.positions(choices)[value] ~= nil end,
  }
end

---A value that the constructor `fos.KIND` made.
---@param kind string
---@return foschia.Validator
function check.made_by(kind)
  return {
    domain = "made by fos." .. kind,
    accepts = function(value) return type(value) == "table" and rawget(value, "kind") == kind end,
  }
end

---@param validator foschia.Validator
---@return foschia.Validator
function check.required(validator)
  return { domain = validator.domain, accepts = validator.accepts, required = true }
end

---@param value any
---@return string
function check.shown(value)
  if type(value) == "string" then
    return ('"%s"'):format(value)
  elseif type(value) == "table" or type(value) == "function" then
    return "this " .. type(value)
  end
  return tostring(value)
end

---Checks the options of a constructor or a verb, and returns a copy of them.
---@param name string
---@param given any
---@param validators table<string, foschia.Validator>
---@return table
function check.options(name, given, validators)
  if given ~= nil and type(given) ~= "table" then
    check.refuse(nil, "%s takes a table, as in %s { name = value }", name, name)
  end
  local known, options = lists.sorted_keys(validators), {}
  for key, value in pairs(given or {}) do
    if type(key) ~= "string" then
      check.refuse(nil, "%s: parameters need names, as in { name = value }", name)
    end
    options[key] = math.type(value) and math.tointeger(value) or value
  end
  for _, key in ipairs(lists.sorted_keys(options)) do
    if not validators[key] then
      check.refuse(key, "%s: unknown parameter '%s'%s", name, key, check.suggestion(key, known))
    elseif not validators[key].accepts(options[key]) then
      check.refuse(key, "%s: %s must be %s, not %s", name, key, validators[key].domain,
        check.shown(options[key]))
    end
  end
  for _, key in ipairs(known) do
    if validators[key].required and options[key] == nil then
      check.refuse(nil, "%s: %s is required, and must be %s", name, key, validators[key].domain)
    end
  end
  return options
end

return check

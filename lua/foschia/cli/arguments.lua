-- The name=value arguments of the command line.
local check = require "foschia.base.check"
local general = require "foschia.cli.general"
local lists = require "foschia.base.lists"
local progress = require "foschia.base.progress"
local shell = require "foschia.base.shell"

---@class foschia.Arguments
---@field typed table<string, string> each name=value
---@field topic string of the help that lists them
local arguments = { typed = {}, topic = "options" }

---These take lists, so one that is given again adds to itself, as when a hint is pasted.
local ADDS_UP = lists.positions { "categorical", "classes", "columns", "event_is", "ignore",
  "keep_columns", "missing" }

---Options of the command itself, which are easily typed as arguments.
local FLAGS = lists.positions { "out", "seed", "threads" }

---Those that the recipe has claimed for itself, and those that nothing has taken yet.
---@type table<string, true>, table<string, true>
local declared, unread = {}, {}

---An argument from a program, which may have a value that no text spells, such as a plugin with
---its parameters. That is then taken in place of the text, and is never converted.
---@class foschia.Word
---@field name string
---@field text string
---@field value any?

---@type table<string, any>
local taken_as = {}

---Each gives its column as what to predict.
local OUTCOMES = lists.positions { "class", "target", "time" }

---A hint that is pasted at the end of a command takes the place of what it mends.
---@param name string
---@param text string
local function give_way(name, text)
  for _, earlier in ipairs(lists.sorted_keys(arguments.typed)) do
    local old = arguments.typed[earlier]
    if earlier == name or OUTCOMES[name] and OUTCOMES[earlier] and old == text then
      progress.say("%s=%s replaces %s=%s", name, text, earlier, old)
      arguments.typed[earlier], taken_as[earlier], unread[earlier] = nil, nil, nil
    end
  end
end

---@param words (string|foschia.Word)[]
function arguments.parse(words)
  arguments.typed, taken_as, unread, declared = {}, {}, {}, {}
  for _, word in ipairs(words) do
    local name, text = word.name, word.text
    if type(word) == "string" then
      name, text = word:match "^([%a_][%w_]*)=(.*)$"
    end
    if not name then
      check.fail("'%s' is not of the form name=value. A value with spaces needs quotes around it",
        word)
    elseif arguments.typed[name] and ADDS_UP[name] then
      text = arguments.typed[name] .. "," .. text
    elseif arguments.typed[name] and not general.by_name[name] then
      check.fail("%s= is given twice; keep one of them", name)
    elseif type(word) == "string" then
      give_way(name, text)
    end
    arguments.typed[name], taken_as[name], unread[name] = text, word.value or text, true
  end
end

---What the text spells: a number, true or false, or else itself.
---@param text string
---@return number|boolean|string
function arguments.literal(text)
  if text == "true" or text == "false" then
    return text == "true"
  end
  local number = tonumber(text)
  return number and (math.tointeger(number) or number) or text
end

---@param param foschia.Param?
---@param text string
---@return any
function arguments.value_for(param, text)
  return param and param.is_list and type(text) == "string" and lists.parse(text)
    or arguments.literal(text)
end

---Converts an argument for the parser. Its own `choices` came only with argparse 0.7.
---@param name string
---@param validator foschia.Validator
---@return fun(text: string): any, string?
function arguments.converter(name, validator)
  return function(text)
    local value = arguments.literal(text)
    if validator.accepts(value) then
      return value
    end
    return nil, ("%s must be %s, not '%s'"):format(name, validator.domain, text)
  end
end

---@param name string
---@return string?
function arguments.take(name)
  unread[name] = nil
  return taken_as[name]
end

---An argument's text, unless the recipe declared that name for a purpose of its own.
---@param name string
---@return string?
function arguments.take_undeclared(name)
  if declared[name] then
    return nil
  end
  return arguments.take(name)
end

---Refuses any argument that is neither one of `known` nor general.
---@param known string[]
function arguments.refuse_others(known)
  local valid = lists.join(known, general.names)
  local is_valid = lists.positions(valid)
  for _, name in ipairs(lists.sorted_keys(unread)) do
    if not is_valid[name] and FLAGS[name] then
      check.fail("unknown argument '%s'; say --%s %s", name, name,
        shell.quoted(arguments.typed[name]))
    elseif not is_valid[name] then
      local suggestion = check.suggestion(name, valid)
      check.fail("unknown argument '%s'%s", name, suggestion ~= "" and suggestion
        or (". `foschia help %s` lists the arguments"):format(arguments.topic))
    end
  end
end

---For a verb, before it starts: an argument that changed nothing must not pass for one that did.
function arguments.refuse_unread()
  arguments.refuse_others {}
  local name = lists.sorted_keys(unread)[1]
  if name then
    check.fail("%s= has no effect here; remove it", name)
  end
end

---@param name string
---@param text string
---@param default any
---@return any
local function convert(name, text, default)
  if type(default) == "string" or type(text) ~= "string" then
    return text
  elseif type(default) == "table" then
    return text == "" and {} or lists.parse(text)
  end
  local value = arguments.literal(text)
  if type(value) ~= type(default) then
    check.refuse(name, '%s= must be %s, not "%s"', name,
      type(default) == "number" and "a number" or check.boolean.domain, text)
  end
  return value
end

---Declares a recipe's arguments by their defaults, and returns the values to use.
---@generic T: table<string, any>
---@param defaults T
---@return T
function arguments.declare(defaults)
  if type(defaults) ~= "table" or #defaults > 0 then
    check.refuse(nil, "fos.args takes defaults by name, as in fos.args { trials = 10 }")
  end
  local names, values = lists.sorted_keys(defaults), {}
  arguments.refuse_others(names)
  for _, name in ipairs(names) do
    local text = arguments.take(name)
    values[name], declared[name] = defaults[name], true
    if text then
      values[name] = convert(name, text, defaults[name])
    end
  end
  return check.strict("args", values)
end

return arguments

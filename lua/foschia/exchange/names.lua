-- Users' names in exchange files. Other programs parse a name as part of a rule, and some evaluate
-- it, so a file gets only plain identifiers. A comment gives the text of each one that differs,
-- with every byte that could end a comment escaped as in a URL.
local lists = require "foschia.base.lists"
local system = require "foschia.exchange.system"

local names = {}

---Keywords of the formats, and the hedges and functions that fuzzylite knows in a rule.
local RESERVED = lists.positions(lists.matches([[
  if is then and or not with any very somewhat seldom extremely rule term range method default accu
  act real nc inf nan none var var_input var_output end_var fuzzify end_fuzzify defuzzify
  end_defuzzify ruleblock end_ruleblock function_block end_function_block foschia rules
  abs acos acosh asin asinh atan atan2 atanh ceil cos cosh eq exp fabs floor fmod ge gt le log log10
  log1p lt max min neq pow round sin sinh sqrt tan tanh]], "%S+"))

---Gives every variable and term an identifier.
---@param described foschia.System
---@param is_one_scope boolean? terms of different variables must differ too
---@return string[] comments
function names.encode(described, is_one_scope)
  local is_taken, comments, shared = {}, {}, {}
  local function identifier_of(text, scope)
    if not scope[text] then
      local stem = text:gsub("[^A-Za-z0-9_]+", "_"):gsub("^%f[^A-Za-z%z]", "x")
      local identifier, copies = (stem == "" or RESERVED[stem:lower()]) and stem .. "_" or stem, 1
      while is_taken[identifier:lower()] do
        copies = copies + 1
        identifier = ("%s_%d"):format(stem, copies)
      end
      scope[text], is_taken[identifier:lower()] = identifier, true
      local escaped = text:gsub("[^A-Za-z0-9_ .,]", function(byte)
        return ("%%%02X"):format(byte:byte())
      end)
      comments[#comments + 1] = identifier ~= text
        and ('foschia: %s stands for "%s"'):format(identifier, escaped) or nil
    end
    return scope[text]
  end
  local all, variables, terms = lists.join(described.inputs, described.outputs), {}, {}
  for _, variable in ipairs(all) do
    variable.name = identifier_of(variable.name, variables)
  end
  for _, variable in ipairs(all) do
    terms[variable.name] = is_one_scope and {} or shared
    for _, term in ipairs(variable.terms) do
      term.name = identifier_of(term.name, terms[variable.name])
    end
  end
  local function renamed(clause)
    local variable = variables[clause.variable]
    return { variable = variable, term = terms[variable][clause.term] }
  end
  for _, rule in ipairs(described.rules) do
    rule.antecedent = { parts = lists.map(rule.antecedent.parts, renamed) }
    rule.consequent = renamed(rule.consequent)
  end
  return comments
end

---@param text string of a file
---@return fun(identifier: string?, line: integer?): string
function names.decoder(text)
  local text_of = {}
  for identifier, escaped in text:gmatch 'foschia: ([%w_]+) stands for "([%w_ .,%%]*)"' do
    text_of[identifier] = escaped:gsub("%%(%x%x)", function(code)
      return string.char(tonumber(code, 16))
    end)
  end
  return function(identifier, line)
    local name = text_of[identifier] or identifier or ""
    if name == "" then
      system.fail(line, "a name is missing")
    elseif not utf8.len(name) or name:find "\0" then
      system.fail(line, "the name '%s' is not UTF-8 text. Save the file as UTF-8", name)
    end
    return name
  end
end

return names

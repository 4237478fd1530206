-- The Fuzzy Control Language of IEC 61131-7, with the additions of fuzzylite and jFuzzyLogic.
local fuzzylite = require "foschia.exchange.fuzzylite"
local lists = require "foschia.base.lists"
local shapes = require "foschia.exchange.shapes"
local system = require "foschia.exchange.system"

local fcl = { title = "FCL", comment = "// %s" }

local OPERATORS = system.vocabulary(fcl.title, {
  { "minimum", "MIN" }, { "product", "PROD" }, { "maximum", "MAX" }, { "bounded_sum", "BSUM" },
  { "probabilistic_sum", "ASUM", "PROBOR" },
})

local DEFUZZIFIERS = system.vocabulary(fcl.title, {
  { "weighted_average", "COGS" }, { "centroid", "COG" }, { "maximum", "LM", "RM", "MM" },
})

---The standard pairs each "and" with an "or", so that a block need name only one.
local DUALS = { minimum = "maximum", product = "probabilistic_sum", maximum = "minimum",
  probabilistic_sum = "product" }

local COMMENT_ENDS = { ["(*"] = "*)", ["/*"] = "*/", ["//"] = "\n" }

---Each of these is a statement by itself, or with a name.
local BLOCKS = { FUNCTION_BLOCK = true, VAR_INPUT = true, VAR_OUTPUT = true, FUZZIFY = true,
  DEFUZZIFY = true, RULEBLOCK = true }

---Keeps the line ends.
---@param text string
---@return string
local function without_comments(text)
  local kept, from, at = {}, 1, text:find "[(/][*/]"
  while at do
    local closer = COMMENT_ENDS[text:sub(at, at + 1)]
    if closer then
      local _, last = text:find(closer, at + 2, true)
      if not last then
        system.fail(select(2, text:sub(1, at):gsub("\n", "")) + 1, "this comment never ends")
      end
      kept[#kept + 1] = text:sub(from, at - 1) .. " " .. text:sub(at, last):gsub("[^\n]", "")
      from = last + 1
    end
    at = text:find("[(/][*/]", math.max(from, at + 1))
  end
  return table.concat(kept) .. text:sub(from)
end

---A statement ends at a semicolon. fuzzylite leaves that out after a rule, so one also ends where
---the next rule or the end of its block starts a line.
---@param text string
---@return { line: integer, keyword: string, text: string }[]
local function statements_of(text)
  local statements, open = {}, nil
  for _, line in ipairs(system.lines(without_comments(text .. "\n"), {})) do
    for piece, semicolon in line.text:gmatch "([^;]*)(;?)" do
      local word = (piece:match "^%s*([%w_]+)" or ""):upper()
      local is_whole = BLOCKS[word] or word:find "^END_"
      if open and not is_whole and word ~= "RULE" and word ~= "TERM" then
        table.insert(open.pieces, piece)
      elseif piece:find "%S" then
        open = { line = line.number, keyword = word, pieces = { piece } }
        table.insert(statements, open)
      end
      open = not is_whole and semicolon == "" and open or nil
    end
  end
  for _, statement in ipairs(statements) do
    statement.text = system.trimmed(table.concat(statement.pieces, " "))
  end
  return statements
end

---@param name string
---@param definition string
---@param line integer
---@return foschia.SystemTerm
local function term_of(name, definition, line)
  local kind, arguments = definition:match "^(%a%w*)(.*)$"
  if definition:find "^%(" then
    kind, arguments = "Discrete", definition:gsub("[()]", " ")
  elseif not kind or kind:lower() == "singletons" and tonumber(arguments) then
    kind, arguments = "Constant", arguments or definition
  end
  return fuzzylite.read_term(name, kind, arguments, line)
end

---@param variable table
---@param keyword string
---@param value string what follows the keyword and any colon
---@param line integer
---@return boolean is_known
local function define(variable, keyword, value, line)
  if keyword == "TERM" then
    local name, definition = value:match "^([^%s:]+)%s*:=%s*(.+)$"
    table.insert(variable.terms, name and term_of(name, definition, line)
      or system.fail(line, "expected TERM NAME := POINTS"))
  elseif keyword == "RANGE" then
    local ends = value:gsub("%.%.", " "):gsub("[()]", " ")
    system.set_range(variable, system.numbers(ends, line), line)
  elseif keyword == "METHOD" then
    variable.defuzzifier = DEFUZZIFIERS.read(value)
  elseif keyword == "ACCU" then
    variable.aggregation = OPERATORS.read(value)
  elseif keyword == "DEFAULT" then
    local number = value:match "^[^%s|]*":upper()
    variable.default = number ~= "NC" and number ~= "NAN" and system.number(number, line) or nil
  else
    return false
  end
  return true
end

local ROLES = { AND = "conjunction", OR = "disjunction", ACT = "implication", ACCU = "aggregation" }

---@param read foschia.System
---@param block table
---@param keyword string
---@param value string
---@param line integer
---@return boolean is_known
local function add_to_rules(read, block, keyword, value, line)
  if keyword == "RULE" then
    table.insert(read.rules, fuzzylite.read_rule(value:match "^[%w_]*%s*:(.*)$"
      or system.fail(line, "expected RULE NUMBER : IF ... THEN ..."), line, block))
  elseif ROLES[keyword] then
    block[ROLES[keyword]] = OPERATORS.read(value)
  end
  return keyword == "RULE" or ROLES[keyword] ~= nil
end

---Gives rules and outputs what their blocks leave to the standard, and names as they were declared,
---since letter case means nothing in FCL.
---@param read foschia.System
---@param declared table<string, table>
local function complete(read, declared)
  local function respell(clause)
    lists.map(clause.parts or {}, respell)
    local variable = clause.variable and declared[clause.variable:lower()]
    local term = variable and lists.find(variable.terms, function(one)
      return one.name:lower() == clause.term:lower()
    end)
    if term then
      clause.variable, clause.term = variable.name, term.name
    end
    return variable
  end
  for _, rule in ipairs(read.rules) do
    local block, output = rule.operators --[[@as table]], respell(rule.consequent) or {}
    respell(rule.antecedent)
    block.conjunction = block.conjunction or DUALS[block.disjunction] or "minimum"
    block.disjunction = block.disjunction or DUALS[block.conjunction]
    block.implication = block.implication or "minimum"
    output.aggregation = output.aggregation or block.aggregation
    if block.aggregation and block.aggregation ~= output.aggregation then
      system.fail(rule.line, "this rule's ACCU differs from another for the same output")
    end
  end
  for _, output in ipairs(read.outputs) do
    if output.defuzzifier == "centroid" and output.terms[1] and output.terms[1].constant then
      output.defuzzifier = "weighted_average"
    end
  end
end

function fcl.read(text)
  local read, declared = { inputs = {}, outputs = {}, rules = {} }, {}
  local open, block, line = {}, {}, 1
  for _, statement in ipairs(statements_of(text)) do
    local keyword, inside = statement.keyword, open[#open]
    local value, is_known = statement.text:match "^[%w_]*%s*:?=?%s*(.*)$", true
    line = statement.line
    if inside and keyword == "END_" .. inside:gsub("^VAR_.*", "VAR") then
      open[#open] = nil
    elseif BLOCKS[keyword] and #open == (keyword == "FUNCTION_BLOCK" and 0 or 1) then
      open[#open + 1] = keyword
      block = not keyword:find "FUZZIFY" and {} or declared[value:lower()]
        or system.fail(line, "the variable '%s' is not declared", value)
    elseif inside == "VAR_INPUT" or inside == "VAR_OUTPUT" then
      local name = statement.text:match "^([^%s:]+)%s*:%s*%a+$"
        or system.fail(line, "expected NAME : REAL, and found '%s'", statement.text)
      declared[name:lower()] = { name = name, line = line, terms = {} }
      table.insert(inside == "VAR_INPUT" and read.inputs or read.outputs, declared[name:lower()])
    elseif inside == "RULEBLOCK" then
      is_known = add_to_rules(read, block, keyword, value, line)
    else
      is_known = #open == 2 and define(block, keyword, value, line)
    end
    if not is_known then
      system.fail(line, "'%s' has no place here", statement.text)
    end
  end
  if open[1] then
    system.fail(line, "the file ends inside its %s", open[#open])
  end
  complete(read, declared)
  return read
end

---@param term foschia.SystemTerm
---@return string? definition nil if the standard has none. Programs disagree on a vertical line.
local function standard_term(term)
  local shape = term.shape
  if not shape then
    return not term.slopes and system.written { term.constant } or nil
  elseif shapes.has_curve(shape) or shapes.has_step(shape) then
    return nil
  end
  local corners = { { shape.left.foot, 0 }, { shape.left.top, 1 }, { shape.right.top, 1 },
    { shape.right.foot, 0 } }
  return table.concat(lists.distinct(lists.map(lists.filter(corners, function(corner)
    return math.abs(corner[1]) < math.huge
  end), function(corner) return ("(%s)"):format(system.written(corner, ", ")) end)), " ")
end

function fcl.write(described, comments, notes)
  local output, additions = described.outputs[1], {}
  local is_sugeno = output.defuzzifier == "weighted_average"
  local function declarations(title, variables)
    return lists.join({ "", title }, lists.map(variables, function(variable)
      return ("  %s : REAL;"):format(variable.name)
    end), { "END_VAR" })
  end
  local function definition(title, variable, more)
    local terms = lists.map(variable.terms, function(term)
      local text = standard_term(term) or fuzzylite.write_term(term)
      additions[#additions + 1] = text:match "^%a+"
      return ("  TERM %s := %s;"):format(term.name, text)
    end)
    local range = system.written({ variable.low, variable.high }, " .. ")
    return lists.join({ "", title .. " " .. variable.name }, terms, more,
      { ("  RANGE := (%s);"):format(range), "END_" .. title })
  end
  local lines = lists.join(comments, { "FUNCTION_BLOCK foschia" },
    declarations("VAR_INPUT", described.inputs), declarations("VAR_OUTPUT", described.outputs))
  for _, input in ipairs(described.inputs) do
    lines = lists.join(lines, definition("FUZZIFY", input))
  end
  lines = lists.join(lines, definition("DEFUZZIFY", output, lists.join(
    { ("  METHOD : %s;"):format(DEFUZZIFIERS.write(output.defuzzifier)) },
    not is_sugeno and { ("  ACCU : %s;"):format(OPERATORS.write(output.aggregation)) },
    { ("  DEFAULT := %s;"):format(system.written { output.default or 0 }) })),
    { "", "RULEBLOCK rules", ("  AND : %s;"):format(OPERATORS.write(described.conjunction)),
      ("  ACT : %s;"):format(OPERATORS.write(described.implication)) },
    lists.map(described.rules, function(rule, number)
      return ("  RULE %d : %s;"):format(number, fuzzylite.write_rule(rule))
    end), { "END_RULEBLOCK", "", "END_FUNCTION_BLOCK" })
  notes[#notes + 1] = additions[1] and ("The file has terms that fuzzylite reads and IEC 61131-7 "
    .. "lacks: %s."):format(table.concat(lists.distinct(additions), ", "))
  return lines
end

return fcl

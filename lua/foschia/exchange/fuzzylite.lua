-- What FLL and FCL share: rules as sentences, and fuzzylite's words for terms.
local lists = require "foschia.base.lists"
local shapes = require "foschia.exchange.shapes"
local system = require "foschia.exchange.system"

local fuzzylite = {}

local DEEPEST = 32

---@type foschia.ShapeNames
local SHAPES = {
  triangle = { 3, shapes.triangle }, trapezoid = { 4, shapes.trapezoid },
  rectangle = { 2, shapes.rectangle }, ramp = { 2, shapes.ramp }, gaussian = { 2, shapes.gaussian },
  gaussianproduct = { 4, shapes.gaussians }, discrete = { false, shapes.polyline },
  sshape = { 2, shapes.s }, zshape = { 2, shapes.z }, pishape = { 4, shapes.pi },
  bell = { 3, shapes.bell }, sigmoid = { 2, shapes.sigmoid },
  -- jFuzzyLogic's words
  trian = { 3, shapes.triangle }, trape = { 4, shapes.trapezoid }, gauss = { 2, shapes.gaussian },
}

local WORDS = { triangle = "Triangle", trapezoid = "Trapezoid", gaussian = "Gaussian",
  gaussians = "GaussianProduct", s = "SShape", z = "ZShape", pi = "PiShape", bell = "Bell",
  sigmoid = "Sigmoid" }

local HEDGES = lists.positions { "any", "very", "somewhat", "seldom", "extremely" }

---@param name string
---@param kind string such as "Triangle"
---@param arguments string
---@param line integer
---@return foschia.SystemTerm
function fuzzylite.read_term(name, kind, arguments, line)
  local word = kind:lower()
  local term
  if word == "constant" or word == "linear" then
    term = system.conclusion(system.numbers(arguments, line), word == "linear", line)
  else
    local numbers = SHAPES[word] and system.numbers(arguments, line) or {}
    local count = SHAPES[word] and SHAPES[word][1]
    if count and #numbers == count + 1 and table.remove(numbers) ~= 1 then
      system.fail(line, "the term '%s' has a height other than 1, which Foschia cannot hold", name)
    end
    term = { shape = shapes.read(SHAPES, kind, numbers, line) }
  end
  term.name, term.line = name, line
  return term
end

---@param term foschia.SystemTerm
---@return string
function fuzzylite.write_term(term)
  if not term.shape then
    return (term.slopes and "Linear " or "Constant ")
      .. system.written(lists.join(term.slopes, { term.constant }))
  end
  local form, numbers = shapes.form(term)
  return ("%s %s"):format(WORDS[form],
    system.written(form == "trapezoid" and shapes.corners(term.shape, math.huge) or numbers))
end

---`if ANTECEDENT then VARIABLE is TERM [with WEIGHT]`, where "and" binds before "or".
---@param text string
---@param line integer
---@param operators table
---@return foschia.SystemRule
function fuzzylite.read_rule(text, line, operators)
  local tokens, at = lists.matches(text:gsub("[()]", " %0 "), "%S+"), 1
  local function accept(word)
    local is_next = (tokens[at] or ""):lower() == word
    at = is_next and at + 1 or at
    return is_next
  end
  local function expect(word)
    if not accept(word) then
      system.fail(line, "expected '%s' in this rule, and found '%s'", word, tokens[at] or "")
    end
  end
  local function take()
    at = at + 1
    return tokens[at - 1] or system.fail(line, "this rule ends too soon")
  end
  local function clause()
    local is_negated, variable = accept "not", take()
    expect "is"
    is_negated = is_negated ~= accept "not"
    local term, after = take(), (tokens[at] or "then"):lower()
    if HEDGES[term:lower()] and not lists.positions { "then", "and", "or", "with", ")" }[after] then
      system.fail(line, "Foschia has no hedge '%s'", term)
    end
    return { variable = variable, term = term, is_negated = is_negated }
  end
  local function joined(connective, depth)
    local parts = {}
    repeat
      if connective == "or" then
        parts[#parts + 1] = joined("and", depth)
      elseif depth < DEEPEST and accept "(" then
        parts[#parts + 1] = joined("or", depth + 1)
        expect ")"
      else
        parts[#parts + 1] = clause()
      end
    until not accept(connective)
    return parts[2] and { connective = connective, parts = parts } or parts[1]
  end
  expect "if"
  local rule = { line = line, operators = operators, antecedent = joined("or", 0) }
  expect "then"
  rule.consequent = clause()
  rule.weight = accept "with" and system.number(take(), line) or 1
  if tokens[at] then
    system.fail(line, "this rule goes on with '%s'. Foschia takes one conclusion", tokens[at])
  end
  return rule
end

---In lower case, which is all that fuzzylite reads.
---@param rule foschia.SystemRule
---@return string
function fuzzylite.write_rule(rule)
  local function clause(of) return ("%s is %s"):format(of.variable, of.term) end
  return ("if %s then %s%s"):format(table.concat(lists.map(rule.antecedent.parts, clause), " and "),
    clause(rule.consequent), rule.weight ~= 1 and " with " .. system.written { rule.weight } or "")
end

return fuzzylite

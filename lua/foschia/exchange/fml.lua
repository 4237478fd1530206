-- The Fuzzy Markup Language of IEEE 1855. The order of a Gaussian's and of a TSK term's numbers is
-- that of JFML: the mean first, and the constant first.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local shapes = require "foschia.exchange.shapes"
local system = require "foschia.exchange.system"
local xml = require "foschia.exchange.xml"

local fml = { title = "FML", comment = "<!-- %s -->", has_one_scope = true }

local OPERATORS = system.vocabulary(fml.title, {
  { "minimum", "MIN" }, { "product", "PROD" }, { "maximum", "MAX" }, { "bounded_sum", "BSUM" },
  { "probabilistic_sum", "PROBOR" },
})

local DEFUZZIFIERS = system.vocabulary(fml.title, {
  { "weighted_average", "WA" }, { "centroid", "COG" }, { "maximum", "LM", "RM", "MOM" },
})

---@type foschia.ShapeNames
local SHAPES = {
  triangularshape = { 3, shapes.triangle }, trapezoidshape = { 4, shapes.trapezoid },
  rectangularshape = { 2, shapes.rectangle }, leftlinearshape = { 2, shapes.falling },
  rightlinearshape = { 2, shapes.rising }, gaussianshape = { 2, shapes.gaussian },
  sshape = { 2, shapes.s }, zshape = { 2, shapes.z },
  singletonshape = { 1, function(place) return shapes.rectangle(place, place) end },
  leftgaussianshape = { 2, function(top, sigma)
    return shapes.gaussians(-math.huge, 1, top, sigma)
  end },
  rightgaussianshape = { 2, function(top, sigma)
    return shapes.gaussians(top, sigma, math.huge, 1)
  end },
}

---@param parent foschia.Element
---@param ... string the tags that it may hold
---@return foschia.Element[]
local function children(parent, ...)
  local is_known = lists.positions { ... }
  for _, child in ipairs(parent.children) do
    if not is_known[child.tag] then
      system.fail(child.line, "Foschia takes no <%s> in <%s>", child.tag, parent.tag)
    end
  end
  return parent.children
end

---@param parent foschia.Element
---@param ... string the tags of all that it must hold, in order
---@return foschia.Element ...
local function exactly(parent, ...)
  local found, tags = children(parent, ...), { ... }
  for position = 1, math.max(#found, #tags) do
    if not found[position] or found[position].tag ~= tags[position] then
      system.fail((found[position] or parent).line, "<%s> must hold just <%s>", parent.tag,
        table.concat(tags, "> and <"))
    end
  end
  return table.unpack(found)
end

---@param element foschia.Element
---@param name string
---@return number?
local function number_of(element, name)
  local text = element.attributes[name]
  return text and system.number(system.trimmed(text), element.line)
end

---@param element foschia.Element
---@return foschia.SystemTerm
local function term_of(element)
  local line, term = element.line, {}
  if element.tag == "tskTerm" then
    local numbers = lists.map(children(element, "tskValue"), function(value)
      return system.number(xml.text(value), value.line)
    end)
    table.insert(numbers, table.remove(numbers, 1))
    term = system.conclusion(numbers, number_of(element, "order") == 1, line)
  elseif (element.attributes.complement or "false"):lower() ~= "false" then
    system.fail(line, 'Foschia takes no complement here. Use modifier="not" in the rules')
  elseif #element.children ~= 1 then
    system.fail(line, "a term holds one shape")
  else
    local shape, numbers = element.children[1], {}
    while shape.attributes["param" .. #numbers + 1] do
      numbers[#numbers + 1] = number_of(shape, "param" .. #numbers + 1)
    end
    term.shape = shapes.read(SHAPES, shape.tag, numbers, shape.line)
  end
  term.name, term.line = element.attributes.name, line
  return term
end

---@param element foschia.Element
---@return foschia.SystemOutput
local function variable_of(element)
  local given, is_tsk = element.attributes, element.tag == "tskVariable"
  local variable = { name = given.name, line = element.line,
    terms = lists.map(children(element, is_tsk and "tskTerm" or "fuzzyTerm"), term_of),
    defuzzifier = DEFUZZIFIERS.read(is_tsk and (given.combination or "WA") or given.defuzzifier
      or "COG"),
    aggregation = is_tsk and "sum" or OPERATORS.read(given.accumulation or "MAX"),
    default = number_of(element, "defaultValue") }
  if not is_tsk then
    system.set_range(variable, lists.join({ number_of(element, "domainleft") },
      { number_of(element, "domainright") }), element.line)
  end
  return variable
end

---@param element foschia.Element
---@return foschia.Clause
local function clause_of(element)
  local modifier, variable, term = element.attributes.modifier, exactly(element, "variable", "term")
  if modifier and modifier:lower() ~= "not" then
    system.fail(element.line, "Foschia has no hedge '%s'", modifier)
  end
  return { variable = xml.text(variable), term = xml.text(term), is_negated = modifier ~= nil }
end

---@param element foschia.Element
---@param base table<string, string> the attributes of its rule base
---@return foschia.SystemRule
local function rule_of(element, base)
  local given, is_tsk = element.attributes, element.tag == "tskRule"
  local connective = (given.connector or "and"):lower()
  if connective ~= "and" and connective ~= "or" then
    system.fail(element.line, "a connector is 'and' or 'or', and not '%s'", connective)
  end
  local antecedent, consequent = exactly(element, "antecedent",
    is_tsk and "tskConsequent" or "consequent")
  return { line = element.line, weight = number_of(element, "weight") or 1,
    antecedent = { connective = connective,
      parts = lists.map(children(antecedent, "clause"), clause_of) },
    consequent = clause_of(exactly(exactly(consequent, is_tsk and "tskThen" or "then"),
      is_tsk and "tskClause" or "clause")),
    operators = { conjunction = OPERATORS.read(given.andMethod or base.andMethod or "MIN"),
      disjunction = OPERATORS.read(given.orMethod or base.orMethod or "MAX"),
      implication = OPERATORS.read(base.activationMethod or "MIN") } }
end

function fml.read(text)
  local read, root = { inputs = {}, outputs = {}, rules = {} }, xml.parse(text)
  if root.tag ~= "fuzzySystem" then
    system.fail(root.line, "expected IEEE 1855's <fuzzySystem>, and found <%s>", root.tag)
  end
  for _, part in ipairs(children(root, "knowledgeBase", "mamdaniRuleBase", "tskRuleBase")) do
    if part.tag == "knowledgeBase" then
      for _, element in ipairs(children(part, "fuzzyVariable", "tskVariable")) do
        local is_output = element.tag == "tskVariable"
          or (element.attributes.type or ""):lower() == "output"
        table.insert(is_output and read.outputs or read.inputs, variable_of(element))
      end
    else
      for _, element in ipairs(children(part, part.tag == "tskRuleBase" and "tskRule" or "rule")) do
        table.insert(read.rules, rule_of(element, part.attributes))
      end
    end
  end
  return read
end

---Names are identifiers by now, so nothing needs escaping.
---@param opening string a tag and its attributes
---@param parts (string|string[])[] lines, or the lines of each child
---@return string[]
local function element(opening, parts)
  local lines = { ("<%s>"):format(opening) }
  for _, part in ipairs(parts) do
    for _, line in ipairs(type(part) == "table" and part or { part }) do
      lines[#lines + 1] = "  " .. line
    end
  end
  lines[#lines + 1] = ("</%s>"):format(opening:match "^%w+")
  return lines
end

---A term whose two curves FML cannot join is a rising and a falling one, of which one is always 1.
---@param term foschia.SystemTerm
---@return { name: string, tag: string, numbers: number[] }[] terms whose conjunction it is
local function pieces_of(term)
  local left, right, form, numbers = term.shape.left, term.shape.right, shapes.form(term)
  local function piece(tag, own, suffix)
    return { { name = term.name .. (suffix or ""), tag = tag .. "Shape", numbers = own } }
  end
  if form == "bell" or form == "sigmoid" then
    check.fail("FML has no %s, as the term '%s' is", form, term.name)
  elseif form == "pi" then
    return lists.join(piece("s", { numbers[1], numbers[2] }, ".rising"),
      piece("z", { numbers[3], numbers[4] }, ".falling"))
  elseif form == "gaussians" then
    local has_both = left.curve and right.curve
    return lists.join(
      left.curve and piece("rightGaussian", { left.top, left.width }, has_both and ".rising"),
      right.curve and piece("leftGaussian", { right.top, right.width }, has_both and ".falling"))
  elseif shapes.is_shoulder(left) and shapes.is_straight(right) and right.top < right.foot then
    return piece("leftLinear", { right.top, right.foot })
  elseif shapes.is_shoulder(right) and shapes.is_straight(left) and left.foot < left.top then
    return piece("rightLinear", { left.foot, left.top })
  end
  return piece(form == "triangle" and "triangular" or form, numbers)
end

---@param variable foschia.SystemVariable
---@param role string its attributes from `type` on
---@param names_of table<string, string[]> gains the pieces of each "VARIABLE TERM"
---@return string[]
local function fuzzy_variable(variable, role, names_of)
  local terms = {}
  for _, term in ipairs(variable.terms) do
    names_of[variable.name .. " " .. term.name] = lists.map(pieces_of(term), function(piece)
      terms[#terms + 1] = element(('fuzzyTerm name="%s" complement="false"'):format(piece.name), {
        ("<%s %s/>"):format(piece.tag, table.concat(lists.map(piece.numbers, function(number, at)
          return ('param%d="%s"'):format(at, system.written { number })
        end), " ")) })
      return piece.name
    end)
  end
  return element(('fuzzyVariable name="%s" domainleft="%s" domainright="%s" %s'):format(
    variable.name, system.written { variable.low }, system.written { variable.high }, role), terms)
end

---@param output foschia.SystemOutput
---@param role string
---@return string[]
local function tsk_variable(output, role)
  return element(('tskVariable name="%s" %s combination="WA"'):format(output.name, role),
    lists.map(output.terms, function(term)
      return element(('tskTerm name="%s" order="%d"'):format(term.name, term.slopes and 1 or 0),
        lists.map(lists.join({ term.constant }, term.slopes), function(number)
          return ("<tskValue>%s</tskValue>"):format(system.written { number })
        end))
    end))
end

function fml.write(described, comments)
  local output, names_of = described.outputs[1], {}
  local is_tsk = output.defuzzifier == "weighted_average"
  local variables = lists.map(described.inputs, function(input)
    return fuzzy_variable(input, 'type="input"', names_of)
  end)
  local role = ('type="output" defaultValue="%s"'):format(system.written { output.default or 0 })
  variables[#variables + 1] = is_tsk and tsk_variable(output, role) or fuzzy_variable(output,
    ('%s accumulation="%s" defuzzifier="%s"'):format(role, OPERATORS.write(output.aggregation),
      DEFUZZIFIERS.write(output.defuzzifier)), names_of)
  local function tag(name) return is_tsk and "tsk" .. name:gsub("^.", string.upper) or name end
  local function clauses(name, of)
    return lists.map(names_of[of.variable .. " " .. of.term] or { of.term }, function(term)
      return ("<%s><variable>%s</variable><term>%s</term></%s>")
        :format(name, of.variable, term, name)
    end)
  end
  local methods = ('andMethod="%s" orMethod="MAX"'):format(OPERATORS.write(described.conjunction))
  local rules = lists.map(described.rules, function(rule, number)
    local conclusion = clauses(tag "clause", rule.consequent)
    if conclusion[2] then
      check.fail("FML has no shape with the two curves of the output's term '%s'",
        rule.consequent.term)
    end
    return element(('%s name="rule.%d" connector="and" %s weight="%s"'):format(tag "rule", number,
      methods, system.written { rule.weight }), {
      element("antecedent", lists.map(rule.antecedent.parts, function(part)
        return clauses("clause", part)
      end)), element(tag "consequent", { element(tag "then", conclusion) }) })
  end)
  return lists.join({ '<?xml version="1.0" encoding="UTF-8"?>' }, comments,
    element('fuzzySystem xmlns="http://www.ieee1855.org" name="foschia"', {
      element("knowledgeBase", variables),
      element(('%sRuleBase name="rules" activationMethod="%s" %s'):format(
        is_tsk and "tsk" or "mamdani", OPERATORS.write(described.implication), methods), rules) }))
end

return fml

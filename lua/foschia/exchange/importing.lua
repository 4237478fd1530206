-- A fuzzy system as a rule base that gives the same answers. What no rule base can hold is refused
-- at its line.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local members = require "foschia.exchange.members"
local native = require "foschia.native"
local query = require "foschia.base.query"
local shapes = require "foschia.exchange.shapes"
local system = require "foschia.exchange.system"

local importing = {}

local MOST_TERMS, MOST_CONDITIONS, MOST_RULES = 64, 32, 10000
---Of a centroid, in a format that does not say.
local PLACES, MOST_PLACES = 1000, 100000
local LARGEST = 1e30

---@alias foschia.Conjunct { variable: foschia.SystemVariable, term: foschia.SystemTerm }

---@param items { name: string, line: integer }[]
---@param name_of fun(identifier: string?, line: integer?): string
---@return table<string, any> items by their names in the file, which become the user's
local function indexed(items, name_of)
  local found, is_taken = {}, {}
  for _, item in ipairs(items) do
    local name = name_of(item.name, item.line)
    if is_taken[name] then
      system.fail(item.line, "the name '%s' is used twice", name)
    end
    found[item.name], is_taken[name], item.name = item, true, name
  end
  return found
end

---@param read foschia.System
---@param name_of fun(identifier: string?, line: integer?): string
---@return fun(clause: foschia.Clause, line: integer, is_output: boolean): foschia.Conjunct
local function resolver(read, name_of)
  local all, terms = lists.join(read.inputs, read.outputs), {}
  local variables = indexed(all, name_of)
  for _, variable in ipairs(all) do
    terms[variable] = indexed(variable.terms, name_of)
  end
  return function(clause, line, is_output)
    local variable = variables[clause.variable]
    if not variable or (variable == read.outputs[1]) ~= is_output then
      system.fail(line, "'%s' is no %s", clause.variable, is_output and "output" or "input")
    end
    local term = terms[variable][clause.term]
      or system.fail(line, "'%s' has no term '%s'", variable.name, clause.term)
    if is_output and clause.is_negated then
      system.fail(line, "Foschia has no NOT in a conclusion")
    end
    return { variable = variable, term = term }
  end
end

---@param input foschia.SystemVariable
local function prepare(input)
  for _, term in ipairs(input.terms) do
    if not term.shape then
      system.fail(term.line, "the input's term '%s' needs a membership function", term.name)
    elseif input.is_locked and input.low then
      term.shape = shapes.confined(term.shape, input.low, input.high) or system.fail(term.line,
        "Foschia has lock-range only for terms that are 0 or 1 at the range's ends, unlike '%s'",
        term.name)
    end
  end
end

---@param of foschia.Conjunct
---@param line integer
---@return foschia.Conjunct[][] alternatives of which at most one ever fires
local function negation(of, line)
  local ramps = not of.term.lower and shapes.complement(of.term.shape) or system.fail(line,
    "Foschia has NOT only for type-1 terms with sloping straight sides, unlike '%s'", of.term.name)
  local hands = lists.sorted_keys(ramps)
  return lists.map(hands, function(hand)
    local name = (hands[2] and hand or "not") .. " " .. of.term.name
    local term = lists.find(of.variable.terms, function(own) return own.name == name end)
    if not term then
      term = { name = name, line = line, shape = ramps[hand], negates = of.term }
      table.insert(of.variable.terms, term)
    elseif term.negates ~= of.term then
      system.fail(line, "this NOT needs a term '%s', and that name is taken", name)
    end
    return { { variable = of.variable, term = term } }
  end)
end

---The rules without OR and NOT that stand for one rule. Where the greatest of the rules counts, a
---rule whose OR is the maximum is a rule for each alternative.
---@param clause foschia.Clause
---@param rule foschia.SystemRule
---@param output foschia.SystemOutput
---@param resolve function
---@return foschia.Conjunct[][]
local function alternatives_of(clause, rule, output, resolve)
  if not clause.parts then
    local conjunct = resolve(clause, rule.line, false)
    return clause.is_negated and negation(conjunct, rule.line) or { { conjunct } }
  elseif not clause.parts[1] then
    system.fail(rule.line, "this rule has no condition")
  end
  local is_or, disjunction = clause.connective == "or", rule.operators.disjunction
  if is_or and clause.parts[2] and (disjunction ~= "maximum" or output.aggregation ~= "maximum"
    or output.defuzzifier == "weighted_average") then
    system.fail(rule.line, "Foschia has OR only as the maximum, in Mamdani rules that are "
      .. "aggregated by the maximum. Write a rule for each alternative")
  end
  local found = is_or and {} or { {} }
  for _, part in ipairs(clause.parts) do
    local own = alternatives_of(part, rule, output, resolve)
    if (is_or and #found + #own or #found * #own) > MOST_RULES then
      system.fail(rule.line, "this rule stands for more than %d", MOST_RULES)
    end
    local joined = is_or and lists.join(found, own) or {}
    for _, before in ipairs(is_or and {} or found) do
      for _, after in ipairs(own) do
        joined[#joined + 1] = lists.join(before, after)
      end
    end
    found = joined
    if found[1] and #found[#found] > MOST_CONDITIONS then
      system.fail(rule.line, "Foschia takes up to %d conditions in a rule", MOST_CONDITIONS)
    end
  end
  return found
end

---@class foschia.PlainRule
---@field source foschia.SystemRule
---@field conjuncts foschia.Conjunct[]
---@field term foschia.SystemTerm

---@param read foschia.System
---@param resolve function
---@return foschia.PlainRule[]
local function plain_rules(read, resolve)
  local rules = {}
  for _, rule in ipairs(read.rules) do
    local term = resolve(rule.consequent, rule.line, true).term
    if rule.weight < 0 or rule.weight > 1 then
      system.fail(rule.line, "a rule's weight is from 0 to 1, and not %g", rule.weight)
    end
    for _, conjuncts in ipairs(alternatives_of(rule.antecedent, rule, read.outputs[1], resolve)) do
      rules[#rules + 1] = { source = rule, conjuncts = conjuncts, term = term }
    end
    if #rules > MOST_RULES then
      system.fail(rule.line, "Foschia takes up to %d rules", MOST_RULES)
    end
  end
  return rules[1] and rules or system.fail(read.outputs[1].line, "no rule concludes '%s'",
    read.outputs[1].name)
end

---A format that has no default rule gives one a term that holds everywhere. Such terms say nothing
---of their variable, so only those stay that another rule needs.
---@param rules foschia.PlainRule[]
---@param inputs foschia.SystemVariable[]
local function restore_default(rules, inputs)
  local function holds_everywhere(term)
    return shapes.is_shoulder(term.shape.left) and shapes.is_shoulder(term.shape.right)
      and (term.height or 1) == 1
  end
  local last, is_needed = rules[#rules], {}
  if rules[2] and not last.conjuncts[2] and holds_everywhere(last.conjuncts[1].term) then
    last.conjuncts = {}
  end
  for _, rule in ipairs(rules) do
    for _, conjunct in ipairs(rule.conjuncts) do
      is_needed[conjunct.term] = true
    end
  end
  for _, input in ipairs(inputs) do
    input.terms = lists.filter(input.terms, function(term)
      return is_needed[term] or not holds_everywhere(term)
    end)
  end
end

---@param rules foschia.PlainRule[] those that use it
---@param role "conjunction"|"implication"
---@return string
local function operator_of(rules, role)
  local first
  for _, rule in ipairs(rules) do
    local name = rule.source.operators[role]
    first = first or name
    if name ~= "minimum" and name ~= "product" then
      system.fail(rule.source.line, "this rule's %s is '%s'. Foschia has the minimum and the "
        .. "product", role, name or "none")
    elseif name ~= first then
      system.fail(rule.source.line, "this rule's %s differs from an earlier rule's", role)
    end
  end
  return first or "product"
end

---@param output foschia.SystemOutput
---@param rules foschia.PlainRule[]
---@param inputs integer
local function check_lines(output, rules, inputs)
  local concluded_by = {}
  for _, rule in ipairs(rules) do
    local term, largest = rule.term, 0
    for _, number in ipairs(lists.join(term.slopes, { term.constant })) do
      largest = math.max(largest, math.abs(number))
    end
    if term.shape then
      system.fail(term.line, "a weighted average needs constants or lines, unlike '%s'. Foschia "
        .. "has no Tsukamoto rules", term.name)
    elseif term.slopes and #term.slopes ~= inputs or largest > LARGEST then
      system.fail(term.line, "'%s' needs a finite constant, and a line a slope for each of the %d "
        .. "inputs", term.name, inputs)
    elseif output.is_locked and output.low
      and (term.slopes or term.constant < output.low or term.constant > output.high) then
      system.fail(term.line, "'%s' can leave the output's range, which Foschia cannot lock",
        term.name)
    elseif (concluded_by[term] or rule.source) ~= rule.source
      and (output.aggregation or "sum") ~= "sum" then
      system.fail(rule.source.line, "Foschia adds up the rules that conclude '%s', and the file "
        .. "aggregates them by '%s'. Give each rule a term of its own", term.name,
        output.aggregation)
    end
    concluded_by[term] = rule.source
  end
end

---The peak of the aggregate lies in the strongest term, if no two terms overlap.
---@param output foschia.SystemOutput
---@return string[] classes
local function classes_of(output)
  local order = query.order(lists.map(output.terms, function(term)
    return term.shape.left.top
  end), 1)
  local terms = lists.pick(output.terms, order)
  for position, term in ipairs(terms) do
    local before = terms[position - 1] --[[@as foschia.SystemTerm?]]
    if term.lower or shapes.has_curve(term.shape)
      or before and before.shape.right.foot > term.shape.left.foot then
      system.fail(term.line, "Foschia defuzzifies by the maximum only to choose among type-1 terms "
        .. "that do not overlap, unlike '%s'. Use the centroid", term.name)
    elseif output.low
      and (term.shape.right.top < output.low or term.shape.left.top > output.high) then
      system.fail(term.line, "the top of '%s' lies outside the output's range", term.name)
    end
  end
  return query.column(terms, "name")
end

---@param output foschia.SystemOutput
---@param rules foschia.PlainRule[]
---@param inputs integer
---@return foschia.SystemLogic
local function logic_of(output, rules, inputs)
  local logic = { defuzzifier = output.defuzzifier, aggregation = output.aggregation,
    conjunction = operator_of(lists.filter(rules, function(rule) return rule.conjuncts[2] end),
      "conjunction") }
  if logic.defuzzifier == "weighted_average" then
    check_lines(output, rules, inputs)
    return logic
  elseif logic.defuzzifier ~= "centroid" and logic.defuzzifier ~= "maximum" then
    system.fail(output.line, "Foschia has no defuzzifier '%s'. It has the centroid, the weighted "
      .. "average, and the maximum for classes", logic.defuzzifier or "none")
  end
  local shapeless = lists.find(output.terms, function(term) return not term.shape end)
  if shapeless then
    system.fail(shapeless.line, "the %s needs membership functions, unlike '%s'", logic.defuzzifier,
      shapeless.name)
  end
  logic.implication, logic.places = operator_of(rules, "implication"), output.places or PLACES
  if logic.places % 1 ~= 0 or logic.places < 1 or logic.places > MOST_PLACES then
    system.fail(output.line, "Foschia samples a centroid at 1 to %d places", MOST_PLACES)
  end
  local totals, most = {}, 0
  for _, rule in ipairs(rules) do
    totals[rule.term] = (totals[rule.term] or 0) + rule.source.weight
    most = math.max(most, totals[rule.term])
  end
  if logic.defuzzifier == "maximum" and logic.aggregation == "bounded_sum" and most <= 1 + 1e-6 then
    logic.aggregation = "sum" -- the bound is never passed
  end
  return logic
end

---@param variables foschia.SystemVariable[]
---@return foschia.Spec set
---@return table<foschia.SystemTerm, number[]> points
local function set_of(variables)
  local terms = {}
  for _, variable in ipairs(variables) do
    if #variable.terms > MOST_TERMS then
      system.fail(variable.line, "Foschia takes up to %d terms a variable", MOST_TERMS)
    end
    terms = lists.join(terms, variable.terms)
  end
  local set, points = members.adopt("set", terms)
  local points_of = {}
  for count, term in ipairs(terms) do
    if not set and not members.adopt("set", table.move(terms, 1, count, 1, {})) then
      system.fail(term.line, "no set of Foschia's holds both the term '%s' and those before it. "
        .. "Type-2 terms must be all Gaussian or all straight, and only triangles may have less "
        .. "than the greatest LowerScale", term.name)
    end
    points_of[term] = points and points[count]
  end
  return set --[[@as foschia.Spec]], points_of
end

---A variable as docs/reference/models.md lays it out. Its axis spans its terms, or else `numbers`.
---@param variable foschia.SystemVariable
---@param points_of table<foschia.SystemTerm, number[]>
---@param numbers number[]
---@return table state
---@return number low
---@return number high
local function variable_state(variable, points_of, numbers)
  local places, parameters, terms = {}, 0, {}
  for _, term in ipairs(variable.terms) do
    local points = points_of[term] or {}
    places, parameters = lists.join(places, points), parameters + #points
    terms[#terms + 1] = points[1] and { name = term.name, points = lists.map(points, function(at)
      return math.abs(at) == math.huge and (at < 0 and "-inf" or "inf") or at
    end) }
  end
  places = lists.filter(places[1] and places or numbers, function(place)
    return math.abs(place) < math.huge
  end)
  table.sort(places)
  local low, high = places[1] or 0, places[#places] or 0
  local unit = high - low > 1 / LARGEST and 2 ^ math.floor(math.log(high - low, 2) - 1) or 1
  return { name = variable.name, parameters = parameters, terms = terms, unit = unit,
    origin = places[#places // 2 + 1] or 0 }, low, high
end

---@param rule foschia.PlainRule
---@param inputs foschia.SystemVariable[]
---@param classes string[]?
---@return table
local function rule_state(rule, inputs, classes)
  local term, key = rule.term, rule.conjuncts[1] and "then" or "otherwise"
  local state = { weight = rule.source.weight, [key] = term.name, share = not classes and 0 or nil,
    ["if"] = rule.conjuncts[1] and lists.map(rule.conjuncts, function(of)
      return { of.variable.name, of.term.name }
    end) }
  if classes then
    state.support = 0
    state.confidence = lists.map(classes, function(class) return class == term.name and 1 or 0 end)
  elseif term.constant then
    local slopes = lists.filter(lists.map(term.slopes or {}, function(slope, position)
      return { inputs[position].name, slope }
    end), function(slope) return slope[2] ~= 0 end)
    state[key] = { constant = term.constant, slopes = slopes[1] and slopes }
  end
  return state
end

---What the lines of a rule base's state conclude, a unit to either side of the inputs' origins.
---@param state table
---@return number[]
local function usual_values(state)
  local values = {}
  for _, rule in ipairs(state.rules) do
    local line = rule["then"] or rule.otherwise
    local value, reach = line.constant, 0
    for _, slope in ipairs(line.slopes or {}) do
      local input = query.where(state.variables, "name", slope[1])[1] --[[@as table]]
      value, reach = value + slope[2] * input.origin, reach + math.abs(slope[2]) * input.unit
    end
    table.move({ value - reach, value + reach }, 1, 2, #values + 1, values)
  end
  return values
end

---@param output foschia.SystemOutput
---@param points_of table<foschia.SystemTerm, number[]>
---@param rules foschia.PlainRule[]
---@param values number[] that Sugeno rules conclude
---@return table state of the output
---@return number default
local function output_state(output, points_of, rules, values)
  local state, low, high = variable_state(output, points_of, values)
  if output.defuzzifier == "centroid" then
    low, high = output.low or low, output.high or high
    state.range = { low, high }
    if math.max(-low, high) >= LARGEST or low >= high then
      system.fail(output.line, "a centroid needs a finite range")
    end
    for _, rule in ipairs(rules) do
      local shape = rule.term.shape --[[@as foschia.Shape]]
      if math.min(shape.right.foot or high, high) <= math.max(shape.left.foot or low, low) then
        system.fail(rule.term.line, "'%s' has no area within the output's range", rule.term.name)
      end
    end
  end
  return state, math.abs(output.default or math.huge) < LARGEST and output.default
    or low / 2 + high / 2
end

---@class foschia.Imported
---@field spec foschia.Spec of a learner
---@field state table of its model
---@field truth foschia.Truth
---@field features string[]

---@param read foschia.System
---@param name_of fun(identifier: string?, line: integer?): string
---@return foschia.Imported
function importing.model(read, name_of)
  local output = read.outputs[1] or system.fail(1, "the file has no output variable")
  if read.outputs[2] then
    system.fail(read.outputs[2].line, "a model has one output, and '%s' is a second. Keep one in "
      .. "each file", read.outputs[2].name or "")
  end
  local resolve = resolver(read, name_of)
  lists.map(read.inputs, prepare)
  local rules, is_used = plain_rules(read, resolve), {}
  restore_default(rules, read.inputs)
  local logic = logic_of(output, rules, #read.inputs)
  local classes = logic.defuzzifier == "maximum" and classes_of(output) or nil
  local inference = members.adopt("inference", logic) or system.fail(output.line,
    "Foschia has no aggregation '%s' for the %s", logic.aggregation or "none", logic.defuzzifier)
  for _, rule in ipairs(rules) do
    for _, conjunct in ipairs(rule.conjuncts) do
      is_used[conjunct.variable] = true
    end
    for position, slope in ipairs(rule.term.slopes or {}) do
      is_used[read.inputs[position]] = is_used[read.inputs[position]] or slope ~= 0
    end
  end
  local inputs = lists.filter(read.inputs, function(input) return is_used[input] end)
  local set, points_of = set_of(lists.join(inputs, logic.defuzzifier == "centroid" and { output }))
  local state = {
    sharpness = classes and read.sharpness,
    rules = lists.map(rules, function(rule) return rule_state(rule, read.inputs, classes) end),
    variables = lists.map(inputs, function(input)
      local own = variable_state(input, points_of, { input.low, input.high })
      own.range = input.is_locked and input.low
        and { math.max(input.low, -LARGEST), math.min(input.high, LARGEST) } or nil
      return own
    end),
  }
  if not classes then
    state.usual_width, state.width_share = 0, 0
    state.output, state.mean = output_state(output, points_of, rules,
      logic.defuzzifier == "weighted_average" and usual_values(state) or {})
  end
  local spec = assert(members.adopt("learner", { state = state, set = set, inference = inference }))
  local is_loaded, problem = pcall(native.load_model, spec, state, classes)
  if not is_loaded then -- such as for a term that is too narrow to compute with
    local number, cause = tostring(problem):match "^rule (%d+): (.*)$"
    check.fail("line %d: %s", number and rules[tonumber(number)].source.line or output.line,
      cause or problem)
  end
  return { spec = spec, state = state, features = query.column(inputs, "name"),
    truth = { outcome = classes and "classes" or "number", classes = classes, name = output.name } }
end

return importing

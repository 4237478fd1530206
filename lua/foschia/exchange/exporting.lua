-- A rule base as a fuzzy system that gives the same answers.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local members = require "foschia.exchange.members"
local query = require "foschia.base.query"
local shapes = require "foschia.exchange.shapes"

local exporting = {}

local INFINITIES = { ["-inf"] = -math.huge, inf = math.huge }

---@class foschia.Exported
---@field state table of a rule base
---@field set foschia.Spec
---@field inference foschia.Spec
---@field classes string[]?
---@field centroids number[]? of each Mamdani rule's term
---@field ranges { name: string, low: number, high: number }[] that training met

---@param variable table
---@param of foschia.Exported
---@return foschia.SystemVariable
local function variable_of(variable, of)
  if variable.categories then
    check.fail("no exchange format holds a category, such as those of '%s'. Export it as C, or "
      .. "fit again without that column", variable.name)
  end
  local met = query.where(of.ranges, "name", variable.name)[1] or {}
  local places = { met.low, met.high }
  local terms = lists.map(variable.terms, function(term)
    local points = lists.map(term.points, function(at) return INFINITIES[at] or at end)
    local described = members.describe(of.set, points)
    described.name, places = term.name, lists.join(places, points)
    return described
  end)
  places = variable.range
    or lists.filter(places, function(place) return math.abs(place) < math.huge end)
  table.sort(places)
  local low, high = places[1] or variable.origin, places[#places] or variable.origin
  return { name = variable.name, terms = terms, low = low,
    high = high > low and high or low + math.max(variable.unit, 1e-6 * math.abs(low)) }
end

---Every format wants a condition in each rule, and some a term for each variable.
---@param input foschia.SystemVariable
---@param is_type2 boolean
---@return foschia.Clause clause that always holds
local function anything(input, is_type2)
  local last = input.terms[#input.terms]
  if not (last and last.is_anything) then
    local shape, name = shapes.trapezoid(-math.huge, -math.huge, math.huge, math.huge), "anything"
    while query.where(input.terms, "name", name)[1] do
      name = name .. "_"
    end
    last = { name = name, is_anything = true, shape = shape, lower = is_type2 and shape or nil,
      height = 1 }
    table.insert(input.terms, last)
  end
  return { variable = input.name, term = last.name }
end

---Each class is a term of its own about its number, and the strongest one wins.
---@param described foschia.System
---@param of foschia.Exported
---@param logic foschia.SystemLogic
local function add_classes(described, of, logic)
  local name = "class"
  while query.where(described.inputs, "name", name)[1] do
    name = name .. "_"
  end
  local rules, totals, most = {}, {}, 1
  for number, rule in ipairs(of.state.rules) do
    for position, class in ipairs(of.classes) do
      local weight = logic.votes_by_confidence and rule.confidence[position]
        or class == (rule["then"] or rule.otherwise) and rule.weight or 0
      rules[#rules + 1] = weight > 0 and { antecedent = described.rules[number].antecedent,
        weight = weight, consequent = { variable = name, term = class } } or nil
      totals[class] = (totals[class] or 0) + weight
      most = math.max(most, logic.aggregation == "sum" and totals[class] or weight)
    end
  end
  -- One factor for all changes no winner, and lets a bounded sum stand for the sum.
  for _, rule in ipairs(rules) do
    rule.weight = rule.weight / most
  end
  described.sharpness = of.state.sharpness and of.state.sharpness * most
  described.rules = rules[1] and rules or check.fail "every rule has the weight 0"
  local terms = lists.map(of.classes, function(class, at)
    return { name = class, shape = shapes.trapezoid(at - 0.375, at - 0.25, at + 0.25, at + 0.375) }
  end)
  described.outputs[1] = { name = name, terms = terms, low = 0.5, high = #terms + 0.5,
    places = 20 * #terms }
end

---Each rule gets a term of its own, since programs differ over rules that share one. A Mamdani
---rule that counts by its term's centroid is a Sugeno rule with that constant.
---@param described foschia.System
---@param of foschia.Exported
local function add_lines(described, of)
  local state = of.state
  local reach = math.max(state.output.unit, 1e-6 * math.abs(state.mean))
  local terms = lists.map(state.rules, function(rule, number)
    local conclusion = rule["then"] or rule.otherwise
    local is_term = type(conclusion) == "string"
    local term = { name = ("%s_%d"):format(is_term and conclusion or "line", number),
      constant = is_term and of.centroids[number] or conclusion.constant }
    local least, most = term.constant, term.constant
    if not is_term and conclusion.slopes then
      term.slopes = lists.map(described.inputs, function(input)
        local pair = lists.find(conclusion.slopes, function(own) return own[1] == input.name end)
        local slope = pair and pair[2] or 0
        least = least + math.min(slope * input.low, slope * input.high)
        most = most + math.max(slope * input.low, slope * input.high)
        return slope
      end)
    end
    reach = math.max(reach, most - state.mean, state.mean - least)
    described.rules[number].consequent = { variable = state.output.name, term = term.name }
    return term
  end)
  -- Where no rule fires, MATLAB gives the middle of the range.
  described.outputs[1] = { name = state.output.name, terms = terms, low = state.mean - reach,
    high = state.mean + reach }
end

---A slope sees no value beyond its feature's range. A lock does the same, but to the terms too.
---@param described foschia.System
---@param of foschia.Exported
---@param format foschia.Format
---@return string? note
local function lock_inputs(described, of, format)
  local unlocked = {}
  for position, input in ipairs(described.inputs) do
    local is_sloped = lists.find(described.outputs[1].terms, function(term)
      return term.slopes and term.slopes[position] ~= 0
    end)
    if is_sloped and of.state.variables[position].range then
      input.is_locked = format.locks and not lists.find(input.terms, function(term)
        local confined = shapes.confined(term.shape, input.low, input.high)
        return not confined or confined.left.foot ~= term.shape.left.foot
          or confined.right.foot ~= term.shape.right.foot
      end)
      unlocked[#unlocked + 1] = not input.is_locked and input.name or nil
    end
  end
  return unlocked[1] and ("The file gives the model's answers within its inputs' ranges. Beyond "
    .. "those of %s, its slopes go on, and the model's stop.")
    :format(lists.excerpt(unlocked, 3, ", "))
end

---@param of foschia.Exported
---@param format foschia.Format
---@return foschia.System
---@return string[] notes on where the file may answer otherwise
function exporting.system(of, format)
  local state, notes = of.state, {}
  local logic = members.describe(of.inference, of.classes and "classes" or "number")
  local described = { outputs = {}, conjunction = logic.conjunction,
    implication = logic.implication or "product",
    inputs = lists.map(state.variables, function(variable) return variable_of(variable, of) end) }
  local is_type2 = lists.find(described.inputs, function(input)
    return input.terms[1] and input.terms[1].lower
  end) ~= nil
  if is_type2 and not format.holds_type2 then
    check.fail("%s holds no type-2 sets, such as set.%s. Export it as C, or try format=fis",
      format.title, of.set.plugin)
  elseif is_type2 and of.classes then
    check.fail("%s holds no type-2 rules for classes. Export it as C", format.title)
  elseif is_type2 and not logic.is_karnik_mendel then
    check.fail("%s has no type reducer but Karnik-Mendel. Export it as C", format.title)
  elseif is_type2 and of.centroids and logic.defuzzifier ~= "centroid" then
    check.fail("%s has no centre-of-sets type reduction of Mamdani rules. Export it as C",
      format.title)
  end
  described.is_type2 = is_type2
  described.rules = lists.map(state.rules, function(rule)
    return { weight = rule.weight, consequent = state.output
      and { variable = state.output.name, term = rule["then"] or rule.otherwise },
      antecedent = { parts = rule["if"] and lists.map(rule["if"], function(pair)
        return { variable = pair[1], term = pair[2] }
      end) or { anything(described.inputs[1], is_type2) } } }
  end)
  for _, input in ipairs(described.inputs) do
    if not input.terms[1] then
      anything(input, is_type2)
    end
  end
  if of.classes then
    add_classes(described, of, logic)
  elseif logic.defuzzifier == "centroid" then
    described.outputs[1] = variable_of(state.output, of)
    described.outputs[1].places = logic.places
    notes[1] = not format.holds_places and ("The model samples its centroid at %d places. %s "
      .. "leaves that to the program that reads it."):format(logic.places, format.title) or nil
  else
    add_lines(described, of)
    notes[1] = lock_inputs(described, of, format)
  end
  local output = described.outputs[1]
  output.defuzzifier, output.default = logic.defuzzifier, state.mean
  output.aggregation = of.classes and logic.aggregation == "sum" and not format.holds_sum
    and "bounded_sum" or logic.aggregation
  return described, notes
end

return exporting

-- How each rule and condition of a rule base fires on a case, whatever the rules conclude.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local scales = require "foschia.explain.scales"

---A rule base's state, as docs/reference/models.md lays it out.
---@class foschia.RuleBase
---@field variables table[]
---@field rules table[]

---@class foschia.Condition: foschia.Caption
---@field feature string
---@field term string
---@field value (number|string)? nothing where it is missing
---@field membership foschia.Degree
---@field terms foschia.TermRange[]? all those of a numeric feature
---@field range foschia.TermRange? that of `term`
---@field span number? of the terms, which says how many digits matter
---@field region string? the name of the one that it measured
---@field marks foschia.ZoneMarks? of its zone, in a rule that is shown

---@class foschia.FiredRule
---@field number integer in the model
---@field class string? if it concludes one
---@field weight number
---@field firing foschia.Degree
---@field conditions foschia.Condition[] none for a default

---@class foschia.Firing
---@field scales table<string, foschia.Scale>
---@field value fun(feature: string, row: integer): number|string|nil
---All the rules, from the strongest, and each class's score.
---@field rules fun(row: integer): foschia.FiredRule[], foschia.Degree[]

---@param rule foschia.FiredRule
---@return number
local function nearness(rule)
  local sum = 0
  for _, condition in ipairs(rule.conditions) do
    sum = sum + condition.membership.mean
  end
  return sum / math.max(#rule.conditions, 1)
end

---Rules that do not fire are ordered by how near they come.
---@param a foschia.FiredRule
---@param b foschia.FiredRule
---@return boolean
local function is_stronger(a, b)
  local x, y = a.weight * a.firing.mean, b.weight * b.firing.mean
  if x == y then
    x, y = nearness(a), nearness(b)
  end
  return x > y or x == y and a.number < b.number
end

local rules_of = {}

---@param features foschia.Table
---@return fun(feature: string, row: integer): number|string|nil
function rules_of.values(features)
  local column_of = lists.positions(features:names())
  return function(feature, row)
    local value = features:value(row, column_of[feature])
    local categories = features:categories(column_of[feature])
    return value == value and (categories and categories[value + 1] or value) or nil
  end
end

---@param model foschia.Model
---@param state foschia.RuleBase its own
---@param features foschia.Table
---@param captions table<string, foschia.Caption>?
---@return foschia.Firing
function rules_of.rule_base(model, state, features, captions)
  local made = { scales = scales.of(model, state.variables), value = rules_of.values(features) }

  function made.rules(row)
    local memberships, firings, scores = native.trace(model, features, row)
    local seen = 0
    local rules = lists.map(state.rules, function(rule, number)
      local conditions = lists.map(rule["if"] or {}, function(pair)
        seen = seen + 1
        local caption, scale = captions and captions[pair[1]] or {}, made.scales[pair[1]]
        return { feature = pair[1], term = pair[2], value = made.value(pair[1], row),
          membership = memberships[seen], label = caption.label, unit = caption.unit,
          zone = caption.zone, reference = caption.reference, terms = scale and scale.terms,
          range = scale and scale.ranges[pair[2]], span = scale and scale.span }
      end)
      return { number = number, weight = rule.weight, firing = firings[number],
        conditions = conditions }
    end)
    table.sort(rules, is_stronger)
    return rules, scores
  end
  return made
end

return rules_of

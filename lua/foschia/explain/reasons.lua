-- Why a rule base gave a case its class, as plain data.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local predictions = require "foschia.outcome.classes.predictions"
local query = require "foschia.base.query"

---A rule base's state, as docs/models.md lays it out.
---@class foschia.RuleBase
---@field variables table[]
---@field rules table[]

---@class foschia.Condition
---@field feature string
---@field term string
---@field value (number|string)? nothing where it is missing
---@field membership foschia.Degree

---@class foschia.FiredRule
---@field number integer in the model
---@field class string
---@field weight number
---@field firing foschia.Degree
---@field conditions foschia.Condition[] none for a default

---@class foschia.ClassScore: foschia.Degree
---@field class string
---@field share number as `predict` gives it

---@class foschia.Flip
---@field class string
---@field changes { feature: string, from: number|string, to: number|string }[]

---@class foschia.Reasons
---@field id string
---@field predicted string the class, or a marker as from `predict`
---@field reason string? why the model declines
---@field uncovered boolean
---@field unmeasured boolean every feature is missing, as when no lesion was found
---@field rival string? the class that came closest
---@field classes foschia.ClassScore[] from the highest
---@field rules foschia.FiredRule[] all of them, from the strongest
---@field flip foschia.Flip? the smallest change of one or two features that gives another class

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

---@param model foschia.Model a rule base
---@param classes string[]
---@param features foschia.Table
---@param declined table<integer, foschia.Declined>? by row
---@return fun(id: string, row: integer): foschia.Reasons
return function(model, classes, features, declined)
  ---@type foschia.RuleBase
  local state = model:save(classes)
  local scores, column_of = model:apply(features), lists.positions(features:names())

  ---@param feature string
  ---@param row integer
  ---@return (number|string)?
  local function value_of(feature, row)
    local value = features:value(row, column_of[feature])
    local categories = features:categories(column_of[feature])
    return value == value and (categories and categories[value + 1] or value) or nil
  end

  ---@param row integer
  ---@param winner integer
  ---@return foschia.Flip?
  local function flip_of(row, winner)
    local class, changes = native.flip(model, features, row, winner)
    return class and { class = classes[class], changes = lists.map(changes, function(change)
      local variable = state.variables[change.variable]
      return { feature = variable.name, from = value_of(variable.name, row),
        to = variable.categories and variable.categories[change.value + 1] or change.value }
    end) }
  end

  return function(id, row)
    local memberships, firings, ranked = native.trace(model, features, row)
    local shares, seen = { scores:row(row) }, 0
    local winner = table.remove(shares, 1)
    local rules = lists.map(state.rules, function(rule, number)
      local conditions = lists.map(rule["if"] or {}, function(pair)
        seen = seen + 1
        return { feature = pair[1], term = pair[2], value = value_of(pair[1], row),
          membership = memberships[seen] }
      end)
      return { number = number, class = rule["then"] or rule.otherwise, weight = rule.weight,
        firing = firings[number], conditions = conditions }
    end)
    table.sort(rules, is_stronger)

    local flip = flip_of(row, winner)
    ---@cast ranked foschia.ClassScore[]
    for index, score in ipairs(ranked) do
      score.class, score.share = classes[index], shares[index]
    end
    ranked = lists.pick(ranked, query.order(shares, -1)) --[[@as foschia.ClassScore[] ]]
    local second = ranked[2] and ranked[2].share > 0 and ranked[2].class
    local doubt = declined and declined[row]
    return {
      id = id,
      predicted = doubt and doubt.marker or classes[winner] or predictions.UNCOVERED,
      reason = doubt and doubt.reason,
      uncovered = winner == 0,
      unmeasured = winner == 0 and not lists.find(features:names(), function(name)
        return value_of(name, row)
      end),
      rival = second or flip and flip.class or nil,
      classes = ranked,
      rules = rules,
      flip = flip,
    }
  end
end

-- Why a rule base gave a case its class, as plain data.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local predictions = require "foschia.outcome.classes.predictions"
local query = require "foschia.base.query"
local scales = require "foschia.explain.scales"

---A rule base's state, as docs/models.md lays it out.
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

---@class foschia.Change: foschia.Caption
---@field feature string
---@field from number|string
---@field to number|string
---@field span number?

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
---@field changes foschia.Change[]

---@class foschia.Reasons
---@field id string
---@field predicted string the class, or a marker as from `predict`
---@field reason string? why the model declines
---@field uncovered boolean
---@field unmeasured boolean every feature is missing, as when no lesion was found
---@field no_lesion boolean? of an image: the outline is empty
---@field views foschia.View[]? of an image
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
---@param captions table<string, foschia.Caption>?
---@return fun(id: string, row: integer): foschia.Reasons
---@return table<string, foschia.Scale>
return function(model, classes, features, declined, captions)
  ---@type foschia.RuleBase
  local state = model:save(classes)
  local scale_of, NO_CAPTION = scales.of(model, state.variables), {}
  captions = captions or {}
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
      local caption, scale = captions[variable.name] or NO_CAPTION, scale_of[variable.name]
      return { feature = variable.name, from = value_of(variable.name, row),
        to = variable.categories and variable.categories[change.value + 1] or change.value,
        label = caption.label, unit = caption.unit, span = scale and scale.span }
    end) }
  end

  return function(id, row)
    local memberships, firings, ranked = native.trace(model, features, row)
    local shares, seen = { scores:row(row) }, 0
    local winner = table.remove(shares, 1)
    local rules = lists.map(state.rules, function(rule, number)
      local conditions = lists.map(rule["if"] or {}, function(pair)
        seen = seen + 1
        local caption, scale = captions[pair[1]] or NO_CAPTION, scale_of[pair[1]]
        return { feature = pair[1], term = pair[2], value = value_of(pair[1], row),
          membership = memberships[seen], label = caption.label, unit = caption.unit,
          zone = caption.zone, reference = caption.reference, terms = scale and scale.terms,
          range = scale and scale.ranges[pair[2]], span = scale and scale.span }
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
  end, scale_of
end

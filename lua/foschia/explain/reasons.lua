-- Why a rule base gave a case its class, as plain data.
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local native = require "foschia.native"
local query = require "foschia.base.query"
local rules_of = require "foschia.explain.rules"

---@class foschia.Change: foschia.Caption
---@field feature string
---@field from number|string
---@field to number|string
---@field span number?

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
  local fired, scores = rules_of.rule_base(model, state, features, captions), model:apply(features)
  local scale_of, value_of = fired.scales, fired.value

  ---@param row integer
  ---@param winner integer
  ---@return foschia.Flip?
  local function flip_of(row, winner)
    local class, changes = native.flip(model, features, row, winner)
    return class and { class = classes[class], changes = lists.map(changes, function(change)
      local variable = state.variables[change.variable]
      local caption, scale = captions and captions[variable.name] or {}, scale_of[variable.name]
      return { feature = variable.name, from = value_of(variable.name, row),
        to = variable.categories and variable.categories[change.value + 1] or change.value,
        label = caption.label, unit = caption.unit, span = scale and scale.span }
    end) }
  end

  return function(id, row)
    local rules, ranked = fired.rules(row)
    local shares = { scores:row(row) }
    local winner = table.remove(shares, 1)
    for _, rule in ipairs(rules) do
      rule.class = state.rules[rule.number]["then"] or state.rules[rule.number].otherwise
    end

    local flip = flip_of(row, winner)
    ---@cast ranked foschia.ClassScore[]
    for index, score in ipairs(ranked) do
      score.class, score.share = classes[index], shares[index]
    end
    local order = query.order(query.column(ranked, "mean"), -1)
    ranked = lists.pick(ranked, order) --[[@as foschia.ClassScore[] ]]
    local second = ranked[2] and ranked[2].mean > 0 and ranked[2].class
    local doubt = declined and declined[row]
    return {
      id = id,
      predicted = doubt and doubt.marker or classes[winner] or markers.UNCOVERED,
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

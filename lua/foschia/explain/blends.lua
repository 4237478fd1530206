-- Why rules that are no rule base gave a case its answer. That is a blend of their conclusions,
-- each by its share of the firing.
local answers = require "foschia.outcome.classes.answers"
local conclusions = require "foschia.explain.conclusions"
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local plain = require "foschia.base.plain"
local rules_of = require "foschia.explain.rules"

local blends = {}

---@class foschia.BlendedRule: foschia.ConcludingRule
---@field probability number? of `class`, by this rule alone

---@class foschia.BlendedReasons: foschia.NumberReasons
---@field class string? the likeliest, even if the model declines
---@field probability number? of that class

---@param scores number[] before the softmax
---@param classes string[]
---@return string class the likeliest
---@return number probability
local function likeliest(scores, classes)
  local most = math.max(table.unpack(scores))
  return classes[lists.positions(scores)[most]],
    1 / lists.sum(lists.map(scores, function(score) return math.exp(score - most) end))
end

---@param model foschia.Model one that can trace
---@param answered foschia.Answered
---@param features foschia.Table
---@param captions table<string, foschia.Caption>
---@return fun(id: string, row: integer): foschia.BlendedReasons
function blends.reasons(model, answered, features, captions)
  local classes, value_of = answered.truth.classes, rules_of.values(features)
  local target = model:save(classes).target

  ---@param row integer
  ---@return foschia.BlendedRule[] from the strongest
  local function rules_at(row)
    local rules = lists.map(model:trace(features:take { row }), function(traced, number)
      local rule = { number = number, share = traced.share, firing = traced.firing,
        conditions = lists.map(traced.conditions, function(condition)
          return plain.merged(captions[condition.feature] or {}, condition,
            { value = value_of(condition.feature, row) })
        end) }
      if classes then
        rule.class, rule.probability = likeliest(traced.conclusions, classes)
      else
        rule.value = traced.conclusions[1]
      end
      return rule
    end)
    table.sort(rules, function(a, b)
      return a.share > b.share or a.share == b.share and a.number < b.number
    end)
    return rules
  end

  return function(id, row)
    local declined, scores = answered.declined[row], { answered.scores:row(row) }
    local reasons = { id = id, reason = declined and declined.reason, rules = rules_at(row) }
    if classes then
      return plain.merged(reasons, { class = classes[scores[1]],
        probability = scores[scores[1] + 1],
        predicted = answers.predicted(answered --[[@as foschia.AnsweredClasses]], row) })
    end
    local value = scores[1]
    return plain.merged(reasons, { target = target.name, span = target.deviation, value = value,
      predicted = markers.of(answered, row) or value, left = value, right = value })
  end
end

---@param of foschia.BlendedRule|foschia.BlendedReasons
---@return string
local function class_in_words(of)
  return ("%s, with a probability of %.2f"):format(of.class, of.probability)
end

---@param reasons foschia.BlendedReasons
---@return string lines
function blends.of_case(reasons)
  return conclusions.of_case(reasons, reasons.class and class_in_words)
end

return blends

-- Why a rule base gave a case its number: as plain data, and in words.
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local native = require "foschia.native"
local numbers = require "foschia.explain.numbers"
local query = require "foschia.base.query"
local rules_of = require "foschia.explain.rules"
local words = require "foschia.explain.words"

local conclusions = {}

---A rule with less of a case's firing is not shown.
local LEAST_SHARE = 0.005

---@class foschia.ConcludingRule: foschia.FiredRule
---@field conclusion string in words
---@field value number what it concludes for this case; for a term, the middle of its centroid
---@field share number of the case's weighted firing

---@class foschia.NumberReasons
---@field id string
---@field target string
---@field predicted number|string the number, or a marker as from `predict`
---@field reason string? why the model declines
---@field value number what the rules give, even then
---@field left number the ends of the type-reduced interval
---@field right number
---@field span number of the output, which says how many digits matter
---@field rules foschia.ConcludingRule[] all of them, from the strongest

---@param state table of a rule base for a number
---@param rule table one of its rules
---@return string
function conclusions.words(state, rule)
  local conclusion, output = rule["then"] or rule.otherwise, state.output
  if type(conclusion) == "string" then
    return ("%s is %s"):format(output.name, conclusion)
  end
  local size = math.max(math.abs(conclusion.constant) / output.unit, 1)
  local digits = 4 + math.floor(math.log(size, 10))
  local format = ("%%.%dg"):format(math.min(digits, 16))
  return ("%s = %s%s"):format(output.name, format:format(conclusion.constant),
    table.concat(lists.map(conclusion.slopes or {}, function(slope)
      return (" %s %s × %s"):format(slope[2] < 0 and "-" or "+", format:format(math.abs(slope[2])),
        slope[1])
    end)))
end

---@param model foschia.Model a rule base for a number
---@param answered foschia.Answered
---@param features foschia.Table
---@param captions table<string, foschia.Caption>?
---@return fun(id: string, row: integer): foschia.NumberReasons
function conclusions.reasons(model, answered, features, captions)
  local state, placed = model:save(), native.conclusions(model)
  local fired, output = rules_of.rule_base(model, state, features, captions), state.output
  local variable_at = lists.positions(query.column(state.variables, "name"))

  ---@param number integer of a rule
  ---@param row integer
  ---@return number
  local function value_of(number, row)
    local conclusion = state.rules[number]["then"] or state.rules[number].otherwise
    if type(conclusion) == "string" then
      local ends = placed[number].ends
      return output.origin + output.unit * (ends[1] + (ends[2] or ends[1])) / 2
    end
    return conclusion.constant + lists.sum(lists.map(conclusion.slopes or {}, function(slope)
      local variable = state.variables[variable_at[slope[1]]]
      local range = variable.range or { -math.huge, math.huge }
      local value = tonumber(fired.value(slope[1], row)) or variable.origin
      return slope[2] * math.min(math.max(value, range[1]), range[2])
    end))
  end

  return function(id, row)
    local rules = fired.rules(row) --[[@as foschia.ConcludingRule[] ]]
    local total = lists.sum(lists.map(rules, function(rule)
      return rule.weight * rule.firing.mean
    end))
    for _, rule in ipairs(rules) do
      rule.conclusion = conclusions.words(state, state.rules[rule.number])
      rule.value = value_of(rule.number, row)
      rule.share = total > 0 and rule.weight * rule.firing.mean / total or 0
    end
    local declined, value, _, _, left, right = answered.declined[row], answered.scores:row(row)
    return { id = id, target = output.name, predicted = markers.of(answered, row) or value,
      reason = declined and declined.reason, value = value, left = left, right = right,
      span = output.unit, rules = rules }
  end
end

---@param reasons { id: string, predicted: number|string, reason: string? }
---@param verdict string on a case that the model answers
---@param answer string what the rules give, even if it declines
---@return string[] lines
---@return boolean is_covered
function conclusions.opening(reasons, verdict, answer)
  return { ("Case %s: %s"):format(reasons.id,
    reasons.reason and ("%s: %s"):format(reasons.predicted, reasons.reason) or verdict),
    reasons.reason and ("  For information only, the rules give %s."):format(answer),
  }, reasons.predicted ~= markers.UNCOVERED
end

---@param reasons foschia.NumberReasons
---@param say (fun(of: table): string)? what the case or a rule concludes, if not a number
---@return string lines
function conclusions.of_case(reasons, say)
  ---@param value number
  ---@return string
  local function rounded(value) return numbers.rounded(value, reasons.span) end
  say = say or function(of)
    return of.conclusion and ("%s, which here is %s"):format(of.conclusion, rounded(of.value))
      or ("%s = %s"):format(reasons.target, rounded(of.value))
  end
  local answer = say(reasons)
  local lines, is_covered = conclusions.opening(reasons, answer, answer)
  if not is_covered then
    return lines[1] .. "\n"
  end
  lines[#lines + 1] = reasons.left ~= reasons.right
    and ("  The type-reduced interval is %s to %s. It is no prediction interval."):format(
      rounded(reasons.left), rounded(reasons.right)) or nil
  for _, rule in ipairs(reasons.rules) do
    if rule.share >= LEAST_SHARE then
      lines = lists.join(lines,
        { ("  %s: %.0f%% of the answer"):format(words.rule(rule), 100 * rule.share) },
        words.conditions(rule, "    "),
        { "    THEN " .. say(rule) })
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

return conclusions

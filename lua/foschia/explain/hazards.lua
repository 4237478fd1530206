-- Why rules for survival gave a case its risk: as plain data, and in words.
local conclusions = require "foschia.explain.conclusions"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local risk_answers = require "foschia.outcome.survival.answers"
local rules_of = require "foschia.explain.rules"
local words = require "foschia.explain.words"

local hazards = {}

---A rule that changes a case's risk by less is not shown.
local LEAST_EFFECT = 0.005

---@class foschia.HazardRule: foschia.FiredRule
---@field hazard_ratio number where it fires fully
---@field factor number by which it multiplies this case's hazard

---@class foschia.RiskReasons
---@field id string
---@field predicted string the risk group, or a marker as from `predict`
---@field reason string? why the model declines
---@field risk number what the rules give, even then: the logarithm of the product of their factors
---@field left number the ends of its type-2 interval
---@field right number
---@field rules foschia.HazardRule[] all of them, from the one that does most; the constant is last

---@param rule table of a model's state
---@return number
function hazards.ratio(rule)
  return math.exp((rule["then"] or rule.otherwise).constant)
end

---@param model foschia.Model
---@param answered foschia.Answered
---@param features foschia.Table
---@param captions table<string, foschia.Caption>?
---@return fun(id: string, row: integer): foschia.RiskReasons
function hazards.reasons(model, answered, features, captions)
  local state, listing = model:save(), risk_answers.listing(answered)
  local fired = rules_of.rule_base(model, state, features, captions)
  return function(id, row)
    local rules = fired.rules(row) --[[@as foschia.HazardRule[] ]]
    for _, rule in ipairs(rules) do
      rule.hazard_ratio, rule.weight = hazards.ratio(state.rules[rule.number]), nil
      rule.factor = rule.hazard_ratio ^ rule.firing.mean
    end
    local reasons, declined = listing.fields(row), answered.declined[row]
    reasons.id, reasons.reason = id, declined and declined.reason
    reasons.rules = lists.pick(rules, query.order(lists.map(rules, function(rule)
      return rule.conditions[1] and math.abs(math.log(rule.factor)) or -1
    end), -1))
    return reasons
  end
end

---@param reasons foschia.RiskReasons
---@return string lines
function hazards.of_case(reasons)
  local answer = ("%.3g times the hazard of a typical training case"):format(math.exp(reasons.risk))
  local lines, is_covered =
    conclusions.opening(reasons, ("%s risk, with %s"):format(reasons.predicted, answer), answer)
  if not is_covered then
    return lines[1] .. "\n"
  end
  lines[#lines + 1] = reasons.left ~= reasons.right
    and ("  The sets' footprints allow %.3g to %.3g. That is no confidence interval."):format(
      math.exp(reasons.left), math.exp(reasons.right)) or nil
  for _, rule in ipairs(reasons.rules) do
    if not rule.conditions[1] then
      lines[#lines + 1] = ("  Rule R%d multiplies every hazard by %.3g"):format(rule.number,
        rule.factor)
    elseif math.abs(math.log(rule.factor)) >= LEAST_EFFECT then
      lines = lists.join(lines, { "  " .. words.rule(rule) }, words.conditions(rule, "    "),
        { ("    THEN hazard ratio %.3g, which here multiplies the hazard by %.3g")
          :format(rule.hazard_ratio, rule.factor) })
    end
  end
  return table.concat(lines, "\n") .. "\n"
end

return hazards

-- A case's reasons in words.
local alignment = require "foschia.base.alignment"
local lists = require "foschia.base.lists"
local predictions = require "foschia.outcome.classes.predictions"
local query = require "foschia.base.query"

local words = {}

local MOST_RULES = 4 -- for one class

---"0.40", or "[0.20, 0.60]" where the bounds differ.
---@param degree foschia.Degree
---@return string
function words.degree(degree)
  local lower, upper = ("%.2f"):format(degree.lower), ("%.2f"):format(degree.upper)
  return lower == upper and lower or ("[%s, %s]"):format(lower, upper)
end

---@param value (number|string)?
---@param digits integer?
---@return string
function words.value(value, digits)
  return math.type(value) and ("%." .. (digits or 6) .. "g"):format(value)
    or tostring(value or "missing")
end

---@param reasons foschia.Reasons
---@return string
function words.verdict(reasons)
  if reasons.reason and reasons.predicted ~= predictions.UNCOVERED then
    return ("%s: %s"):format(reasons.predicted, reasons.reason)
  elseif reasons.uncovered then
    return "no class, since "
      .. (reasons.unmeasured and "every feature is missing" or "no rule speaks for one")
  end
  local first, second = reasons.classes[1], reasons.classes[2]
  local lead = ("%s (%.0f%%)"):format(first.class, 100 * first.share)
  if not (second and second.share > 0) then
    return lead
  end
  return ("%s, %s %s (%.0f%%)"):format(lead,
    first.share > second.share and "ahead of" or "tied with", second.class, 100 * second.share)
end

---@param reasons foschia.Reasons
---@return string
function words.flip(reasons)
  if reasons.reason and reasons.predicted ~= predictions.UNCOVERED then
    return "The model gives no class to such a case. Any rules above are for information only."
  elseif not reasons.flip then
    return "No change of one or two known features would give another class."
  end
  local changes = lists.map(reasons.flip.changes, function(change)
    local digits = 6
    while digits < 17 and words.value(change.from, digits) == words.value(change.to, digits) do
      digits = digits + 1
    end
    return ("%s were %s instead of %s"):format(change.feature, words.value(change.to, 15),
      words.value(change.from, digits))
  end)
  return ("It would be %s if %s."):format(reasons.flip.class, table.concat(changes, ", and "))
end

---The rules to show, under headings: a class's strongest, or else the one that nearly fires.
---@param reasons foschia.Reasons
---@return { heading: string, rules: foschia.FiredRule[] }[]
function words.sections(reasons)
  local sections = {}
  ---@param class string
  ---@param heading string
  local function add(class, heading)
    local own, note = query.where(reasons.rules, "class", class), ""
    local fired = lists.filter(own, function(rule) return rule.firing.upper > 0 end)
    if #fired > MOST_RULES then
      note = (" (the strongest %d of %d)"):format(MOST_RULES, #fired)
    elseif #fired == 0 then
      note = " (no rule fires; this one is nearest)"
    end
    sections[#sections + 1] = own[1] and { heading = heading:format(class) .. note,
      rules = fired[1] and table.move(fired, 1, MOST_RULES, 1, {}) or { own[1] } }
  end
  if not reasons.uncovered then
    add(reasons.classes[1].class, reasons.reason and "The rules lean to %s" or "For %s")
  end
  if reasons.rival then
    add(reasons.rival, reasons.uncovered and "For %s" or "For the closest rival, %s")
  end
  return sections
end

---@param rule foschia.FiredRule
---@return string
function words.rule(rule)
  if #rule.conditions == 0 then
    return ("R%d, the default, has weight %.2f"):format(rule.number, rule.weight)
  end
  return ("R%d fires %s with weight %.2g"):format(rule.number, words.degree(rule.firing),
    rule.weight)
end

---@param reasons foschia.Reasons
---@param patient string?
---@return string lines
function words.of_case(reasons, patient)
  local whose = patient and patient ~= "" and patient ~= reasons.id and " of " .. patient or ""
  local lines = { ("Case %s%s: %s\n"):format(reasons.id, whose, words.verdict(reasons)) }
  if lists.find(reasons.classes, function(score) return score.lower < score.upper end) then
    lines[2] = "  Scores: " .. table.concat(lists.map(reasons.classes, function(score)
      return score.class .. " " .. words.degree(score)
    end), ", ") .. "\n"
  end
  for _, section in ipairs(words.sections(reasons)) do
    lines[#lines + 1] = ("  %s:\n"):format(section.heading)
    for _, rule in ipairs(section.rules) do
      lines[#lines + 1] = ("    %s\n"):format(words.rule(rule))
      lines[#lines + 1] = alignment.columns(lists.map(rule.conditions, function(condition, at)
        return {
          ("      %s %s is %s"):format(at == 1 and "IF " or "AND", condition.feature,
            condition.term),
          "membership " .. words.degree(condition.membership),
          ("(%s)"):format(words.value(condition.value)),
        }
      end))
    end
  end
  return ("%s  %s\n"):format(table.concat(lines), words.flip(reasons))
end

return words

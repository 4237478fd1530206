-- A case's reasons in words, for the text and for the picture alike. A class's share of the votes
-- would pass for a probability, so votes are given only as points, and as their ratio.
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local numbers = require "foschia.explain.numbers"
local query = require "foschia.base.query"

local words = {}

local MOST_RULES = 4 -- for one class
local NARROW, FAR = 1.15, 9.95 -- ratios of votes

words.VOTES = "Votes in points, which are not probabilities"
words.NO_LESION = "No lesion was found, so the outline is empty and the lesion's features are "
  .. "missing. That does not show that there is no lesion."

---@param degree foschia.Degree
---@return string
local function matches(degree)
  return degree.lower >= 0.995 and "matches fully" or degree.upper == 0 and "does not match"
    or "matches " .. numbers.degree(degree)
end

---@param number string
---@param unit string?
---@return string
local function with_unit(number, unit)
  return unit and ("%s %s"):format(number, unit) or number
end

---@param about foschia.Condition|foschia.Change
---@return string
local function name_of(about)
  return about.label and ("%s [%s]"):format(about.label, about.feature) or about.feature
end

---@param reasons foschia.Reasons
---@return boolean
local function is_declined(reasons)
  return reasons.reason ~= nil and reasons.predicted ~= markers.UNCOVERED
end

---Whether there is nothing to say but that.
---@param reasons foschia.Reasons
---@return boolean
local function lacks_its_lesion(reasons)
  return reasons.no_lesion == true and (reasons.uncovered or is_declined(reasons))
end

---@param reasons foschia.Reasons
---@return string
function words.verdict(reasons)
  if is_declined(reasons) then
    return ("%s: %s"):format(reasons.predicted,
      reasons.no_lesion and "no lesion was found" or reasons.reason)
  elseif reasons.uncovered then
    return "no class, since " .. (reasons.no_lesion and "no lesion was found"
      or reasons.unmeasured and "every feature is missing" or "no rule speaks for one")
  end
  local first, second = reasons.classes[1], reasons.classes[2]
  if reasons.no_lesion then
    return first.class .. ", although no lesion was found"
  elseif not (second and second.mean > 0) then
    return first.class .. ", the only class with any votes"
  end
  local ratio = first.mean / second.mean
  local lead = ratio == 1 and "tied with" or ratio < NARROW and "narrowly ahead of"
    or ratio < FAR and ("with %.2g times the votes of"):format(ratio) or "far ahead of"
  return ("%s, %s %s"):format(first.class, lead, second.class)
end

---@param reasons foschia.Reasons
---@return foschia.ClassScore[] none if the votes say nothing
function words.voted(reasons)
  return (reasons.uncovered or lacks_its_lesion(reasons)) and {} or reasons.classes
end

---@param score foschia.ClassScore
---@return string
function words.points(score)
  return score.upper == 0 and "none" or numbers.degree(score)
end

---@param reasons foschia.Reasons
---@return string?
function words.flip(reasons)
  if lacks_its_lesion(reasons) then
    return nil
  elseif is_declined(reasons) then
    return "The model gives no class to such a case. Any rules above are for information only."
  elseif not reasons.flip then
    return "No change of one or two known features would give another class."
  end
  local changes = lists.map(reasons.flip.changes, function(change)
    local from, to = change.from, change.to
    if type(from) == "number" and type(to) == "number" then
      from, to = numbers.change(from, to, change.span)
    end
    return ("%s were %s instead of %s"):format(name_of(change),
      with_unit(tostring(to), change.unit), with_unit(tostring(from or "missing"), change.unit))
  end)
  return ("It would be %s if %s."):format(reasons.flip.class, table.concat(changes, ", and "))
end

---@param rule foschia.FiredRule
---@return boolean
local function has_a_value(rule)
  return lists.find(rule.conditions, function(condition) return condition.value end) ~= nil
end

---The rules to show, under headings: a class's strongest, or else the one that nearly fires.
---@param reasons foschia.Reasons
---@return { heading: string, rules: foschia.FiredRule[] }[]
function words.sections(reasons)
  local sections = {}
  local rules = lacks_its_lesion(reasons) and lists.filter(reasons.rules, has_a_value)
    or reasons.rules
  ---@param class string
  ---@param heading string
  local function add(class, heading)
    local own, note = query.where(rules, "class", class), ""
    local fired = lists.filter(own, function(rule) return rule.firing.upper > 0 end)
    if #fired > MOST_RULES then
      note = (" (the strongest %d of %d)"):format(MOST_RULES, #fired)
    elseif #fired == 0 then
      note = " (no rule matches; this one is nearest)"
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
    return ("Rule R%d, the default, has weight %.2g"):format(rule.number, rule.weight)
  end
  return ("Rule R%d %s%s"):format(rule.number, matches(rule.firing),
    rule.weight and (", and has weight %.2g"):format(rule.weight) or "")
end

---@param condition foschia.Condition
---@return string
function words.value(condition)
  local value, range = condition.value, condition.range
  if type(value) ~= "number" then
    return value or "missing"
  elseif not range then
    return with_unit(("%.6g"):format(value), condition.unit)
  end
  -- Far from the terms, the digits that tell them apart no longer matter.
  local span = math.max(condition.span, math.abs(value - (range.from or range.to or value)))
  return with_unit(numbers.rounded(value, span), condition.unit)
end

---By a term's range, which the cases share.
---@type table<foschia.TermRange, string>
local meanings = setmetatable({}, { __mode = "k" })

---@param condition foschia.Condition of a numeric feature
---@return string clause empty if the term holds everywhere
local function meaning_of(condition)
  local range = assert(condition.range)
  if not meanings[range] then
    local from = range.from and numbers.rounded(range.from, condition.span)
    local to = range.to and numbers.rounded(range.to, condition.span)
    local where = from and to and ("runs from about %s to %s"):format(from, to)
      or from and "starts at about " .. from or to and "ends at about " .. to
    meanings[range] =
      where and ('; "%s" %s'):format(condition.term, with_unit(where, condition.unit)) or ""
  end
  return meanings[range]
end

---How the case stands to the condition's term.
---@param condition foschia.Condition
---@return string
function words.match(condition)
  if condition.value == nil then
    return "The value is missing, which counts as a match of "
      .. numbers.degree(condition.membership)
  end
  return ("This case has %s, which %s%s"):format(words.value(condition),
    matches(condition.membership), condition.range and meaning_of(condition) or "")
end

---@param condition foschia.Condition
---@return string? zone
---@return string? reference
function words.zones(condition)
  local marks = condition.marks
  return condition.zone and ("Zone: %s%s"):format(condition.zone,
    marks and marks.zone.pixels == 0 and " (none on this slice)" or ""),
    condition.reference and "Against: " .. condition.reference
end

---@param view foschia.View
---@return string?
function words.slice(view)
  return view.slices > 1 and ("slice %d of %d, %s"):format(view.slice, view.slices,
    view.outlines[1] and "where the lesion is largest" or "in the middle") or nil
end

---@param rule foschia.FiredRule
---@param indent string
---@return string[] lines
function words.conditions(rule, indent)
  return lists.join(table.unpack(lists.map(rule.conditions, function(condition, at)
    local zone, reference = words.zones(condition)
    return {
      ("%s%s %s is %s"):format(indent, at == 1 and "IF " or "AND", name_of(condition),
        condition.term),
      indent .. "    " .. words.match(condition),
      zone and indent .. "    " .. (reference and zone .. ". " .. reference or zone),
    }
  end)))
end

---@param reasons foschia.Reasons
---@param patient string?
---@return string lines
function words.of_case(reasons, patient)
  local whose = patient and patient ~= "" and patient ~= reasons.id and " of " .. patient or ""
  local lines = { ("Case %s%s: %s"):format(reasons.id, whose, words.verdict(reasons)) }
  ---@param indent string
  ---@param text string?
  local function add(indent, text)
    lines[#lines + 1] = text and indent .. text
  end
  add("  ", reasons.no_lesion and words.NO_LESION or nil)
  local votes = lists.map(words.voted(reasons), function(score)
    return score.class .. " " .. words.points(score)
  end)
  add("  ", votes[1] and ("%s: %s"):format(words.VOTES, table.concat(votes, ", ")))
  for _, section in ipairs(words.sections(reasons)) do
    add("  ", section.heading .. ":")
    for _, rule in ipairs(section.rules) do
      add("    ", words.rule(rule))
      lines = lists.join(lines, words.conditions(rule, "      "))
    end
  end
  add("  ", words.flip(reasons))
  return table.concat(lines, "\n") .. "\n"
end

return words

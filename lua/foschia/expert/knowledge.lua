-- A knowledge base: variables with their terms, grades, and rules written as sentences.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local locate = require "foschia.base.locate"

local knowledge = {}

---@class foschia.Sentence
---@field kind "rule"
---@field text string
---@field place string "FILE:LINE: "

---@class foschia.Premise
---@field variable string
---@field term string
---@field negated boolean

---@class foschia.KnownRule
---@field premises foschia.Premise[]
---@field grade string
---@field weight number?

---@class foschia.Knowledge
---@field kind "knowledge"
---@field variables table<string, table> for each, ramps { NONE, FULL } by name, or categories
---@field grades string[]
---@field blur number
---@field rules foschia.KnownRule[]

local BLUR = 0.25 -- by default, in widths of a ramp
local FORM = 'a rule reads "IF variable is [not] term AND ... THEN grade [WITH weight]"'

---@type foschia.Validator
local SHARE = {
  domain = "a number from 0 to 1",
  accepts = function(value) return math.type(value) ~= nil and value >= 0 and value <= 1 end,
}

---A rule that remembers its line.
---@param text string
---@return foschia.Sentence
function knowledge.rule(text)
  if type(text) ~= "string" then
    check.refuse(nil, "fos.rule takes text: %s", FORM)
  end
  return { kind = "rule", text = text, place = select(2, pcall(check.refuse, nil, "")) }
end

---@param ramp any
---@return boolean
local function is_ramp(ramp)
  return type(ramp) == "table" and #ramp == 2 and math.type(ramp[1]) ~= nil
    and math.type(ramp[2]) ~= nil and math.abs(ramp[1] - ramp[2]) < math.huge and ramp[1] ~= ramp[2]
end

---@param variables table
local function check_variables(variables)
  for name, terms in pairs(variables) do
    if type(name) ~= "string" or type(terms) ~= "table" or not next(terms) then
      check.refuse("variables", "fos.knowledge: a variable is a name with its terms or categories, "
        .. "as in age = { adult = { 15, 30 } }")
    end
    for term, ramp in pairs(check.names.accepts(terms) and {} or terms) do
      if type(term) ~= "string" or not is_ramp(ramp) then
        check.refuse("variables", "fos.knowledge: %s: the term '%s' needs a name and two different "
          .. "numbers: where it does not hold, and where it holds fully", name, term)
      end
    end
  end
end

---@param what string
---@param name string
---@param known string[]
local function require_known(what, name, known)
  if not lists.positions(known)[name] then
    check.fail("there is no %s '%s'%s", what, name, check.suggestion(name, known))
  end
end

---@param text string
---@param variables table<string, table>
---@return foschia.Premise
local function parse_premise(text, variables)
  local variable, term = text:match "^(.-) is (.+)$"
  if not variable then
    check.fail("'%s' is no condition; %s", text, FORM)
  end
  require_known("variable", variable, lists.sorted_keys(variables))
  local terms, negated = variables[variable], term:match "^not (.+)$"
  if terms[1] and negated then
    check.fail("%s has categories, which cannot be negated; write a rule for each other one",
      variable)
  end
  require_known(("%s of %s called"):format(terms[1] and "category" or "term", variable),
    negated or term, terms[1] and terms or lists.sorted_keys(terms))
  return { variable = variable, term = negated or term, negated = negated ~= nil }
end

---@param sentence string
---@param base foschia.Knowledge
---@return foschia.KnownRule
local function parse_rule(sentence, base)
  local text = (" " .. sentence .. " "):gsub("%s+", " ")
  for keyword, spelt in pairs { ["if"] = "IF", ["and"] = "AND", ["then"] = "THEN", with = "WITH",
    is = "is", ["not"] = "not" } do
    text = text:gsub("%f[%S]%a+%f[%s]", function(word) return word:lower() == keyword and spelt end)
  end
  local premises, conclusion = text:match "^ IF (.+) THEN (.+) $"
  if not premises then
    error(FORM, 0)
  end
  if premises:lower():find " or .* is " then
    check.fail "there is no OR; write a rule for each side of it"
  end
  local grade, weight = conclusion:match "^(.+) WITH (.+)$"
  local rule = { grade = grade or conclusion, weight = tonumber(weight), premises = {} }
  if weight and not SHARE.accepts(rule.weight) then
    check.fail("the weight must be %s, not '%s'", SHARE.domain, weight)
  end
  for premise in (premises .. " AND "):gmatch "(.-) AND " do
    table.insert(rule.premises, parse_premise(premise, base.variables))
  end
  require_known("grade", rule.grade, base.grades)
  return rule
end

---@param path string in the working folder, or else beside the recipe
---@return foschia.Knowledge
local function read(path)
  path = locate(path)
  local chunk, problem = loadfile(path, "t")
  local base = (chunk or error(problem, 0))()
  return check.made_by("knowledge").accepts(base) and base
    or check.fail("%s: a knowledge base ends with `return fos.knowledge { ... }`", path)
end

---@param given table|string its parts, or a Lua file that returns one
---@return foschia.Knowledge
function knowledge.new(given)
  if type(given) == "string" then
    return read(given)
  end
  local base = check.options("fos.knowledge", given, {
    variables = check.required(check.table),
    grades = check.required(check.names),
    rules = check.required(check.table),
    blur = SHARE,
  })
  check_variables(base.variables)
  if not next(base.variables) or #base.rules == 0 or #lists.distinct(base.grades) < 2 then
    check.refuse(nil, "fos.knowledge needs a variable, a rule and two grades")
  end
  base.kind, base.blur, base.grades = "knowledge", base.blur or BLUR, lists.distinct(base.grades)
  base.rules = lists.map(base.rules, function(sentence, number)
    if not check.made_by("rule").accepts(sentence) then
      check.refuse("rules", 'fos.knowledge: rule %d must be made by fos.rule "IF ..."', number)
    end
    local parsed, rule = pcall(parse_rule, sentence.text, base)
    return parsed and rule or check.fail("%srule %d: %s", sentence.place, number, rule)
  end)
  return base
end

return knowledge

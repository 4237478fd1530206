-- A fuzzy system in no format: what each reader gives and each writer takes. Operators have the
-- names minimum, product, maximum, sum, bounded_sum and probabilistic_sum. A reader passes on any
-- other as its file spelt it, and it is refused only if a rule needs it.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local words = require "foschia.base.words"

local system = {}

---@class foschia.System
---@field sharpness number? of a classifier whose scores are the softmax of its votes
---@field inputs foschia.SystemVariable[]
---@field outputs foschia.SystemOutput[]
---@field rules foschia.SystemRule[]
---@field is_type2 boolean?
---@field conjunction string? of every rule, for a writer
---@field implication string?

---@class foschia.SystemVariable
---@field name string
---@field line integer?
---@field low number?
---@field high number?
---@field is_locked boolean? a value beyond the range counts as its end
---@field terms foschia.SystemTerm[]

---@class foschia.SystemOutput: foschia.SystemVariable
---@field defuzzifier string? weighted_average, centroid, or maximum for classes
---@field aggregation string?
---@field places integer? at which a centroid is sampled
---@field default number? where no rule fires

---A fuzzy set, or else a Sugeno rule's conclusion.
---@class foschia.SystemTerm
---@field name string?
---@field line integer?
---@field shape foschia.Shape? of a type-2 set, its upper bound
---@field lower foschia.Shape?
---@field height number? multiplies `lower`
---@field constant number?
---@field slopes number[]? one for each input
---@field is_anything boolean? it was added for a rule without conditions
---@field negates foschia.SystemTerm? it was added for a NOT of that term

---A variable and a term, or else `parts` that are joined by "and" or by "or".
---@class foschia.Clause
---@field variable string?
---@field term string?
---@field is_negated boolean?
---@field connective ("and"|"or")?
---@field parts foschia.Clause[]?

---@class foschia.SystemRule
---@field line integer?
---@field antecedent foschia.Clause a writer gets plain clauses that "and" joins
---@field consequent foschia.Clause
---@field weight number
---@field operators { conjunction: string?, disjunction: string?, implication: string? }?

---@class foschia.Format
---@field title string
---@field comment string a pattern for string.format
---@field read fun(text: string): foschia.System
---@field write fun(system: foschia.System, comments: string[], notes: string[]): string[] lines
---@field holds_type2 boolean?
---@field holds_sum boolean? without a bound
---@field holds_places boolean? at which a centroid is sampled
---@field has_one_scope boolean? no two terms may share a name
---@field locks boolean? it can confine an input to its range

local LONGEST_SHOWN = 40

---@param line integer?
---@param format string
---@param ... any texts from the file, which are shortened
---@return any never
function system.fail(line, format, ...)
  local shown = lists.map({ ... }, function(part)
    if type(part) ~= "string" then
      return part
    end
    local printable = part:gsub(utf8.len(part) and "%c" or "[%c\128-\255]", "?")
    return words.shortened(printable, LONGEST_SHOWN)
  end)
  return check.fail("line %d: %s", line or 1, format:format(table.unpack(shown)))
end

---The lines that hold more than a comment, without the space around them.
---@param text string
---@param comments string[] patterns that start one
---@return { number: integer, text: string }[]
function system.lines(text, comments)
  local lines, number = {}, 0
  for line in text:gmatch "([^\n]*)\n?" do
    number = number + 1
    for _, comment in ipairs(comments) do
      line = line:sub(1, (line:find(comment) or 0) - 1)
    end
    line = system.trimmed(line)
    lines[#lines + 1] = line ~= "" and { number = number, text = line } or nil
  end
  return lines
end

---In linear time, which the usual pattern is not.
---@param text string
---@return string
function system.trimmed(text)
  local first = text:find "%S"
  return first and text:match(".*%S", first) or ""
end

---@param text string?
---@param line integer
---@return number
function system.number(text, line)
  local sign = (text or ""):lower():match "^([+-]?)inf$"
  if sign then
    return sign == "-" and -math.huge or math.huge
  end
  local value = text and not text:find "[xX]" and tonumber(text)
  return value and value + 0.0 or system.fail(line, "expected a number, and found '%s'", text or "")
end

---@param text string with space or commas between them
---@param line integer
---@return number[]
function system.numbers(text, line)
  return lists.map(lists.matches(text, "[^%s,]+"), function(word)
    return system.number(word, line)
  end)
end

---@param variable foschia.SystemVariable
---@param ends number[]
---@param line integer
function system.set_range(variable, ends, line)
  if #ends ~= 2 or ends[1] >= ends[2] then
    system.fail(line, "a range is a lower and then a higher number")
  end
  variable.low, variable.high = ends[1], ends[2]
end

---A Sugeno conclusion, from its slopes and then its constant.
---@param numbers number[]
---@param is_linear boolean
---@param line integer
---@return foschia.SystemTerm
function system.conclusion(numbers, is_linear, line)
  if #numbers == 0 or not is_linear and #numbers > 1 then
    system.fail(line, "a constant is one number, and a line is its slopes and then its constant")
  end
  return { constant = table.remove(numbers), slopes = is_linear and numbers or nil }
end

---The fewest digits that read back the same, with `separator` between the numbers.
---@param numbers number[]
---@param separator string?
---@return string
function system.written(numbers, separator)
  return table.concat(lists.map(numbers, function(number)
    local digits = lists.find({ 15, 16 }, function(count)
      return tonumber(("%." .. count .. "g"):format(number)) == number
    end)
    return ("%." .. (digits or 17) .. "g"):format(number)
  end), separator or " ")
end

---Translates a format's words for operators or methods, in any letter case.
---@class foschia.Vocabulary
---@field read fun(word: string?): string?
---@field write fun(name: string): string

---@param title string of the format
---@param rows string[][] each a name, the word to write for it, and any others to read
---@return foschia.Vocabulary
function system.vocabulary(title, rows)
  local name_of, word_of = {}, {}
  for _, row in ipairs(rows) do
    word_of[row[1]] = row[2]
    for position = 2, #row do
      name_of[row[position]:lower()] = row[1]
    end
  end
  return {
    read = function(word)
      return word and word ~= "" and word:lower() ~= "none" and (name_of[word:lower()] or word)
        or nil
    end,
    write = function(name)
      return word_of[name] or check.fail("%s has no operator for the %s", title,
        (name:gsub("_", " ")))
    end,
  }
end

return system

-- MATLAB's .fis: sections of `Key=value`, and rules as rows of term numbers.
--
-- A type-2 term adds its lower bound's scale and lags to its upper bound's points. On each side the
-- lower bound starts to rise where the upper has reached the lag, and shares the upper's top. The
-- triangle [0 2 6] with the lags [0.5 0.25] has the lower bound [1 2 5], times the scale.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local shapes = require "foschia.exchange.shapes"
local system = require "foschia.exchange.system"

local fis = { title = "MATLAB's .fis", comment = "%% %s", holds_sum = true, holds_type2 = true }

local OPERATORS = system.vocabulary(fis.title, {
  { "minimum", "min" }, { "product", "prod", "algebraic_product" }, { "maximum", "max" },
  { "sum", "sum" }, { "probabilistic_sum", "probor", "algebraic_sum" },
})

local DEFUZZIFIERS = system.vocabulary(fis.title, {
  { "weighted_average", "wtaver" }, { "centroid", "centroid" }, { "maximum", "som", "mom", "lom" },
})

---Four ways to find the same interval.
local KARNIK_MENDEL = lists.positions { "karnikmendel", "ekm", "iasc", "eiasc" }

---For each form of shape: MATLAB's name, and where its numbers have each of the form's arguments.
local FORMS = {
  triangle = { "trimf", { 1, 2, 3 } }, trapezoid = { "trapmf", { 1, 2, 3, 4 } },
  rising = { "linsmf", { 1, 2 } }, falling = { "linzmf", { 1, 2 } },
  gaussian = { "gaussmf", { 2, 1 } }, gaussians = { "gauss2mf", { 2, 1, 4, 3 } },
  s = { "smf", { 1, 2 } }, z = { "zmf", { 1, 2 } }, pi = { "pimf", { 1, 2, 3, 4 } },
  bell = { "gbellmf", { 3, 1, 2 } }, sigmoid = { "sigmf", { 2, 1 } },
}

---@type foschia.ShapeNames
local SHAPES = { -- fuzzylite's additions
  rampmf = { 2, shapes.ramp }, rectmf = { 2, shapes.rectangle },
  discretemf = { false, shapes.polyline },
}
for form, row in pairs(FORMS) do
  SHAPES[row[1]] = { #row[2], function(...)
    return shapes[form](table.unpack(lists.pick({ ... }, row[2])))
  end }
end

---@class foschia.FisSection
---@field title string
---@field line integer
---@field rows { number: integer, text: string }[]

---@param text string
---@return table<string, foschia.FisSection>
local function sections_of(text)
  local sections, rows = {}, nil
  for _, line in ipairs(system.lines(text, { "^%s*[%%#]", "^%s*//" })) do
    local title = line.text:match "^%[(%w+)%]$"
    if title and sections[title] then
      system.fail(line.number, "there is a second [%s]", title)
    elseif title then
      rows = {}
      sections[title] = { title = title, line = line.number, rows = rows }
    else
      table.insert(rows or system.fail(line.number, "expected [System], and found '%s'", line.text),
        line)
    end
  end
  return sections
end

---@param section foschia.FisSection
---@param known string[] patterns of its keys
---@return fun(key: string, default: string?): string, integer value_of unquoted, and its line
local function keys_of(section, known)
  local values, lines = {}, {}
  for _, row in ipairs(section.rows) do
    local key, value = row.text:match "^(%w+)%s*=%s*(.*)$"
    if not key then
      system.fail(row.number, "expected Key=value, and found '%s'", row.text)
    elseif values[key] then
      system.fail(row.number, "%s is given twice", key)
    elseif not lists.find(known, function(pattern) return key:find("^" .. pattern .. "$") end) then
      system.fail(row.number, "Foschia knows no key '%s' in [%s]", key, section.title)
    end
    values[key], lines[key] = value, row.number
  end
  return function(key, default)
    local value = values[key] or default
      or system.fail(section.line, "[%s] lacks its %s", section.title, key)
    local quoted = value:match "^'(.*)'$"
    return quoted and quoted:gsub("''", "'") or value, lines[key] or section.line
  end
end

---@param key string
---@param value string
---@param line integer
---@param found integer
local function check_count(key, value, line, found)
  if system.number(value, line) ~= found then
    system.fail(line, "%s is %s, and the file has %d", key, value, found)
  end
end

---@param term foschia.SystemTerm
---@param scale number[]
---@param lags number[]
local function add_lower(term, scale, lags)
  local function is_share(number) return number >= 0 and number <= 1 end
  if #scale ~= 1 or #lags < 1 or #lags > 2
    or #lists.filter(lists.join(scale, lags), is_share) < 1 + #lags then
    system.fail(term.line, "a lower bound has a scale and one or two lags, each from 0 to 1")
  end
  local function lagged(side, lag)
    if side.curve and lag > 0 then
      system.fail(term.line, "Foschia has a LowerLag only for straight sides. Make this one 0")
    end
    return shapes.is_straight(side) and lag > 0
      and { top = side.top, foot = side.top + (1 - lag) * (side.foot - side.top) } or side
  end
  term.height = scale[1]
  term.lower = { left = lagged(term.shape.left, lags[1]),
    right = lagged(term.shape.right, lags[#lags]) }
end

---@param text string such as low':'trimf',[0 1 2] after its first quote
---@param line integer
---@param is_type2 boolean
---@return foschia.SystemTerm
local function term_of(text, line, is_type2)
  local name, kind, rest = text:match "^'(.-)'%s*:%s*'([%w_]+)'(.*)$"
  local groups = {}
  if not name or rest:gsub("^%s*", ""):gsub(",%s*%[([^%[%]]*)%]%s*", function(group)
    groups[#groups + 1] = system.numbers(group, line)
    return ""
  end) ~= "" or not groups[1] then
    system.fail(line, "expected 'NAME':'FUNCTION',[NUMBERS]")
  end
  local term = (kind == "constant" or kind == "linear")
    and system.conclusion(groups[1], kind == "linear", line)
    or { shape = shapes.read(SHAPES, kind, groups[1], line) }
  term.name, term.line = name:gsub("''", "'"), line
  if #groups ~= (is_type2 and term.shape and 3 or 1) then
    system.fail(line, is_type2 and "a type-2 term needs [POINTS],[SCALE],[LAGS]"
      or "this term has a lower bound, and [System] has no TypeReductionMethod")
  elseif groups[2] then
    add_lower(term, groups[2], groups[3])
  end
  return term
end

---Takes them out of `sections`.
---@param sections table<string, foschia.FisSection>
---@param title string
---@param is_type2 boolean
---@return table[] variables
local function variables_of(sections, title, is_type2)
  local variables = {}
  while sections[title .. #variables + 1] do
    local section = sections[title .. #variables + 1]
    local value_of = keys_of(section, { "Name", "Range", "NumMFs", "MF%d+",
      "Enabled", "Default", "LockRange", "LockValid", "LockPrevious" }) -- the latter fuzzylite's
    local variable, range, line = { name = value_of "Name", line = section.line, terms = {} },
      value_of "Range"
    system.set_range(variable, system.numbers(range:match "^%[(.*)%]$" or "", line), line)
    local count, count_line = value_of "NumMFs"
    local found = #lists.filter(section.rows, function(row) return row.text:find "^MF" end)
    check_count("NumMFs", count, count_line, found)
    if value_of("Enabled", "1") ~= "1" then
      system.fail(section.line, "Foschia takes no variable that is disabled. Remove it")
    end
    variable.is_locked = value_of("LockRange", "0") ~= "0"
    variable.default = tonumber((value_of("Default", ""))) or variable.low / 2 + variable.high / 2
    for number = 1, found do
      local text, at = value_of("MF" .. number)
      variable.terms[number] = term_of(text, at, is_type2)
    end
    sections[section.title], variables[#variables + 1] = nil, variable
  end
  return variables
end

---@param variables foschia.SystemVariable[]
---@param text string a term's number for each: 0 for none, and negative for its complement
---@param line integer
---@return foschia.Clause[]
local function clauses_of(variables, text, line)
  local clauses, numbers = {}, system.numbers(text, line)
  if #numbers ~= #variables then
    system.fail(line, "expected %d term numbers, and found %d", #variables, #numbers)
  end
  for position, number in ipairs(numbers) do
    local variable = variables[position]
    local term = number ~= 0 and (variable.terms[math.abs(number)] or system.fail(line,
      number % 1 > 0 and "Foschia has no hedges, and '%s' has the term number %g"
      or "'%s' has no term %g", variable.name, number))
    clauses[#clauses + 1] = term
      and { variable = variable.name, term = term.name, is_negated = number < 0 } or nil
  end
  return clauses
end

---@param row { number: integer, text: string }
---@param read foschia.System
---@param operators table
---@return foschia.SystemRule
local function rule_of(row, read, operators)
  local line = row.number
  local ifs, thens, weight, connective = row.text:match "^([^,]*),([^(]*)%(([^)]*)%)%s*:%s*([12])$"
  if not ifs then
    system.fail(line, "expected a rule such as '1 2, 1 (1) : 1', and found '%s'", row.text)
  end
  return { line = line, operators = operators, weight = system.number(system.trimmed(weight), line),
    antecedent = { connective = connective == "1" and "and" or "or",
      parts = clauses_of(read.inputs, ifs, line) },
    consequent = clauses_of(read.outputs, thens, line)[1]
      or system.fail(line, "this rule concludes nothing") }
end

function fis.read(text)
  local sections = sections_of(text)
  local value_of = keys_of(sections.System or system.fail(1, "there is no [System]"), { "Name",
    "Type", "Version", "NumInputs", "NumOutputs", "NumRules", "AndMethod", "OrMethod", "ImpMethod",
    "AggMethod", "DefuzzMethod", "TypeReductionMethod" })
  local kind, kind_line = value_of "Type"
  local reduction, reduction_line = value_of("TypeReductionMethod", "")
  if kind ~= "mamdani" and kind ~= "sugeno" and kind ~= "takagi-sugeno" then
    system.fail(kind_line, "Foschia takes the types mamdani and sugeno, and not '%s'", kind)
  elseif reduction ~= "" and not KARNIK_MENDEL[reduction] then
    system.fail(reduction_line, "Foschia has no type reduction '%s'", reduction)
  end
  local is_type2, is_sugeno = reduction ~= "", kind ~= "mamdani"
  local read = { is_type2 = is_type2, inputs = variables_of(sections, "Input", is_type2),
    outputs = variables_of(sections, "Output", is_type2) }
  local operators = { conjunction = OPERATORS.read((value_of "AndMethod")),
    disjunction = OPERATORS.read((value_of("OrMethod", ""))),
    implication = OPERATORS.read((value_of("ImpMethod", ""))) }
  for _, output in ipairs(read.outputs) do
    output.defuzzifier = DEFUZZIFIERS.read((value_of "DefuzzMethod"))
    output.aggregation = is_sugeno and "sum" or OPERATORS.read((value_of "AggMethod"))
  end
  local rows = sections.Rules and sections.Rules.rows or {}
  for _, count in ipairs { { "NumInputs", read.inputs }, { "NumOutputs", read.outputs },
    { "NumRules", rows } } do
    local value, line = value_of(count[1])
    check_count(count[1], value, line, #count[2])
  end
  sections.System, sections.Rules = nil, nil
  local stray = sections[lists.sorted_keys(sections)[1]]
  if stray then
    system.fail(stray.line, "[%s] has no place here", stray.title)
  end
  read.rules = lists.map(rows, function(row) return rule_of(row, read, operators) end)
  return read
end

---@param term foschia.SystemTerm of type 2
---@param form string
---@return string
local function lower_of(term, form)
  local lags = lists.map({ "left", "right" }, function(hand)
    local upper, lower = term.shape[hand], term.lower[hand]
    local width = math.abs(upper.width or upper.top - upper.foot)
    if shapes.is_shoulder(upper) ~= shapes.is_shoulder(lower) or upper.width ~= lower.width then
      check.fail("%s cannot hold the term '%s', whose lower bound is a narrower Gaussian than its "
        .. "upper, or lacks its shoulder. Export it as C, or fit type-2 sets over triangles, with "
        .. "sets=interval over=triangle", fis.title, term.name)
    elseif math.abs(upper.top - lower.top) > (width < math.huge and 1e-9 * width or width) then
      check.fail("%s has no lower bound whose top differs from the upper's, as the term '%s' has",
        fis.title, term.name)
    end
    return shapes.is_straight(upper) and width > 0
      and math.min(math.abs(lower.foot - upper.foot) / width, 1) or 0
  end)
  return (",[%s],[%s]"):format(system.written { term.height },
    system.written(form == "gaussian" and { 0 } or lags))
end

---@param term foschia.SystemTerm
---@return string
local function written_term(term)
  if not term.shape then
    return ("'%s',[%s]"):format(term.slopes and "linear" or "constant",
      system.written(lists.join(term.slopes, { term.constant })))
  end
  local form, arguments = shapes.form(term)
  local word, positions = FORMS[form][1], FORMS[form][2] --[[@as integer[] ]]
  return ("'%s',[%s]%s"):format(word,
    system.written(lists.pick(arguments, lists.positions(positions))),
    term.lower and lower_of(term, form) or "")
end

---@param variables foschia.SystemVariable[]
---@param clauses foschia.Clause[]
---@return string
local function written_clauses(variables, clauses)
  return table.concat(lists.map(variables, function(variable)
    local own = lists.filter(clauses, function(clause) return clause.variable == variable.name end)
    if own[2] then
      check.fail("%s has one condition a rule on each variable, and a rule has two on '%s'",
        fis.title, variable.name)
    end
    return own[1] and lists.positions(lists.map(variable.terms, function(term)
      return term.name
    end))[own[1].term] or 0
  end), " ")
end

function fis.write(described, comments)
  local output = described.outputs[1]
  local is_sugeno = output.defuzzifier == "weighted_average"
  local lines = lists.join(comments, { "[System]", "Name='foschia'",
    ("Type='%s'"):format(is_sugeno and "sugeno" or "mamdani"),
    "Version=" .. (described.is_type2 and "3.0" or "2.0"), "NumInputs=" .. #described.inputs,
    "NumOutputs=1", "NumRules=" .. #described.rules,
    ("AndMethod='%s'"):format(OPERATORS.write(described.conjunction)), "OrMethod='max'",
    ("ImpMethod='%s'"):format(OPERATORS.write(described.implication)),
    ("AggMethod='%s'"):format(OPERATORS.write(output.aggregation)),
    ("DefuzzMethod='%s'"):format(DEFUZZIFIERS.write(output.defuzzifier)),
    described.is_type2 and "TypeReductionMethod='karnikmendel'" or nil })
  for number, variable in ipairs(lists.join(described.inputs, described.outputs)) do
    lines = lists.join(lines, { "", variable == output and "[Output1]"
      or ("[Input%d]"):format(number), ("Name='%s'"):format(variable.name),
      ("Range=[%s]"):format(system.written { variable.low, variable.high }),
      "NumMFs=" .. #variable.terms }, lists.map(variable.terms, function(term, position)
        return ("MF%d='%s':%s"):format(position, term.name, written_term(term))
      end))
  end
  return lists.join(lines, { "", "[Rules]" }, lists.map(described.rules, function(rule)
    return ("%s, %s (%s) : 1"):format(written_clauses(described.inputs, rule.antecedent.parts),
      written_clauses(described.outputs, { rule.consequent }), system.written { rule.weight })
  end))
end

return fis

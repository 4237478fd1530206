-- The FuzzyLite Language: lines of `key: value`, in blocks that a variable or a rule block starts.
local fuzzylite = require "foschia.exchange.fuzzylite"
local lists = require "foschia.base.lists"
local system = require "foschia.exchange.system"

local fll = { title = "FLL", comment = "# %s", holds_sum = true, holds_places = true, locks = true }

local OPERATORS = system.vocabulary(fll.title, {
  { "minimum", "Minimum" }, { "product", "AlgebraicProduct" }, { "maximum", "Maximum" },
  { "sum", "UnboundedSum" }, { "bounded_sum", "BoundedSum" },
  { "probabilistic_sum", "AlgebraicSum" },
})

local DEFUZZIFIERS = system.vocabulary(fll.title, {
  { "weighted_average", "WeightedAverage" }, { "centroid", "Centroid" },
  { "maximum", "SmallestOfMaximum", "MeanOfMaximum", "LargestOfMaximum" },
})

---@alias foschia.FllKey fun(block: table, value: string, line: integer, into: foschia.System)

---@param value string
---@param line integer
---@return boolean
local function boolean(value, line)
  return value == "true"
    or value ~= "false" and system.fail(line, "expected true or false, and found '%s'", value)
end

local function ignore() end

---@type foschia.FllKey
local function enabled(_, value, line)
  if not boolean(value, line) then
    system.fail(line, "Foschia takes no block that is disabled. Remove it")
  end
end

---@type table<string, foschia.FllKey>
local INPUT = {
  description = ignore,
  enabled = enabled,
  range = function(block, value, line)
    system.set_range(block, system.numbers(value, line), line)
  end,
  ["lock-range"] = function(block, value, line) block.is_locked = boolean(value, line) end,
  term = function(block, value, line)
    local name, kind, arguments = value:match "^(%S+)%s+(%S+)(.*)$"
    table.insert(block.terms, name and fuzzylite.read_term(name, kind, arguments, line)
      or system.fail(line, "a term is a name, a membership function and its numbers"))
  end,
}

---@type table<string, foschia.FllKey>
local OUTPUT = setmetatable({
  aggregation = function(block, value) block.aggregation = OPERATORS.read(value) end,
  defuzzifier = function(block, value, line)
    local name, detail = value:match "^(%S*)%s*(.*)$"
    block.defuzzifier = DEFUZZIFIERS.read(name)
    block.places = block.defuzzifier == "centroid" and detail ~= "" and system.number(detail, line)
      or nil
  end,
  default = function(block, value, line)
    block.default = value:lower() ~= "nan" and system.number(value, line) or nil
  end,
  ["lock-previous"] = ignore, -- for where no rule fires, and there Foschia declines
}, { __index = INPUT })
OUTPUT.accumulation = OUTPUT.aggregation -- before fuzzylite 6

---@type table<string, foschia.FllKey>
local RULES = {
  description = ignore,
  enabled = enabled,
  activation = function(_, value, line)
    if value ~= "General" and value ~= "none" then
      system.fail(line, "Foschia fires every rule, and has no activation '%s'", value)
    end
  end,
  rule = function(block, value, line, into)
    table.insert(into.rules, fuzzylite.read_rule(value, line, block))
  end,
}
for _, key in ipairs { "conjunction", "disjunction", "implication" } do
  RULES[key] = function(block, value) block[key] = OPERATORS.read(value) end
end

local BLOCKS = {
  Engine = { keys = { description = ignore } },
  InputVariable = { keys = INPUT, list = "inputs" },
  OutputVariable = { keys = OUTPUT, list = "outputs" },
  RuleBlock = { keys = RULES },
}

function fll.read(text)
  local read, keys, block = { inputs = {}, outputs = {}, rules = {} }, {}, {}
  for _, line in ipairs(system.lines(text, { "#" })) do
    local key, value = line.text:match "^([%w-]+)%s*:%s*(.*)$"
    if not key then
      system.fail(line.number, "expected 'key: value', and found '%s'", line.text)
    elseif BLOCKS[key] then
      keys, block = BLOCKS[key].keys, { name = value, line = line.number, terms = {} }
      table.insert(read[BLOCKS[key].list] or {}, block)
    elseif keys[key] then
      keys[key](block, value, line.number, read)
    else
      system.fail(line.number, "'%s' is no key of this block", key)
    end
  end
  return read
end

---@param title string
---@param variable foschia.SystemVariable
---@param more string[]?
---@return string[]
local function variable_lines(title, variable, more)
  return lists.join({ ("%s: %s"):format(title, variable.name), "  enabled: true",
    "  range: " .. system.written { variable.low, variable.high },
    "  lock-range: " .. tostring(variable.is_locked == true) }, more,
    lists.map(variable.terms, function(term)
      return ("  term: %s %s"):format(term.name, fuzzylite.write_term(term))
    end))
end

function fll.write(described, comments)
  local lines, output = lists.join(comments, { "Engine: foschia" }), described.outputs[1]
  local is_sugeno = output.defuzzifier == "weighted_average"
  for _, input in ipairs(described.inputs) do
    lines = lists.join(lines, variable_lines("InputVariable", input))
  end
  return lists.join(lines, variable_lines("OutputVariable", output, {
    "  aggregation: " .. (is_sugeno and "none" or OPERATORS.write(output.aggregation)),
    ("  defuzzifier: %s %s"):format(DEFUZZIFIERS.write(output.defuzzifier),
      is_sugeno and "TakagiSugeno" or output.places),
    "  default: " .. (output.default and system.written { output.default } or "nan"),
    "  lock-previous: false",
  }), {
    "RuleBlock: rules", "  enabled: true",
    "  conjunction: " .. OPERATORS.write(described.conjunction), "  disjunction: none",
    "  implication: " .. (is_sugeno and "none" or OPERATORS.write(described.implication)),
    "  activation: General",
  }, lists.map(described.rules, function(rule) return "  rule: " .. fuzzylite.write_rule(rule) end))
end

return fll

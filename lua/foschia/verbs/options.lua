-- The options that several verbs share, each of which the command line may override.
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local conformal = require "foschia.statistics.conformal"

local options = {}

---@type table<string, foschia.Validator>
options.rules = {
  adapt = check.boolean,
  answer = check.one_of { "sure", "always" },
  coverage = conformal.coverage,
  per = check.one_of { "case", "patient" },
  positive = {
    domain = "the name of a class",
    accepts = function(value) return type(value) == "string" or type(value) == "number" end,
  },
  reused_ids = check.boolean,
}

---An argument's text, unless the recipe declared that name for a purpose of its own.
---@param name string
---@return string?
function options.typed(name)
  return not arguments.is_declared(name) and arguments.take(name) or nil
end

---Checks a verb's options, and merges the command line into the shared ones.
---@param verb string
---@param given any
---@param rules table<string, foschia.Validator> the verb's own
---@param shared string[]
---@return table
function options.checked(verb, given, rules, shared)
  for _, name in ipairs(shared) do
    rules[name] = options.rules[name]
  end
  local made = check.options(verb, given, rules)
  for _, name in ipairs(shared) do
    local text = name ~= "positive" and options.typed(name)
    if name == "positive" then
      made.positive = arguments.take(name) or made.positive and tostring(made.positive)
    elseif text then
      made[name] = arguments.literal(text)
      if not rules[name].accepts(made[name]) then
        check.fail('%s= must be %s, not "%s"', name, rules[name].domain, text)
      end
    end
  end
  return made
end

return options

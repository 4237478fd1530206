local lists = require "foschia.base.lists"
local native = require "foschia.native"

---@param variable table of a rule base's state
---@param is_type2 boolean
---@return table<string, table> terms as they are written
local function terms_of(variable, is_type2)
  local terms = {}
  for _, term in ipairs(variable.terms) do
    local points, half = term.points, #term.points // 2
    terms[term.name] = is_type2 and { lower = table.move(points, 1, half, 1, {}),
      upper = table.move(points, half + 1, #points, 1, {}) } or points
  end
  return terms
end

---@param rule table of a rule base's state
---@param state table
---@return table rule as it is written
local function rule_of(rule, state)
  local written = { when = rule.otherwise and "otherwise" or {}, weight = rule.weight }
  local conclusion = rule["then"] or rule.otherwise
  for _, pair in ipairs(rule["if"] or {}) do
    written.when[pair[1]] = lists.join(written.when[pair[1]], { pair[2] })
  end
  if type(conclusion) == "string" then
    written[state.output and "term" or "class"] = conclusion
  else
    written.value, written.slopes = conclusion.constant, {}
    for _, slope in ipairs(conclusion.slopes or {}) do
      written.slopes[slope[1]] = slope[2]
    end
  end
  return written
end

---@type foschia.Companion
return {
  adopt = function(imported)
    local state, variables = imported.state, {}
    local is_type2 = native.set_layout(imported.set).planes > 1
    for _, variable in ipairs(state.variables) do
      variables[variable.name] = variable.terms[1] and terms_of(variable, is_type2)
    end
    return { variables = variables, sets = imported.set, inference = imported.inference,
      rules = lists.map(state.rules, function(rule) return rule_of(rule, state) end),
      output = state.output and state.output.terms[1]
        and { range = state.output.range, terms = terms_of(state.output, is_type2) } }
  end,
  expand = function(params)
    local first = type(params.rules) == "table" and params.rules[1]
    if type(first) == "table" and (first.value or first.term or first.slopes) then
      params.inference = params.inference or "karnik_mendel"
    end
    return params
  end,
  methods = function(params)
    local layout = native.set_layout(params.sets)
    return "fuzzy rules and terms that were written in the recipe{-variables}{-output}{-rules} "
      .. "were weighed, with type-" .. math.min(layout.planes, 2) .. " fuzzy sets{-sets} "
      .. "{@Zadeh LA. Fuzzy sets. Information and Control 1965;8(3):338–353.}"
      .. (layout.is_nonsingleton and ", non-singleton inputs" or "") .. " and {inference}"
  end,
}

-- The inference engine: a knowledge base becomes a rule base of learner.written, so it reasons
-- through the same set and inference plugins as learned rules do.
--
-- A term ramps from 0 at a to 1 at b. Its bounds are that ramp moved blur (b - a) either way. Its
-- negation is the ramp from b to a, whose bounds are [1 - upper, 1 - lower].
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"

local engine = {}

---@class foschia.ExpertOptions
---@field knowledge foschia.Knowledge
---@field sets foschia.Spec? trapezoids, or a type-2 set over them; interval by default
---@field inference foschia.Spec? max_min by default

---@type table<string, foschia.Validator>
engine.OPTIONS = {
  knowledge = check.required(check.made_by "knowledge"),
  sets = check.made_by "set",
  inference = check.made_by "inference",
}

---@param none number
---@param full number
---@param shift number towards `full`, in widths of the ramp
---@return (number|string)[] points of a trapezoid
local function trapezoid(none, full, shift)
  local foot, top = none + shift * (full - none), full + shift * (full - none)
  return none < full and { foot, top, top, "inf" } or { "-inf", top, top, foot }
end

---@param base foschia.Knowledge
---@param is_type2 boolean
---@return table variables those that the rules use, as learner.written takes them
---@return table rules
local function written(base, is_type2)
  local variables = {}
  local rules = lists.map(base.rules, function(rule)
    local when = {}
    for _, premise in ipairs(rule.premises) do
      local name, terms = premise.variable, base.variables[premise.variable]
      local term = (premise.negated and "not " or "") .. premise.term
      variables[name] = variables[name] or terms[1] and terms or {}
      if not terms[1] then
        local none, full = table.unpack(terms[premise.term])
        if premise.negated then
          none, full = full, none
        end
        local lower, upper = trapezoid(none, full, base.blur), trapezoid(none, full, -base.blur)
        variables[name][term] =
          is_type2 and { lower = lower, upper = upper } or trapezoid(none, full, 0)
      end
      when[name] = lists.join(when[name], { term })
    end
    return { when = when, class = rule.grade, weight = rule.weight }
  end)
  return variables, rules
end

---The knowledge base as a learner. Rules for grades that the data lacks are left out.
---@param options foschia.ExpertOptions
---@return foschia.Spec
function engine.learner(options)
  options = check.options("fos.expert", options, engine.OPTIONS)
  local sets = options.sets or plugins.configure("set", "interval", { over = "trapezoid" })
  if (sets.params.over or sets).plugin ~= "trapezoid"
    or native.set_layout(sets).is_nonsingleton then
    check.refuse("sets", "fos.expert: terms are ramps, so sets must be fos.set.trapezoid(), or a "
      .. "type-2 set over it")
  end
  local variables, rules = written(options.knowledge, sets.params.over ~= nil)
  return plugins.configure("learner", "written", {
    variables = variables,
    rules = rules,
    sets = sets,
    inference = options.inference or plugins.configure("inference", "max_min"),
    absent_classes = "skip",
  })
end

---The rule base as it is written, for all its grades, and with no training.
---@param options foschia.ExpertOptions
---@return foschia.Model
function engine.model(options)
  return native.load_model(engine.learner(options), { as_written = true }, options.knowledge.grades)
end

return engine

-- A saved rule base in another tool's format, or as one C file that needs nothing else. There,
-- users' names appear only in string literals, never in identifiers or comments.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local formats = require "foschia.exchange.formats"
local lists = require "foschia.base.lists"
local methods = require "foschia.export.methods"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local query = require "foschia.base.query"

local export = {}

local FOLDER = debug.getinfo(1, "S").source:match "^@(.*)/[^/]*$"
local INFINITIES = { inf = "INFINITY", ["-inf"] = "-INFINITY" }

---@type foschia.Validator
local IDENTIFIER = {
  domain = "a name of letters, digits and _ that starts with a letter",
  accepts = function(value) return type(value) == "string" and value:find "^%a[%w_]*$" ~= nil end,
}

---Octal escapes have a fixed length, and leave no trigraph.
---@param text string
---@return string
local function literal(text)
  local escaped = text:gsub('[%c"\\?\128-\255]', function(byte)
    return ("\\%03o"):format(byte:byte())
  end)
  return '"' .. escaped .. '"'
end

---@param value number|string
---@return string
local function double(value)
  return INFINITIES[value] or ("%.17g"):format(value)
end

---@param value number
---@return string
local function float(value)
  return ("%#.9gf"):format(value)
end

---@param items string[]
---@return string
local function rows(items)
  return table.concat(lists.map(items, function(item) return "    " .. item .. ",\n" end))
end

---@param items (string|integer)[]
---@return string initialiser with a 0 in place of no items
local function braced(items)
  return ("{%s}"):format(items[1] and table.concat(items, ", ") or 0)
end

---The terms that the rules use, and the categories that training met.
---@param state foschia.RuleBase
---@param categories table<string, string[]> by feature
---@return string[] rows
---@return table<string, table<string, integer>> positions by feature and term, from 0
local function terms_of(state, categories)
  local lines, positions = {}, {}
  for _, rule in ipairs(state.rules) do
    for _, condition in ipairs(rule["if"] or {}) do
      positions[condition[1]] = positions[condition[1]] or {}
      positions[condition[1]][condition[2]] = -1
    end
  end
  for feature, variable in ipairs(state.variables) do
    local used = positions[variable.name] or {}
    local terms = variable.terms or lists.map(variable.categories, function(name, number)
      return { name = name, points = { number - 1 } }
    end)
    local was_met = lists.positions(lists.map(categories[variable.name] or {}, string.lower))
    for _, term in ipairs(terms) do
      if used[term.name] or was_met[term.name:lower()] then
        used[term.name] = #lines
        lines[#lines + 1] = ("{%d, %d, %s, {%s}}"):format(feature - 1,
          was_met[term.name:lower()] and 1 or 0, literal(term.name),
          table.concat(lists.map(term.points, double), ", "))
      end
    end
  end
  return lines, positions
end

---A model without a profile takes every value as met.
---@param variables table[]
---@param profile foschia.Profile?
---@return string[] rows
local function met_of(variables, profile)
  local ranges, has_gaps = {}, lists.positions(profile and profile.may_be_missing or {})
  for _, range in ipairs(profile and profile.ranges and profile.ranges.features or {}) do
    ranges[range.name] = range
  end
  return lists.map(variables, function(variable)
    local range = ranges[variable.name] or { low = 0, high = 0 }
    return ("{%d, %d, %s, %s}"):format((has_gaps[variable.name] or not profile) and 1 or 0,
      profile and 0 or 1, double(range.low), double(range.high))
  end)
end

---What is particular to an outcome: more fields of its template, and the rest of each rule's row.
---@type table<string, fun(saved: foschia.Saved, state: table): table, string[]>
local CONCLUSIONS = {}

function CONCLUSIONS.classes(saved, state)
  local classes = saved.truth.classes
  local class_at = lists.positions(classes)
  return { classes = #classes, class_names = rows(lists.map(classes, literal)),
    sharpness = float(state.sharpness or 0) },
    lists.map(state.rules, function(rule)
      return ("%d, %s, %s"):format(class_at[rule["then"] or rule.otherwise] - 1, float(rule.weight),
        braced(lists.map(rule.confidence, float)))
    end)
end

function CONCLUSIONS.number(saved, state)
  local feature_at, steepest = lists.positions(query.column(state.variables, "name")), 1
  local rests = lists.map(native.conclusions(saved.model), function(placed, number)
    local rule, ends = state.rules[number], placed.ends
    local line = rule["then"] or rule.otherwise
    local is_term = type(line) == "string"
    steepest = math.max(steepest, #placed.slopes)
    return ("%s, %s, %d, %s, %s"):format(float(rule.weight),
      braced(lists.map(ends, function(own) return float(is_term and own or ends[1]) end)),
      #placed.slopes, braced(lists.map(not is_term and line.slopes or {}, function(slope)
        return feature_at[slope[1]] - 1
      end)), braced(lists.map(placed.slopes, float)))
  end)
  return { steepest = steepest, target = literal(state.output.name),
    are_hazards = state.hazards and 1 or 0,
    output_origin = double(state.output.origin), output_unit = double(state.output.unit),
    training_mean = double(state.mean),
    ranges = rows(lists.map(state.variables, function(variable)
      return braced(lists.map(variable.range or { "-inf", "inf" }, double))
    end)) }, rests
end

CONCLUSIONS.survival = CONCLUSIONS.number

---@param saved foschia.Saved
---@return table state of its rule base
local function state_of(saved)
  local state = saved.model:save(saved.truth.classes)
  if not state.variables[1] then
    check.fail("%s always gives one number and reads no feature, so there is nothing to export",
      saved.path)
  end
  return state
end

---@param saved foschia.Saved
---@return table<string, string|integer> fields of the template
local function tables_of(saved)
  local state, profile, longest = state_of(saved), saved.profile, 1
  local terms, positions = terms_of(state, profile and profile.categories or {})
  local fields, rests = CONCLUSIONS[saved.truth.outcome](saved, state)
  local rules = lists.map(state.rules, function(rule, number)
    local own = lists.map(rule["if"] or {}, function(pair) return positions[pair[1]][pair[2]] end)
    longest = math.max(longest, #own)
    return ("{%d, %s, %s}"):format(#own, braced(own), rests[number])
  end)
  return plain.merged(fields, {
    features = #state.variables,
    rules = #rules,
    longest = longest,
    feature_names = rows(lists.map(state.variables, function(one) return literal(one.name) end)),
    axes = rows(lists.map(state.variables, function(variable)
      return ("{%s, %s, %s}"):format(double(variable.origin or 0), double(variable.unit or 0),
        double(variable.input_width or 0))
    end)),
    met = rows(met_of(state.variables, profile)),
    overshoot_limit = double(profile and profile.ranges and profile.ranges.limit or 0),
    terms = rows(terms[1] and terms or { '{-1, 0, "", {0}}' }), -- C has no empty array
    rule_rows = rows(rules),
  })
end

---@param name string
---@return string text with the parts that it names
local function template_of(name)
  local text = files.read(("%s/%s.c.in"):format(FOLDER, name), math.maxinteger)
  return (text:gsub("@part (%w+)@", template_of))
end

---@param saved foschia.Saved
---@param set foschia.Spec
---@param inference foschia.Spec
---@param format string
---@return string text
---@return string[] notes
local function exchanged(saved, set, inference, format)
  local state, ranges = state_of(saved), saved.profile and saved.profile.ranges
  local output = state.output
  if state.hazards then
    check.fail("%s adds up hazard ratios, and format=%s is written only for rules that are "
      .. "averaged. Export it as C", saved.path, format)
  end
  local is_written, text, notes = pcall(require "foschia.exchange.exchange".write, {
    state = state, set = set, inference = inference, classes = saved.truth.classes,
    ranges = ranges and ranges.features or {},
    centroids = output and output.terms[1] and lists.map(native.conclusions(saved.model),
      function(placed) return output.origin + output.unit * placed.ends[1] end),
  }, format)
  return is_written and text or check.fail("%s: %s", saved.path, text), notes
end

---@class foschia.ExportOptions
---@field model string
---@field format string? "c" by default
---@field name string? the prefix of the C names; "model" by default

---@param options foschia.ExportOptions
---@return string source
---@return string[]? notes on where another program may answer otherwise
function export.source(options)
  options = check.options("fos.export", options, { model = model_file.validator, name = IDENTIFIER,
    format = check.one_of(lists.join({ "c" }, formats.names)) })
  local is_c = (options.format or "c") == "c"
  if options.name and not is_c then
    check.refuse("name", "name= starts the names in C, and has no effect on %s; remove it",
      options.format)
  end
  local saved = model_file.load(options.model)
  local plane_weights = native.plane_weights(saved.model)
    or check.fail("%s is not a rule base, and only those can be exported", saved.path)
  if saved.is_transformed then
    check.fail("%s transforms its features before its rules see them, which exported code would "
      .. "not do. Fit it again without that stage", saved.path)
  end
  local function nested(kind)
    return pipeline.nested(saved.last.spec, kind) or check.fail(
      "learner.%s has no %s among its parameters to export", saved.last.spec.plugin, kind)
  end
  if not is_c then
    return exchanged(saved, nested "set", nested "inference", options.format)
  end
  local outcome, fields, parts = saved.truth.classes and "classes" or "number", tables_of(saved), {}
  local layout = native.set_layout(nested "set")
  local facts = { nonsingleton = layout.is_nonsingleton, classes = outcome == "classes",
    number = outcome == "number" }
  fields.set = methods.add(nested "set", "c", facts, parts)
  fields.inference = methods.add(nested "inference", "c", facts, parts)
  fields.points = layout.points
  fields.methods = table.concat(parts, "\n")
  fields.planes = #plane_weights
  fields.plane_weights = table.concat(lists.map(plane_weights, float), ", ")
  fields.name, fields.version = options.name or "model", native.version
  local template = methods.applicable(template_of(outcome),
    plain.merged(facts, { nonsingleton = layout.has_widths }))
  return (template:gsub("@([%w_]+)@", fields))
end

return export

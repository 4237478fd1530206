-- Many pipelines from a grid of parameters, and a model that chooses among them as it is fitted.
-- Both are plain data: a sweep's function runs once for each point, when the sweep is made.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"

local sweep = { INNER_FOLDS = 5 }

local MAX_POINTS = 10000
local METRICS = { "accuracy", "balanced_accuracy", "macro_f1", "mcc", "auc", "r2" }

---@class foschia.Setting
---@field parameter string
---@field value string as it is shown
---@field position integer among the parameter's values

---@class foschia.Named
---@field name string
---@field model foschia.Pipeline|foschia.Tuned
---@field point foschia.Setting[]? its place in a grid

---@class foschia.Sweep
---@field kind "sweep"
---@field models foschia.Named[]

---@class foschia.Tuned
---@field kind "tune"
---@field candidates foschia.Candidate[]
---@field folds integer
---@field metric string? by default, it depends on the training rows

---@type foschia.Validator
sweep.model = {
  domain = "made by fos.pipeline or fos.tune",
  accepts = function(value)
    return check.made_by("pipeline").accepts(value) or check.made_by("tune").accepts(value)
  end,
}

---@param value any
---@return string?
local function label_of(value)
  if type(value) == "table" then
    return type(value.plugin) == "string" and value.plugin or nil
  elseif math.type(value) == "float" then
    return ("%.12g"):format(value)
  end
  return type(value) ~= "function" and tostring(value) or nil
end

---The values of one parameter: a list, or a table that names each.
---@param parameter string
---@param values any
---@return { label: string, value: any }[]
local function axis(parameter, values)
  if type(values) ~= "table" or type(values.plugin) == "string" then
    values = { values }
  end
  local count, is_named = 0, true
  for key in pairs(values) do
    count, is_named = count + 1, is_named and type(key) == "string"
  end
  if count == 0 or not is_named and count ~= #lists.map(values, tostring) then
    check.refuse(parameter, "fos.sweep: %s needs a list of values, or a table that names each",
      parameter)
  end
  local is_used = {}
  return lists.map(is_named and lists.sorted_keys(values) or lists.range(count), function(key)
    -- A list from the command line holds text.
    local value = type(values[key]) == "string" and tonumber(values[key]) or values[key]
    local label = is_named and key or label_of(value)
    if not label or is_used[label] then
      check.refuse(parameter, "fos.sweep: the values of %s cannot be told apart by name. List each "
        .. "once, or name them, as in %s = { small = ..., large = ... }", parameter, parameter)
    end
    is_used[label] = true
    return { label = label, value = value }
  end)
end

---@param grid table
---@return string[] parameters
---@return table[][] axes
---@return integer points
local function axes_of(grid)
  for key in pairs(grid) do
    if type(key) ~= "string" then
      check.refuse("grid", "fos.sweep: a grid names its parameters, as in { keep = { 5, 10 } }")
    end
  end
  local parameters, points = lists.sorted_keys(grid), 1
  if #parameters == 0 then
    check.refuse("grid", "fos.sweep: the grid has no parameters")
  end
  local axes = lists.map(parameters, function(name) return axis(name, grid[name]) end)
  for _, values in ipairs(axes) do
    points = points * #values
    if points > MAX_POINTS then
      check.refuse("grid", "fos.sweep: the grid has more than %d points", MAX_POINTS)
    end
  end
  return parameters, axes, points
end

---@param point foschia.Setting[]
---@return string
local function name_of(point)
  return table.concat(lists.map(point, function(setting)
    return setting.parameter .. "=" .. setting.value
  end), " ")
end

---A model for every combination. The parameters are in alphabetical order, and the last varies
---fastest.
---@param options { grid: table<string, any>, model: fun(point: table): foschia.Pipeline }
---@return foschia.Sweep
function sweep.sweep(options)
  options = check.options("fos.sweep", options, {
    grid = check.required(check.table),
    model = { domain = "a function from a point of the grid to a pipeline", required = true,
      accepts = function(value) return type(value) == "function" end },
  })
  local parameters, axes, points = axes_of(options.grid)
  local models, is_read = {}, {}
  for index = 0, points - 1 do
    local values, point, rest = {}, {}, index
    for position = #axes, 1, -1 do
      local place = rest % #axes[position] + 1
      local picked = axes[position][place]
      values[parameters[position]], rest = picked.value, rest // #axes[position]
      point[position] = { parameter = parameters[position], value = picked.label, position = place }
    end
    check.strict("the grid", values)
    local model = options.model(setmetatable({}, {
      __index = function(_, name)
        is_read[name] = true
        return values[name]
      end,
      __pairs = function()
        is_read = lists.positions(parameters)
        return next, values
      end,
    }))
    if model and not sweep.model.accepts(model) then
      check.refuse("model", "fos.sweep: for %s, model returns %s, which is not %s", name_of(point),
        check.shown(model), sweep.model.domain)
    end
    models[#models + 1] = model and { name = name_of(point), model = model, point = point } or nil
  end
  if #models == 0 then
    check.refuse("model", "fos.sweep: model returns nothing at any point. Does it lack `return`?")
  end
  for _, parameter in ipairs(parameters) do
    if not is_read[parameter] then
      check.refuse(parameter, "fos.sweep: model never reads %s, so it changes nothing", parameter)
    end
  end
  return { kind = "sweep", models = models }
end

---Whether two points are at most one step apart, on grids of the same parameters.
---@param first foschia.Setting[]
---@param second foschia.Setting[]
---@return boolean
function sweep.are_neighbours(first, second)
  local steps = #first == #second and 0 or 2
  for axis_number, setting in ipairs(first) do
    local other = second[axis_number]
    if steps > 1 or setting.parameter ~= other.parameter then
      return false
    end
    steps = steps + math.abs(setting.position - other.position)
  end
  return steps <= 1
end

---Lists what a verb's `models` holds: a sweep, or named models and sweeps.
---@param verb string
---@param models table
---@return foschia.Named[]
function sweep.flatten(verb, models)
  local is_sweep = check.made_by("sweep").accepts
  if is_sweep(models) then
    return models.models
  end
  for name, model in pairs(models) do
    if type(name) ~= "string" or not utf8.len(name)
      or not (sweep.model.accepts(model) or is_sweep(model)) then
      check.refuse("models", "%s: models must be a sweep, or named pipelines, as in "
        .. "models = { type1 = fos.pipeline { ... } }", verb)
    end
  end
  local all, is_used = {}, {}
  for _, name in ipairs(lists.sorted_keys(models)) do
    for _, one in ipairs(models[name].models or { { model = models[name] } }) do
      local whole = one.name and name .. " " .. one.name or name
      if is_used[whole] then
        check.refuse("models", "%s: two models are named '%s'", verb, whole)
      end
      all[#all + 1], is_used[whole] = { name = whole, model = one.model, point = one.point }, true
    end
  end
  if #all == 0 then
    check.refuse("models", "%s: there are no models", verb)
  end
  return all
end

---A model that cross-validates its candidates within the training rows, and fits the best. With one
---candidate, it is that pipeline.
---@param options { models: table, folds: integer?, metric: string? }
---@return foschia.Tuned|foschia.Pipeline
function sweep.tune(options)
  options = check.options("fos.tune", options, { models = check.required(check.table),
    folds = check.integer(2, 1000), metric = check.one_of(METRICS) })
  local candidates = lists.map(sweep.flatten("fos.tune", options.models), function(one)
    if one.model.kind ~= "pipeline" then
      check.refuse("models", "fos.tune: '%s' is tuned itself; list its candidates here", one.name)
    end
    return { name = one.name, pipeline = one.model }
  end)
  if #candidates == 1 then
    return candidates[1].pipeline
  end
  return { kind = "tune", candidates = candidates, folds = options.folds or sweep.INNER_FOLDS,
    metric = options.metric }
end

return sweep

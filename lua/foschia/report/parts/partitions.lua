-- Each feature's terms, before and after tuning. The model's own set plugin gives the memberships.
local charts = require "foschia.report.charts"
local lists = require "foschia.lists"
local native = require "foschia.native"
local rulebases = require "foschia.report.rulebases"
local words = require "foschia.report.words"

local STEPS = 400
local MOST_PANELS = 18 -- of all models together, though each gets a row
local STRAIGHT = 2e-4 -- a bend below this is not seen
local INFINITIES = { ["-inf"] = -math.huge, inf = math.huge }

---@param points (number|string)[]
---@return number[]
local function as_numbers(points)
  return lists.map(points, function(point) return INFINITIES[point] or point end)
end

---Rows of a position and each curve's value, without those on a straight piece of every curve.
---@param x foschia.Axis
---@param ... number[]
---@return number[][]
local function bends(x, ...)
  local curves, rows, kept = { ... }, {}, 1
  for step = 1, STEPS + 1 do
    local bent = step == 1 or step > STEPS
    for _, y in ipairs(curves) do
      bent = bent or math.abs(y[kept] + (y[step + 1] - y[kept]) * (step - kept) / (step + 1 - kept)
        - y[step]) > STRAIGHT
    end
    if bent then
      rows[#rows + 1] = { x.low + (x.high - x.low) * (step - 1) / STEPS, curves[1][step],
        curves[2] and curves[2][step] }
      kept = step
    end
  end
  return rows
end

---@param terms number[][]
---@param unit number
---@return foschia.Axis
local function axis_of(terms, unit)
  local points = lists.filter(lists.join(table.unpack(terms)), words.is_defined)
  table.sort(points)
  local low, high = points[1] or 0, points[#points] or 0
  local slack = high > low and 0.06 * (high - low) or math.max(unit, 1e-6 * math.abs(low))
  return { low = low - slack, high = high + slack, step = charts.step(high - low + 2 * slack, 4) }
end

---@param planes number[][]
---@param x foschia.Axis
---@param colour string
---@param key string
---@return foschia.Trace[]
local function tuned_term(planes, x, colour, key)
  local traces = {}
  for pair = 1, #planes // 2 do
    traces[pair] = { style = "band", colour = colour, opacity = #planes > 2 and 0.15 or 0.25,
      rows = bends(x, planes[2 * pair - 1], planes[2 * pair]) }
  end
  for bound = 1, math.min(#planes, 2) do
    traces[#traces + 1] = { style = "line", colour = colour, rows = bends(x, planes[bound]),
      weight = planes[2] and 1.1 or 1.8, key = bound == 1 and key or nil }
  end
  return traces
end

---@param variable table
---@param set foschia.Spec
---@return foschia.Panel
---@return boolean is_type_2
local function panel_of(variable, set)
  -- "At least" and "at most" only add a shoulder to a term that is drawn.
  local terms = lists.filter(variable.terms, function(term)
    return not (variable.untuned and term.name:find "^at %a+st ")
  end)
  local tuned = lists.map(terms, function(term) return as_numbers(term.points) end)
  local untuned = lists.map(variable.untuned or {}, as_numbers)
  local x, traces, is_type_2 = axis_of(lists.join(tuned, untuned), variable.unit), {}, false
  for _, points in ipairs(untuned) do
    local planes = native.trace_term(set, points, x.low, x.high, STEPS)
    -- Of a footprint only the middle, or the lines would hide the tuned terms.
    local middle = lists.map(planes[1], function(y, at) return (y + (planes[2] or planes[1])[at]) / 2 end)
    traces[#traces + 1] =
      { style = "line", colour = "#8793a1", weight = 0.9, dashed = true, rows = bends(x, middle) }
  end
  for index, points in ipairs(tuned) do
    local planes = native.trace_term(set, points, x.low, x.high, STEPS)
    traces = lists.join(traces, tuned_term(planes, x, charts.colour(index), terms[index].name))
    is_type_2 = #planes > 1
  end
  return { title = variable.name, x = x, y = { low = 0, high = 1.03, step = 0.5 }, height = 90,
    margins = { left = 34 }, traces = traces,
    summary = ("The terms of %s from %.4g to %.4g: %s"):format(variable.name, x.low, x.high,
      table.concat(lists.map(terms, function(term) return term.name end), ", ")) }, is_type_2
end

---The numeric variables, those in most conditions first.
---@param state table
---@return table[]
local function by_use(state)
  local uses = {}
  for _, rule in ipairs(state.rules) do
    for _, condition in ipairs(rule["if"] or {}) do
      uses[condition[1]] = (uses[condition[1]] or 0) + 1
    end
  end
  local numeric = lists.filter(state.variables, function(variable) return variable.terms end)
  table.sort(numeric, function(a, b)
    local more = (uses[a.name] or 0) - (uses[b.name] or 0)
    return more > 0 or more == 0 and a.name < b.name
  end)
  return numeric
end

---@param params table of a learner
---@return foschia.Spec?
local function set_among(params)
  for _, name in ipairs(lists.sorted_keys(params)) do
    if type(params[name]) == "table" and params[name].kind == "set" then
      return params[name]
    end
  end
  return nil
end

---A model file names a set that is a script, and run.json holds its text.
---@param run foschia.RunFolder
---@param shown foschia.ShownRules
---@return foschia.Spec? set
---@return string? problem
local function set_of(run, shown)
  local saved, stages = set_among(shown.learner.params), run.record.models[shown.subject.model].stages
  local set, problem = native.resolve("set", saved or {})
  if not set then
    local recorded = set_among(stages[#stages].params)
    set = recorded and saved and recorded.plugin == saved.plugin and native.resolve("set", recorded)
  end
  return set or nil, problem
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local all = run.datasets[2] and {} or rulebases.shown(run)
  page:section "Terms"
  for _, shown in ipairs(all) do
    local variables, is_type_2 = by_use(shown.learner.state), false
    local set, problem = set_of(run, shown)
    local most = math.max(1, MOST_PANELS // #all // 3) * 3
    if not set then
      page:say("The terms of %s cannot be drawn here: %s", shown.subject.title, problem)
    end
    local panels = lists.map(set and { table.unpack(variables, 1, most) } or {}, function(variable)
      local panel
      panel, is_type_2 = panel_of(variable, set)
      return panel
    end)
    page:figure { name = "terms " .. shown.subject.title, panels = panels, caption = table.concat {
      ("Membership in the terms of %s, %s, along each feature in its own unit."):format(
        shown.subject.title, shown.origin),
      variables[1] and variables[1].untuned and " Dashed lines are the terms before tuning." or "",
      is_type_2 and " Shading is a type-2 term's footprint of uncertainty." or "",
      #variables > most and (" These are the %d most used of %d features."):format(most, #variables)
        or "",
    } }
  end
end

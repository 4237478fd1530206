-- Each feature's terms, before and after tuning. The model's own set plugin gives the memberships.
local charts = require "foschia.report.charts"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local query = require "foschia.base.query"
local rulebases = require "foschia.report.rulebases"
local script = require "foschia.report.script"
local words = require "foschia.base.words"

local STEPS = 400
local MOST_PANELS = 18 -- of all models together, though each gets a row
local STRAIGHT = 2e-4 -- a bend below this is not seen
local RAISED = 4e-3
local FAR = 1e4 -- from 0, where tics grow long
local STRIP = 1.25 -- from one floor to the next, in memberships
local INFINITIES = { ["-inf"] = -math.huge, inf = math.huge }

---@param points (number|string)[]
---@param offset number
---@return number[]
local function as_numbers(points, offset)
  return lists.map(points, function(point) return INFINITIES[point] or (point - offset) end)
end

---Rows of a position and each curve's height. Left out are those on a straight piece of every
---curve, and those along the floor, where all the terms would overprint.
---@param x foschia.Axis
---@param floor number the height of a membership of 0
---@param ... number[] the last is the highest
---@return number[][]
local function bends(x, floor, ...)
  local curves, rows, kept = { ... }, {}, 1
  local top = curves[#curves]
  for step = 1, STEPS + 1 do
    local bent = step == 1 or step > STEPS
    for _, y in ipairs(curves) do
      bent = bent or math.abs(y[kept] + (y[step + 1] - y[kept]) * (step - kept) / (step + 1 - kept)
        - y[step]) > STRAIGHT
    end
    local is_raised = math.max(top[step - 1] or 0, top[step], top[step + 1] or 0) > RAISED
    local was_raised = rows[1] and rows[#rows][1]
    if is_raised and (bent or not was_raised) or was_raised and not is_raised then
      rows[#rows + 1] = { x.low + (x.high - x.low) * (step - 1) / STEPS, floor + curves[1][step],
        curves[2] and floor + curves[2][step] }
      rows[#rows + 1], kept = not is_raised and {} or nil, step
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
  local slack = high > low and 0.06 * (high - low) or unit
  return { low = low - slack, high = high + slack,
    step = charts.step(high - low + 2 * slack, math.max(-low, high) < FAR and 6 or 4) }
end

---@param planes number[][]
---@param x foschia.Axis
---@param floor number
---@param colour string
---@param key string?
---@return foschia.Trace[]
local function term_traces(planes, x, floor, colour, key)
  local traces = {}
  for pair = 1, #planes // 2 do
    traces[pair] = { style = "band", colour = colour, opacity = #planes > 2 and 0.15 or 0.25,
      rows = bends(x, floor, planes[2 * pair - 1], planes[2 * pair]) }
  end
  for bound = 1, math.min(#planes, 2) do
    traces[#traces + 1] = { style = "line", colour = colour, rows = bends(x, floor, planes[bound]),
      weight = (planes[2] or not key) and 1.1 or 1.8, key = bound == 1 and key or nil }
  end
  return traces
end

---The terms before tuning lie in a strip above those after it.
---@param variable table
---@param set foschia.Spec
---@return foschia.Panel
---@return boolean is_type_2
local function panel_of(variable, set)
  -- "At least" and "at most" only add a shoulder to a term that is drawn.
  local terms = lists.filter(variable.terms, function(term)
    return not (variable.untuned and term.name:find "^at %a+st ")
  end)
  -- Far from 0, as times are, the tics would need more digits than fit.
  local offset = math.abs(variable.origin) > FAR * variable.unit and variable.origin or 0
  local tuned = lists.map(terms, function(term) return as_numbers(term.points, offset) end)
  local untuned = lists.map(variable.untuned or {}, function(at) return as_numbers(at, offset) end)
  local x, traces, is_type_2 = axis_of(lists.join(tuned, untuned), variable.unit), {}, false
  x.label = offset ~= 0 and ("Difference from %.16g"):format(offset) or nil
  for index, points in ipairs(untuned) do
    traces = lists.join(traces, term_traces(native.trace_term(set, points, x.low, x.high, STEPS), x,
      STRIP, index % 2 == 0 and "#8793a1" or script.MUTED))
  end
  for index, points in ipairs(tuned) do
    local planes = native.trace_term(set, points, x.low, x.high, STEPS, variable.input_width)
    traces = lists.join(traces, term_traces(planes, x, 0, charts.colour(index), terms[index].name))
    is_type_2 = #planes > 1
  end
  local panel = { title = variable.name, x = x, y = { low = 0, high = 1.03, step = 0.5 },
    height = 80, margins = { left = 34 }, traces = traces,
    summary = ("The terms of %s: %s"):format(variable.name,
      table.concat(query.column(terms, "name"), ", ")) }
  if untuned[1] then
    panel.y, panel.height, panel.margins = { low = 0, high = STRIP + 1.03 }, 108, { left = 28 }
    panel.labels = lists.map({ "after", "before" }, function(text, strip)
      return { text = text, x = x.low, y = (strip - 1) * STRIP + 0.5, right = -14, upright = true,
        align = "center", colour = script.MUTED }
    end)
    table.insert(traces, 1, { style = "line", colour = script.FAINT, weight = 1,
      rows = { { x.low, STRIP }, { x.high, STRIP } } })
  end
  return panel, is_type_2
end

---An output that has terms, and then the variables that do, those in most conditions first.
---@param state table
---@return table[]
local function by_use(state)
  local uses = {}
  for _, rule in ipairs(state.rules) do
    for _, condition in ipairs(rule["if"] or {}) do
      uses[condition[1]] = (uses[condition[1]] or 0) + 1
    end
  end
  local numeric = lists.filter(state.variables, function(variable)
    return variable.terms and variable.terms[1]
  end)
  table.sort(numeric, function(a, b)
    local more = (uses[a.name] or 0) - (uses[b.name] or 0)
    return more > 0 or more == 0 and a.name < b.name
  end)
  return lists.join(state.output and state.output.terms[1] and { state.output }, numeric)
end

---A model file names a set that is a script, and run.json holds its text.
---@param run foschia.RunFolder
---@param shown foschia.ShownRules
---@return foschia.Spec? set
---@return string? problem
local function set_of(run, shown)
  local saved = pipeline.nested(shown.learner, "set") or {}
  local recorded =
    pipeline.nested(pipeline.last(run.record.models[shown.subject.model]), "set") or {}
  local set, problem = native.resolve("set", saved)
  if not set and recorded.plugin == saved.plugin then
    set, problem = native.resolve("set", recorded)
  end
  return set, problem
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
      panel, is_type_2 = panel_of(variable, set --[[@as foschia.Spec]])
      return panel
    end)
    page:figure { name = "terms " .. shown.subject.title, panels = panels, caption = table.concat {
      ("Membership in the terms of %s, %s, along each feature in its own unit."):format(
        shown.subject.title, shown.origin),
      shown.is_transformed and " Values are those after harmonising, not as measured." or "",
      variables[1] and variables[1].untuned
        and " Grey is before tuning, and each strip runs from 0 to 1." or "",
      is_type_2 and " Shading is a type-2 term's footprint of uncertainty." or "",
      set and native.set_layout(set).is_nonsingleton
        and lists.find(variables, function(variable) return variable.input_width end)
        and " These are the terms themselves; a non-singleton input meets them from further away."
        or "",
      #variables > most and (" These are the %d most used of %d features."):format(most, #variables)
        or "",
    } }
  end
end

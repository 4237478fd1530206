-- Each feature's terms, before and after tuning. The model's own set plugin gives the memberships.
local charts = require "foschia.report.charts"
local lists = require "foschia.base.lists"
local memberships = require "foschia.report.memberships"
local query = require "foschia.base.query"
local rulebases = require "foschia.report.rulebases"
local script = require "foschia.report.script"
local words = require "foschia.base.words"

local STEPS = memberships.STEPS
local MOST_PANELS = 18 -- of all models together, though each gets a row
local STRAIGHT = 2e-4 -- a bend below this is not seen
local RAISED = 4e-3
local FAR = 1e4 -- from 0, where tics grow long
local STRIP = 1.3 -- from one floor to the next, in memberships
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

---@param curves number[][]
---@param x foschia.Axis
---@param floor number
---@param pen foschia.Trace lends its colour, dashes and key
---@return foschia.Trace[]
local function term_traces(curves, x, floor, pen)
  local traces = {}
  for pair = 1, #curves // 2 do
    traces[pair] = { style = "band", colour = pen.colour, opacity = #curves > 2 and 0.14 or 0.25,
      rows = bends(x, floor, curves[2 * pair - 1], curves[2 * pair]) }
  end
  for bound = 1, math.min(#curves, 2) do
    traces[#traces + 1] = { style = "line", colour = pen.colour, dash = pen.dash,
      rows = bends(x, floor, curves[bound]), weight = (curves[2] or not pen.key) and 1.1 or 1.7,
      key = bound == 1 and pen.key or nil }
  end
  return traces
end

---@param caption foschia.Caption?
---@param offset number
---@return string
local function axis_label(caption, offset)
  local label = caption and caption.label and words.capitalised(caption.label)
    or "Value, in the data's own unit"
  return label .. (caption and caption.unit and (" (%s)"):format(caption.unit) or "")
    .. (offset ~= 0 and (", minus %.16g"):format(offset) or "")
end

---The terms before tuning lie in a strip above those after it.
---@param run foschia.RunFolder
---@param shown foschia.ShownRules
---@param variable table
---@param caption foschia.Caption?
---@return foschia.Panel?
---@return foschia.TracedTerms|string? traced or else the problem
local function panel_of(run, shown, variable, caption)
  -- "At least" and "at most" only add a shoulder to a term that is drawn.
  local terms = lists.filter(variable.terms, function(term)
    return not (variable.untuned and term.name:find "^at %a+st ")
  end)
  -- Far from 0, as times are, the tics would need more digits than fit.
  local offset = math.abs(variable.origin) > FAR * variable.unit and variable.origin or 0
  local tuned = lists.map(terms, function(term) return as_numbers(term.points, offset) end)
  local untuned = lists.map(variable.untuned or {}, function(at) return as_numbers(at, offset) end)
  local x, traces = axis_of(lists.join(tuned, untuned), variable.unit), {}
  local after, problem = memberships.trace(run, shown, tuned, x, variable.input_width)
  if not after then
    return nil, problem
  end
  x.label = axis_label(caption, offset)
  local before = untuned[1] and memberships.trace(run, shown, untuned, x)
  for _, curves in ipairs(before and before.curves or {}) do
    traces = lists.join(traces,
      term_traces(curves, x, STRIP, { style = "line", rows = {}, colour = "#8793a1" }))
  end
  for index, curves in ipairs(after.curves) do
    traces = lists.join(traces,
      term_traces(curves, x, 0, (charts.series(index, {}, {}, terms[index].name))))
  end
  local y = { low = 0, high = 1.03, step = 0.5, label = "Membership" }
  local panel = { title = variable.name, x = x, y = y, height = 96, traces = traces,
    summary = ("The terms of %s: %s"):format(variable.name,
      table.concat(query.column(terms, "name"), ", ")) }
  if before then
    y.high, panel.height = STRIP + y.high, 140
    y.tics = lists.map({ 0, 0.5, 1, STRIP, STRIP + 1 }, function(at)
      return { at = at, text = ("%.1f"):format(at < STRIP and at or at - STRIP) }
    end)
    panel.labels = lists.map({ "after", "before" }, function(text, strip)
      return { text = text, x = x.high, y = (strip - 1) * STRIP + 0.5, right = 9, upright = true,
        align = "center", colour = script.MUTED }
    end)
  end
  return panel, after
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

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local all = run.datasets[2] and {} or rulebases.shown(run)
  page:section "Terms"
  for _, shown in ipairs(all) do
    local variables, panels, traced = by_use(shown.learner.state), {}, nil
    local most = math.max(1, MOST_PANELS // #all // 3) * 3
    local drawn = { table.unpack(variables, 1, most) }
    local captions = memberships.captions(run, shown, query.column(drawn, "name"))
    for _, variable in ipairs(drawn) do
      panels[#panels + 1], traced = panel_of(run, shown, variable, captions[variable.name])
    end
    if type(traced) == "string" then
      page:say("The terms of %s cannot be drawn here: %s", shown.subject.title, traced)
    end
    local last = type(traced) == "table" and traced or { curves = {} }
    local curves = #(last.curves[1] or {})
    page:figure { name = "terms " .. shown.subject.title, panels = panels, caption = table.concat {
      ("Membership in the terms of %s, %s."):format(shown.subject.title, shown.origin),
      shown.is_transformed and " Values are those after harmonising, not as measured." or "",
      variables[1] and variables[1].untuned and " The grey strip is before tuning." or "",
      curves > 1 and " Lines and shading mark a type-2 term's footprint of uncertainty." or "",
      curves > 2 and " Each darker shade is an α-plane within it." or "",
      last.is_nonsingleton
        and lists.find(variables, function(variable) return variable.input_width end)
        and " These are the terms themselves; a non-singleton input meets them from further away."
        or "",
      #variables > most and (" These are the %d most used of %d features."):format(most, #variables)
        or "",
    } }
  end
end

-- Vickers and Elkin's decision curve. Someone who would act at a risk of t weighs a false alarm as
-- t / (1 - t) of a case that is found, so acting on the scores that reach t has
--
--     net benefit = (true positives - false positives t / (1 - t)) / cases.
local charts = require "foschia.report.charts"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local script = require "foschia.report.script"
local tables = require "foschia.report.tables"
local tallies = require "foschia.report.tallies"
local words = require "foschia.base.words"

local STEPS = tallies.RISK_STEPS
local TABULATED = { 5, 10, 20, 30, 40, 50, 60, 70, 80, 90 } -- steps
local HEIGHT = 220 -- pixels

---@param counts table<integer, integer>
---@param step integer
---@return integer cases that reach it
local function reaching(counts, step)
  return lists.sum(lists.map(lists.range(STEPS + 1 - step), function(above)
    return counts[step + above - 1] or 0
  end))
end

---@param class foschia.ClassTally
---@param is_for_all boolean? acts on every case, whatever its score
---@return number[] net benefit at each step
local function benefits(class, is_for_all)
  local cases = reaching(class.own, 0) + reaching(class.others, 0)
  return lists.map(lists.range(STEPS - 1), function(step)
    local from = is_for_all and 0 or step
    local odds = step / (STEPS - step)
    return (reaching(class.own, from) - reaching(class.others, from) * odds) / cases
  end)
end

---@param curves { name: string, benefits: number[] }[] the last is of acting on all
---@param class string
---@return foschia.Panel
local function panel(curves, class)
  local most = curves[#curves].benefits[1]
  local y = charts.axis({ -most / 8, most + 0.01 }, "Net benefit")
  local traces = lists.map(curves, function(curve, index)
    local is_model = index < #curves
    return { style = "line", key = words.shortened(curve.name, 30), dashed = not is_model,
      colour = is_model and charts.colour(index) or script.MUTED, weight = is_model and 1.6 or 1,
      rows = lists.map(curve.benefits, function(value, step) return { step / STEPS, value } end) }
  end)
  table.insert(traces, { style = "line", key = "Act on none", colour = script.INK, weight = 1,
    rows = { { 0, 0 }, { 1, 0 } } })
  return { title = "Class " .. words.shortened(class, 34),
    x = charts.shares "Risk at which one would act",
    y = y, height = HEIGHT, traces = traces,
    summary = "Decision curves of " .. words.listed(query.column(curves, "name")) }
end

---@param page foschia.Page
---@param shown foschia.Tally[]
---@param positive integer
return function(page, shown, positive)
  local class = shown[1].classes[positive]
  if not next(class.own) then
    return
  end
  local curves = lists.map(shown, function(tally)
    return { name = tally.model, benefits = benefits(tally.classes[positive]) }
  end)
  table.insert(curves, { name = "Act on all", benefits = benefits(class, true) })
  page:figure { name = "decision curve", panels = { panel(curves, class.name) },
    caption = ("Decision curves for the class %s, from all held-out scores. A model is worth "
      .. "using at the risks where it lies above acting on all and on none. That holds for the "
      .. "class's share of these cases."):format(class.name) }
  page:folded("Net benefit as numbers", page:captioned { name = "net benefit",
    caption = "Net benefit of acting on the cases whose score reaches a risk.",
    header = lists.join({ "Risk" }, query.column(curves, "name")),
    rows = lists.map(TABULATED, function(step)
      return lists.join({ tables.number(step / STEPS, "%.2f") },
        lists.map(curves, function(curve) return tables.number(curve.benefits[step]) end))
    end) })
end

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
local MARKS = 4 -- on a curve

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

---@alias foschia.Benefits { name: string, position: integer?, benefits: number[] }

---@param curve foschia.Benefits
---@return number[][]
local function rows_of(curve)
  return lists.map(curve.benefits, function(value, step) return { step / STEPS, value } end)
end

---@param curves foschia.Benefits[]
---@param all foschia.Benefits of acting on all
---@return foschia.Panel
local function panel(curves, all)
  local traces, most = {}, all.benefits[1]
  for at, curve in ipairs(curves) do
    local rows = rows_of(curve)
    local marked = lists.map(lists.range(MARKS), function(mark) -- staggered, to hide no other's
      return rows[math.floor((mark - 1 + at / (#curves + 1)) * STEPS / MARKS)]
    end)
    traces = lists.join(traces, { charts.series(curve.position, rows, marked, curve.name) })
  end
  return { x = charts.shares "Risk at which one would act", height = HEIGHT,
    y = charts.axis({ -most / 8, most + 0.01 }, "Net benefit"),
    traces = lists.join(traces, {
      { style = "line", key = all.name, colour = "#8793a1", weight = 2.6, rows = rows_of(all) },
      { style = "line", key = "Act on none", colour = script.INK, weight = 1,
        rows = { { 0, 0 }, { 1, 0 } } } }),
    summary = "Decision curves of " .. words.listed(query.column(curves, "name")) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param shown foschia.Tally[]
---@param positive integer
return function(run, page, shown, positive)
  local class = shown[1].classes[positive]
  if not next(class.own) then
    return
  end
  local position = lists.positions(run:models())
  local curves = lists.map(shown, function(tally)
    return { name = tally.model, position = position[tally.model],
      benefits = benefits(tally.classes[positive]) }
  end)
  local all = { name = "Act on all", benefits = benefits(class, true) }
  local panels = charts.dealt(curves, "Class " .. words.shortened(class.name, 70),
    function(own) return panel(own, all) end, rows_of)
  table.insert(curves, all)
  page:figure { name = "decision curve", panels = panels,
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

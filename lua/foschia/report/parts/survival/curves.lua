-- The Kaplan-Meier curves of each model's held-out risk groups, over their numbers at risk.
local charts = require "foschia.report.charts"
local kaplan_meier = require "foschia.report.kaplan_meier"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local risk_groups = require "foschia.report.risk_groups"
local script = require "foschia.report.script"
local words = require "foschia.base.words"

local GROUPS = { "low", "high" }
---A page is shared, so it shows times on a grid, and no patient's own.
local CELLS = 200
local TICK = 0.014 -- half the height of a mark
local BELOW, LINE = 52, 15 -- pixels from the axis to the numbers at risk, and between their lines

---@param curve foschia.SurvivalStep[]
---@param x foschia.Axis
---@param colour string
---@return foschia.Trace band
---@return foschia.Trace line
---@return foschia.Trace marks
local function traces_of(curve, x, colour)
  local band, line, marks = {}, { { 0, 1 } }, {}
  local cells = lists.map(curve, function(step) return math.ceil(step.time / x.high * CELLS) end)
  local before = { survival = 1, low = 1, high = 1 }
  for _, steps in ipairs((query.grouped(curve, cells))) do
    local last = steps[#steps]
    local time = math.ceil(last.time / x.high * CELLS) * x.high / CELLS
    for _, step in ipairs { before, last } do
      band[#band + 1] = step.low < step.high and { time, step.low, step.high } or nil
      line[#line + 1] = { time, step.survival }
    end
    if lists.find(steps, function(step) return step.censored > 0 end) then
      table.move({ { time, last.survival - TICK }, { time, last.survival + TICK }, {} }, 1, 3,
        #marks + 1, marks)
    end
    before = last
  end
  return { style = "band", rows = band, colour = colour, opacity = 0.14 },
    { style = "line", rows = line, colour = colour, weight = 1.6 },
    { style = "line", rows = marks, colour = colour, weight = 0.6 }
end

---@param run foschia.RunFolder
---@param subject foschia.Subject
---@param high table its row of risk_groups.csv
---@return foschia.Panel
local function panel_of(run, subject, high)
  local x = kaplan_meier.axis(run, query.where(run.datasets, "name", subject.dataset)[1])
  x.label = script.fitted(x.label:lower():find "time" and words.capitalised(x.label)
    or ("Time (%s)"):format(x.label), 240)
  local traces, labels = {}, {
    { text = "Log-rank " .. risk_groups.p(high), x = x.high, y = 0.93, align = "right" },
    { text = "At risk", x = 0, y = 0, up = -BELOW + LINE + 3, right = -48, colour = script.MUTED } }
  for position, group in ipairs(GROUPS) do
    local curve, colour = kaplan_meier.curve(run, subject, group), charts.colour(position)
    local band, line, marks = traces_of(curve, x, colour)
    line.key, line.dash = words.capitalised(group) .. " risk", group == "high" and "8,5" or nil
    traces = lists.join({ band }, traces, { line, marks })
    local up = -BELOW - LINE * (position - 1)
    labels[#labels + 1] =
      { text = words.capitalised(group), x = 0, y = 0, up = up, right = -48, colour = colour }
    for _, time in ipairs(kaplan_meier.ticks(x)) do
      labels[#labels + 1] = { text = ("%d"):format(select(2, kaplan_meier.at(curve, time))),
        x = time, y = 0, up = up, align = "center", colour = colour }
    end
  end
  return { title = subject.title, x = x, y = charts.shares "Share without the event",
    height = 220, traces = traces, labels = labels, margins = { bottom = BELOW + 2 * LINE },
    summary = ("Kaplan–Meier curves of the risk groups of %s: %s"):format(subject.title,
      risk_groups.verdict(high)) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
---@param whom string
local function show(run, page, found, whom)
  local panels = {}
  for _, subject in ipairs(run:detailed()) do
    local high = risk_groups.compared(run, subject)
    panels[#panels + 1] = high and panel_of(run, subject, high)
  end
  page:figure { name = "kaplan-meier", panels = panels, caption = ("Kaplan–Meier curves of %s, by "
    .. "risk group, with their 95%% intervals and the numbers at risk. A mark is a time at which "
    .. "someone was censored."):format(whom) }
  page:show(found.topics.risk_groups)
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
return function(run, page, found)
  local is_tested = run:rows "risk_groups"[1]
  if is_tested or run.test then
    page:section "Risk groups"
  end
  if is_tested then
    show(run, page, found, "the held-out patients")
  end
  if run.test then
    show(run.test, page, found.test, "the external test set")
  end
end

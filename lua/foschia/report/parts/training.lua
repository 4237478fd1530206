-- How the models came about: learning curves, tuning and sweeps.
local charts = require "foschia.report.charts"
local lists = require "foschia.base.lists"
local script = require "foschia.report.script"
local sweeps = require "foschia.report.parts.sweeps"
local words = require "foschia.base.words"

local MOST_CURVES = 10 -- of a model
local HEIGHT = 190

---@param title string
---@param states table[] of a network's fits
---@return foschia.Panel
local function learning_curves(title, states)
  local traces, kept = {}, {}
  for number, state in ipairs(states) do
    for index, side in ipairs { { "loss", "training" }, { "validation_loss", "validation" } } do
      local rows = lists.map(state.history, function(epoch, at) return { at, epoch[side[1]] } end)
      traces[#traces + 1] = { style = #rows > 1 and "line" or "points", rows = rows, weight = 1.2,
        colour = charts.colour(index), opacity = 0.75, dash = index == 2 and "8,6" or nil,
        key = number == 1 and words.is_defined(rows[1][2]) and side[2] or nil }
    end
    local best = state.history[state.kept_epoch]
    kept[#kept + 1] = best and { state.kept_epoch, best.validation_loss or best.loss }
  end
  traces[#traces + 1] = { style = "points", colour = script.MUTED, weight = 0.6, rows = kept,
    key = "kept" }
  return { title = title, height = HEIGHT, traces = traces,
    x = charts.axis(lists.join({ 0 }, charts.values(traces, 1)), "Epoch", 1),
    y = charts.axis(lists.join({ 0 }, charts.values(traces, 2)), "Loss"),
    summary = ("Training and validation loss of %s by epoch, for %s"):format(title,
      words.counted(#states, "fit")) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_learning(run, page)
  local panels = {}
  for _, subject in ipairs(run:detailed()) do
    local fits =
      run:state(subject.fits[1]).history and { table.unpack(subject.fits, 1, MOST_CURVES) }
    local states = lists.filter(lists.map(fits or {}, function(fit) return run:state(fit) end),
      function(state) return state.history and state.history[1] end)
    panels[#panels + 1] = states[1] and learning_curves(subject.title, states)
  end
  page:section "Learning curves"
  page:figure { name = "learning curves", panels = panels,
    caption = ("Loss after each epoch, for up to %d fits. Validation rows come from the training "
      .. "rows, and a dot marks the epoch whose weights were kept."):format(MOST_CURVES) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
return function(run, page, found)
  if not run.datasets[2] then
    add_learning(run, page)
    sweeps(run, page)
  end
  page:section "Tuning"
  page:show(found.topics.tuning)
end

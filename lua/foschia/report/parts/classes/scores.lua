-- ROC curves and calibration. Several models share a panel for each class, and one model's classes
-- share a panel.
local charts = require "foschia.report.charts"
local curves = require "foschia.report.curves"
local design = require "foschia.report.design"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local script = require "foschia.report.script"
local tables = require "foschia.report.tables"
local tallies = require "foschia.report.tallies"
local words = require "foschia.base.words"

local scores = {}

local FEWEST_IN_A_BIN = 5 -- cases of each trial
local MOST_BANDS = 3 -- in a panel; more would hide each other
local MARKS = 4 -- on an ROC curve
local SIDE = script.WIDTH - 68 -- pixels, for a square
local BELOW, LINE = 66, 13 -- pixels from the axis to the counts, and between their lines

---A model's scores for one class.
---@class foschia.ClassSeries
---@field name string
---@field title string? of its panel
---@field position integer chooses its colour, dashes and marks
---@field class foschia.ClassTally
---@field bounds foschia.Estimate[] of its sensitivities; empty if its patients are not known
---@field area table its estimate

---@param series foschia.ClassSeries[]
---@return foschia.Panel
local function roc(series)
  local behind, traces, told = { charts.guide({ 0, 0 }, { 1, 1 }) }, {}, {}
  for at, one in ipairs(series) do
    local rows, band, marks, whiskers = one.class.curve:rows(), {}, {}, {}
    for index, step in ipairs(curves.BOUNDED) do
      local bound = one.bounds[index]
      band[index] = bound and { step / curves.STEPS, bound.low, bound.high }
      whiskers[#whiskers + 1] = (index - 1 - at) % #series == 0 and band[index] or nil
    end
    for mark = 0, MARKS - 1 do -- in turn with the others', on the half where curves part
      local step = math.floor(curves.STEPS / 2 * (mark + at / #series) / MARKS)
      marks[#marks + 1] = rows[step + 2]
    end
    local line, points = charts.series(one.position, rows, marks, one.name)
    local area = tables.interval(one.area)
    line.aside = table.concat({ "AUC", area.text, area.aside }, " "):gsub(" to ", "–")
    told[at] = one.name .. " " .. line.aside
    behind[#behind + 1] = #series > MOST_BANDS and charts.whiskers(whiskers, line.colour) or {
      style = "band", colour = line.colour, opacity = 0.16,
      rows = band[1] and lists.join(band, { { 1, 1, 1 } }) or {} }
    traces = lists.join(traces, { line, points })
  end
  return { x = charts.shares "1 − specificity", y = charts.shares "Sensitivity", height = SIDE,
    traces = lists.join(behind, traces),
    summary = "ROC curves, with areas: " .. table.concat(told, ", ") }
end

---@param count number
---@return string text of at most four characters
local function brief(count)
  return count < 9999.5 and ("%.0f"):format(count)
    or count < 999500 and ("%.0fk"):format(count / 1e3) or ("%.0fM"):format(count / 1e6)
end

---@param series foschia.ClassSeries[]
---@param times integer that each case was tested
---@return foschia.Panel
local function calibration(series, times)
  local traces, told = { charts.guide({ 0, 0 }, { 1, 1 }) }, {}
  local labels = { { text = "Cases in each tenth", x = 0, y = 0, up = LINE - BELOW, right = -36,
    colour = script.MUTED } }
  for at, one in ipairs(series) do
    local rows, whiskers, counts, up = {}, {}, {}, -BELOW - LINE * (at - 1)
    for index, bin in ipairs(one.class.bins) do
      counts[index] = brief(bin.count / times)
      labels[#labels + 1] = { text = counts[index], x = (index - 0.5) / tallies.BINS, y = 0,
        up = up, align = "center", small = true }
      if bin.count >= FEWEST_IN_A_BIN * times then
        local share, score = tallies.share_in(bin), bin.score / bin.count
        rows[#rows + 1] = { score, share.mean }
        whiskers[#whiskers + 1] = one.bounds[1] and { score, share.low, share.high }
      end
    end
    local line, points = charts.series(one.position, rows, rows, one.name)
    local intervals = charts.whiskers(whiskers, line.colour)
    intervals.opacity = series[2] and 0.45 or nil
    labels[#labels + 1] =
      { shape = line.shape, colour = line.colour, x = 0, y = 0, up = up, right = -21 }
    traces = lists.join({ intervals }, traces, { line, points })
    told[at] = ("%s %s"):format(one.name, table.concat(counts, ", "))
  end
  return { x = charts.shares "Score for the class", y = charts.shares "Observed share of the class",
    height = SIDE, traces = traces, labels = labels, margins = { bottom = BELOW + LINE * #series },
    summary = "Calibration. Cases in each tenth of the score: " .. table.concat(told, "; ") }
end

---@param run foschia.RunFolder
---@param tally foschia.Tally
---@param index integer of the class
---@param is_positive boolean whether the run's own AUC is of this class
---@return foschia.ClassSeries series without a name or a position
local function series_of(run, tally, index, is_positive)
  local class = tally.classes[index]
  local one = { class = class, bounds = {}, area = { mean = class.curve.area / class.curve.count } }
  if class.curve.count > 0 and run:patients_by_id() then
    one.bounds, one.area = class.curve:intervals(
      { tested = tally.tested, repeats = run.datasets[1].split.repeats }, class.patients)
  end
  one.area = is_positive and run:rows("estimates",
    { model = tally.model, solution = "chosen", metric = "auc" })[1] or one.area
  return one
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param shown foschia.Tally[]
---@param drawn integer[] classes
---@param positive integer?
---@param limits string a sentence, if some classes are not drawn
function scores.draw(run, page, shown, drawn, positive, limits)
  local position, all = lists.positions(run:models()), {}
  for _, index in ipairs(drawn) do
    for _, tally in ipairs(shown) do
      local one = series_of(run, tally, index, index == positive)
      local by_model = shown[2] or not drawn[2]
      one.name = by_model and tally.model or one.class.name
      one.position = by_model and position[tally.model] or index
      one.title = by_model and "Class " .. one.class.name or tally.model
      all[#all + 1] = one
    end
  end
  local times, rocs, bins = run.record.trials * run.datasets[1].split.repeats, {}, {}
  for _, series in ipairs(query.grouped_by(all, "title")) do
    local title = words.shortened(series[1].title, 70)
    rocs = lists.join(rocs,
      charts.dealt(series, title, roc, function(one) return one.class.curve:rows() end))
    bins = lists.join(bins,
      charts.dealt(series, title, function(own) return calibration(own, times) end))
  end
  local by = all[1].bounds[1] and "95% intervals by " .. design.units(run.datasets[1])
  page:figure { name = "roc", panels = rocs, caption = table.concat {
    "ROC curves of a class against the rest, averaged over the fits, and their areas (AUC).",
    by and (" Bands or whiskers, and brackets, are %s, found as the scores' are."):format(by) or "",
    #rocs > #query.values(all, "title") and " The other panels' curves are pale." or "", limits } }
  page:figure { name = "calibration", panels = bins, caption = table.concat {
    ("Calibration, in the tenths of the score that hold %d cases or more"):format(FEWEST_IN_A_BIN),
    by and ", with " .. by or "", ". Scores are probabilities only where they follow the diagonal.",
    times > 1 and (" Counts are the means of %d tests of each case."):format(times) or "",
    limits } }
end

return scores

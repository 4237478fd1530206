-- Where each model errs: its confusion matrix, ROC curves, calibration and net benefit.
local charts = require "foschia.report.charts"
local decisions = require "foschia.report.parts.classes.decisions"
local lists = require "foschia.base.lists"
local plain = require "foschia.base.plain"
local query = require "foschia.base.query"
local scores = require "foschia.report.parts.classes.scores"
local script = require "foschia.report.script"
local spelling = require "foschia.data.spelling"
local tables = require "foschia.report.tables"
local tallies = require "foschia.report.tallies"
local words = require "foschia.base.words"

local MOST_CLASSES = 12 -- in a matrix
local MOST_CURVES = 12 -- classes
local SIDE = 220 -- pixels
local DARK = 0.7 -- the share above which a cell takes white ink
local NAME_WIDTH, NAME_LINE = 104, 13 -- pixels, for a class in a matrix

local sum = lists.sum

---@param tally foschia.Tally
---@param column integer
---@return integer
local function predicted_as(tally, column)
  return sum(lists.map(tally.classes, function(class) return class.predicted[column] end))
end

---@param tally foschia.Tally
---@param unanswered string
---@return string[] names of the classes, and then `unanswered` if any case was
local function answers_in(tally, unanswered)
  return lists.join(query.values(tally.classes, "name"),
    predicted_as(tally, #tally.classes + 1) > 0 and { unanswered })
end

---A frozen model may know classes that the cases lack.
---@param tally foschia.Tally
---@return integer[] positions of the classes that have cases
local function present(tally)
  return lists.filter(lists.range(#tally.classes), function(index)
    return sum(tally.classes[index].predicted) > 0
  end)
end

---@param tally foschia.Tally
---@return foschia.Panel
local function confusion(tally)
  local columns, traces, labels, told = answers_in(tally, "none"), {}, {}, {}
  local rows, longest = present(tally), 0.0
  for _, name in ipairs(columns) do
    longest = math.max(longest, math.min(script.length_of(words.one_line(name)), NAME_WIDTH))
  end
  local reach = math.ceil(longest) + 28
  local cell = (script.WIDTH - 16 - reach) / #columns
  local is_upright = longest > cell + 4
  ---@param name string
  ---@param room number pixels across its lines
  ---@param label table all of a foschia.Label but its text, for a name of one line
  ---@return integer lines
  local function add_name(name, room, label)
    local lines = room >= 3 * NAME_LINE and script.wrapped(name, NAME_WIDTH)
      or { script.fitted(name, NAME_WIDTH) }
    for number, text in ipairs(lines) do
      local own = plain.merged(label, { text = text })
      local along = NAME_LINE * (number - (label.align == "center" and 1 or (#lines + 1) / 2))
      own.right, own.up = label.upright and along or label.right,
        (label.up or 0) - (label.upright and 0 or along)
      labels[#labels + 1] = own
    end
    return #lines
  end
  for row, index in ipairs(rows) do
    local class = tally.classes[index]
    local total = sum(class.predicted)
    add_name(class.name, SIDE / #rows, { x = 0, y = 0.5 - row, right = -6, align = "right" })
    for column = 1, #columns do
      local count = class.predicted[column]
      local share = count / total
      local ink = share > DARK and "#ffffff" or count > 0 and script.INK or script.MUTED
      traces[#traces + 1] = charts.box(column - 0.985, column - 0.015, 0.02 - row, 0.98 - row,
        charts.colour(1), share > DARK and 0.7 + 0.3 * share or 0.04 + 0.8 * share)
      local is_roomy = cell > 36 and #tally.classes < 7
      labels[#labels + 1] = { text = ("%.0f%s"):format(100 * share, cell > 30 and "%" or ""),
        x = column - 0.5, y = 0.5 - row, up = is_roomy and 7 or 0, align = "center", colour = ink,
        bold = is_roomy }
      labels[#labels + 1] = is_roomy and { text = words.whole(count), x = column - 0.5,
        y = 0.5 - row, up = -8, align = "center", colour = ink } or nil
    end
    told[row] = ("%s %s right"):format(class.name, words.percent(class.predicted[index] / total))
  end
  local below = is_upright and reach - 16 or 0
  for column, name in ipairs(columns) do
    below = math.max(below, 11 + NAME_LINE * add_name(name, cell, { x = column - 0.5, y = -#rows,
      up = is_upright and -6 or -11, upright = is_upright,
      align = is_upright and "right" or "center" }))
  end
  labels[#labels + 1] = { text = "Predicted", x = #columns / 2, y = -#rows,
    up = -below - 8, align = "center", colour = script.MUTED }
  labels[#labels + 1] = { text = "True", x = 0, y = -#rows / 2, right = 12 - reach, upright = true,
    align = "center", colour = script.MUTED }
  return { title = tally.model, x = { low = 0, high = #columns }, height = SIDE,
    y = { low = -#rows, high = 0 }, margins = { left = reach, bottom = below + 20 },
    traces = traces, labels = labels,
    summary = ("Confusion matrix of %s: %s"):format(tally.model, table.concat(told, ", ")) }
end

---@param all foschia.Tally[]
---@return foschia.ReportTable
local function by_class(all)
  local rows = {}
  for _, tally in ipairs(all) do
    local total = sum(lists.map(tally.classes, function(class) return sum(class.predicted) end))
    local all_unanswered = predicted_as(tally, #tally.classes + 1)
    for _, index in ipairs(present(tally)) do
      local class = tally.classes[index]
      local right, actual = class.predicted[index], sum(class.predicted)
      local predicted, unanswered = predicted_as(tally, index), class.predicted[#tally.classes + 1]
      local others_right = total - actual - (predicted - right) - (all_unanswered - unanswered)
      rows[#rows + 1] = { tally.model, class.name, tables.number(right / actual),
        tables.number(others_right / (total - actual)), tables.number(right / predicted),
        tables.number(2 * right / (actual + predicted)),
        tables.number(class.curve.area / class.curve.count), tables.percent(unanswered / actual) }
    end
  end
  return { name = "classes", rows = rows,
    header = { "Model", "Class", "Pooled sensitivity", "Pooled specificity", "Pooled precision",
      "Pooled F1", "AUC", "No answer" },
    caption = "Each class against the rest, pooled over the test predictions of all fits; AUC is "
      .. "the mean of the fits. A case without an answer counts as wrong." }
end

---@param tally foschia.Tally
---@return foschia.ReportTable
local function counts(tally)
  local markers = lists.sorted_keys(tally.markers)
  return { name = "confusion " .. tally.model,
    header = lists.join({ "True class" }, query.values(tally.classes, "name"), markers),
    caption = ("Test predictions of %s by predicted class, over %s."):format(tally.model,
      words.counted(tally.fits, "fit")),
    rows = lists.map(lists.pick(tally.classes, present(tally)), function(class)
      return lists.join({ class.name },
        lists.map(tally.classes, function(_, at) return tables.count(class.predicted[at]) end),
        lists.map(markers, function(marker) return tables.count(class.declined[marker] or 0) end))
    end) }
end

---@param classes string[]
---@param positive string?
---@return integer?
local function positive_of(classes, positive)
  return positive and lists.positions(lists.map(classes, spelling.key))[spelling.key(positive)]
end

---Of two classes only one is drawn, since its curves mirror the other's.
---@param classes string[]
---@param positive string?
---@return integer[]
local function drawn_classes(classes, positive)
  return #classes == 2 and { positive_of(classes, positive) or 2 }
    or lists.range(math.min(#classes, MOST_CURVES))
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local sheet <close> = not run.datasets[2] and run:chosen_predictions() or nil
  if not sheet then
    return
  end
  local data = run.datasets[1]
  local shown = tallies.of(sheet, data.classes, query.values(run:detailed(), "model"),
    run:patients_by_id())
  local classes = run.phrases.present(run, data)
  local drawn = lists.pick(lists.positions(data.classes),
    lists.pick(classes, drawn_classes(classes, run.record.positive)))
  local times = run.record.trials * data.split.repeats
  local limits = #drawn > 1 and #drawn < #classes
    and (" Only the first %d classes are drawn."):format(#drawn) or ""
  page:section "Errors and calibration"
  page:figure { name = "confusion",
    panels = lists.map(#data.classes <= MOST_CLASSES and shown or {}, confusion),
    caption = "Confusion matrix. A row is a true class, as shares of its test predictions"
      .. (times > 1 and ("; each case is tested %d times."):format(times) or ".")
      .. (lists.find(shown, function(one) return answers_in(one, "")[#one.classes + 1] end)
        and " Under “none” are the cases without an answer." or "") }
  local positive = positive_of(data.classes, run.record.positive) or #data.classes == 2 and 2 or nil
  if classes[2] then -- one class has no curves
    scores.draw(run, page, shown, drawn, positive, limits)
  end
  if classes[2] and positive then
    decisions(run, page, shown, positive)
  end
  page:table(by_class(shown))
  page:folded("Confusion matrices as counts",
    lists.map(shown, function(tally) return page:captioned(counts(tally)) end))
end

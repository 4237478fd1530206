-- One pass over predictions.csv, for each model's chosen solution. Counts are pooled over the fits.
-- ROC curves are not: scores of different fits are on different scales, so each fit gets its own
-- curve, and those are averaged at fixed rates of false positives.
local csv = require "foschia.base.csv"
local folder = require "foschia.report.folder"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"

local tallies = {}

tallies.ROC_STEPS, tallies.RISK_STEPS = 100, 100
local BINS = 10

---@class foschia.ClassTally
---@field name string
---@field predicted integer[] its cases by predicted class; one past the last without an answer
---@field declined table<string, integer> those without one, by the marker that stands for it
---@field sensitivities number[] summed over `curves`, at each step from 0
---@field area number summed likewise
---@field curves integer the fits that tested both this class and another
---@field bins { count: integer, score: number, right: integer }[] of its score
---Its own cases and the others, by the highest step of risk that their score reaches.
---@field own table<integer, integer>
---@field others table<integer, integer>

---@class foschia.Tally
---@field model string
---@field classes foschia.ClassTally[]
---@field markers table<string, true> those that any case has
---@field fits integer

---Adds one curve. A run of equal scores is a straight piece, so its area is Mann and Whitney's.
---@param class foschia.ClassTally
---@param own number[] the scores of its cases
---@param others number[]
local function add_curve(class, own, others)
  table.sort(own)
  table.sort(others)
  local sums, steps = class.sensitivities, tallies.ROC_STEPS
  local i, j, step, x, y = #own, #others, 0, 0, 0
  while i > 0 or j > 0 do
    local threshold = math.max(own[i] or -math.huge, others[j] or -math.huge)
    while own[i] == threshold do
      i = i - 1
    end
    while others[j] == threshold do
      j = j - 1
    end
    local next_x, next_y = (#others - j) / #others, (#own - i) / #own
    while step / steps < next_x do
      sums[step] = (sums[step] or 0) + y + (next_y - y) * (step / steps - x) / (next_x - x)
      step = step + 1
    end
    class.area = class.area + (next_x - x) * (y + next_y) / 2
    x, y = next_x, next_y
  end
  sums[steps] = (sums[steps] or 0) + 1
  class.curves = class.curves + 1
end

---@param class foschia.ClassTally
---@param index integer of the class
---@param score_of fun(row: integer): number
---@param fit { row: integer[], truth: integer[], is_covered: boolean[] }
local function add_scores(class, index, score_of, fit)
  local own, others, bins = {}, {}, class.bins
  for at, row in ipairs(fit.row) do
    local score, is_own = score_of(row), fit.truth[at] == index
    local side = is_own and own or others
    side[#side + 1] = score
    local counts = is_own and class.own or class.others
    local step = fit.is_covered[at] and math.floor(score * tallies.RISK_STEPS + 1e-9) or 0
    counts[step] = (counts[step] or 0) + 1
    if fit.is_covered[at] then
      local bin = bins[math.floor(score * BINS) + 1] or bins[score < 0 and 1 or BINS]
      bin.count, bin.score, bin.right =
        bin.count + 1, bin.score + score, bin.right + (is_own and 1 or 0)
    end
  end
  if own[1] and others[1] then
    add_curve(class, own, others)
  end
end

---@param model string
---@param classes string[]
---@return foschia.Tally
local function new_tally(model, classes)
  return { model = model, fits = 0, markers = {}, classes = lists.map(classes, function(name)
    return {
      name = name,
      predicted = lists.map(lists.range(#classes + 1), function() return 0 end),
      declined = {},
      sensitivities = {},
      own = {},
      others = {},
      area = 0,
      curves = 0,
      bins = lists.map(lists.range(BINS), function()
        return { count = 0, score = 0, right = 0 }
      end),
    }
  end) }
end

---@param sheet foschia.Sheet
---@param column table<string, integer>
---@return { model: string, row: integer[] }[] fits
local function chosen_rows(sheet, column)
  local fits, cell, model, fold, trial = {}, sheet.cell, nil, nil, nil
  for row = 1, sheet:rows() do
    if cell(sheet, row, column.solution) == "chosen" then
      local its_model, its_fold = cell(sheet, row, column.model), cell(sheet, row, column.fold)
      local its_trial = cell(sheet, row, column.trial)
      if its_model ~= model or its_fold ~= fold or its_trial ~= trial then
        model, fold, trial = its_model, its_fold, its_trial
        fits[#fits + 1] = { model = folder.key(csv.unguard(model)), row = {} }
      end
      table.insert(fits[#fits].row, row)
    end
  end
  return fits
end

---@param sheet foschia.Sheet predictions.csv of one data set
---@param classes string[]
---@param models string[]
---@return foschia.Tally[]
function tallies.of(sheet, classes, models)
  ---@type table<string, integer>
  local column = lists.positions(sheet:names())
  local cell = sheet.cell
  local position = lists.positions(lists.map(classes, folder.key))
  local index_of = setmetatable({}, { __index = function(known, text)
    known[text] = position[folder.key(csv.unguard(text))] or #classes + 1
    return known[text]
  end })
  local _, by_model = query.grouped_by(chosen_rows(sheet, column), "model")
  return lists.map(models, function(model)
    local tally, fits = new_tally(model, classes), by_model[folder.key(model)] or {}
    for _, fit in ipairs(fits) do
      local seen = { row = fit.row, truth = {}, is_covered = {} }
      for at, row in ipairs(fit.row) do
        local truth = index_of[cell(sheet, row, column.class)]
        local answer = cell(sheet, row, column.predicted)
        local predicted, class = index_of[answer], tally.classes[truth]
        if class then
          class.predicted[predicted] = class.predicted[predicted] + 1
        end
        if class and predicted > #classes then
          class.declined[answer], tally.markers[answer] = (class.declined[answer] or 0) + 1, true
        end
        seen.truth[at], seen.is_covered[at] = truth, predicted <= #classes
      end
      for index, class in ipairs(tally.classes) do
        add_scores(class, index, function(row)
          return tonumber((cell(sheet, row, column.predicted + index))) or 0
        end, seen)
      end
    end
    tally.fits = #fits
    return tally
  end)
end

return tallies

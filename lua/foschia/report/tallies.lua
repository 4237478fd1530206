-- One pass over predictions.csv, for each model's chosen solution. Counts are pooled over the fits.
local csv = require "foschia.base.csv"
local curves = require "foschia.report.curves"
local estimates = require "foschia.statistics.estimates"
local folder = require "foschia.report.folder"
local lists = require "foschia.base.lists"
local memory = require "foschia.base.memory"
local native = require "foschia.native"
local query = require "foschia.base.query"

local tallies = {}

tallies.RISK_STEPS, tallies.BINS = 100, 10

---More patients are left out in so many groups, which gives the same intervals at a bounded cost.
local MOST_GROUPS = 2000

---@class foschia.ScoreBin
---@field count integer
---@field score number summed
---@field right integer those that are of the class
---@field counts table<integer, integer> by patient
---@field rights table<integer, integer> likewise

---@class foschia.ClassTally
---@field name string
---@field predicted integer[] its cases by predicted class; one past the last without an answer
---@field declined table<string, integer> those without one, by the marker that stands for it
---@field curve foschia.Curve
---@field patients integer those with a case of the class
---@field has_patient table<integer, true>
---@field bins foschia.ScoreBin[] of its score
---Its own cases and the others, by the highest step of risk that their score reaches.
---@field own table<integer, integer>
---@field others table<integer, integer>

---@class foschia.Tally
---@field model string
---@field classes foschia.ClassTally[]
---@field markers table<string, true> those that any case has
---@field fits integer
---@field tested integer[][] the patients of each fold, as in a foschia.Design

---@param class foschia.ClassTally
---@param index integer of the class
---@param scores number[]
---@param fit table a foschia.Ranked but for its scores, with `truth`, `group` and `is_covered`
local function add_scores(class, index, scores, fit)
  memory.tidy(#scores)
  local bins = class.bins
  fit.scores, fit.is_own = scores, {}
  for at, score in ipairs(scores) do
    local is_own, group = fit.truth[at] == index, fit.group[at]
    local counts = is_own and class.own or class.others
    local step = fit.is_covered[at] and math.floor(score * tallies.RISK_STEPS + 1e-9) or 0
    counts[step], fit.is_own[at] = (counts[step] or 0) + 1, is_own
    if is_own and not class.has_patient[group] then
      class.has_patient[group], class.patients = true, class.patients + 1
    end
    if fit.is_covered[at] then
      local bin = bins[math.floor(score * #bins) + 1] or bins[score < 0 and 1 or #bins]
      local right = is_own and 1 or 0
      bin.count, bin.score, bin.right = bin.count + 1, bin.score + score, bin.right + right
      bin.counts[group] = (bin.counts[group] or 0) + 1
      bin.rights[group] = (bin.rights[group] or 0) + right
    end
  end
  class.curve:add(fit)
end

---The share of a bin that is of the class. Its interval leaves out each patient in turn, and takes
---the fitted models as they are.
---@param bin foschia.ScoreBin
---@return foschia.Estimate
function tallies.share_in(bin)
  local groups = lists.filter(lists.range(MOST_GROUPS), function(at) return bin.counts[at] end)
  local mean, influence = estimates.of_rows(
    lists.map(groups, function(group) return bin.rights[group] / bin.counts[group] end), groups,
    lists.pick(bin.counts, groups))
  local estimate, patients = estimates.by_patient(
    { values = { { mean } }, influence = { influence } }, { tested = { groups }, repeats = 1 })
  if patients == 1 then
    estimate.low, estimate.high = mean, mean
  end
  return estimates.bounded(estimate, patients, 0)
end

---@param model string
---@param classes string[]
---@param folds integer
---@return foschia.Tally
local function new_tally(model, classes, folds)
  return { model = model, markers = {}, tested = {}, classes = lists.map(classes, function(name)
    return {
      name = name,
      predicted = lists.map(lists.range(#classes + 1), function() return 0 end),
      declined = {},
      own = {},
      others = {},
      has_patient = {},
      patients = 0,
      curve = curves.new(folds),
      bins = lists.map(lists.range(tallies.BINS), function()
        return { count = 0, score = 0, right = 0, counts = {}, rights = {} }
      end),
    }
  end) }
end

---@param sheet foschia.Sheet
---@param column table<string, integer>
---@return { model: string, fold: string, row: integer[] }[] fits
local function chosen_rows(sheet, column)
  local fits, cell, model, fold, trial = {}, sheet.cell, nil, nil, nil
  for row = 1, sheet:rows() do
    if cell(sheet, row, column.solution) == "chosen" then
      local its_model, its_fold = cell(sheet, row, column.model), cell(sheet, row, column.fold)
      local its_trial = cell(sheet, row, column.trial)
      if its_model ~= model or its_fold ~= fold or its_trial ~= trial then
        model, fold, trial = its_model, its_fold, its_trial
        fits[#fits + 1] = { model = folder.key(csv.unguard(model)), fold = fold, row = {} }
      end
      table.insert(fits[#fits].row, row)
    end
  end
  return fits
end

---@param sheet foschia.Sheet predictions.csv of one data set
---@param classes string[]
---@param models string[]
---@param patients_by_id foschia.PatientsById?
---@return foschia.Tally[]
function tallies.of(sheet, classes, models, patients_by_id)
  ---@type table<string, integer>
  local column = lists.positions(sheet:names())
  local cell = sheet.cell
  local patient_on = patients_by_id and patients_by_id((sheet:texts(column.id, true)))
  local position = lists.positions(lists.map(classes, folder.key))
  local index_of = setmetatable({}, { __index = function(known, text)
    known[text] = position[folder.key(csv.unguard(text))] or #classes + 1
    return known[text]
  end })
  local _, by_model = query.grouped_by(chosen_rows(sheet, column), "model")
  return lists.map(models, function(model)
    local fits = by_model[folder.key(model)] or {}
    local folds = query.values(fits, "fold")
    local tally, fold_of = new_tally(model, classes, #folds), lists.positions(folds)
    for _, fit in ipairs(fits) do
      local seen = { fold = fold_of[fit.fold], truth = {}, is_covered = {} }
      seen.group = lists.map(fit.row, function(row)
        return (patient_on and patient_on(row) or row) % MOST_GROUPS + 1
      end)
      local tested = lists.distinct(seen.group)
      seen.place, seen.patients = lists.pick(lists.positions(tested), seen.group), #tested
      tally.tested[seen.fold] = tested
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
      seen.truth, seen.is_covered = native.pack_list(seen.truth), native.pack_list(seen.is_covered)
      seen.group, seen.place = native.pack_list(seen.group), native.pack_list(seen.place)
      for index, class in ipairs(tally.classes) do
        add_scores(class, index, lists.map(fit.row, function(row)
          return (tonumber((cell(sheet, row, column.predicted + index))) or 0) + 0.0
        end), seen)
      end
    end
    tally.fits = #fits
    return tally
  end)
end

return tallies

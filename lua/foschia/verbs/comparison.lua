-- Segmenters against true masks, and against each other. The unit is the patient. Beside `dice`,
-- as any segmentation reports it, each has one Dice pooled over all their slices, which also counts
-- false outlines, and one on the slice where their lesion is largest. Nothing is fitted, so the
-- intervals are Student's, and differences are paired.
local alignment = require "foschia.base.alignment"
local check = require "foschia.base.check"
local csv_file = require "foschia.base.csv_file"
local estimates = require "foschia.statistics.estimates"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local patients = require "foschia.outcome.patients"
local progress = require "foschia.base.progress"
local record = require "foschia.run.segmentation"
local segmentation = require "foschia.verbs.segmentation"
local spelling = require "foschia.data.spelling"

local comparison = {}

local METRICS = { "dice", "dice_pooled", "dice_largest_plane" }

---@param rows foschia.Segmented[]
---@return table<string, number[]> values of each metric, for each patient with a true lesion
local function by_patient(rows)
  local values = { dice = record.dice_by_patient(rows), dice_pooled = {}, dice_largest_plane = {} }
  rows = lists.filter(rows, function(row) return row.true_area end)
  local names = lists.map(rows, function(row)
    return row.patient or check.fail("case %s has no patient, and segmenters are compared by "
      .. "patient. Fill in the column 'patient'", row.id)
  end)
  for _, own in ipairs(patients.gather((spelling.number(names)))) do
    local largest, shared, total = rows[own[1]], 0, 0
    for _, row in ipairs(lists.pick(rows, own)) do
      local both = row.area + row.true_area
      shared, total = shared + row.dice * both, total + both
      largest = row.true_area > largest.true_area and row or largest
    end
    if largest.true_area > 0 then
      table.insert(values.dice_pooled, shared / total)
      table.insert(values.dice_largest_plane, largest.dice)
    end
  end
  return values
end

---@param data string its name
---@param names string[]
---@param values table<string, number[]>[] of each segmenter
---@return { estimates: table[], comparison: table[] }
local function findings_of(data, names, values)
  local found = { estimates = {}, comparison = {} }
  for _, metric in ipairs(values[1].dice[2] and METRICS or {}) do
    for first, name in ipairs(names) do
      local own = estimates.of_sample(values[first][metric])
      table.insert(found.estimates, { dataset = data, model = name, solution = "chosen",
        metric = metric, mean = own.mean, low = math.max(own.low, 0.0),
        high = math.min(own.high, 1.0) })
      for second = first + 1, #names do
        local gap = estimates.of_sample(lists.map(values[first][metric], function(value, patient)
          return value - values[second][metric][patient]
        end))
        table.insert(found.comparison, { first = name, second = names[second], solution = "chosen",
          metric = metric, difference = gap.mean, low = gap.low, high = gap.high, p = gap.p })
      end
    end
  end
  return found
end

---@param found { estimates: table[], comparison: table[] }
---@param count integer patients
---@return string
local function summary_of(found, count)
  if count < 2 then
    return "\nThe segmenters are not scored: that needs true masks of two patients or more.\n"
  end
  ---@param row table
  ---@return boolean
  local function is_main(row) return row.metric == "dice_pooled" end
  local scores = lists.map(lists.filter(found.estimates, is_main), function(row)
    return { "  " .. row.model, ("%.3f (%.3f to %.3f)"):format(row.mean, row.low, row.high) }
  end)
  local gaps = lists.map(lists.filter(found.comparison, is_main), function(row)
    return { ("  %s - %s"):format(row.first, row.second),
      ("%+.3f (%+.3f to %+.3f)"):format(row.difference, row.low, row.high),
      multiplicity.verdict(row, row.difference > 0 and row.first or row.second, "is higher") }
  end)
  return ("\nDice pooled over all of a patient's planes (dice_pooled), with 95%% intervals over %d "
    .. "patients:\n%s%s"):format(count, alignment.columns(scores), alignment.columns(gaps))
end

---@class foschia.SegmentersOptions
---@field data foschia.Dataset
---@field segmenters table<string, foschia.Spec>
---@field into string? a study's folder, which gains `segmentation/` and shows it in its report
---@field show string? whose masks and overlays go there; by default the first by name
---@field planned string[]? the two segmenters whose comparison was planned
---@field quiet boolean?

---@param options foschia.SegmentersOptions
---@return { estimates: table[], comparison: table[] }
function comparison.compare(options)
  options = check.options("fos.compare_segmenters", options, {
    data = check.required(check.made_by "dataset"),
    segmenters = check.required(check.table),
    into = check.text,
    show = check.text,
    planned = multiplicity.pair,
    quiet = check.boolean,
  })
  for name, segmenter in pairs(next(options.segmenters) and options.segmenters or { false }) do
    if type(name) ~= "string" or not check.made_by("segmenter").accepts(segmenter) then
      check.refuse("segmenters", "fos.compare_segmenters: segmenters must be named, as in "
        .. "segmenters = { type2 = fos.segmenter.fuzzy() }")
    end
  end
  local names = lists.sorted_keys(options.segmenters)
  local shown = check.options("fos.compare_segmenters", { show = options.show },
    { show = check.one_of(names) }).show or names[1]
  multiplicity.check_planned("fos.compare_segmenters", options.planned, names)
  local folder = options.into and options.into .. "/segmentation"
  ---@param name string
  ---@return table<string, number[]>
  local function score(name)
    local own = { data = options.data, segmenter = options.segmenters[name], quiet = true }
    return by_patient((segmentation.segment(own, name == shown and folder or nil)))
  end
  local of_shown = score(shown)
  local values = lists.map(names, function(name) -- without true masks the others have no use
    return (name == shown or not of_shown.dice[2]) and of_shown or score(name)
  end)
  local found = findings_of(options.data.name, names, values)
  multiplicity.adjust(found.comparison, options.planned)
  local summary = summary_of(found, #values[1].dice)
  for name, header in pairs(folder and found.estimates[1] and estimates.HEADERS or {}) do
    csv_file.write(("%s/%s.csv"):format(folder, name), header, found[name])
  end
  if folder then
    record.name_segmenters(folder, of_shown.dice[2] and options.segmenters
      or { [shown] = options.segmenters[shown] }, shown, options.planned)
    require("foschia.report.report").finish(options.into)
  end
  if not options.quiet then
    files.print(summary)
    if folder then
      progress.say("\nThe masks and overlays of %s are in %s", shown, folder)
    end
  end
  return found
end

return comparison

-- A study whose pipelines end in masks: it outlines every case, and scores the outlines against the
-- true masks. A segmenter that learns outlines each patient by a fit on the others.
local borrowing = require "foschia.pipeline.borrowing"
local case_rows = require "foschia.data.rows"
local copies = require "foschia.data.copies"
local estimates = require "foschia.statistics.estimates"
local hausdorff = require "foschia.outcome.masks.hausdorff"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local masks = require "foschia.data.masks"
local measurements = require "foschia.pipeline.measurements"
local multiplicity = require "foschia.statistics.multiplicity"
local native = require "foschia.native"
local outcome = require "foschia.outcome.masks"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local remarks = require "foschia.data.remarks"
local sample = require "foschia.statistics.sample"
local split = require "foschia.data.split"

local outlines = {}

---@class foschia.Outlined
---@field cases foschia.Cases
---@field data foschia.Dataset? that they were opened from
---@field truth foschia.MaskTruth
---@field rows foschia.Segmented[] of the cases that were segmented
---@field kept integer[] the position of each among the cases
---@field failures string[]

---@class foschia.Part
---@field rows integer[]
---@field pipeline foschia.Pipeline that outlines them

---The cheapest pass over the images finds their copies, which count as one patient.
---@param cases foschia.Cases
---@return integer[] groups
---@return foschia.Measurements
local function grouped(cases)
  local source = measurements.new(cases, "nothing was outlined")
  source:extract { stages = {}, images_only = true }
  local groups, note = copies.join(cases, labels.groups(cases, source:images().image_hashes),
    source:images().perceptual_hashes)
  cases.notes[#cases.notes + 1] = note
  return groups, source
end

---@param cases foschia.Cases
---@param truth foschia.MaskTruth
---@param whole foschia.Pipeline
---@param seed integer
---@param journal foschia.Journal
---@return foschia.Part[]
local function parts_of(cases, truth, whole, seed, journal)
  if not pipeline.learns_from_images(whole) then
    return { { rows = lists.range(cases.count), pipeline = whole } }
  end
  masks.to_learn_from(cases, pipeline.last(whole))
  local folds =
    split.assign(split.by_patient(), cases, outcome.strata(truth), (grouped(cases)), seed)
  return lists.map(folds.test_rows, function(rows, fold)
    return { rows = rows, pipeline = pipeline.fit_to_images(whole, cases,
      lists.others(rows, cases.count), native.derive_seed(seed, "fold", fold),
      { label = "segmenter, fold " .. fold, journal = journal }) }
  end)
end

---A borrowed segmenter's Dice is too high on the cases that it learnt from.
---@param cases foschia.Cases
---@param whole foschia.Pipeline
---@param found foschia.SegmentationResult[]
local function score_unseen(cases, whole, found)
  local function has_lesion(result) return (result.true_area or 0) > 0 end
  if pipeline.last(whole).loan and lists.find(found, has_lesion) then
    local groups, source = grouped(cases)
    local new = lists.filter(lists.pick(found, borrowing.unseen({ whole }, source, groups) or {}),
      has_lesion)
    if new[1] then
      remarks.tell(cases, ("On those of them that have a lesion, the mean Dice by case is %.3f.")
        :format(sample.mean(lists.map(new, outcome.dice))))
    end
  end
end

---@param cases foschia.Cases
---@param whole foschia.Pipeline
---@param seed integer
---@param journal foschia.Journal
---@param into foschia.MaskFiles? where each case's mask and overlay go
---@return foschia.Outlined
function outlines.run(cases, whole, seed, journal, into)
  local truth, found, failures = outcome.read(cases), {}, {}
  for _, part in ipairs(parts_of(cases, truth, whole, seed, journal)) do
    local own = #part.rows < cases.count and case_rows.subset(cases, part.rows) or cases
    local results, failed = masks.score(own, part.pipeline.stages,
      into and plain.merged(into, { names = lists.pick(into.names, part.rows) }))
    for position, row in ipairs(part.rows) do
      found[row] = results[position]
    end
    failures = lists.join(failures, failed)
  end
  if not failures[1] then
    score_unseen(cases, whole, found)
  end
  local rows, kept = {}, {}
  for row, result in ipairs(found) do
    kept[#kept + 1] = result.area and row
    rows[#rows + 1] = result.area and {
      id = cases.ids[row],
      patient = cases.patients and cases.patients[row] ~= "" and cases.patients[row] or nil,
      area = result.area,
      true_area = result.true_area,
      dice = outcome.dice(result),
      hd95 = outcome.hd95(result),
      hd95_unit = outcome.hd95_unit(result),
      mask = into and "masks/" .. into.names[row] .. result.extension,
      overlay = into and "overlays/" .. into.names[row] .. ".png",
    }
  end
  return { cases = cases, truth = truth, rows = rows, kept = kept, failures = failures }
end

---@param done foschia.Outlined
---@return string[] header of segmentation.csv
function outlines.header(done)
  local is_renamed = lists.find(done.rows, function(row)
    return row.overlay ~= ("overlays/%s.png"):format(row.id)
  end)
  return lists.join({ "id", "patient" }, outcome.columns(done.truth),
    is_renamed and { "mask", "overlay" })
end

---Nothing is fitted to these patients' masks, so the interval is Student's.
---@param done foschia.Outlined
---@param model string
---@param metric string
---@return table? row of estimates.csv; with an interval if the patients are known and several
function outlines.estimate(done, model, metric)
  local all, are_patients = outcome.by_patient(done.rows)
  local values, least, most = all[metric], outcome.range()
  local interval = are_patients and values[2] and estimates.of_sample(values) or nil
  return values[1] and { dataset = done.cases.name, model = model, solution = "chosen",
    metric = metric, mean = sample.mean(values), patients = #values,
    low = interval and math.max(interval.low, least),
    high = interval and math.min(interval.high, most) }
end

---Every metric of each segmenter, and their paired differences. It needs two patients.
---@param names string[]
---@param all foschia.Outlined[] of each
---@param planned string[]?
---@return { estimates: table[], comparison: table[] }
function outlines.compare(names, all, planned)
  local found = { estimates = {}, comparison = {} }
  local values = lists.map(all, function(done) return (outcome.by_patient(done.rows)) end)
  if not values[1].dice[2] then
    return found
  end
  for _, metric in ipairs(lists.join({ outcome.main }, outcome.metrics())) do
    for first, name in ipairs(names) do
      table.insert(found.estimates, outlines.estimate(all[first], name, metric))
      for second = first + 1, #names do
        local gap = estimates.of_sample(lists.map(values[first][metric], function(value, patient)
          return value - values[second][metric][patient]
        end))
        table.insert(found.comparison, { first = name, second = names[second], solution = "chosen",
          metric = metric, difference = gap.mean, low = gap.low, high = gap.high, p = gap.p })
      end
    end
  end
  local rows = lists.map(all, function(done) return done.rows end)
  for at, name in ipairs(names) do
    found.estimates =
      lists.join(found.estimates, hausdorff.estimates(all[at].cases.name, name, rows[at]))
  end
  found.comparison = lists.join(found.comparison, hausdorff.differences(names, rows))
  multiplicity.adjust(found.comparison, planned)
  return found
end

return outlines

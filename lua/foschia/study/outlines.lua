-- A study whose pipelines end in masks: it outlines every case, and scores the outlines against the
-- true masks. A segmenter that learns outlines each patient by a fit on the others.
local borrowing = require "foschia.pipeline.borrowing"
local case_rows = require "foschia.data.rows"
local check = require "foschia.base.check"
local copies = require "foschia.data.copies"
local dataset = require "foschia.data.dataset"
local estimates = require "foschia.statistics.estimates"
local hausdorff = require "foschia.outcome.masks.hausdorff"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local masks = require "foschia.data.masks"
local measurements = require "foschia.pipeline.measurements"
local model_file = require "foschia.pipeline.model_file"
local multiplicity = require "foschia.statistics.multiplicity"
local native = require "foschia.native"
local outcome = require "foschia.outcome.masks"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local remarks = require "foschia.data.remarks"
local sample = require "foschia.statistics.sample"
local seen = require "foschia.pipeline.seen"
local seen_file = require "foschia.pipeline.seen_file"
local segmenters = require "foschia.pipeline.segmenters"
local split = require "foschia.data.split"
local teaching = require "foschia.study.teaching"

local outlines = {}

---@class foschia.Outlined
---@field cases foschia.Cases
---@field data foschia.Dataset? that they were opened from
---@field truth foschia.MaskTruth
---@field rows foschia.Segmented[] of the cases that were segmented
---@field kept integer[] the position of each among the cases
---@field failures string[]
---@field folds foschia.Folds? of a segmenter that learnt
---@field fitted foschia.Pipeline? on all rows

---@class foschia.Part
---@field rows integer[]
---@field pipeline foschia.Pipeline that outlines them
---@field is_taught boolean? it learnt from these rows, so their outlines are not scored

---@class foschia.OutlinePlan
---@field pipeline foschia.Pipeline
---@field seed integer
---@field final boolean? a segmenter that learns is fitted on all rows too, to be kept
---@field folds foschia.Folds? if it learns
---@field source foschia.Measurements? likewise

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

---Draws the folds of a segmenter that learns.
---@param cases foschia.Cases
---@param whole foschia.Pipeline
---@param given { seed: integer?, split: foschia.Split?, final: boolean? }
---@return foschia.OutlinePlan
function outlines.plan(cases, whole, given)
  local plan = { pipeline = whole, seed = given.seed or 1, final = given.final }
  if not pipeline.learns_from_images(whole) then
    if given.split then
      check.refuse("split", "folds have no effect, since nothing is learnt; remove them")
    end
    return plan
  elseif given.split and (given.split.repeats or 1) > 1 then
    check.refuse("split", "each case gets one outline, so the folds cannot be repeated")
  end
  masks.to_learn_from(cases, pipeline.last(whole))
  local groups, source = grouped(cases)
  plan.source, plan.folds = source,
    split.assign(given.split, cases, outcome.strata(outcome.read(cases)), groups, plan.seed)
  return plan
end

---Rows that no fold holds out are outlined by the fit on all rows.
---@param cases foschia.Cases
---@param plan foschia.OutlinePlan
---@param journal foschia.Journal
---@return foschia.Part[]
---@return foschia.Pipeline? fitted on all rows
local function parts_of(cases, plan, journal)
  local all, folds = lists.range(cases.count), plan.folds
  if not folds then
    return { { rows = all, pipeline = plan.pipeline } }
  end
  local untested = lists.others(lists.join(table.unpack(folds.test_rows)), cases.count)
  local fit = teaching.fitter(cases, folds, plan.final or untested[1] ~= nil, journal)
  local parts = lists.map(folds.test_rows, function(rows, fold)
    return { rows = rows,
      pipeline = fit(plan.pipeline, fold, native.derive_seed(plan.seed, "fold", fold)) }
  end)
  local fitted = (plan.final or untested[1])
    and fit(plan.pipeline, 0, native.derive_seed(plan.seed, "fold", 0)) or nil
  parts[#parts + 1] = untested[1] and { rows = untested, pipeline = fitted, is_taught = true }
  return parts, fitted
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
---@param plan foschia.OutlinePlan
---@param journal foschia.Journal
---@param into foschia.MaskFiles? where each case's mask and overlay go
---@return foschia.Outlined
function outlines.run(cases, plan, journal, into)
  local truth, found, failures = outcome.read(cases), {}, {}
  local parts, fitted = parts_of(cases, plan, journal)
  for _, part in ipairs(parts) do
    local own = #part.rows < cases.count and case_rows.subset(cases, part.rows) or cases
    local results, failed = masks.score(own, part.pipeline.stages,
      into and plain.merged(into, { names = lists.pick(into.names, part.rows) }))
    for position, row in ipairs(part.rows) do
      found[row] = part.is_taught and plain.without(results[position], "true_area", "hd95")
        or results[position]
    end
    failures = lists.join(failures, failed)
  end
  if not failures[1] then
    score_unseen(cases, plan.pipeline, found)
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
  return { cases = cases, truth = truth, rows = rows, kept = kept, failures = failures,
    folds = plan.folds, fitted = fitted }
end

---The files of the fit on all rows, as a model that later runs can borrow.
---@param done foschia.Outlined
---@param plan foschia.OutlinePlan
---@param path string of the model
---@return table<string, string> contents by path
function outlines.model_files(done, plan, path)
  local stages = lists.map(done.fitted.stages, function(spec) return { spec = spec } end)
  local text = model_file.encode(model_file.document(pipeline.assemble(stages, {}), 1,
    { truth = done.truth, synthetic = done.cases.from.cohort ~= nil,
      reading = dataset.reading(done.cases) }))
  local marks, taught = seen.marks(plan.source),
    masks.to_learn_from(done.cases, pipeline.last(plan.pipeline))
  local record = seen.add_marks({ salt = native.hash(text) }, seen.marks_of(marks, taught))
  return plain.merged(segmenters.files(pipeline.last(done.fitted), path),
    { [path] = text, [seen_file.path(path)] = seen_file.encode(text, record) })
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

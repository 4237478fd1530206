-- A cross-validated metric, or a difference in one, with a 95% interval whose unit is the patient.
--
-- The estimate is the mean over k folds and their trials. Its variance has three parts:
--   * who was tested: a jackknife that leaves out one patient at a time, from every fit at once, so
--     that more slices, trials or repeats never pass for more patients;
--   * who was trained on: the folds' training rows overlap, so their errors are not independent.
--     Nadeau and Bengio's correction puts this at k / (k - 1) times the first part;
--   * how the searches fell: the spread between the trials of a fold, over the number of fits. With
--     one trial, the spread between folds measures this and the first part together.
-- A single hold-out has no overlap to correct for, and its interval is about its own training rows.
-- The degrees of freedom are Welch and Satterthwaite's.
local distributions = require "foschia.statistics.distributions"
local lists = require "foschia.base.lists"
local memory = require "foschia.base.memory"
local native = require "foschia.native"
local sample = require "foschia.statistics.sample"

local estimates = {}

---The columns of estimates.csv and comparison.csv, for studies and segmenters alike.
estimates.HEADERS = {
  estimates = { "dataset", "model", "solution", "metric", "mean", "low", "high" },
  comparison = { "first", "second", "solution", "metric", "difference", "low", "high", "p" },
}

---One metric of one model, fold by fold.
---@class foschia.Evidence
---@field values number[][] of each fold, for each trial
---@field influence number[][] of each fold, for each patient: summed over the trials

---@class foschia.Estimate
---@field mean number
---@field low number
---@field high number
---@field p number that the mean is 0

---@param folds integer? so many, of which some may never get a value
---@return foschia.Evidence
function estimates.evidence(folds)
  local evidence = { values = {}, influence = {} }
  for fold = 1, folds or 0 do
    evidence.values[fold], evidence.influence[fold] = {}, {}
  end
  return evidence
end

---The mean of a value of each row, and how it changes without each patient.
---@param values number[]
---@param group integer[]
---@param weights number[]? of each row; 1 by default
---@return number mean NaN if no row has weight
---@return number[] influence in the patients' order of first appearance
function estimates.of_rows(values, group, weights)
  memory.tidy(#group)
  local total, count, sums, counts = 0, 0, {}, {}
  for row, patient in ipairs(group) do
    local weight = weights and weights[row] or 1
    total, count = total + weight * values[row], count + weight
    sums[patient] = (sums[patient] or 0) + weight * values[row]
    counts[patient] = (counts[patient] or 0) + weight
  end
  local mean = total / count
  return mean, native.pack_list(lists.map(lists.distinct(group), function(patient)
    local others = count - counts[patient]
    return others > 0 and (total - sums[patient]) / others - mean or 0.0
  end))
end

---@param evidence foschia.Evidence
---@param fold integer
---@param value number
---@param influence number[]
function estimates.add(evidence, fold, value, influence)
  evidence.values[fold] = evidence.values[fold] or {}
  table.insert(evidence.values[fold], value)
  evidence.influence[fold] = native.add_influence(evidence.influence[fold] or {}, influence, 1)
end

---A test score with what an interval needs.
---@class foschia.Measure
---@field solution string
---@field metric string
---@field value number
---@field influence number[]

---@param marked { measures: foschia.Measure[] } gains one
---@param solution string
---@param metric string
---@param value number
---@param influence number[]
function estimates.add_measure(marked, solution, metric, value, influence)
  table.insert(marked.measures,
    { solution = solution, metric = metric, value = value, influence = influence })
end

---@param first foschia.Evidence
---@param second foschia.Evidence
---@return foschia.Evidence
function estimates.difference(first, second)
  return {
    values = lists.map(first.values, function(of_fold, fold)
      return lists.map(of_fold, function(value, at) return value - second.values[fold][at] end)
    end),
    influence = lists.map(first.influence, function(of_fold, fold)
      return native.add_influence(of_fold, second.influence[fold], -1)
    end),
  }
end

---@param mean number
---@param variance number of the mean
---@param freedom number
---@return foschia.Estimate
function estimates.student(mean, variance, freedom)
  if variance ~= variance then
    return { mean = mean, low = variance, high = variance, p = variance }
  elseif variance < 1e-30 then
    return { mean = mean, low = mean, high = mean, p = math.abs(mean) < 1e-15 and 1.0 or 0.0 }
  end
  local standard_error = math.sqrt(variance)
  local reach = distributions.t_critical(0.05, freedom) * standard_error
  local p = distributions.t_two_sided(mean / standard_error, freedom)
  return { mean = mean, low = mean - reach, high = mean + reach, p = p }
end

---For independent values, such as one for each data set.
---@param values number[]
---@return foschia.Estimate
function estimates.of_sample(values)
  local mean, variance, count = sample.moments(values)
  return estimates.student(mean, variance / count, count - 1)
end

---@class foschia.Design
---@field tested integer[][] of each fold, the patients in the order of its influence
---@field repeats integer

---@param folds { test_rows: integer[][], repeats: integer }
---@param group integer[] each row's patient
---@return foschia.Design
function estimates.design(folds, group)
  local tested = lists.map(folds.test_rows, function(rows)
    return native.pack_list(lists.distinct(native.pack_list(group, rows)))
  end)
  return { tested = tested, repeats = folds.repeats }
end

---@param evidence foschia.Evidence
---@param design foschia.Design
---@return foschia.Estimate
---@return integer patients in the folds where the metric is defined
function estimates.by_patient(evidence, design)
  local trials, means, spreads, changes, counted = 0, {}, {}, {}, {}
  local every_fold_varies = true
  for fold, values in ipairs(evidence.values) do
    trials = math.max(trials, #values)
    means[fold], spreads[fold] = sample.moments(values)
    local is_defined = means[fold] == means[fold]
    counted[fold] = is_defined and design.tested[fold] or {}
    changes[fold] = is_defined and evidence.influence[fold] or {}
    -- The jackknife is blind in a fold of one patient, which is empty without them.
    every_fold_varies = every_fold_varies and #counted[fold] ~= 1
  end
  local mean, between_folds, folds = sample.moments(means)
  local of_changes, patients = native.influence_variance(changes, counted)
  local of_patients = of_changes * (patients - 1) ^ 2 / patients / (folds * trials) ^ 2
  local k = #design.tested / design.repeats
  local overlap = k / (k - 1)

  local of_fits, fit_freedom = sample.mean(spreads) / (folds * trials), folds * (trials - 1)
  if k == 1 then
    of_fits, fit_freedom = trials > 1 and of_fits or 0, math.max(fit_freedom, 1)
  elseif not every_fold_varies then
    of_patients, of_fits, fit_freedom = 0, (1 + overlap) * between_folds / k, k - 1
  elseif trials == 1 then
    of_patients = of_patients * (1 + overlap - 1 / design.repeats)
    of_fits, fit_freedom = between_folds / folds, folds - 1
  else
    of_patients = of_patients * (1 + overlap)
  end
  local variance = of_patients + of_fits
  local freedom = variance ^ 2 / (of_patients ^ 2 / (patients - 1) + of_fits ^ 2 / fit_freedom)
  return estimates.student(mean, variance, freedom), patients
end

---Keeps one model's interval within its metric's range, and from closing on a perfect score: n
---patients cannot rule out that a share of 1 - 0.025^(1/n) of others would go the other way.
---@param estimate foschia.Estimate
---@param patients integer
---@param least number the metric's
---@param most number?
---@return foschia.Estimate
function estimates.bounded(estimate, patients, least, most)
  most = most or 1.0
  local mean, unseen = estimate.mean, 1 - 0.025 ^ (1 / patients)
  if least > -math.huge then
    estimate.low = math.max(math.min(estimate.low, mean - unseen * (mean - least)), least)
  end
  if most < math.huge then
    estimate.high = math.min(math.max(estimate.high, mean + unseen * (most - mean)), most)
  end
  return estimate
end

return estimates

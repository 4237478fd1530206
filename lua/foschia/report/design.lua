-- A study's design in phrases, from run.json.
local lists = require "foschia.base.lists"
local words = require "foschia.base.words"

local design = {}

---@param data table an entry of `datasets`
---@return string
function design.cases(data)
  return words.counted(data.rows, "case")
    .. (data.patient_count and " of " .. words.counted(data.patient_count, "patient")
      or data.patients == "unknown" and " (patients unknown)" or "")
end

---@param data table
---@return boolean
function design.has_images(data)
  return data.has_images
end

---What stays whole in a fold, and counts once in an interval.
---@param data table
---@return string plural
function design.units(data)
  return data.patients == "known" and "patients"
    or data.lookalikes and "groups of look-alike images" or "cases"
end

---@param run foschia.RunFolder on one data set
---@return string aside for a caption
function design.intervals(run)
  local unit = run.datasets[1].patients == "known" and "patient" or "case"
  return ("(95%% intervals by %s)"):format(unit)
end

---@param data table
---@return boolean
function design.is_hold_out(data)
  return #data.split.folds == 1
end

---@param data table
---@return string phrase that follows "tested"
function design.split(data)
  local split, repeats = data.split, data.split.repeats
  if split.method == "external" then
    return "with a model that was fitted on other data"
  elseif design.is_hold_out(data) then
    return ("on the data's own hold-out, '%s'"):format(split.folds[1])
  end
  return ("by %d-fold cross-validation %s%s"):format(#split.folds // repeats,
    split.method == "given" and "on the data's own folds"
      or split.method == "by_site" and "that leaves out whole sites"
      or data.patients == "known" and "on stratified folds that keep each patient whole"
      or design.has_images(data) and "on stratified folds that keep look-alike images together"
      or "on stratified folds of rows",
    repeats > 1 and (", drawn %d times"):format(repeats) or "")
end

---Where each patient has one case, they would only repeat the others.
---@param run foschia.RunFolder
---@return boolean
function design.has_patient_results(run)
  local data = run.datasets[1]
  return not run.datasets[2] and run:rows "patient_estimates"[1] ~= nil
    and data.patient_count ~= data.rows
end

---@param run foschia.RunFolder
---@return string[] sentence on those who get no prediction of their own, if there are any
function design.mixed_patients(run)
  return { run.phrases.unscored_patients(run) }
end

---Whether a learner counted the rows of some classes for more than others'.
---@param run foschia.RunFolder
---@param learner foschia.Spec
---@return boolean? is_weighted nothing if that was decided on rows that this run does not hold
function design.weighs_classes(run, learner)
  local weights = learner.params.class_weights or "equal"
  if weights ~= "auto" then
    return weights ~= "equal"
  elseif run.record.verb == "evaluate" then
    return nil
  end
  return run.phrases.with_rare_class(run)[1] ~= nil
end

---@param run foschia.RunFolder with differences
---@return string sentence on how their p values allow for their number
function design.multiplicity(run)
  local planned = lists.filter(run:differences "comparison", function(row)
    return row.is_planned
  end)[1]
  if not run:models()[3] then
    return "There is one pair of models, so its p values need no adjustment."
  elseif planned then
    return ("The comparison of %s with %s was planned, and stands alone; the other pairs' p values "
      .. "are adjusted for their number by Holm's method."):format(planned.first, planned.second)
  end
  return "The p values are adjusted for the number of pairs by Holm's method."
end

---@param record table
---@return string clause empty for one trial
function design.trials(record)
  return record.trials > 1 and (", with %d trials each"):format(record.trials) or ""
end

return design

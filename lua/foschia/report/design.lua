-- A study's design in phrases, from run.json.
local lists = require "foschia.base.lists"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local query = require "foschia.base.query"
local words = require "foschia.base.words"

local design = {}

---@param data table an entry of `datasets`
---@return string
function design.cases(data)
  local cases = words.counted(data.rows, "case")
  if data.patient_count then
    return cases .. " of " .. words.counted(data.patient_count, "patient")
  end
  return cases .. (data.patients == "unknown" and " (patients unknown)" or "")
end

---What stays whole in a fold, and counts once in an interval.
---@param data table
---@return string plural
function design.units(data)
  if data.patients == "known" then
    return "patients"
  end
  return data.lookalikes and "groups of look-alike images" or "cases"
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

---@param run foschia.RunFolder
---@return string phrase that follows "computed"
function design.rows_scored(run)
  return run.record.verb == "evaluate" and "on all the test cases"
    or "on the test rows of each fit, and averaged"
end

---With folds=none a study has only its fits on all rows, and no score of its own.
---@param run foschia.RunFolder
---@return boolean
function design.is_untested(run)
  return (run.datasets[1].split or {}).method == "none"
end

---@param run foschia.RunFolder
---@return foschia.RunFolder? scored itself, or without folds its test on another cohort, if any
function design.scored(run)
  if design.is_untested(run) then
    return run.test
  end
  return run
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
  local folds = "on stratified folds of rows"
  if split.method == "given" then
    folds = "on the data's own folds"
  elseif split.method == "by_site" then
    folds = "that leaves out whole sites"
  elseif data.patients == "known" then
    folds = "on stratified folds that keep each patient whole"
  elseif data.has_images then
    folds = "on stratified folds that keep look-alike images together"
  end
  return ("by %d-fold cross-validation %s%s"):format(#split.folds // repeats, folds,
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

---What the run recorded of a plugin. An earlier release recorded less, and there the rest is the
---installed one's.
---@param run foschia.RunFolder
---@param spec foschia.Spec
---@return { summary: string?, methods: string?, roles: table<foschia.Role, string> }
function design.plugin(run, spec)
  return plain.merged({ roles = {} }, plugins.find(spec.kind, spec.plugin) or {},
    (run.record.plugins or {})[spec.kind .. "." .. spec.plugin] or {})
end

---@param run foschia.RunFolder
---@param spec foschia.Spec
---@param role foschia.Role
---@return any value of its parameter with that role
function design.value_of(run, spec, role)
  return (spec.params or {})[design.plugin(run, spec).roles[role]]
end

---Whether a learner counted the rows of some classes for more than others'.
---@param run foschia.RunFolder
---@param learner foschia.Spec
---@return boolean? is_weighted nothing if that was decided on rows that this run does not hold
function design.weighs_classes(run, learner)
  local weights = learner.params.class_weights or "equal"
  if not run.phrases.with_rare_class then -- the outcome has no classes
    return false
  elseif weights ~= "auto" then
    return weights ~= "equal"
  elseif run.record.verb == "evaluate" then
    return nil
  end
  return run.phrases.with_rare_class(run)[1] ~= nil
end

---@param run foschia.RunFolder with differences
---@return string sentence on how their p values allow for their number
function design.multiplicity(run)
  local planned = query.where(run:differences "comparison", "is_planned", true)[1]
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

---@param run foschia.RunFolder
---@return string? sentence on the patients who get no prediction of their own, if there are any
function design.unscored_patients(run)
  local count = run:mixed_patients()
  return count > 0 and ("That leaves out %d of %s, whose cases differ in %s."):format(count,
    lists.counted(run.datasets[1].patient_count, "patient"), run.phrases.truth) or nil
end

return design

-- Completes each fit's model file with what its task cannot know: the hashes of its patients and
-- images, and for a fit on all rows the calibration that the study's folds give.
local conformal = require "foschia.statistics.conformal"
local lists = require "foschia.lists"
local model_file = require "foschia.model_file"
local patients = require "foschia.patients"
local roles = require "foschia.data.roles"
local seen = require "foschia.seen"

---Returns the function that gives the marks of a fold's training cases.
---@param on foschia.Prepared
---@return fun(fold: integer): foschia.Marks
local function training_marks(on)
  local all, last_fold, last = seen.marks(on.cases, on.intake:image_hashes()), -1, {}
  return function(fold)
    if fold ~= last_fold then -- a fold's trials come one after another
      local rows = lists.others(on.folds.test_rows[fold] or {}, on.cases.count)
      last_fold, last = fold, { patients = lists.distinct(lists.pick(all.patients, rows)),
        images = all.images and lists.pick(all.images, rows) }
    end
    return last
  end
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return fun(fit: foschia.Fit): string the model's text. Fits on all rows must come last.
return function(plan, prepared)
  local marks = lists.map(prepared, training_marks)
  local held_out = lists.map(plan.entrants, function()
    return { cases = conformal.held_out(), patients = conformal.held_out() }
  end)
  return function(fit)
    local task, outcome = fit.task, fit.outcome
    local on, own = prepared[task.dataset], held_out[task.entrant]
    if task.fold > 0 and plan.final and on.folds.leaks == 0 then
      local rows = on.folds.test_rows[task.fold]
      own.cases:add(outcome.cases.conformity, lists.pick(on.group, rows))
      own.patients:add(outcome.patients.conformity,
        lists.pick(on.group, (select(2, patients.to_score(on, rows)))))
    elseif task.fold == 0 and not outcome.calibration then
      local cases = own.cases:calibrate()
      outcome.calibration = cases and { cases = cases, patients = own.patients:calibrate() }
    end
    return model_file.with(outcome.model, {
      calibration = outcome.calibration,
      coverage = plan.coverage,
      roles = roles.of(plan.datasets[task.dataset]),
      seen = seen.add_marks(outcome.seen, marks[task.dataset](task.fold)),
    })
  end
end

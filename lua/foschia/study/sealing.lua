-- Completes each fit's model file with what its task cannot know: the hashes of its training cases,
-- and for a fit on all rows the calibration that the study's folds give.
local conformal = require "foschia.statistics.conformal"
local lists = require "foschia.lists"
local model_file = require "foschia.model_file"
local native = require "foschia.native"
local patients = require "foschia.patients"
local seen = require "foschia.seen"

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param tables foschia.Table[]
---@return fun(fit: foschia.Fit): string the model's text. Fits on all rows must come last.
return function(plan, prepared, tables)
  local marks = lists.map(prepared, function(one)
    return seen.marks(one.cases, one.intake:image_hashes())
  end)
  local held_out = lists.map(plan.entrants, function()
    return { cases = conformal.held_out(), patients = conformal.held_out() }
  end)
  return function(fit)
    local task, outcome = fit.task, fit.outcome
    local on, own = prepared[task.dataset], held_out[task.entrant]
    local test_rows = on.folds.test_rows[task.fold] or {}
    if task.fold > 0 and plan.final and on.folds.leaks == 0 then
      own.cases:add(outcome.cases.conformity, lists.pick(on.group, test_rows))
      own.patients:add(outcome.patients.conformity,
        lists.pick(on.group, (select(2, patients.to_score(on, test_rows)))))
    elseif task.fold == 0 and not outcome.calibration and on.folds.leaks == 0 then
      outcome.calibration = { cases = own.cases:calibrate(), patients = own.patients:calibrate() }
    end
    -- A salt from the model's own text differs between models, and keeps a run repeatable.
    return model_file.with(outcome.model, {
      calibration = outcome.calibration,
      coverage = plan.coverage,
      seen = seen.of(native.hash(outcome.model), marks[task.dataset],
        lists.others(test_rows, on.cases.count), tables[task.tables[outcome.choice]],
        outcome.inputs),
    })
  end
end

-- Completes each fit with what its task cannot know: for a fit on all rows the calibration that the
-- study's folds give, and beside every model the record of its patients and images.
local conformal = require "foschia.statistics.conformal"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local patients = require "foschia.outcome.patients"
local roles = require "foschia.data.roles"
local seen = require "foschia.pipeline.seen"
local seen_file = require "foschia.pipeline.seen_file"

---Returns the function that writes the record beside a model of one data set.
---@param on foschia.Prepared
---@return fun(fit: foschia.Fit, text: string)
local function recorder(on)
  local all, last_fold, last, shared_file = seen.marks(on.measurements), -1, {}, nil
  return function(fit, text)
    local task, shared = fit.task, nil
    local held_out = on.folds.test_rows[task.fold]
    if task.fold ~= last_fold then -- a fold's trials come one after another
      local rows = lists.others(held_out or {}, on.cases.count)
      last_fold, last = task.fold, { patients = lists.distinct(lists.pick(all.patients, rows)),
        images = all.images and lists.pick(all.images, rows),
        perceptual = not held_out and all.perceptual or nil }
    end
    if held_out and all.perceptual then
      shared_file = shared_file
        or seen_file.write_shared(files.folder_of(task.path), all.perceptual)
      shared = { file = shared_file, held_out = held_out }
    end
    seen_file.write(task.path, text, seen.add_marks(fit.outcome.seen, last), shared)
  end
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return fun(fit: foschia.Fit): string the model's text. Fits on all rows must come last.
return function(plan, prepared)
  local recorders = lists.map(prepared, recorder)
  local held_out = lists.map(plan.arms, function()
    return { cases = conformal.held_out(), patients = conformal.held_out() }
  end)
  return function(fit)
    local task, outcome = fit.task, fit.outcome
    local on, own = prepared[task.dataset], held_out[task.arm]
    if task.fold > 0 and plan.final and on.folds.leaks == 0 then
      local rows = on.folds.test_rows[task.fold]
      own.cases:add(outcome.cases.conformity, lists.pick(on.group, rows))
      own.patients:add(outcome.patients.conformity,
        lists.pick(on.group, (select(2, patients.to_score(on, rows)))))
    elseif task.fold == 0 and not outcome.calibration then
      local cases = own.cases:calibrate()
      outcome.calibration = cases and { cases = cases, patients = own.patients:calibrate() }
    end
    local fields = { calibration = outcome.calibration, coverage = plan.coverage,
      roles = roles.of(plan.datasets[task.dataset]) }
    local text = next(fields) and model_file.with(outcome.model, fields) or outcome.model
    recorders[task.dataset](fit, text)
    return text
  end
end

-- Completes each fit's model with what its task cannot know, and hands it to the recorder: for a
-- fit on all rows the calibration that the study's folds give, and beside every model the record of
-- its patients and images.
local files = require "foschia.base.files"
local kinds = require "foschia.pipeline.kinds"
local lfs = require "lfs"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local outcomes = require "foschia.outcome.outcomes"
local query = require "foschia.base.query"
local seen = require "foschia.pipeline.seen"
local seen_file = require "foschia.pipeline.seen_file"

local models = {}

---@param dataset string? in a study of several
---@param model string
---@param fold string
---@param trial integer
---@return string
function models.fold_file(dataset, model, fold, trial)
  return ("models/%s%s.fold-%s.trial-%d.json"):format(
    dataset and files.safe_name(dataset) .. "." or "", files.safe_name(model),
    files.safe_name(fold), trial)
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param task foschia.Task
---@return string
function models.file_name(plan, prepared, task)
  local on, model = prepared[task.dataset], plan.arms[task.arm].name
  if task.fold == 0 then
    return plan.verb == "fit" and "model.json" or ("models/%s.json"):format(files.safe_name(model))
  end
  return models.fold_file(prepared[2] and on.cases.name, model, on.folds.names[task.fold],
    task.trial)
end

---Returns the function that records the training cases of a model of one data set.
---@param on foschia.Prepared
---@param recorder foschia.Recorder
---@return fun(fit: foschia.Fit, text: string): foschia.Seen
local function seen_keeper(on, recorder)
  local all, last_fold, last, shared_file = seen.marks(on.measurements), -1, {}, nil
  return function(fit, text)
    local task, shared = fit.task, nil
    local held_out = on.folds.test_rows[task.fold]
    if task.fold ~= last_fold then -- a fold's trials come one after another
      last_fold = task.fold
      last = held_out and seen.marks_of(all, lists.others(held_out, on.cases.count)) or all
      last.perceptual = not held_out and all.perceptual or nil
    end
    if held_out and all.perceptual then
      if not shared_file then
        local name, content = seen_file.encode_shared(all.perceptual)
        recorder:write("models/" .. name, content)
        shared_file = name
      end
      shared = { file = shared_file, held_out = lists.join(held_out) }
    end
    local record = seen.add_marks(fit.result.seen, last)
    recorder:write(seen_file.path(task.file), seen_file.encode(text, record, shared))
    return record
  end
end

---@param plan foschia.Plan
---@param fit foschia.Fit
---@return foschia.Spec[] stages with what those that take images have learnt
local function stages_of(plan, fit)
  local task, choice = fit.task, fit.result.choice
  return task.learnt[choice] or plan.arms[task.arm].candidates[choice].pipeline.stages
end

---A model cannot predict without its segmenter's weights, so they count in its size.
---@param plan foschia.Plan
---@param fit foschia.Fit
local function count_arrays(plan, fit)
  for _, arrays in ipairs(query.values(stages_of(plan, fit), "arrays")) do
    for _, solution in ipairs(fit.result.solutions or {}) do
      solution.bytes = solution.bytes + lfs.attributes(arrays.path, "size")
    end
  end
end

---Writes what the stages that take images keep beside a model.
---@param plan foschia.Plan
---@param fit foschia.Fit
---@param recorder foschia.Recorder
---@return boolean has_files
local function write_beside(plan, fit, recorder)
  local task = fit.task
  local having =
    lists.filter(stages_of(plan, fit), function(spec) return spec.arrays or spec.loan end)
  for _, spec in ipairs((task.fold == 0 or plan.keep_weights) and having or {}) do
    for name, bytes in pairs(kinds[spec.kind].files(spec, task.file)) do
      recorder:keep(name, bytes)
    end
  end
  return having[1] ~= nil
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param recorder foschia.Recorder
---@return fun(fit: foschia.Fit) keep the fits on all rows must come last, and gain their `model`
function models.keeper(plan, prepared, recorder)
  local keep_seen = lists.map(prepared, function(on) return seen_keeper(on, recorder) end)
  local calibrators = lists.map(plan.final and plan.arms or {}, function()
    return outcomes.of(plan).calibrator(prepared[1])
  end)
  return function(fit)
    local task, result = fit.task, fit.result
    local on, calibrator, text = prepared[task.dataset], calibrators[task.arm], result.text
    if result.document then
      result.calibration = result.calibration or calibrator.finish()
      result.document.calibration = result.calibration
      text = model_file.encode(result.document)
    elseif calibrator and result.cases and on.folds.leaks == 0 then
      calibrator.add(on.folds.test_rows[task.fold], result.cases, result.patients)
    end
    ---@cast text -nil
    recorder:write(task.file, text)
    local record = keep_seen[task.dataset](fit, text)
    if on.has_images then
      count_arrays(plan, fit)
    end
    local has_files = on.has_images and write_beside(plan, fit, recorder) or task.arrays
    if task.fold == 0 then
      fit.model = { kind = "model", front = result.members, text = text,
        seen = record, holder = has_files and recorder,
        path = has_files and recorder:place(task.file) or task.file --[[@as string]] }
    end
    result.text, result.document, result.seen = nil, nil, nil
  end
end

return models

-- Each model's test scores: by case, by patient, on other splits and on an external set.
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local lists = require "foschia.lists"
local tables = require "foschia.report.tables"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.report.words"

local CHOSEN = { solution = "chosen" }
local DRAWN = { "test_accuracy", "balanced_accuracy", "auc" }

---@param row table
---@return boolean
local function is_of_sets(row)
  return row.metric:find "^set_" ~= nil
end

---@param row table
---@return boolean
local function is_plain(row)
  return not (is_of_sets(row) or row.metric:find "_noise_")
end

---@param run foschia.RunFolder
---@param name string
---@return table[]
local function plain_rows(run, name)
  return lists.filter(run:rows(name, CHOSEN), is_plain)
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_sets(run, page)
  for _, unit in ipairs { { "estimates", "case" }, { "patient_estimates", "patient" } } do
    estimates.table(page, "prediction sets by " .. unit[2], ("Prediction sets of each held-out %s, "
      .. "at %s coverage asked, with 95%% intervals. A set covers if it holds the true class. With "
      .. "several classes in it, the model declines to choose."):format(unit[2],
      words.percent(run.record.coverage)), lists.filter(run:rows(unit[1], CHOSEN), is_of_sets))
  end
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_external(run, page)
  local test = run.record.test and run:within "test"
  if not test then
    return
  end
  page:heading "External test"
  page:say("Each model was then fitted on all rows and tested once on %s, which has %s. "
    .. "test/report.html has the rest of that test.", test.datasets[1].name,
    design.cases(test.datasets[1]))
  estimates.table(page, "external test", "Scores on the external test set, with 95% intervals.",
    test:rows("estimates", CHOSEN))
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_own_split(run, page)
  local own = run:has "splits.txt" and run:within "study-2"
  if not own then
    return
  end
  local rows, leaks = {}, own.datasets[1].split.leaks
  for title, study in ipairs { run, own } do
    for _, row in ipairs(study:rows("estimates", verdicts.ACCURACY)) do
      rows[#rows + 1] = { model = row.model, mean = row.mean, low = row.low, high = row.high,
        split = title == 1 and "Grouped folds" or "The data's own split" }
    end
  end
  page:heading "The data's own split"
  page:say("%sstudy-2/report.html has the rest of that study.", leaks > 0 and ("The data's own "
    .. "split leaks: %d of its patients or images are on both sides, so its scores are too high. ")
    :format(leaks) or "")
  local header, lines = estimates.pivot(rows, "model", "split")
  page:table { name = "splits", caption = "Test accuracy under each split, with 95% intervals.",
    header = header, rows = lines }
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_sizes(run, page)
  local rows = lists.map(run:models(), function(model)
    local results = run:rows("results", { model = model, solution = "chosen" })
    return { model, tables.spread(results, "train_accuracy", "%.3f"),
      tables.spread(results, "test_accuracy", "%.3f"), tables.spread(results, "rules", "%.1f"),
      tables.spread(results, "conditions", "%.1f"), tables.spread(results, "features", "%.1f"),
      tables.spread(results, "parameters", "%.0f") }
  end)
  page:table { name = "sizes", rows = rows,
    caption = "Accuracy and size of the chosen solutions: mean ± SD over all fits. For a forest, "
      .. "rules are leaves and conditions are splits.",
    header = { "Model", "Training accuracy", "Test accuracy", "Rules", "Conditions", "Features",
      "Parameters" } }
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  page:section "Scores"
  if run.datasets[2] then
    local header, lines = estimates.pivot(run:rows("estimates", verdicts.ACCURACY), "dataset", "model")
    page:table { name = "scores", header = header, rows = lines,
      caption = "Test accuracy on each data set, with 95% intervals." }
    return add_sizes(run, page)
  end
  local rows = plain_rows(run, "estimates")
  if run:models()[2] then
    page:figure { name = "scores", panels = estimates.panels(rows, DRAWN),
      caption = "Test scores of each model, with 95% intervals. Models share their folds, so "
        .. "overlap here does not rule out a difference." }
  end
  estimates.table(page, "scores", ("Test scores of the chosen solution, with 95%% intervals by %s.%s")
    :format(run.datasets[1].patients == "known" and "patient" or "case", run.record.positive
      and (" The positive class is %s."):format(run.record.positive) or ""), rows)
  estimates.table(page, "scores by patient", "Test scores with one prediction for each patient, "
    .. "with 95% intervals.", plain_rows(run, "patient_estimates"))
  if run:models()[2] or not run:rows("results", { solution = "first" })[1] then
    add_sizes(run, page)
  end
  add_sets(run, page)
  add_external(run, page)
  add_own_split(run, page)
end

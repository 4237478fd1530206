-- Each model's test scores: by case, by patient, on other splits and on an external set.
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local lists = require "foschia.base.lists"
local metrics = require "foschia.outcome.classes.metrics"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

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

---The same models scored in another way, or on other data.
---@class foschia.ScoreView
---@field title string
---@field rows table[]

---@param run foschia.RunFolder
---@return foschia.ScoreView[]
local function views_of(run)
  local test = run.record.test and run:within "test"
  local views = {}
  for _, scored in ipairs { run, test or nil } do
    local by = scored == run and "By " or "External, by "
    ---@param unit string
    ---@param name "estimates"|"patient_estimates"
    local function add(unit, name)
      table.insert(views, { title = by .. unit,
        rows = metrics.led_by(scored:headline().metric, scored:beside_baselines(name, CHOSEN)) })
    end
    add("case", "estimates")
    if design.has_patient_results(scored) then
      add("patient", "patient_estimates")
    end
  end
  return views
end

---Each view has a table of its own, with the baselines beside the models.
---@param run foschia.RunFolder
---@param page foschia.Page
---@param name string
---@param caption string
---@param keep fun(row: table): boolean
local function add_views(run, page, name, caption, keep)
  local views = views_of(run)
  for index, view in ipairs(views) do
    estimates.table(page, index == 1 and name or name .. " " .. view.title,
      views[2] and ("%s: %s"):format(view.title, caption:gsub("^%u", string.lower)) or caption,
      lists.filter(view.rows, keep))
  end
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
    for _, row in ipairs(study:beside_baselines("estimates", verdicts.ACCURACY)) do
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
    return lists.join({ model }, estimates.sizes(results))
  end)
  page:table { name = "sizes", rows = rows,
    caption = (run.record.verb == "evaluate" and "Accuracy and size."
      or "Accuracy and size of the chosen solutions: mean ± SD over all fits.")
      .. ((run.record.plugins or {})["learner.forest"]
        and " A forest's rules are its leaves, and its conditions are its splits." or ""),
    header = lists.join({ "Model" }, estimates.SIZES) }
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  page:section "Scores"
  if run.datasets[2] then
    local has_rare_class = lists.positions(run:with_rare_class())
    local header, lines = estimates.pivot(lists.filter(
      run:beside_baselines("estimates", { solution = "chosen", metric = "balanced_accuracy" }),
      function(row) return has_rare_class[row.dataset] end), "dataset", "model")
    page:table { name = "balanced scores", header = header, rows = lines,
      caption = "Balanced accuracy on the data sets with a rare class, with 95% intervals." }
    header, lines =
      estimates.pivot(run:beside_baselines("estimates", verdicts.ACCURACY), "dataset", "model")
    page:table { name = "scores", header = header, rows = lines,
      caption = "Test accuracy on each data set, with 95% intervals." }
    add_sizes(run, page)
    return
  end
  local data, test = run.datasets[1], run.record.test and run:within "test"
  page:say("%s", table.concat(lists.join(
    { ("Every score is on rows that its fit did not see. Intervals count %s, each once."):format(
      design.units(data)) },
    design.has_patient_results(run) and lists.join(
      { "By patient, each one's cases make one prediction." }, design.mixed_patients(run)),
    { run.record.positive and ("The positive class is %s."):format(run.record.positive) },
    test and { ("The external test is of a fit on all rows, on the %s in %s; test/report.html has "
      .. "the rest of it."):format(design.cases(test.datasets[1]),
      test:title_of(test.datasets[1])) }), " "))
  if run:models()[2] then
    page:figure { name = "scores",
      panels = estimates.panels(run:beside_baselines("estimates", CHOSEN), DRAWN),
      caption = "Test scores of each model, with 95% intervals. Models share their folds, so "
        .. "overlap here does not rule out a difference." }
  end
  add_views(run, page, "scores", "Test scores of the chosen solution, with 95% intervals.",
    is_plain)
  if run:models()[2] or not run:rows("results", { solution = "first" })[1] then
    add_sizes(run, page)
  end
  if run.record.coverage then
    page:heading "Knowing when not to answer"
    page:say("A prediction set should hold the true class %s of the time. Where it holds several "
      .. "classes, the model declines to choose.", words.percent(run.record.coverage))
    add_views(run, page, "prediction sets", "Prediction sets, with 95% intervals.", is_of_sets)
  end
  add_own_split(run, page)
end

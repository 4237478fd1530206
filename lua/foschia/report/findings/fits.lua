-- How the fits went: means and deviations over them, what tuning chose, and one model of each kind.
-- The tables of performance and complexity follow Tables 2 and 3 of Miglionico et al. 2024.
local baselines = require "foschia.study.baselines"
local design = require "foschia.report.design"
local folder = require "foschia.report.folder"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local spread = tables.spread

---One solution of one model, over all its fits.
---@class foschia.Series
---@field title string
---@field subject foschia.Subject
---@field solution string
---@field results table[] its rows of results.csv
---@field details table[] and of solutions.csv

---@param run foschia.RunFolder
---@return foschia.Series[]
local function series_of(run)
  local all = {}
  for _, subject in ipairs(run:subjects()) do
    local own = run:rows("solutions", { model = subject.model })
    local groups = query.grouped_by(own, "solution")
    for index, details in ipairs(groups) do
      local solution = details[1].solution
      -- A chosen solution that is always First needs no lines of its own.
      local is_first = index == 1 and groups[2] and #groups[2] == #details
        and not lists.find(details, function(row) return row.position > 1 end)
      all[#all + 1] = not is_first and { subject = subject, solution = solution, details = details,
        title = subject.model .. (groups[2] and " " .. words.capitalised(solution) or ""),
        results = run:rows("results", { model = subject.model, solution = solution }) } or nil
    end
  end
  return all
end

---@param run foschia.RunFolder
---@param all foschia.Series[]
---@return table[]
local function performance(run, all)
  local rows, blank = {}, { text = "", values = { 0 / 0, 0 / 0 }, parts = { "SD" } }
  local sides = run.record.verb == "evaluate" and { "test" } or { "train", "test" }
  for _, series in ipairs(all) do
    for position, side in ipairs(sides) do
      local lead = { position == 1 and series.title or "", words.capitalised(side),
        spread(series.results, side .. "_" .. run.outcome.main, "%.3f") }
      for _, line in ipairs(run.phrases.breakdown(run, series.subject.model, series.solution, side))
      do
        rows[#rows + 1], lead = lists.join(lead, line), { "", "", blank }
      end
    end
  end
  for _, floor in ipairs(baselines.beside({}, run:scores "baseline_estimates")) do
    rows[#rows + 1] = lists.join({ floor.model, "Test", spread({ floor }, "mean", "%.3f") },
      lists.map({ table.unpack(rows[1], 4) }, function(cell)
        return type(cell) == "table" and blank or ""
      end))
  end
  return rows
end

---@param run foschia.RunFolder
---@param all foschia.Series[]
---@param topics table<string, foschia.Finding[]>
local function add_spreads(run, all, topics)
  local main, is_fitted = run.outcome.main, run.record.verb ~= "evaluate"
  local over = is_fitted and (" (mean ± SD over %s)"):format(lists.counted(#all[1].results, "fit"))
  topics.performance = { { name = "performance", caption = "Performance" .. (over or ""),
    folded = "Performance in detail", rows = performance(run, all),
    header = lists.join({ "Model", "Rows", words.metric(main) }, run.phrases.breakdown_header) } }
  if not is_fitted then
    return
  end
  topics.complexity = { { name = "complexity", caption = "Complexity" .. over,
    folded = "Complexity in detail",
    header = { "Model", "Parameters (NP)", "File (kB)", "Conditions (TRL)", "Rules (M)",
      "Features (F)", "Uncovered (%)" },
    rows = lists.map(all, function(series)
      local results = series.results
      return { series.title, spread(results, "parameters", "%.1f"),
        spread(series.details, "bytes", "%.1f", 0.001), spread(results, "conditions", "%.1f"),
        spread(results, "rules", "%.1f"), spread(results, "features", "%.1f"),
        spread(series.details, "uncovered", "%.1f", 100) }
    end) } }
  if lists.find(all, function(one) return run.record.models[one.subject.model].is_large end)
  then
    topics.costs = { { caption = ("%s, size and time%s"):format(words.metric(main), over),
      header = { "Model", "Train " .. main, "Test " .. main, "Parameters", "Size (kB)", "Fit (s)" },
      rows = lists.map(all, function(series)
        local results = series.results
        return { series.title, spread(results, "train_" .. main, "%.3f"),
          spread(results, run.main, "%.3f"), spread(results, "parameters", "%.0f"),
          spread(series.details, "bytes", "%.1f", 0.001),
          spread(lists.filter(series.subject.fits, folder.is_tested), "seconds", "%.1f") }
      end) } }
  end
end

---How a tuned model's candidates did on the inner folds.
---@param run foschia.RunFolder
---@param model string
---@param folds integer
---@return foschia.FoundTable
local function choices(run, model, folds)
  local rows = run:rows("tuning", { model = model })
  local metrics = query.values(lists.filter(rows, folder.is_tested), "metric")
  return { name = "tuning",
    caption = ("%s, tuned within each fit by %s"):format(model, lists.counted(folds, "inner fold")),
    note = "Inner scores are the mean ± SD over the fits. No test row took part.",
    header = { "Candidate", "Inner " .. table.concat(metrics, " or "), "Chosen" },
    rows = lists.map(query.grouped_by(rows, "candidate"), function(own)
      local tested = lists.filter(own, folder.is_tested)
      local chosen = query.where(own, "chosen", 1)
      local times = #lists.filter(chosen, folder.is_tested)
      return { own[1].candidate, spread(tested, "score", "%.3f"), { values = { times / #tested },
        text = ("in %d of %d%s"):format(times, #tested,
          times < #chosen and ", and on all rows" or "") } }
    end) }
end

---The same, for a model whose only fit is on all rows.
---@param run foschia.RunFolder
---@param model string
---@param folds integer
---@return foschia.FoundTable
local function only_choice(run, model, folds)
  local rows = run:rows("tuning", { model = model })
  return { name = "tuning",
    caption = ("%s, tuned by %s"):format(model, lists.counted(folds, "inner fold")),
    note = "These are no test scores: they made the choice, so the best of them is too high.",
    header = { "Candidate", "Inner " .. rows[1].metric, "Chosen" },
    rows = lists.map(rows, function(row)
      return { row.candidate, tables.number(row.score), row.chosen == 1 and "yes" or "no" }
    end) }
end

---@param fit table an entry of the record's `fits`
---@return foschia.Finding
local function example(fit)
  return { model = fit.model, lines = fit.description, caption = ("%s%s, %s:"):format(fit.model,
    fit.choice and (" (%s)"):format(fit.choice) or "",
    folder.is_tested(fit) and ("as chosen in fold %s, trial %d"):format(fit.fold, fit.trial)
      or "fitted on all rows and saved as " .. fit.file) }
end

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  local topics, all = found.topics, run.datasets[2] and {} or series_of(run)
  if all[1] then
    add_spreads(run, all, topics)
  end
  topics.tuning = {}
  local tabulate = design.is_untested(run) and only_choice or choices
  for _, model in ipairs(run:models()) do
    local tuning = run.record.models[model].tuning
    topics.tuning[#topics.tuning + 1] = tuning and tabulate(run, model, tuning.folds)
  end
  topics.examples =
    lists.map(lists.filter(run.record.fits, function(fit) return fit.description end), example)
end

-- A study in one table: each model's leading scores and size, beside the baselines'.
local baselines = require "foschia.study.baselines"
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local headline = require "foschia.report.headline"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local tables = require "foschia.report.tables"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

---Its rows are in the order to show them. The last columns matter least.
---@class foschia.Overview
---@field header string[]
---@field rows string[][]
---@field is_kept boolean[]? of each row, whether it must stay when others are left out
---@field legend string? for a reader who is new to its words
---@field noun string what a row is

local NONE, PER_PATIENT, INTERVAL = words.UNDEFINED, "Per patient", " (95% interval)"

---@param row table? an estimate
---@param written fun(value: number): string
---@return string
local function with_interval(row, written)
  if not (row and words.is_defined(row.mean)) then
    return NONE
  end
  return written(row.mean) .. (words.is_defined(row.low)
    and (" (%s to %s)"):format(written(row.low), written(row.high)) or "")
end

---@param run foschia.RunFolder
---@param metric string
---@param name "estimates"|"patient_estimates"|nil
---@return table<string, table> estimates by model, and by the title of a baseline
local function by_model(run, metric, name)
  local found = {}
  for _, row in ipairs(run:beside_baselines(name or "estimates",
    { solution = "chosen", metric = metric })) do
    found[row.model] = row
  end
  return found
end

---@class foschia.OverviewColumn
---@field title string
---@field cell fun(model: string): string

---@param title string
---@param rows table<string, table>
---@param written fun(value: number): string
---@return foschia.OverviewColumn
local function intervals(title, rows, written)
  return { title = title, cell = function(model) return with_interval(rows[model], written) end }
end

---@param title string
---@param rows table<string, table>
---@param written fun(value: number): string
---@return foschia.OverviewColumn
local function means(title, rows, written)
  return { title = title, cell = function(model) return written((rows[model] or {}).mean) end }
end

---@param run foschia.RunFolder
---@param column "rules"|"conditions"
---@return foschia.OverviewColumn
local function sizes(run, column)
  return { title = words.capitalised(column), cell = function(model)
    local results = headline.rule_results(run, model)
    return results and results[1] and ("%.1f"):format(estimates.mean(results, column)) or NONE
  end }
end

---@param run foschia.RunFolder
---@param ordered table[] with `model`, best first; baselines last
---@param columns foschia.OverviewColumn[] those with nothing in them are left out
---@return foschia.Overview
local function of_models(run, ordered, columns)
  local is_planned = lists.positions(run.record.planned or {})
  columns = lists.filter(columns, function(column)
    return lists.find(ordered, function(row) return column.cell(row.model) ~= NONE end)
  end)
  return { noun = "model", header = lists.join({ "Model" }, query.column(columns, "title")),
    rows = lists.map(ordered, function(row)
      return lists.join({ row.model },
        lists.map(columns, function(column) return column.cell(row.model) end))
    end),
    is_kept = lists.map(ordered, function(row, position)
      return position == 1 or row.is_baseline or is_planned[row.model] ~= nil
    end) }
end

---@param run foschia.RunFolder
---@return foschia.Overview?
local function on_one_dataset(run)
  local main, score = headline.of(run), run.phrases.score
  if not main.ordered[1] then
    return nil
  end
  local is_score = lists.positions(run.outcome.against_baselines)
  local columns = lists.join(
    { intervals(words.metric(main.metric) .. INTERVAL, by_model(run, main.metric), score) },
    run.test and { intervals("On the other cohort", by_model(run.test, main.metric), score) })
  local unseen = {}
  for _, row in ipairs(run:beside_baselines "unseen") do
    unseen[row.model] = { mean = row[run.outcome.main], low = row.low, high = row.high }
  end
  table.insert(columns, intervals("New to the segmenter", unseen, score))
  for _, metric in ipairs(run.phrases.drawn) do
    columns[#columns + 1] = metric ~= main.metric and means(words.metric(metric),
      by_model(run, metric), is_score[metric] and score or words.writer(metric)) or nil
  end
  local floors = run:scores("baseline_estimates", main.metric)
  return of_models(run, baselines.beside(main.ordered, floors),
    lists.join(columns, design.has_patient_results(run)
      and { means(PER_PATIENT, by_model(run, main.metric, "patient_estimates"), score) },
      run.record.verb ~= "evaluate" and { sizes(run, "rules"), sizes(run, "conditions") }))
end

---@param run foschia.RunFolder
---@return foschia.Overview
local function by_dataset(run)
  local score, guessed = run.phrases.score, {}
  for _, row in ipairs(run:rows("baseline_estimates",
    { model = run.outcome.baseline, solution = "chosen", metric = run.main })) do
    guessed[row.dataset] = row.mean
  end
  return { noun = "data set",
    header = { "Data set", "Model", words.metric(run.main) .. INTERVAL,
      words.capitalised((run.phrases.guess:gsub("^the ", ""))) },
    rows = lists.map(run:scores "estimates", function(row)
      return { row.dataset, row.model, with_interval(row, score), score(guessed[row.dataset]) }
    end) }
end

---@param run foschia.RunFolder
---@param ranks table[] from the best
---@return foschia.Overview
local function by_rank(run, ranks)
  local best, of_model, phrases = ranks[1].model, {}, run.phrases
  local compared = run:differences("comparison", { solution = "chosen", metric = run.main })
  local guessed = baselines.beside({}, run:rows("baseline_estimates",
    { model = run.outcome.baseline, solution = "chosen", metric = run.main }))
  local ordered = lists.join(ranks, guessed[1] and {
    { model = guessed[1].model, is_baseline = true, mean = estimates.mean(guessed, "mean") } })
  for _, row in ipairs(ordered) do
    of_model[row.model] = row
  end
  return of_models(run, ordered, {
    means("Mean " .. headline.in_sentence(run.main), of_model, phrases.score),
    { title = "Behind the first" .. INTERVAL, cell = function(model)
      local row = verdicts.between(compared, best, model)
      return with_interval(row and (row.first == best
        and { mean = row.difference, low = row.low, high = row.high }
        or { mean = -row.difference, low = -row.high, high = -row.low }), phrases.gap)
    end },
    { title = "Mean rank",
      cell = function(model) return words.number("%.2f", of_model[model].mean_rank) end },
    { title = "Wilcoxon's p", cell = function(model)
      return tables.p_value((verdicts.between(compared, best, model) or {}).p_holm).text
    end },
  })
end

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  local scored = design.scored(run)
  if not scored then
    return
  elseif run.datasets[2] then
    local ranks = run:scores "ranks"
    found.overview = ranks[1] and by_rank(run, ranks) or by_dataset(run)
  else
    found.overview = on_one_dataset(scored)
  end
  if found.overview then
    local has_patients = lists.positions(found.overview.header)[PER_PATIENT]
    found.overview.legend = run.phrases.legend
      .. (has_patients and " Per patient, a patient's cases get one answer." or "")
  end
end

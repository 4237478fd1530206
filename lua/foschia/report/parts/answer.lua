-- A study's answer in one sentence, and its few figures at a glance.
local baselines = require "foschia.study.baselines"
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local folder = require "foschia.report.folder"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

local MOST_HIGHLIGHTS = 6
local TIE = 1e-12

local mean, percent = estimates.mean, words.percent

---@param run foschia.RunFolder
---@param model string
---@return table[]? results of its chosen solution, if that is a rule base
local function rule_results(run, model)
  local subject = lists.filter(run:subjects(), function(one)
    return folder.key(one.model) == model
  end)[1]
  return subject and run:state(subject.fits[1]).variables
    and run:rows("results", { model = model, solution = "chosen" }) or nil
end

---@param run foschia.RunFolder
---@param row table of estimates.csv
---@return string
local function of_one_model(run, row)
  local results = rule_results(run, row.model)
  local rules = results and mean(results, "rules")
  local subject = rules and ("With %s%s, the model"):format(
    folder.values(results or {}, "rules")[2] and "about " or "",
    words.counted(math.floor(rules + 0.5), "rule")) or "The model"
  local scores = row.metric == "balanced_accuracy" and "has a balanced accuracy of %s"
    or "classifies %s of held-out cases correctly"
  return ("%s %s%s%s."):format(subject, scores:format(percent(row.mean)),
    words.interval(row, percent), run:headline():against_majority())
end

---@param share number
---@return string
local function points(share)
  return words.number("%.1f", 100 * share)
end

---@param best table
---@param other table
---@param row table of comparison.csv
---@param metric string in words
---@return string
local function of_two_models(best, other, row, metric)
  local gap = row.first == best.model and row
    or { difference = -row.difference, low = -row.high, high = -row.low }
  local lead = ("%s points%s"):format(points(gap.difference), words.interval(gap, points))
  if multiplicity.is_detectable(row) then
    return ("The model %s %s than %s, %s against %s: a lead of %s."):format(best.model,
      row.metric == "test_accuracy" and "is more accurate" or "has a higher " .. metric,
      other.model, percent(best.mean), percent(other.mean), lead)
  end
  return ("There is no detectable difference in %s between %s, at %s, and %s, at %s: a gap of %s.")
    :format(metric, best.model, percent(best.mean), other.model, percent(other.mean), lead)
end

---@param ordered table[] of three or more
---@param compared table[]
---@param metric string in words
---@return string
local function of_many_models(ordered, compared, metric)
  local best = ordered[1]
  if 2 * #compared == #ordered * (#ordered - 1)
    and not lists.filter(compared, multiplicity.is_detectable)[1] then
    return ("There is no detectable difference in %s among the %d models, which score from %s to "
      .. "%s."):format(metric, #ordered, percent(ordered[#ordered].mean), percent(best.mean))
  end
  return ("The model %s %s, with %s %s of %s, %s."):format(best.model,
    best.mean - ordered[2].mean < TIE and "shares the highest score" or "scores highest",
    metric == "accuracy" and "an" or "a", metric, percent(best.mean),
    verdicts.standing(ordered, compared))
end

---A planned comparison is the study's question, so it comes first.
---@param run foschia.RunFolder
---@return string[] sentences
local function of_fitted_models(run)
  local main = run:headline()
  local ordered, metric = main:ordered(), main:metric_name()
  if #ordered == 1 then
    return { of_one_model(run, ordered[1]) }
  end
  local compared = run:differences("comparison", { solution = "chosen", metric = main.metric })
  local pair = #ordered == 2 and compared[1]
    or lists.filter(compared, function(row) return row.is_planned end)[1]
  local two = lists.filter(ordered, function(row)
    return pair and (row.model == pair.first or row.model == pair.second)
  end)
  local majority = main:baseline(baselines.MAJORITY)
  return lists.join({ two[2] and of_two_models(two[1], two[2], pair, metric) },
    { two[2] and ordered[3] and "That comparison was planned." },
    { (ordered[3] or not two[2]) and of_many_models(ordered, compared, metric) or nil },
    { majority and ("The majority guess scores %s."):format(percent(majority.mean)) })
end

---@param run foschia.RunFolder
---@return string[] sentences on each frozen model's answers; none for another kind of run
local function of_frozen_models(run)
  local said = {}
  for _, fit in ipairs(run.record.verb == "evaluate" and run.record.fits or {}) do
    said = lists.join(said, run:headline():about_answers(folder.key(fit.model), fit.declined))
  end
  return said
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param ordered table[]
local function answer_many(run, page, ordered)
  local ranks = verdicts.ordered(run:rows("ranks", verdicts.ACCURACY), "mean_rank", -1)
  if not ranks[1] then
    page.answer = ("Over %d data sets, %s has a mean accuracy of %s, from %s on %s to %s on %s.")
      :format(#run.datasets, ordered[1].model, percent(mean(ordered, "mean")),
        percent(ordered[#ordered].mean), ordered[#ordered].dataset, percent(ordered[1].mean),
        ordered[1].dataset)
    return
  end
  local tests = run:differences("comparison", verdicts.ACCURACY)
  for _, row in ipairs(tests) do
    row.leader = verdicts.leader(run, row)
  end
  local by_mean = verdicts.ordered(ranks, "mean", 1)
  page.answer = lists.filter(tests, multiplicity.is_detectable)[1]
    and ("Over %d data sets, %s %s, at a mean accuracy of %s, %s."):format(#run.datasets,
      ranks[1].model,
      ranks[2].mean_rank - ranks[1].mean_rank < TIE and "shares the best rank" or "ranks best",
      percent(ranks[1].mean), verdicts.standing(ranks, tests))
    or ("Over %d data sets, there is no detectable difference in accuracy %s, "
      .. "whose means run from %s to %s."):format(#run.datasets,
      ranks[3] and ("among the %d models"):format(#ranks)
        or ("between %s and %s"):format(by_mean[2].model, by_mean[1].model),
      percent(by_mean[#by_mean].mean), percent(by_mean[1].mean))
  page.highlights = lists.map({ table.unpack(ranks, 1, MOST_HIGHLIGHTS) }, function(row)
    return { name = row.model, value = percent(row.mean),
      detail = ("mean accuracy; mean rank %.2f"):format(row.mean_rank) }
  end)
end

---@param name string
---@param row table
---@param written fun(value: number): string
---@return foschia.Highlight
local function highlight(name, row, written)
  return { name = name, value = written(row.mean),
    detail = words.interval(row, written):sub(3, -2) }
end

---@param run foschia.RunFolder
---@param model string
---@return foschia.Highlight[]
local function highlights_of_one(run, model)
  local main, found = run:headline(), {}
  -- Where the classes are one, a score would only flatter.
  local scores = #main.counts ~= 1 and { main.metric, "test_accuracy", "balanced_accuracy", "auc" }
  for _, metric in ipairs(lists.distinct(lists.join({ "unanswered" }, scores))) do
    local row = main:estimate(model, metric)
    found[#found + 1] = row and highlight(words.metric(metric), row,
      metric == "auc" and function(value) return words.number("%.3f", value) end or percent)
  end
  local results = rule_results(run, model)
  found[#found + 1] = results and { name = "Rules", value = ("%.1f"):format(mean(results, "rules")),
    detail = ("and %.1f conditions, on average"):format(mean(results, "conditions")) }
  return found
end

---@param run foschia.RunFolder
---@return string[] sentences
local function of_external_test(run)
  local test = run.record.test and run:within "test"
  local main = test and test:headline()
  if not (test and main and main:ordered()[1]) then
    return {}
  end
  local name, answers = test:title_of(test.datasets[1]), of_frozen_models(test)
  local said = answers[1] and lists.join({ ("The external test set is %s."):format(name) }, answers)
    or lists.map(main:ordered(), function(row)
      return ("On the external test set %s, %s scores %s%s%s."):format(name, row.model,
        percent(row.mean), words.interval(row, percent), main:against_majority())
    end)
  return lists.join(said, main:about_classes(main:ordered()[1].model))
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function answer_one(run, page)
  local main, data = run:headline(), run.datasets[1]
  local ordered, said = main:ordered(), of_frozen_models(run)
  local best = ordered[1].model
  local about_classes = main:about_classes(best)
  if #main.counts == 1 and not said[1] then
    said, about_classes = lists.join(about_classes, of_fitted_models(run)), {}
  elseif not said[1] then
    said = of_fitted_models(run)
  end
  page.answer = table.remove(said, 1)
  page.context = lists.join(said, about_classes, {
    ("%s in %s, tested %s%s."):format(design.cases(data), words.counted(#run:classes(), "class"),
      design.split(data), design.trials(run.record)),
  })
  page.further = { main:about_framing(best), of_external_test(run) }
  local floors = lists.filter(baselines.beside({}, main.baseline_estimates), function(row)
    return row.metric == main.metric and #main.counts > 1
  end)
  page.highlights = lists.join(#ordered == 1 and highlights_of_one(run, best)
    or lists.map({ table.unpack(ordered, 1, MOST_HIGHLIGHTS) },
      function(row) return highlight(row.model, row, percent) end),
    lists.map(floors, function(row)
      return { name = words.capitalised(row.model:sub(2, -2)), value = percent(row.mean),
        detail = main:metric_name() }
    end))
end

---@param run foschia.RunFolder
---@return string[] sentences on what a guess scores over several data sets
local function about_many_classes(run)
  local guessed = run:rows("baseline_estimates", { model = baselines.MAJORITY,
    solution = "chosen", metric = "test_accuracy" })
  local lopsided = run:with_rare_class()
  return lists.join({ guessed[1] and ("The majority guess has a mean accuracy of %s.")
    :format(percent(mean(guessed, "mean"))) },
    { lopsided[1] and ("A class is rare in %s, where balanced accuracy says more.")
      :format(lists.excerpt(lopsided, 8, ", ")) })
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local ordered = verdicts.ordered(run:rows("estimates", verdicts.ACCURACY), "mean", 1)
  if not ordered[1] then
    page.answer = "This run has no test scores."
  elseif run.datasets[2] then
    answer_many(run, page, ordered)
    page.context = about_many_classes(run)
  else
    answer_one(run, page)
  end
end

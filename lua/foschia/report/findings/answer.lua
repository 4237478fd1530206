-- A study's answer in one sentence, what qualifies it, and its few figures at a glance.
local baselines = require "foschia.study.baselines"
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local headline = require "foschia.report.headline"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local query = require "foschia.base.query"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

local MOST_HIGHLIGHTS = 6
local TIE = 1e-12

local mean = estimates.mean

---@param name string of a metric, in words
---@return string
local function with_article(name)
  return ((name:find "^[aeiou]" or name:find "^R²") and "an " or "a ") .. name
end

---@param main foschia.Headline
---@return string
local function of_one_model(main)
  local row, phrases, subject = main.ordered[1], main.run.phrases, "The model"
  local results = headline.rule_results(main.run, row.model)
  if results then
    subject = ("With %s%s, the model"):format(query.values(results, "rules")[2] and "about " or "",
      words.counted(math.floor(mean(results, "rules") + 0.5), "rule"))
  end
  local scores = phrases.has_score[main.metric]
    or ("has %s of %%s"):format(with_article(main.metric_name))
  return ("%s %s%s%s."):format(subject, scores:format(phrases.score(row.mean)),
    words.interval(row, phrases.score), main:against_guess())
end

---@param main foschia.Headline
---@param row table of comparison.csv
---@return string
local function of_two_models(main, row)
  local phrases, score = main.run.phrases, main.run.phrases.score
  local best, other = table.unpack(lists.filter(main.ordered, function(one)
    return one.model == row.first or one.model == row.second
  end))
  local gap = row.first == best.model and row
    or { difference = -row.difference, low = -row.high, high = -row.low }
  local lead = phrases.gap(gap.difference) .. phrases.gap_unit .. words.interval(gap, phrases.gap)
  if multiplicity.is_detectable(row) then
    return ("The model %s %s than %s, %s against %s: a lead of %s."):format(best.model,
      phrases.is_ahead[main.metric] or ("has a higher " .. main.metric_name), other.model,
      score(best.mean), score(other.mean), lead)
  end
  return ("There is no detectable difference in %s between %s, at %s, and %s, at %s: a gap of %s.")
    :format(main.metric_name, best.model, score(best.mean), other.model, score(other.mean), lead)
end

---@param main foschia.Headline
---@param compared table[]
---@return string
local function of_many_models(main, compared)
  local ordered, best, score = main.ordered, main.ordered[1], main.run.phrases.score
  if 2 * #compared == #ordered * (#ordered - 1)
    and not lists.find(compared, multiplicity.is_detectable) then
    return ("There is no detectable difference in %s among the %d models, which score from %s to "
      .. "%s."):format(main.metric_name, #ordered, score(ordered[#ordered].mean), score(best.mean))
  end
  return ("The model %s %s, with %s of %s, %s."):format(best.model,
    best.mean - ordered[2].mean < TIE and "shares the highest score" or "scores highest",
    with_article(main.metric_name), score(best.mean) .. words.interval(best, score),
    verdicts.standing(ordered, compared))
end

---@param main foschia.Headline
---@return table[] rows of comparison.csv
local function compared_by(main)
  return main.run:differences("comparison", { solution = "chosen", metric = main.metric })
end

---@param main foschia.Headline
---@return string[] sentences on the planned pair, or the only one
local function of_the_pair(main)
  local are_two = not main.ordered[3]
  local pair = lists.find(compared_by(main), function(row)
    return (are_two or row.is_planned) and main:estimate(row.first) and main:estimate(row.second)
  end)
  return pair
    and { of_two_models(main, pair), not are_two and "That comparison was planned." or nil } or {}
end

---A planned comparison is the study's question, so it comes first.
---@param main foschia.Headline
---@return string[] sentences
local function of_fitted_models(main)
  if not main.ordered[2] then
    return { of_one_model(main) }
  end
  local run, guess, said = main.run, main:guess(), of_the_pair(main)
  if main.ordered[3] or not said[1] then
    said[#said + 1] = of_many_models(main, compared_by(main))
  end
  said[#said + 1] = guess and ("%s scores %s."):format(words.capitalised(run.phrases.guess),
    run.phrases.score(guess.mean))
  return said
end

---@param name string
---@param row table
---@param written fun(value: number): string
---@return foschia.Highlight
local function highlight(name, row, written)
  return { name = name, value = written(row.mean),
    detail = words.interval(row, written):sub(3, -2) }
end

---@param main foschia.Headline
---@param is_trivial boolean a score would only flatter
---@return foschia.Highlight[]
local function highlights_of(main, is_trivial)
  local run, model, score, found = main.run, main.ordered[1].model, main.run.phrases.score, {}
  if main.ordered[2] then
    found = lists.map({ table.unpack(main.ordered, 1, MOST_HIGHLIGHTS) },
      function(row) return highlight(row.model, row, score) end)
  else
    local is_score = lists.positions(lists.join({ "unanswered" }, run.outcome.against_baselines))
    local scores = not is_trivial and lists.join({ main.metric }, run.phrases.drawn)
    for _, metric in ipairs(lists.distinct(lists.join({ "unanswered" }, scores))) do
      local row = main:estimate(model, metric)
      found[#found + 1] =
        row and highlight(words.metric(metric), row,
          is_score[metric] and score or words.writer(metric))
    end
    local results = headline.rule_results(run, model)
    found[#found + 1] = results and { name = "Rules",
      value = ("%.1f"):format(mean(results, "rules")),
      detail = ("and %.1f conditions, on average"):format(mean(results, "conditions")) }
  end
  local floors = is_trivial and {} or run:scores("baseline_estimates", main.metric)
  return lists.join(found, lists.map(baselines.beside({}, floors), function(row)
    return { name = words.capitalised(row.model:sub(2, -2)), value = score(row.mean),
      detail = main.metric_name }
  end))
end

---Frozen models first say what they could not answer.
---@param run foschia.RunFolder
---@param found foschia.Findings
local function on_one_dataset(run, found)
  local main, why_trivial, answers = headline.of(run), run.phrases.why_trivial(run), {}
  for _, fit in ipairs(run.record.verb == "evaluate" and run.record.fits or {}) do
    answers = lists.join(answers, run.phrases.answers(main, fit))
  end
  local said = answers[1] and lists.join(answers, run.record.planned and of_the_pair(main))
    or of_fitted_models(main)
  if why_trivial then
    table.insert(said, answers[1] and #said + 1 or 1, why_trivial)
  else
    said = lists.join(said, run.phrases.remarks(main))
    if main:guess() and not main:beats_guess(main.ordered[1].model, main.metric) then
      table.insert(said, ("In %s, %s has no detectable gain over %s."):format(main.metric_name,
        main:best(), run.phrases.guess))
    end
  end
  found.headline = { said, main:about_framing() }
  found.highlights = highlights_of(main, why_trivial ~= nil)
end

---@param run foschia.RunFolder
---@param ordered table[] the estimates on every data set, from the highest
---@param ranks table[] from the best
---@return string clause
local function over_datasets(run, ordered, ranks)
  local score, name = run.phrases.score, run.outcome.main
  if not ranks[1] then
    local lowest, highest = ordered[#ordered], ordered[1]
    return ("%s has a mean %s of %s, from %s on %s to %s on %s"):format(highest.model, name,
      score(mean(ordered, "mean")), score(lowest.mean), lowest.dataset, score(highest.mean),
      highest.dataset)
  end
  local tests = verdicts.with_leaders(run,
    run:differences("comparison", { solution = "chosen", metric = run.main }))
  if lists.find(tests, multiplicity.is_detectable) then
    return ("%s %s, at a mean %s of %s, %s"):format(ranks[1].model,
      ranks[2].mean_rank - ranks[1].mean_rank < TIE and "shares the best rank" or "ranks best",
      name, score(ranks[1].mean), verdicts.standing(ranks, tests))
  end
  local by_mean = verdicts.by_mean(ranks)
  return ("there is no detectable difference in %s %s, whose means run from %s to %s"):format(name,
    ranks[3] and ("among the %d models"):format(#ranks)
      or ("between %s and %s"):format(by_mean[2].model, by_mean[1].model),
    score(by_mean[#by_mean].mean), score(by_mean[1].mean))
end

---@param run foschia.RunFolder
---@param found foschia.Findings
---@param ordered table[]
local function on_many_datasets(run, found, ordered)
  local phrases, ranks = run.phrases, run:scores "ranks"
  local other, guessed = phrases.other_metric(run), run:rows("baseline_estimates",
    { model = run.outcome.baseline, solution = "chosen", metric = run.main })
  found.headline[1] = lists.join(
    { ("Over %d data sets, %s."):format(#run.datasets, over_datasets(run, ordered, ranks)) },
    guessed[1] and { ("%s has a mean %s of %s."):format(words.capitalised(phrases.guess),
      run.outcome.main, phrases.score(mean(guessed, "mean"))) },
    other and { other.sentence })
  found.highlights = lists.map({ table.unpack(ranks, 1, MOST_HIGHLIGHTS) }, function(row)
    return { name = row.model, value = phrases.score(row.mean),
      detail = ("mean %s; mean rank %.2f"):format(run.outcome.main, row.mean_rank) }
  end)
end

---@param run foschia.RunFolder
---@return string[] sentences
local function without_folds(run)
  local subject = run:models()[2] and "Each model" or "The model"
  if run.test then
    return { subject .. " was fitted on all rows and not cross-validated, so its only score is on "
      .. "the other cohort." }
  end
  return { subject .. " was fitted on all rows and tested on none, so this run claims no score.",
    "To learn how well it does, cross-validate it, or evaluate it on another cohort." }
end

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  local ordered = verdicts.by_mean(run:scores "estimates")
  if design.is_untested(run) then
    found.headline[1] = without_folds(run)
  elseif not ordered[1] then
    found.headline[1] = { run:rows "results"[1] and run.phrases.unscored
      or "This run has no test scores." }
  elseif run.datasets[2] then
    on_many_datasets(run, found, ordered)
  else
    on_one_dataset(run, found)
  end
end

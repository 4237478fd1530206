-- A study's answer in one sentence, and its few figures at a glance.
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local folder = require "foschia.report.folder"
local lists = require "foschia.lists"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.report.words"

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
  return ("%s classifies %s of held-out cases correctly%s."):format(subject, percent(row.mean),
    words.interval(row, percent))
end

---@param share number
---@return string
local function points(share)
  return words.number("%.1f", 100 * share)
end

---@param best table
---@param other table
---@param row table of comparison.csv
---@return string
local function of_two_models(best, other, row)
  local gap = row.first == best.model and row
    or { difference = -row.difference, low = -row.high, high = -row.low }
  local lead = ("%s points%s"):format(points(gap.difference), words.interval(gap, points))
  if verdicts.is_detectable(row) then
    return ("The model %s is more accurate than %s, %s against %s: a lead of %s.")
      :format(best.model, other.model, percent(best.mean), percent(other.mean), lead)
  end
  return ("There is no detectable difference in accuracy between %s, at %s, and %s, at %s: a gap "
    .. "of %s."):format(best.model, percent(best.mean), other.model, percent(other.mean), lead)
end

---@param run foschia.RunFolder
---@param ordered table[]
---@return string
local function of_one_dataset(run, ordered)
  local compared, best = run:rows("comparison", verdicts.ACCURACY), ordered[1]
  if #ordered == 1 then
    return of_one_model(run, best)
  elseif #ordered == 2 and compared[1] then
    return of_two_models(best, ordered[2], compared[1])
  elseif 2 * #compared == #ordered * (#ordered - 1)
    and not lists.filter(compared, verdicts.is_detectable)[1] then
    return ("There is no detectable difference in accuracy among the %d models, which score from "
      .. "%s to %s."):format(#ordered, percent(ordered[#ordered].mean), percent(best.mean))
  end
  return ("The model %s %s, with an accuracy of %s, %s."):format(best.model,
    best.mean - ordered[2].mean < TIE and "shares the highest score" or "scores highest",
    percent(best.mean), verdicts.standing(ordered, compared))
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
  local tests = lists.filter(run:rows("tests", verdicts.ACCURACY), function(row)
    return row.test ~= "friedman"
  end)
  for _, row in ipairs(tests) do
    row.leader = verdicts.leader(run, row)
  end
  local by_mean = verdicts.ordered(ranks, "mean", 1)
  page.answer = lists.filter(tests, verdicts.is_detectable)[1]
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
  local found = {}
  for _, metric in ipairs { "test_accuracy", "balanced_accuracy", "auc" } do
    local row = run:rows("estimates", { solution = "chosen", metric = metric })[1]
    found[#found + 1] = row and words.is_defined(row.mean) and highlight(words.metric(metric), row,
      metric == "auc" and function(value) return words.number("%.3f", value) end or percent) or nil
  end
  local results = rule_results(run, model)
  found[#found + 1] = results and { name = "Rules", value = ("%.1f"):format(mean(results, "rules")),
    detail = ("and %.1f conditions, on average"):format(mean(results, "conditions")) }
  return found
end

---@param run foschia.RunFolder
---@param page foschia.Page
local function add_external(run, page)
  local test = run.record.test and run:within "test"
  for _, row in ipairs(test and test:rows("estimates", verdicts.ACCURACY) or {}) do
    table.insert(page.context, ("On the external test set %s, %s scores %s%s."):format(row.dataset,
      row.model, percent(row.mean), words.interval(row, percent)))
  end
end

---@param run foschia.RunFolder
---@param page foschia.Page
return function(run, page)
  local ordered = verdicts.ordered(run:rows("estimates", verdicts.ACCURACY), "mean", 1)
  if not ordered[1] then
    page.answer = "This run has no test scores."
  elseif run.datasets[2] then
    answer_many(run, page, ordered)
    return
  else
    page.answer = of_one_dataset(run, ordered)
    page.highlights = #ordered == 1 and highlights_of_one(run, ordered[1].model)
      or lists.map({ table.unpack(ordered, 1, MOST_HIGHLIGHTS) },
        function(row) return highlight(row.model, row, percent) end)
  end
  local data = run.datasets[1]
  page.context[1] = ("%s in %s, tested %s%s."):format(design.cases(data),
    words.counted(#data.classes, "class"), design.split(data), design.trials(run.record))
  add_external(run, page)
end

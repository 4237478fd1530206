-- A study in words and tables: what is printed, and kept as summary.txt.
local baselines = require "foschia.study.baselines"
local conformal = require "foschia.statistics.conformal"
local headline = require "foschia.study.headline"
local lists = require "foschia.base.lists"
local marking = require "foschia.outcome.classes.marking"
local metrics = require "foschia.outcome.classes.metrics"
local spreads = require "foschia.study.spreads"
local verdicts = require "foschia.study.verdicts"
local words = require "foschia.base.words"

local summary = {}

local CLOSING = "For research, not for diagnosis.\n"

---Stands between a study's own sections and those of its `test`.
summary.TEST = "ANOTHER COHORT, scored once by each model as it was fitted on all the rows above\n"

local counted = lists.counted

---@param prepared foschia.Prepared
---@return string
local function describe_split(prepared)
  local cases, folds = prepared.cases, prepared.folds
  if folds.method == "external" then
    return "all tested"
  elseif folds.is_hold_out then
    return ("tested on the %d in '%s'"):format(#folds.test_rows[1], folds.names[1])
  end
  return ("%d folds %s%s"):format(#folds.names // folds.repeats,
    folds.method == "given" and "from the column 'fold'"
      or folds.method == "by_site" and "that each leave one site out"
      or cases.patients and "by patient"
      or cases.images and "that keep look-alike images together" or "by row",
    folds.repeats > 1 and (", drawn %d times"):format(folds.repeats) or "")
end

---@param prepared foschia.Prepared
---@return string
local function describe_data(prepared)
  local cases, classes = prepared.cases, #lists.distinct(prepared.truth.label)
  local line = ("%s: %s%s, %d class%s; %s."):format(cases.name, counted(cases.count, "case"),
    prepared.patient and " of " .. counted(#lists.distinct(prepared.patient), "patient")
      or ", patients unknown", classes, classes == 1 and "" or "es", describe_split(prepared))
  return table.concat(lists.join({ line }, cases.notes), "\n")
end

---What a reader must know before any number.
---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return string
local function preamble(plan, prepared)
  local warnings, notes = {}, {}
  for _, one in ipairs(prepared) do
    if one.folds.leaks > 0 then
      table.insert(warnings, ("THE SPLIT OF %s LEAKS, as the recipe allows: it has %s on both "
        .. "sides, so every test score is too high."):format(one.cases.name,
        counted(one.folds.leaks, one.cases.patients and "patient" or "image")))
    end
    if one.cases.cohort then
      table.insert(warnings, "SYNTHETIC DATA: these results say nothing about real patients.")
    elseif not one.cases.patients then
      notes[1] = "Patients unknown: if several cases are of one patient, the "
        .. (plan.verb == "evaluate" and "intervals are too narrow.\n"
          or "test scores are too high and the\nintervals too narrow. ")
        .. "A column 'patient' prevents that."
    end
  end
  local run = ("%s%s."):format(plan.verb == "evaluate" and "Nothing was fitted"
    or ("%s, seed %d"):format(counted(plan.trials, "trial"), plan.seed),
    plan.positive and (", positive class '%s'"):format(plan.positive) or "")
  local lines = lists.join(warnings, lists.map(prepared, describe_data), prepared[1].overlap,
    { run }, notes, { plan.note })
  return table.concat(lines, "\n") .. "\n"
end

---@param title string
---@param body string
---@return string
local function section(title, body)
  return title .. "\n\n" .. body
end

---@param prepared foschia.Prepared
---@param findings foschia.Estimates
---@return foschia.Headline
local function headline_of(prepared, findings)
  return headline.new(lists.pick(prepared.truth.classes, prepared.truth.label), findings)
end

---The main score beside the baselines'. Frozen models first say what they could not answer.
---@param plan foschia.Plan
---@param fits foschia.Fit[]
---@param main foschia.Headline
---@return string[] section none without a score
local function opening(plan, fits, main)
  local best, next_best = table.unpack(main:ordered(), 1, 2)
  if not best then
    return {}
  end
  local said = {}
  for _, fit in ipairs(plan.verb == "evaluate" and fits or {}) do
    local name = plan.arms[fit.task.arm].name
    said = lists.join(said, main:about_answers(name, fit.result.declined))
  end
  said[1] = said[1] or ("The %s is %s%s%s."):format(next_best
    and ("highest %s, that of %s,"):format(main:metric_name(), best.model) or main:metric_name(),
    words.percent(best.mean), words.interval(best, words.percent), main:against_majority())
  return { table.concat(lists.join(said, main:about_classes(best.model),
    main:about_framing(best.model), { "" }), "\n") }
end

---@param all foschia.Series[]
---@param prepared foschia.Prepared
---@param findings foschia.Estimates
---@return string
local function performance(all, prepared, findings)
  return spreads.performance(all, prepared, baselines.beside({},
    lists.filter(findings.baseline_estimates, function(row)
      return row.metric == "test_accuracy"
    end)))
end

---Each model's fit on all rows if there is one, else its first: never one picked by a test score.
---@param plan foschia.Plan
---@param prepared foschia.Prepared
---@param fits foschia.Fit[]
---@return string[]
local function examples(plan, prepared, fits)
  local shown = {}
  for _, fit in ipairs(fits) do
    if fit.task.fold == 0 or not shown[fit.task.arm] then
      shown[fit.task.arm] = fit
    end
  end
  return lists.map(shown, function(fit, arm)
    local own, file = plan.arms[arm], fit.task.file
    return section(("%s%s, %s:"):format(own.name,
      own.tuning and (" (%s)"):format(own.candidates[fit.result.choice].name) or "",
      fit.task.fold == 0
        and "fitted on all rows and saved as " .. file
        or ("as chosen in fold %s, trial 1"):format(prepared.folds.names[1])), fit.result.words)
  end)
end

---Unless each patient has one case, which would repeat the cases' tables.
---@param prepared foschia.Prepared
---@param findings foschia.Estimates
---@param leading string the metric that comes first
---@return string[]
local function by_patient(prepared, findings, leading)
  local count = #lists.distinct(prepared.patient or {})
  if count == 0 or count == prepared.cases.count then
    return {}
  end
  local mixed = count - #marking.patients(prepared, lists.range(prepared.cases.count))
  local left_out = mixed > 0 and ("Left out, as their cases differ in class: %d of %d patients.\n")
    :format(mixed, count) or ""
  return lists.join({
    section("One answer for each patient, from the mean of their cases' scores (95% intervals)",
      (findings.patient_estimates[1] and verdicts.scores(findings.patient_estimates,
        findings.baseline_patient_estimates, leading) or "") .. left_out),
    findings.patient_comparison[1] and section("Differences in those answers (95% intervals)",
      verdicts.differences(findings.patient_comparison, leading)),
  })
end

---@param plan foschia.Plan
---@param fits foschia.Fit[]
---@return string
local function about_sets(plan, fits)
  local warnings = {}
  for _, fit in ipairs(fits) do
    warnings[#warnings + 1] = conformal.warning(fit.result.calibration.cases, plan.coverage)
  end
  return ("Prediction sets were asked to hold the true class in %g%% of cases. set_coverage is how "
    .. "often they\ndid, set_size their mean number of classes, and set_single the share that name "
    .. "one class.\n%s"):format(100 * plan.coverage, warnings[1]
    and ("In %d of %s: %s\n"):format(#warnings, counted(#fits, "fit"), warnings[1]) or "")
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared
---@param fits foschia.Fit[]
---@param findings foschia.Estimates
---@param leading string the metric that comes first
---@return string[]
local function test_scores(plan, prepared, fits, findings, leading)
  local unit = ("95%% intervals by %s"):format(prepared.cases.patients and "patient" or "case")
  return lists.join({
    section(("Test scores of the chosen solution (%s)"):format(unit),
      verdicts.scores(findings.estimates, findings.baseline_estimates, leading)
        .. (plan.coverage and "\n" .. about_sets(plan, fits) or "")),
    findings.comparison[1] and section(("Differences (%s)"):format(unit),
      verdicts.differences(findings.comparison, leading)),
  }, by_patient(prepared, findings, leading), findings.sites[1] and {
    section(("Test accuracy by site (%s)"):format(unit),
      verdicts.by_site(baselines.beside(findings.sites, findings.baseline_sites))),
  })
end

---@param plan foschia.Plan
---@param fits foschia.Fit[]
---@return string[]
local function choices(plan, fits)
  local sections = {}
  for position, arm in ipairs(plan.arms) do
    sections[#sections + 1] = arm.tuning and section(("%s, tuned within each fit by %s"):format(
      arm.name, counted(arm.tuning.folds, "inner fold")), spreads.choices(arm,
      lists.filter(fits, function(fit) return fit.task.arm == position end)))
  end
  return sections
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared
---@param fits foschia.Fit[]
---@param findings foschia.Estimates
---@return string[]
local function one_dataset(plan, prepared, fits, findings)
  local all, main = spreads.series(plan, fits), headline_of(prepared, findings)
  local over = "mean ± SD over " .. counted(#all[1].points, "fit")
  local has_large = lists.filter(plan.arms, function(arm) return arm.takes_all_threads end)[1]
  local has_sweep = lists.filter(plan.arms, function(arm) return arm.point end)[1]
  return lists.join(opening(plan, fits, main), has_large and {
    section(("Accuracy, size and time (%s)"):format(over), spreads.costs(all)),
  }, {
    section(("Performance (%s)"):format(over), performance(all, prepared, findings)),
    section(("Complexity (%s)"):format(over), spreads.complexity(all)),
  }, test_scores(plan, prepared, fits, findings, main.metric), has_sweep and {
    "The best of a sweep's test scores is too high, since those rows picked it. fos.tune chooses\n"
      .. "on training rows.\n",
  }, choices(plan, fits), examples(plan, prepared, fits))
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param fits foschia.Fit[]
---@param findings foschia.Estimates
---@return string[]
local function many_datasets(plan, prepared, fits, findings)
  local has_rare_class = {}
  for _, one in ipairs(prepared) do
    has_rare_class[one.cases.name] = metrics.has_rare_class(metrics.count_classes(one.truth.label))
  end
  local balanced = lists.filter(baselines.beside(findings.estimates, findings.baseline_estimates),
    function(row)
      return has_rare_class[row.dataset] and row.solution == "chosen"
        and row.metric == "balanced_accuracy"
    end)
  return lists.join(balanced[1] and {
    section("Balanced accuracy, where a class is rare and accuracy misleads (95% intervals)",
      verdicts.across_datasets(balanced)),
  }, {
    section("Test accuracy (and conditions) of the chosen solution",
      verdicts.by_dataset(plan, prepared, fits, findings.baseline_estimates)),
  }, findings.comparison[1] and {
    section("Ranks by test accuracy", verdicts.ranks(findings)),
    section("Differences (95% intervals by data set; Wilcoxon's test)",
      verdicts.differences(findings.comparison, "test_accuracy")),
  }, choices(plan, fits))
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param fits foschia.Fit[]
---@param findings foschia.Estimates
---@return string[] sections
function summary.of(plan, prepared, fits, findings)
  local sections = #prepared == 1 and one_dataset(plan, prepared[1], fits, findings)
    or many_datasets(plan, prepared, fits, findings)
  return lists.join({ preamble(plan, prepared) }, sections)
end

---@param plan foschia.Plan
---@param cohort foschia.Prepared
---@param fits foschia.Fit[]
---@param findings foschia.Estimates
---@return string[] sections
function summary.of_evaluation(plan, cohort, fits, findings)
  local main = headline_of(cohort, findings)
  return lists.join({ preamble(plan, { cohort }) }, opening(plan, fits, main), {
    section("Performance", performance(spreads.series(plan, fits), cohort, findings)),
  }, test_scores(plan, cohort, fits, findings, main.metric))
end

---@param sections string[]
---@return string
function summary.text(sections)
  return table.concat(lists.join(sections, { CLOSING }), "\n")
end

---@param plan foschia.Plan
---@param grouped foschia.StudyResult
---@param own foschia.StudyResult
---@return string
function summary.of_splits(plan, grouped, own)
  local leaks = own.leaks > 0 and ("The data's own split has %d of its patients or images on both "
    .. "sides, so its scores are too high."):format(own.leaks) or nil
  return summary.text(lists.join({
    section("Test accuracy under each split (95% intervals)",
      verdicts.by_split({ "Grouped folds", "The data's own split" }, { grouped, own })),
  }, { leaks }, { plan.note }))
end

return summary

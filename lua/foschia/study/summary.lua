-- A study in words and tables: what is printed, and kept as summary.txt.
local labels = require "foschia.data.labels"
local lists = require "foschia.lists"
local spreads = require "foschia.study.spreads"
local verdicts = require "foschia.study.verdicts"

local summary = {}

local CLOSING = "For research, not for diagnosis.\n"

local counted = lists.counted

---@param prepared foschia.Prepared
---@return string
local function describe_data(prepared)
  local cases, folds = prepared.cases, prepared.folds
  local patients = cases.patients
    and " of " .. counted(#select(2, labels.number(cases, cases.patients, "patient")), "patient")
  local how = folds.is_hold_out
    and ("tested on the %d in '%s'"):format(#folds.test_rows[1], folds.names[1])
    or ("%d folds %s"):format(#folds.names // folds.repeats,
      folds.method == "given" and "from the column 'fold'" or patients and "by patient"
        or cases.images and "that keep look-alike images together" or "by row")
  local line = ("%s: %s%s, %d classes; %s%s."):format(cases.name, counted(cases.count, "case"),
    patients or ", patients unknown", #prepared.classes, how,
    folds.repeats > 1 and (", drawn %d times"):format(folds.repeats) or "")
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
      notes[1] = "Patients unknown: if several cases are of one patient, the test scores are too "
        .. "high and the\nintervals too narrow. A column 'patient' prevents that."
    end
  end
  local run = ("%s, seed %d%s."):format(counted(plan.trials, "trial"), plan.seed,
    plan.positive and (", positive class '%s'"):format(plan.positive) or "")
  local lines = lists.join(warnings, lists.map(prepared, describe_data), { run }, notes,
    { plan.note })
  return table.concat(lines, "\n") .. "\n"
end

---@param title string
---@param body string
---@return string
local function section(title, body)
  return title .. "\n\n" .. body
end

---Each model's fit on all rows if there is one, else its first: never one picked by a test score.
---@param plan foschia.Plan
---@param prepared foschia.Prepared
---@param fits foschia.Fit[]
---@return string[]
local function examples(plan, prepared, fits)
  local shown = {}
  for _, fit in ipairs(fits) do
    if fit.task.fold == 0 or not shown[fit.task.entrant] then
      shown[fit.task.entrant] = fit
    end
  end
  return lists.map(shown, function(fit, entrant)
    return section(("%s, %s:"):format(plan.entrants[entrant].name,
      fit.task.fold == 0 and "fitted on all rows and saved as model.json"
        or ("as chosen in fold %s, trial 1"):format(prepared.folds.names[1])), fit.outcome.words)
  end)
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared
---@param fits foschia.Fit[]
---@param findings foschia.Findings
---@return string[]
local function one_dataset(plan, prepared, fits, findings)
  local all = spreads.series(plan, fits)
  local over = "mean ± SD over " .. counted(#all[1].points, "fit")
  local unit = ("95%% intervals by %s"):format(prepared.cases.patients and "patient" or "case")
  local has_large = lists.filter(plan.entrants, function(entrant) return entrant.is_large end)[1]
  return lists.join(has_large and {
    section(("Accuracy, size and time (%s)"):format(over), spreads.costs(all)),
  }, {
    section(("Performance (%s)"):format(over), spreads.performance(all, prepared.classes)),
    section(("Complexity (%s)"):format(over), spreads.complexity(all)),
    section(("Test scores of the chosen solution (%s)"):format(unit), verdicts.scores(findings)),
    findings.comparison[1]
      and section(("Differences (%s)"):format(unit), verdicts.differences(findings)),
  }, examples(plan, prepared, fits))
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param fits foschia.Fit[]
---@param findings foschia.Findings
---@return string[]
local function many_datasets(plan, prepared, fits, findings)
  return lists.join({
    section("Test accuracy (and conditions) of the chosen solution",
      verdicts.by_dataset(plan, prepared, fits)),
  }, findings.comparison[1] and {
    section("Ranks by test accuracy", verdicts.ranks(findings)),
    section("Differences (95% intervals by data set; Wilcoxon's test)",
      verdicts.differences(findings)),
  })
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param fits foschia.Fit[]
---@param findings foschia.Findings
---@return string
function summary.of(plan, prepared, fits, findings)
  local sections = #prepared == 1 and one_dataset(plan, prepared[1], fits, findings)
    or many_datasets(plan, prepared, fits, findings)
  return table.concat(lists.join({ preamble(plan, prepared) }, sections, { CLOSING }), "\n")
end

---@param plan foschia.Plan
---@param grouped foschia.Study
---@param own foschia.Study
---@return string
function summary.of_splits(plan, grouped, own)
  local leaks = own.leaks > 0 and ("The data's own split has %d of its patients or images on both "
    .. "sides, so its scores are too high."):format(own.leaks) or nil
  return table.concat(lists.join({
    section("Test accuracy under each split (95% intervals)",
      verdicts.by_split({ "Grouped folds", "The data's own split" }, { grouped, own })),
  }, { leaks }, { plan.note }, { CLOSING }), "\n")
end

return summary

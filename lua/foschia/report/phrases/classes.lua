-- What findings say that holds only where the outcome is a class. Each outcome that a study scores
-- has a file here with the fields of foschia.Phrases, and findings/ knows no more of it.
local design = require "foschia.report.design"
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local metrics = require "foschia.outcome.classes.metrics"
local multiplicity = require "foschia.statistics.multiplicity"
local query = require "foschia.base.query"
local references = require "foschia.report.references"
local tables = require "foschia.report.tables"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

---A share of fewer cases is given as a count: "3 of 3" says more than "100.0%".
local FEWEST_FOR_A_SHARE = 20
local MOST_NAMED, MOST_IN_METHODS = 8, 30
local ACCURACY, BALANCED = "test_accuracy", "balanced_accuracy"

local percent = words.percent

---@class foschia.Phrases
---@field guess string what the trivial baseline is called
---@field legend string sentences on that baseline and the main score, for a newcomer
---@field guessed string a sentence on what that was, with a %s for the rows that it came from
---@field predicting string? a sentence on how a case got its answer
---@field uncovered string? one on a case on which no rule fired
---@field declining string one that follows it, on how a declined case was scored
---@field unscored string? a sentence on why the main metric can be undefined in every fold
---@field of_scores? fun(run: foschia.RunFolder): string? a note under the table of scores
---@field truth string what a patient's cases must not differ in
---@field sets string what a coverage gives
---@field sets_heading string
---@field drawn string[] the metrics that get a figure
---@field score fun(value: number): string of the main metric, or one that leads
---@field gap fun(value: number): string between two such scores, in `gap_unit`
---@field gap_unit string
---@field has_score table<string, string> by metric, a better verb than "has a ... of %s"
---@field is_ahead table<string, string> by metric, a better verb than "has a higher ..."
---@field breakdown_header string[] above the cells of `breakdown`
local classes = {
  guess = "the majority guess",
  legend = "The majority guess is always the commonest class.",
  guessed = "The majority guess was the commonest class of %s.",
  predicting = "The class with the highest score was predicted.",
  uncovered = "A case on which no rule fired counted as wrong.",
  declining = "A case that the model declined, as unlike its training cases or as hanging on a \z
    value that they never had, counted as wrong.",
  truth = "class",
  sets = "Prediction sets",
  sets_heading = "Knowing when not to answer",
  drawn = { ACCURACY, BALANCED, "auc" },
  score = percent,
  gap = function(share) return words.number("%.1f", 100 * share) end,
  gap_unit = " points",
  has_score = { [ACCURACY] = "classifies %s of held-out cases correctly" },
  is_ahead = { [ACCURACY] = "is more accurate" },
  breakdown_header = { "Class", "Precision", "Recall", "F1-score" },
}

---@param run foschia.RunFolder
---@param data table an entry of `datasets`
---@return foschia.Frequency[]
local function counts_of(run, data)
  return run:once("classes of " .. data.name, function()
    return query.frequencies(run:case_column("class", data.name))
  end)
end

---Those that have cases. An evaluation's record lists the model's.
---@param run foschia.RunFolder
---@param data table
---@return string[]
function classes.present(run, data)
  local counts = run.record.verb == "evaluate" and lists.tally(run:case_column "class")
  return lists.filter(data.classes, function(name)
    return not counts or counts[name:match "^%s*(.*%S)"]
  end)
end

---@param run foschia.RunFolder
---@return string[] names of the data sets that have one
function classes.with_rare_class(run)
  return query.column(lists.filter(run.datasets, function(data)
    return metrics.has_rare_class(counts_of(run, data))
  end), "name")
end

---@param run foschia.RunFolder
---@param data table
---@return string
function classes.of_data(run, data)
  return words.counted(#classes.present(run, data), "class")
end

---@param run foschia.RunFolder
---@param data table
---@return string clause of a methods section
function classes.of_materials(run, data)
  local counts = counts_of(run, data)
  local names = lists.map(classes.present(run, data), function(name)
    local own = query.where(counts, "name", name)[1]
    return own and ("%s (%s)"):format(name, words.counted(own.count, "case")) or name
  end)
  return (", in the %s %s"):format(names[2] and "classes" or "class",
    lists.excerpt(names, MOST_IN_METHODS, ", "))
end

---@param record table
---@return string clause on the value that matters most; empty without one
function classes.of_focus(record)
  return record.positive and (", positive class '%s'"):format(record.positive) or ""
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@return string? sentences of a methods section, on scores as probabilities
local function about_scores(run, page)
  local is_frozen = run.record.verb == "evaluate"
  return table.concat(lists.join(
    query.values(run.record.fits, "threshold")[1] and { ("A second sensitivity and specificity "
      .. "were measured at the threshold with the highest Youden's index %s on %s training rows.")
      :format(page:cite(references.youden), is_frozen and "the model's" or "each fit's") },
    run:scores("estimates", "calibration_slope")[1] and { "The calibration slope is that of a "
      .. "logistic regression on the log odds of all held-out scores, with a sandwich interval.",
      not run.datasets[2] and ("Decision curves %s pooled those scores.")
        :format(page:cite(references.vickers)) or nil },
    not (run.datasets[2] or is_frozen)
      and { "ROC curves were averaged over the fits at fixed specificities." },
    not run.datasets[2]
      and { "Calibration was plotted in ten bins, and no score was recalibrated." }),
    " "):match ".+"
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@return string[] sentences of a methods section
---@return (fun(): string?)? closing asked for last, so that its citations are numbered in order
function classes.of_metrics(run, page)
  return {
    ("Accuracy, balanced accuracy, macro F1, the Matthews correlation %s and the area under the "
      .. "ROC curve %s were computed %s.")
      :format(page:cite(references.matthews), page:cite(references.fawcett),
        design.rows_scored(run)),
    run.record.positive and ("The area, sensitivity and specificity take %s as the positive class.")
      :format(run.record.positive) or "The area is the mean over each class against the rest.",
    run:scores("estimates", "brier")[1]
      and ("The Brier score %s was computed in the same way."):format(page:cite(references.brier)),
  }, function() return about_scores(run, page) end
end

---The metric that comes first on one data set.
---@param run foschia.RunFolder
---@return string
function classes.leading(run)
  local defined = lists.filter(run:scores("estimates", BALANCED), function(row)
    return words.is_defined(row.mean) -- it is not if no fold has two classes
  end)
  return defined[1] and classes.with_rare_class(run)[1] and BALANCED or ACCURACY
end

---@param run foschia.RunFolder
---@return string? sentence on why any score of one data set would only flatter
function classes.why_trivial(run)
  local counts = counts_of(run, run.datasets[1])
  return #counts == 1 and ("Every case is of the class '%s', so always guessing it would be right "
    .. "in all of them. These cases cannot show that a model tells the classes apart."):format(
    counts[1].name) or nil
end

---The planned pair, or else the two models with the highest AUC.
---@param main foschia.Headline
---@return string[] sentences
local function about_auc(main)
  local run = main.run
  local ordered = verdicts.by_mean(run:scores("estimates", "auc"))
  local compared = run:differences("comparison", { solution = "chosen", metric = "auc" })
  local best = ordered[1]
  local row = query.where(compared, "is_planned", true)[1]
    or ordered[2] and verdicts.between(compared, best.model, ordered[2].model)
  return lists.join(
    best and { ("For the class '%s', %s AUC %s%s."):format(run.record.positive,
      ordered[2] and best.model .. " has the highest" or "the model has an",
      (ordered[2] and "at " or "of ") .. words.decimal(best.mean),
      words.interval(best, words.decimal)) },
    row and { ("The AUC of %s minus that of %s is %s%s, which is %s difference."):format(row.first,
      row.second, words.decimal(row.difference), words.interval(row, words.decimal),
      multiplicity.is_detectable(row) and "a detectable" or "no detectable") })
end

---@param run foschia.RunFolder
---@return string?
function classes.of_scores(run)
  local thresholds = query.values(run.record.fits, "threshold")
  if not thresholds[1] then
    return nil
  end
  table.sort(thresholds)
  local saved = lists.filter(run.record.fits, function(fit)
    return fit.file or run.record.verb == "evaluate"
  end)
  local value = #saved == 1 and saved[1].threshold
    and ("is %.3f in the saved model"):format(saved[1].threshold)
    or ("lay between %.3f and %.3f"):format(thresholds[1], thresholds[#thresholds])
  return ("A lower Brier score is better, and a calibration slope under 1 means that the scores "
    .. "are too sure.\nAt the threshold, a case counts as '%s' if it scores above a value that the "
    .. "training rows chose.\nThat value %s."):format(run.record.positive, value)
end

---@param main foschia.Headline
---@return string[] sentences on the classes, and on what a guess achieves with them
function classes.remarks(main)
  local data, guessed, said = main.run.datasets[1], main:guess(ACCURACY), {}
  local counts = counts_of(main.run, data)
  if main.metric == BALANCED then
    said[1] = ("The class '%s' is rare, with %s of %s, so balanced accuracy comes first: it is the "
      .. "share of each class that is found, averaged over the classes."):format(
      counts[#counts].name, words.whole(counts[#counts].count), words.counted(data.rows, "case"))
    said[2] = guessed and ("The majority guess never finds that class, and still has an accuracy "
      .. "of %s."):format(percent(guessed.mean))
  end
  if counts[1] and not guessed then
    said[#said + 1] =
      ("The commonest class has %s of the cases."):format(percent(counts[1].count / data.rows))
  end
  return lists.join(said, main.run.record.positive and about_auc(main))
end

---A metric that says more than the main one on some of several data sets, and its table's words.
---@param run foschia.RunFolder
---@return { metric: string, datasets: string[], sentence: string, name: string, caption: string }?
function classes.other_metric(run)
  local names = classes.with_rare_class(run)
  return names[1] and { metric = BALANCED, datasets = names, name = "balanced scores",
    sentence = ("A class is rare in %s, where balanced accuracy says more."):format(
      lists.excerpt(names, MOST_NAMED, ", ")),
    caption = "Balanced accuracy, where a class is rare and accuracy misleads" }
end

---For a frozen model, which may decline a case.
---@param main foschia.Headline
---@param fit table an entry of the record's `fits`
---@return string[] sentences none unless the run counted what was not answered
function classes.answers(main, fit)
  local unanswered, all = main:estimate(fit.model, "unanswered"), main:estimate(fit.model, ACCURACY)
  if not (unanswered and all) then
    return {}
  end
  local count, is_trivial = main.run.datasets[1].rows, classes.why_trivial(main.run)
  ---@param row table an estimate of a share
  ---@param cases integer of which it is one
  ---@return string
  local function share_of(row, cases)
    if is_trivial or cases < FEWEST_FOR_A_SHARE then
      return words.whole(row.mean * cases)
    end
    return percent(row.mean) .. words.interval(row, percent)
  end
  local subject = main.ordered[2] and "The model " .. fit.model or "The model"
  local left, reasons = math.floor(unanswered.mean * count + 0.5), {}
  for _, marker in ipairs(markers.ALL) do
    local declined = fit.declined and fit.declined[marker] or 0
    reasons[#reasons + 1] = declined > 0 and words.whole(declined) .. " " .. marker:match "%a+"
      or nil
  end
  local cases = words.counted(count, "case")
  local lead = ("%s could not answer %s of %s (%s)%s."):format(subject, words.whole(left), cases,
    percent(unanswered.mean), reasons[1] and ": " .. words.listed(reasons) or "")
  if left == count then
    return { lead }
  end
  local right = ("%s of all %s%s"):format(share_of(all, count), cases,
    is_trivial and "" or main:against_guess(ACCURACY))
  local answered = left > 0 and main:estimate(fit.model, "answered_accuracy")
  if answered then
    right = ("%s of the %s that it answered, and in %s"):format(share_of(answered, count - left),
      words.whole(count - left), right)
  end
  local balanced = main.metric == BALANCED and main:estimate(fit.model)
  local said = lists.join(balanced and { ("Over all cases, its balanced accuracy is %s%s%s.")
    :format(percent(balanced.mean), words.interval(balanced, percent), main:against_guess()) },
    { ("It is right in %s."):format(right) })
  if left == 0 then -- too little to stand alone
    said[1] = ("%s answered every case. %s"):format(subject, said[1])
    return said
  end
  return lists.join({ lead }, said)
end

---One solution's scores on one side of the split, as a line for each class.
---@param run foschia.RunFolder
---@param model string
---@param solution string
---@param side "train"|"test"
---@return table[]
function classes.breakdown(run, model, solution, side)
  return lists.map(classes.present(run, run.datasets[1]), function(name)
    local rows =
      run:rows("class_results", { model = model, solution = solution, rows = side, class = name })
    return lists.join({ name }, lists.map({ "precision", "recall", "f1" }, function(column)
      return tables.spread(rows, column, "%.2f")
    end))
  end)
end

---@param coverage number
---@return string sentences on the prediction sets
function classes.of_sets(coverage)
  return ("Prediction sets were asked to hold the true class in %g%% of cases. set_coverage is "
    .. "how often they\ndid, set_size their mean number of classes, and set_single the share that "
    .. "name one class.\nWhere a set holds several, the model declines to choose.")
    :format(100 * coverage)
end

return classes

-- The outcome "classes": each case is of one of a few named classes.
local answers = require "foschia.outcome.classes.answers"
local check = require "foschia.base.check"
local conformal = require "foschia.statistics.conformal"
local estimates = require "foschia.statistics.estimates"
local labels = require "foschia.data.labels"
local leaks = require "foschia.outcome.classes.leaks"
local lists = require "foschia.base.lists"
local marking = require "foschia.outcome.classes.marking"
local metrics = require "foschia.outcome.classes.metrics"
local native = require "foschia.native"
local predictions = require "foschia.outcome.classes.predictions"
local query = require "foschia.base.query"
local spelling = require "foschia.data.spelling"

---@class foschia.ClassTruth: foschia.Truth
---@field classes string[]
---@field label integer[] each row's position among them
---@field positive integer? the one that sensitivity is about
---@field threshold number? a saved model's, on that class's score
---@field all_classes string[]? of all the data sets of a study

local MOST_NAMED = 20

local classes = {
  main = "accuracy",
  column = "class",
  noun = "class",
  predicts = "a class",
  doubt = "the class could go either way",
  baseline = "majority",
  against_baselines = { "test_accuracy", "balanced_accuracy" },
  unranked = { "brier" },
  sizes = {},
  tuning_metrics = { "accuracy", "balanced_accuracy", "macro_f1", "mcc", "auc" },
  set_metrics = metrics.of_sets,
  set_columns = { "predicted", "set", "size", "covered" },
  patient_set_columns = { "set" },
  breakdown = { name = "class_results", columns = { "class", "precision", "recall", "f1" } },
  findings = { "data", "answer", "scores", "differences", "fits" },
  report_parts = { "top", "scores", "differences", "perturbations", "fronts", "rules", "partitions",
    "worded_rules", "classes.grades", "classes.errors", "stability", "training", "segmentation",
    "cohort", "classes.cases", "audit", "methods" },
  fields = {
    classes = check.required {
      domain = "a list of names",
      accepts = function(value) return check.names.accepts(value) and #value > 0 end,
    },
    positive = check.text,
    threshold = {
      domain = "a number from 0 to 1",
      accepts = function(value) return type(value) == "number" and value >= 0 and value <= 1 end,
    },
  },
  sets = conformal,
  answers = answers,
  refuse_leaks = leaks.refuse,
  patients = marking.patients,
  value = marking.value,
  mark = marking.mark,
  calibrator = marking.calibrator,
}

---@param cases foschia.Cases
---@param fitted foschia.ClassTruth?
---@return foschia.ClassTruth
function classes.read(cases, fitted)
  if fitted then
    return { outcome = "classes", classes = fitted.classes, positive = fitted.positive,
      label = native.pack_list(labels.among(cases, fitted.classes)) }
  end
  local label, names = labels.classes(cases)
  return { outcome = "classes", classes = names, label = native.pack_list(label) }
end

---@param truth foschia.ClassTruth
---@param cases foschia.Cases
---@param positive string
function classes.focus(truth, cases, positive)
  truth.positive = lists.positions(lists.map(truth.classes, spelling.key))[spelling.key(positive)]
    or check.fail("%s: the positive class '%s' is none of %s", cases.source, positive,
      lists.excerpt(truth.classes, MOST_NAMED, ", "))
end

---@param truth foschia.ClassTruth
---@param scores foschia.Scores of the training rows
---@param training foschia.Table
---@return number?
function classes.threshold(truth, scores, training)
  return truth.positive and scores:best_threshold(training, truth.positive)
end

---One fold has too few cases for a slope of its own.
---@param held_out foschia.Pooled
---@return foschia.PoolFindings
function classes.pool(held_out)
  local slope, variance, patients = native.calibration_slope(held_out.parts)
  return { estimates = { calibration_slope = estimates.student(slope, variance, patients - 1) } }
end

---@param truths foschia.ClassTruth[]
function classes.unite(truths)
  local all = lists.distinct(lists.join(table.unpack(query.column(truths, "classes"))))
  for _, truth in ipairs(truths) do
    truth.all_classes = all
  end
end

---@param truth foschia.ClassTruth
---@return foschia.Strata
function classes.strata(truth)
  return { of_row = truth.label, names = truth.classes }
end

---@param truth foschia.ClassTruth
---@return any[][]
function classes.known(truth)
  return { native.pack_list(truth.classes, truth.label) }
end

---@param sample foschia.Sample
---@param features foschia.Table
function classes.attach(sample, features)
  local has_rows = features:rows() > 0
  features:label(sample.truth.classes, has_rows and sample.truth.label or {},
    has_rows and sample.group or {})
end

---@param truth foschia.ClassTruth
---@return table
function classes.describe(truth)
  return { classes = truth.classes }
end

---@param truth foschia.ClassTruth
---@return table
function classes.save(truth)
  return { outcome = "classes", classes = truth.classes, positive = truth.classes[truth.positive] }
end

---@param fields table
---@return foschia.ClassTruth
function classes.load(fields)
  local positive = lists.positions(fields.classes)[fields.positive]
  return { outcome = "classes", classes = fields.classes, label = {}, positive = positive,
    threshold = positive and fields.threshold }
end

---@param truth foschia.ClassTruth
---@return string[]
function classes.metrics(truth)
  return metrics.of(truth.positive)
end

---@param truth foschia.ClassTruth
---@param metric string
---@return number least
---@return number? most 1 by default
function classes.range(truth, metric)
  if metric == "mcc" then
    return -1.0, 1.0
  elseif metric == "set_size" then
    return 1.0, #truth.classes + 0.0
  end
  return 0.0
end

---@param truth foschia.ClassTruth
---@return string[]
function classes.columns(truth)
  return predictions.header(truth.all_classes or truth.classes)
end

---@param truth foschia.ClassTruth
---@param scored foschia.Metrics
---@return table[]
function classes.break_down(truth, scored)
  return lists.map(scored.of_class, function(own, class)
    return { class = truth.classes[class], precision = own.precision, recall = own.recall,
      f1 = own.f1 }
  end)
end

---Accuracy would choose a candidate that overlooks a rare class.
---@param truth foschia.ClassTruth
---@param rows integer[] those that train
---@return string
function classes.tuning_metric(truth, rows)
  local counts = query.frequencies(native.pack_list(truth.label, rows))
  return metrics.has_rare_class(counts) and "balanced_accuracy" or "accuracy"
end

return classes

-- What must be said first of the scores on one data set, for the summary and the report alike: the
-- metric that leads, what a model could not answer, and what the baselines score.
local baselines = require "foschia.study.baselines"
local lists = require "foschia.base.lists"
local metrics = require "foschia.outcome.classes.metrics"
local multiplicity = require "foschia.statistics.multiplicity"
local predictions = require "foschia.outcome.classes.predictions"
local words = require "foschia.base.words"

local headline = {}

---A share of fewer cases is given as a count: "3 of 3" says more than "100.0%".
local FEWEST_FOR_A_SHARE = 20

local percent = words.percent

---@class foschia.Headline
---@field counts foschia.ClassCount[] empty if they are unknown
---@field estimates table[] the rows of estimates.csv
---@field baseline_estimates table[] empty in a folder of an earlier release
---@field baseline_comparison table[]
---@field metric string the one that leads
---@field cases integer
local Headline = {}
Headline.__index = Headline

---@param rows table[]
---@param model string
---@param metric string
---@return table? row if the metric is defined
local function find(rows, model, metric)
  return lists.filter(rows, function(row)
    return row.model == model and row.solution == "chosen" and row.metric == metric
      and words.is_defined(row.mean)
  end)[1]
end

---@param model string
---@param metric string? by default, the one that leads
---@return table?
function Headline:estimate(model, metric)
  return find(self.estimates, model, metric or self.metric)
end

---@param name string
---@param metric string? by default, the one that leads
---@return table?
function Headline:baseline(name, metric)
  return find(self.baseline_estimates, name, metric or self.metric)
end

---@return table[] estimates of the metric that leads, from the highest
function Headline:ordered()
  local ordered = lists.filter(self.estimates, function(row)
    return row.solution == "chosen" and row.metric == self.metric and words.is_defined(row.mean)
  end)
  table.sort(ordered, function(a, b)
    return a.mean > b.mean or a.mean == b.mean and a.model < b.model
  end)
  return ordered
end

---@return string
function Headline:metric_name()
  return words.metric(self.metric):lower()
end

---@return string clause that follows a score; empty if the run has no baselines
function Headline:against_majority()
  local majority = self:baseline(baselines.MAJORITY)
  return majority and (", against %s for the majority guess"):format(percent(majority.mean)) or ""
end

---@private
---@param first string
---@param second string a baseline
---@param metric string
---@return boolean
function Headline:is_ahead(first, second, metric)
  local family = multiplicity.adjust(lists.filter(self.baseline_comparison, function(row)
    return row.second == second and row.metric == metric
  end))
  local row = lists.filter(family, function(one) return one.first == first end)[1]
  return row ~= nil and row.difference > 0 and multiplicity.is_detectable(row)
end

---@param model string
---@return string[] sentences on the classes, and on what a guess achieves with them
function Headline:about_classes(model)
  local commonest, rarest = self.counts[1], self.counts[#self.counts]
  local said, guessed = {}, self:baseline(baselines.MAJORITY, "test_accuracy")
  if not commonest then
    return said
  elseif commonest == rarest then
    return { ("Every case is of the class '%s', so always guessing it would be right in all of "
      .. "them. These cases cannot show that a model tells the classes apart."):format(
      commonest.class) }
  elseif self.metric == "balanced_accuracy" then
    said[1] = ("The class '%s' is rare, with %s of %s, so balanced accuracy comes first: it is the "
      .. "share of each class that is found, averaged over the classes."):format(rarest.class,
      words.whole(rarest.cases), words.counted(self.cases, "case"))
    said[2] = guessed and ("The majority guess never finds that class, and still has an accuracy "
      .. "of %s."):format(percent(guessed.mean))
  end
  if not guessed then
    said[#said + 1] = ("The commonest class has %s of the cases."):format(
      percent(commonest.cases / self.cases))
  elseif not self:is_ahead(model, baselines.MAJORITY, self.metric) then
    said[#said + 1] = ("In %s, %s has no detectable gain over the majority guess."):format(
      self:metric_name(), self:ordered()[2] and model or "the model")
  end
  return said
end

---@param model string
---@return string[] sentences on how much of its score the framing control explains
function Headline:about_framing(model)
  local control, majority = self:baseline(baselines.FRAMING), self:baseline(baselines.MAJORITY)
  local own = self:estimate(model)
  if not (control and majority and own) then
    return {}
  end
  local gain, shortcut = own.mean - majority.mean, control.mean - majority.mean
  local whose = self:ordered()[2] and model or "the model"
  local explains
  if shortcut <= 0 then
    explains = ("no more than the majority guess, so framing explains none of %s's %s")
      :format(whose, self:metric_name())
  elseif shortcut >= gain then
    explains = ("no less than %s, so framing could explain all of its %s")
      :format(whose, self:metric_name())
  else
    explains = ("so framing could explain %.0f%% of %s's gain over the majority guess")
      :format(100 * shortcut / gain, whose)
  end
  local is_real = self:is_ahead(baselines.FRAMING, baselines.MAJORITY, "test_accuracy")
    or self:is_ahead(baselines.FRAMING, baselines.MAJORITY, "balanced_accuracy")
  return { ("The framing control sees only the head's outline and how the image frames it. It "
    .. "scores %s%s, %s."):format(percent(control.mean), words.interval(control, percent),
    explains),
    shortcut > 0 and not is_real and "Its own gain over that guess may be chance." or nil }
end

---@param row table an estimate of a share
---@param cases integer of which it is one
---@param as_count boolean
---@return string
local function share_of(row, cases, as_count)
  if as_count or cases < FEWEST_FOR_A_SHARE then
    return words.whole(row.mean * cases)
  end
  return percent(row.mean) .. words.interval(row, percent)
end

---For a frozen model, which may decline a case.
---@param model string
---@param declined table<string, integer>? cases, by the marker that stands for their class
---@return string[] sentences none unless the run counted what was not answered
function Headline:about_answers(model, declined)
  local unanswered, all = self:estimate(model, "unanswered"), self:estimate(model, "test_accuracy")
  if not (unanswered and all) then
    return {}
  end
  local subject = self:ordered()[2] and "The model " .. model or "The model"
  local left = math.floor(unanswered.mean * self.cases + 0.5)
  local reasons = {}
  for _, marker in ipairs(predictions.MARKERS) do
    local count = declined and declined[marker] or 0
    reasons[#reasons + 1] = count > 0 and words.whole(count) .. " " .. marker:match "%a+" or nil
  end
  local cases, is_one_class = words.counted(self.cases, "case"), #self.counts == 1
  local lead = ("%s could not answer %s of %s (%s)%s."):format(subject, words.whole(left), cases,
    percent(unanswered.mean), reasons[1] and ": " .. words.listed(reasons) or "")
  if left == self.cases then
    return { lead }
  end
  local guessed = not is_one_class and self:baseline(baselines.MAJORITY, "test_accuracy")
  local of_all = ("%s of all %s%s"):format(share_of(all, self.cases, is_one_class), cases,
    guessed and (", against %s for the majority guess"):format(percent(guessed.mean)) or "")
  local answered = left > 0 and self:estimate(model, "answered_accuracy")
  if answered then
    of_all = ("%s of the %s that it answered, and in %s"):format(
      share_of(answered, self.cases - left, is_one_class), words.whole(self.cases - left), of_all)
  end
  local balanced = self.metric == "balanced_accuracy" and self:estimate(model)
  local said = lists.join(balanced and { ("Over all cases, its balanced accuracy is %s%s%s.")
    :format(percent(balanced.mean), words.interval(balanced, percent), self:against_majority()) },
    { ("It is right in %s."):format(of_all) })
  if left == 0 then -- too little to stand alone
    said[1] = ("%s answered every case (%s unanswered). %s"):format(subject, percent(0), said[1])
    return said
  end
  return lists.join({ lead }, said)
end

---@param classes string[] of each case
---@param found { estimates: table[], baseline_estimates: table[], baseline_comparison: table[] }
---@return foschia.Headline
function headline.new(classes, found)
  local self = setmetatable({ counts = metrics.count_classes(classes), cases = #classes,
    estimates = found.estimates, baseline_estimates = found.baseline_estimates,
    baseline_comparison = found.baseline_comparison, metric = "balanced_accuracy" }, Headline)
  -- Balanced accuracy is undefined if no fold has two classes.
  if not (metrics.has_rare_class(self.counts) and self:ordered()[1]) then
    self.metric = "test_accuracy"
  end
  return self
end

return headline

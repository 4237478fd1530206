-- The scores on one data set in the metric that leads, beside those of the baselines.
local baselines = require "foschia.study.baselines"
local folder = require "foschia.report.folder"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local pipeline = require "foschia.pipeline.pipeline"
local query = require "foschia.base.query"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

local headline = {}

---@class foschia.Headline
---@field run foschia.RunFolder
---@field metric string the one that leads
---@field metric_name string
---@field ordered table[] its estimates, from the highest
local Headline = {}
Headline.__index = Headline

---@param run foschia.RunFolder
---@param name string of a table of estimates
---@param model string
---@param metric string
---@return table? row if the metric is defined
local function find(run, name, model, metric)
  local row = run:rows(name, { model = model, solution = "chosen", metric = metric })[1]
  return row and words.is_defined(row.mean) and row or nil
end

---@param model string
---@param metric string? by default, the one that leads
---@return table?
function Headline:estimate(model, metric)
  return find(self.run, "estimates", model, metric or self.metric)
end

---@param metric string? by default, the one that leads
---@return table? estimate of the trivial baseline
function Headline:guess(metric)
  return find(self.run, "baseline_estimates", self.run.outcome.baseline, metric or self.metric)
end

---@param metric string? by default, the one that leads
---@return string clause that follows a score; empty if the run has no baselines
function Headline:against_guess(metric)
  local guess, phrases = self:guess(metric), self.run.phrases
  return guess and (", against %s for %s"):format(phrases.score(guess.mean), phrases.guess) or ""
end

---@param model string or the framing control
---@param metric string
---@return boolean
function Headline:beats_guess(model, metric)
  local family = multiplicity.adjust(
    self.run:rows("baseline_comparison",
      { second = self.run.outcome.baseline, metric = metric }))
  local row = query.where(family, "first", model)[1]
  return row ~= nil and row.difference > 0 and multiplicity.is_detectable(row)
end

---@return string name of the best model, where there are several
function Headline:best()
  return self.ordered[2] and self.ordered[1].model or "the model"
end

---@return string[] sentences on how much of the best score the framing control explains
function Headline:about_framing()
  local run, guess, name = self.run, self:guess(), self.run.phrases.guess
  local control = find(run, "baseline_estimates", baselines.FRAMING, self.metric)
  if not (control and guess) then
    return {}
  end
  local gain, shortcut = self.ordered[1].mean - guess.mean, control.mean - guess.mean
  local explains
  if shortcut <= 0 then
    explains = ("no more than %s, so framing explains none of %s's %s")
      :format(name, self:best(), self.metric_name)
  elseif shortcut >= gain then
    explains = ("no less than %s, so framing could explain all of its %s")
      :format(self:best(), self.metric_name)
  else
    explains = ("so framing could explain %.0f%% of %s's gain over %s")
      :format(100 * shortcut / gain, self:best(), name)
  end
  local is_real = lists.find(run.outcome.against_baselines, function(metric)
    return self:beats_guess(baselines.FRAMING, metric)
  end)
  return { ("The framing control sees only the head's outline and how the image frames it. It "
    .. "scores %s%s, %s."):format(run.phrases.score(control.mean),
    words.interval(control, run.phrases.score), explains),
    shortcut > 0 and not is_real and "The control's own gain may be chance." or nil }
end

---A forest counts its leaves as rules, but only a learner with fuzzy sets makes a rule base.
---@param run foschia.RunFolder
---@param model string
---@return table[]? results of its chosen solution, if that is a rule base
function headline.rule_results(run, model)
  local name = lists.find(run:models(), function(one) return folder.key(one) == model end)
  local described = run.record.models[name]
  if not described then -- a baseline
    return nil
  end
  for _, candidate in ipairs(described.tuning and described.tuning.candidates or { described }) do
    if not pipeline.nested(pipeline.last(candidate), "set") then
      return nil
    end
  end
  return run:rows("results", { model = model, solution = "chosen" })
end

---@param metric string
---@return string name as it stands within a sentence
function headline.in_sentence(metric)
  return (words.metric(metric):gsub("^%u%l", string.lower))
end

---@param run foschia.RunFolder
---@return foschia.Headline
function headline.of(run)
  local metric = run.phrases.leading(run)
  return setmetatable({ run = run, metric = metric,
    metric_name = headline.in_sentence(metric),
    ordered = verdicts.by_mean(run:scores("estimates", metric)) }, Headline)
end

return headline

-- Cross-validation within one fit's training rows, by patient. It chooses among a tuned model's
-- candidates, and calibrates prediction sets. All candidates meet the same folds and seeds.
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local origins = require "foschia.pipeline.origins"
local outcomes = require "foschia.outcome.outcomes"
local perturbed = require "foschia.study.perturbed"
local pipeline = require "foschia.pipeline.pipeline"
local sample = require "foschia.statistics.sample"
local split = require "foschia.data.split"
local sweep = require "foschia.study.sweep"

local inner = {}

---Of two candidates whose scores differ by less, the earlier wins.
local LEAST_GAIN = 1e-12

---@class foschia.InnerFold
---@field training integer[] rows of the data set
---@field test integer[]
---@field seed integer

---@param data foschia.SharedData
---@param rows integer[]
---@param count integer
---@param seed integer
---@return foschia.InnerFold[]
local function folds_of(data, rows, count, seed)
  local strata = outcomes.of(data.truth).strata(data.truth)
  local drawn = split.draw(lists.pick(strata.of_row, rows), lists.pick(data.group, rows), count,
    native.derive_seed(seed, "inner split", 1))
  drawn = lists.filter(drawn, function(test) return test[1] end)
  if #drawn < 2 then
    error("the training rows have too few patients to be split again", 0)
  end
  return lists.map(drawn, function(test, fold)
    return { training = native.pack_list(rows, lists.others(test, #rows)),
      test = native.pack_list(rows, test), seed = native.derive_seed(seed, "inner fold", fold) }
  end)
end

---@param whole foschia.Pipeline
---@param data foschia.SharedData
---@param versions foschia.Versions
---@param fold foschia.InnerFold
---@param workplace foschia.Workplace
---@return foschia.Scores
local function predict(whole, data, versions, fold, workplace)
  local features = versions.features
  local training <close> = features:take(fold.training)
  local fitted = pipeline.fit(whole, { features = training, workplace = workplace,
    copies = perturbed.to_teach(whole, versions, fold.training, training, fold.seed),
    origins = origins.take(data.origins, fold.training, true) }, fold.seed)
  if fitted.last.failure then
    error(fitted.last.failure, 0)
  end
  local test <close> = pipeline.transform(fitted, features, data.origins, fold.test)
  return fitted.model:apply(test)
end

---@param arm foschia.Arm
---@param data foschia.SharedData
---@param versions foschia.Versions[] of each candidate
---@param rows integer[] those that train
---@param seed integer
---@param workplace foschia.Workplace the outer fit's
---@return foschia.FitResult result with its choice, inner scores and calibration
function inner.run(arm, data, versions, rows, seed, workplace)
  local outcome, tuning = outcomes.of(data.truth), arm.tuning or { folds = sweep.INNER_FOLDS }
  local metric = tuning.metric or outcome.tuning_metric(data.truth, rows)
  local folds, means = folds_of(data, rows, tuning.folds, seed), {}
  local choice, best
  for index, candidate in ipairs(arm.candidates) do
    local values = {}
    local scores = lists.map(folds, function(fold, position)
      local label = ("%sinner fold %d"):format(
        arm.tuning and ("candidate '%s', "):format(candidate.name) or "", position)
      local done, own = pcall(predict, candidate.pipeline, data, versions[index], fold,
        { label = workplace.label .. ", " .. label, store = workplace.store })
      if not done then
        error(("%s: %s"):format(label, own), 0)
      end
      collectgarbage() -- the models are larger than the collector knows
      values[position] = outcome.value({ sample = data, rows = fold.test }, own, metric)
      return own
    end)
    means[index] = sample.mean(values)
    if arm.tuning and means[index] ~= means[index] then
      error(("no inner fold has two %s, so %s cannot choose. Ask fos.tune for fewer folds")
        :format(data.truth.classes and "classes" or "values", metric), 0)
    elseif not choice or means[index] > means[choice] + LEAST_GAIN then
      choice, best = index, scores
    end
  end
  local calibrator = outcome.calibrator(data)
  for position, fold in ipairs(folds) do
    calibrator.add_scores(fold.test, best[position])
  end
  return { choice = choice, inner_scores = means, calibration = calibrator.finish(),
    tuned_by = arm.tuning and metric }
end

return inner

-- Cross-validation within one fit's training rows, by patient. It chooses among a tuned model's
-- candidates, and calibrates prediction sets. All candidates meet the same folds and seeds.
local conformal = require "foschia.statistics.conformal"
local lists = require "foschia.base.lists"
local metrics = require "foschia.study.metrics"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local sample = require "foschia.statistics.sample"
local scoring = require "foschia.study.scoring"
local split = require "foschia.data.split"

local inner = {}

local FOLDS = 5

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
  local drawn = split.draw(lists.pick(data.label, rows), lists.pick(data.group, rows), count,
    native.derive_seed(seed, "inner split", 1))
  drawn = lists.filter(drawn, function(test) return test[1] end)
  if #drawn < 2 then
    error("the training rows have too few patients to be split again", 0)
  end
  return lists.map(drawn, function(test, fold)
    return { training = lists.pick(rows, lists.others(test, #rows)), test = lists.pick(rows, test),
      seed = native.derive_seed(seed, "inner fold", fold) }
  end)
end

---@param stages foschia.Pipeline
---@param data foschia.SharedData
---@param features foschia.Table
---@param fold foschia.InnerFold
---@param granted foschia.Resources?
---@return foschia.Scores
local function predict(stages, data, features, fold, granted)
  local training <close> = features:take(fold.training)
  local fitted = pipeline.fit(stages, training,
    pipeline.origins_of(data.origins, fold.training, true), fold.seed, granted)
  if fitted.failure then
    error(fitted.failure, 0)
  end
  local test <close> = pipeline.preprocess(fitted, features, data.origins, fold.test)
  return fitted.models[fitted.chosen]:apply(test)
end

---@param data foschia.SharedData
---@param folds foschia.InnerFold[]
---@param scores foschia.Scores[] of each fold
---@return foschia.Calibration
local function calibrate(data, folds, scores)
  local calibration = {}
  for name, level_of in pairs(scoring.levels) do
    local held_out = conformal.held_out()
    for position, fold in ipairs(folds) do
      local level = level_of(data, fold.test, scores[position])
      held_out:add(conformal.conformity(level.scores, level.label), level.group)
    end
    calibration[name] = held_out:calibrate()
  end
  return calibration
end

---@param arm foschia.Arm
---@param data foschia.SharedData
---@param tables foschia.Table[] of each candidate
---@param rows integer[] those that train
---@param seed integer
---@param resources_for fun(learner: foschia.Spec, inner_fit: string): foschia.Resources?
---@return integer choice the best candidate, and the first among equals
---@return number[] means of each candidate's scores
---@return foschia.Calibration of the choice
function inner.run(arm, data, tables, rows, seed, resources_for)
  local tuning = arm.tuning or { folds = FOLDS }
  local metric = metrics.to_tune_by(tuning, lists.pick(data.label, rows))
  local folds, means = folds_of(data, rows, tuning.folds, seed), {}
  local choice, best
  for index, candidate in ipairs(arm.candidates) do
    local values = {}
    local scores = lists.map(folds, function(fold, position)
      local label = ("%sinner fold %d"):format(
        arm.tuning and ("candidate '%s', "):format(candidate.name) or "", position)
      local done, own = pcall(predict, candidate.stages, data, tables[index], fold,
        resources_for(candidate.stages.learner, label))
      if not done then
        error(("%s: %s"):format(label, own), 0)
      end
      collectgarbage() -- the models are larger than the collector knows
      values[position] = scoring.metric(data, scoring.levels.cases(data, fold.test, own), metric)
      return own
    end)
    means[index] = sample.mean(values)
    if means[index] ~= means[index] then
      error(("no inner fold has two classes, so %s cannot choose. Ask fos.tune for fewer folds")
        :format(metric), 0)
    elseif not choice or means[index] > means[choice] + 1e-12 then
      choice, best = index, scores
    end
  end
  return choice, means, calibrate(data, folds, best)
end

return inner

-- ANFIS of both types beside its peers, on one table's own folds: the scores in bench/README.md.
-- foschia run bench/anfis.lua data=TABLE.csv [target=COLUMN]
local fos = require "foschia"
local data, learner = fos.dataset(fos.args { data = "" }.data), fos.learner

local learners = {
  type1 = learner.anfis(),
  type2 = learner.anfis { footprint = 0.2 },
  order0 = learner.anfis { order = 0 },
}
if data.target then
  learners.tsk = learner.tsk()
else
  learners.compact, learners.logistic = learner.compact(), learner.logistic()
end
local models = {}
for name, model in pairs(learners) do
  models[name] = fos.pipeline { model }
end

fos.compare { data = data, models = models, trials = 1, planned = { "type2", "type1" } }

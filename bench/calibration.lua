-- How often two seeds of one model differ at p < 0.05. An honest test does so in about 5% of tries.
--   foschia run bench/calibration.lua data=TABLE [tries=200] [trials=1] --out FOLDER
local fos = require "foschia"
local args = fos.args { data = "", tries = 200, trials = 1, evaluations = 2000 }

---@param seed integer
---@return foschia.Pipeline
local function model(seed)
  return fos.pipeline {
    fos.selector.tree(),
    fos.learner.rcs { search = fos.moea.paes { evaluations = args.evaluations } },
    seed = seed,
  }
end

local data, alarms = fos.dataset(args.data), 0
for try = 1, args.tries do
  local study = fos.compare {
    data = data, trials = args.trials, seed = try, quiet = true,
    models = { one = model(1), other = model(2) },
  }
  for _, row in ipairs(study.comparison) do
    if row.solution == "chosen" and row.metric == "test_accuracy" and row.p < 0.05 then
      alarms = alarms + 1
    end
  end
end
print(("%d of %d tries differ at p < 0.05"):format(alarms, args.tries))

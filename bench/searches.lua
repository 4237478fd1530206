-- The four searches for a front as they drive PAES-RCS's learner, at their defaults and one budget.
-- The run's report compares their accuracies, sizes and hypervolumes, and draws their fronts.
--   foschia run bench/searches.lua data=TABLES [evaluations=50000] --threads 1 --no-cache
local fos = require "foschia"
local args = fos.args { data = "", evaluations = 50000, trials = 3 }

local models = {}
for _, name in ipairs { "paes", "nsga2", "spea2", "moead" } do
  local search = fos.moea[name] { evaluations = args.evaluations }
  models[name] = fos.pipeline { fos.learner.rcs { search = search } }
end
fos.compare { data = fos.dataset(args.data), trials = args.trials, models = models }

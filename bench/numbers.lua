-- Rules for a number on each table of a folder, on its own folds: the mean test R², the size and
-- the processor time of a fit. With coverage=0.9, also that of the prediction intervals and their
-- width, in standard deviations of the target.
--
--     foschia run bench/numbers.lua data=regression/ --threads 1 --no-cache
local files = require "foschia.base.files"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local sample = require "foschia.statistics.sample"
local args = fos.args { data = "", learner = "tsk", type = 1, coverage = 0, trials = 1 }

local sets = args.type == 2 and fos.set.interval { over = fos.set.gaussian() } or nil
local model = fos.pipeline { fos.learner[args.learner] { sets = sets } }

print "table,r2,most_rules,most_conditions,most_slopes,seconds_a_fold,coverage,width,\z
  reduced_coverage"
for _, path in ipairs(files.list(args.data, "%.csv$")) do
  local started = os.clock()
  local study = fos.compare { data = fos.dataset(path, { target = "target" }), out = false,
    quiet = true, trials = args.trials, models = { rules = model },
    coverage = args.coverage > 0 and args.coverage or nil }
  local seconds, fits = os.clock() - started, query.where(study.results, "solution", "chosen")
  ---@param metric string
  ---@param rows table[]?
  ---@return number
  local function mean(metric, rows)
    local chosen = query.where(rows or study.estimates, "solution", "chosen")
    return sample.mean(query.column(query.where(chosen, "metric", metric), "mean"))
  end
  local most = lists.map({ "rules", "conditions", "slopes" }, function(size)
    return math.max(table.unpack(query.column(fits, size)))
  end)
  print(("%s,%.4f,%s,%.2f,%.3f,%.3f,%.3f"):format(files.stem(path), mean "test_r2",
    table.concat(most, ","), seconds / #fits, mean "interval_coverage",
    mean "interval_width" / mean("rmse", study.baseline_estimates), mean "reduced_coverage"))
end

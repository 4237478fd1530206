-- Cross-validates a learner on cohorts whose features say nothing of survival: the mean C-index,
-- and how often its interval and the log-rank test claim a finding at the 5% level.
--
--     foschia run bench/survival_noise.lua --no-cache
local fos = require "foschia"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local sample = require "foschia.statistics.sample"
local args = fos.args { cohorts = 200, patients = 150, features = 30, learner = "hazards" }

---@param draw fun(row: integer): number
---@return number[]
local function column(draw) return lists.map(lists.range(args.patients), draw) end

local scores, by_interval, by_log_rank = {}, 0, 0
for cohort = 1, args.cohorts do
  math.randomseed(cohort)
  local columns = { time = column(function() return -math.log(1 - math.random()) end),
    event = column(function() return math.random() < 0.6 and 1 or 0 end) }
  for feature = 1, args.features do
    columns["x" .. feature] = column(function() return math.random() end)
  end
  local study = fos.compare { data = fos.dataset(columns, { time = "time", event = "event" }),
    models = { model = fos.pipeline { fos.learner[args.learner]() } }, out = false, quiet = true }
  local estimate = query.where(study.estimates, "metric", "test_c_index")[1]
  scores[cohort] = estimate.mean
  by_interval = by_interval + (estimate.low > 0.5 and 1 or 0)
  by_log_rank = by_log_rank + (study.risk_groups[2].p < 0.05 and 1 or 0)
end
print "c_index,interval_above_chance,log_rank_significant"
print(("%.3f,%.3f,%.3f"):format(sample.mean(scores), by_interval / args.cohorts,
  by_log_rank / args.cohorts))

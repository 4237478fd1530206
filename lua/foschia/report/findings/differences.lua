-- Differences between models with their intervals, and over many data sets their ranks.
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local lists = require "foschia.base.lists"
local paired = require "foschia.report.paired"
local query = require "foschia.base.query"
local tables = require "foschia.report.tables"
local verdicts = require "foschia.report.verdicts"
local words = require "foschia.base.words"

local MOST_PAIRS = 66 -- in a summary
local FEWEST_DATASETS = 6 -- on which Wilcoxon's test can reach 0.05

---@param run foschia.RunFolder
---@param leading string the metric that comes first
---@param rows table[] of a comparison
---@param name string
---@param caption string
---@return foschia.Finding[] main in the metrics of the test that matter most
---@return table[] others the rows of the rest
local function differences(run, leading, rows, name, caption)
  local main, others, count = {}, {}, 0
  local is_main = { [leading] = true, auc = run.record.positive }
  for _, row in ipairs(lists.filter(rows, estimates.is_shown)) do
    table.insert((is_main[row.metric] or row.metric:find "^test_") and main or others, row)
    count = count + (row.metric == run.main and 1 or 0)
  end
  main = estimates.led_by(leading, main)
  local all = estimates.differences(name, caption, main)
  if count <= MOST_PAIRS then
    return { all }, others
  end
  all.is_detail = true
  return { all, estimates.differences("planned " .. name, caption,
    query.where(main, "is_planned", true)),
    ("There are %d pairs of models; the CSV files compare them."):format(count) }, others
end

---@param run foschia.RunFolder
---@return foschia.Finding[]
local function ranks(run)
  local friedman = query.where(run:scores "tests", "test", "friedman")[1]
  return { friedman and { name = "ranks", caption = "Ranks by test " .. run.outcome.main,
    header = { "Model", "Mean " .. run.outcome.main, "Mean rank", "p against the best (Holm)" },
    rows = lists.map(run:scores "ranks", function(row)
      return { row.model, tables.number(row.mean), tables.number(row.mean_rank, "%.2f"),
        tables.p_value(row.p_holm) }
    end),
    note = ("Friedman's test that all rank alike: chi-squared %s, p %s.%s"):format(
      words.number("%.2f", friedman.statistic), tables.p_value(friedman.p).text,
      #run.datasets < FEWEST_DATASETS
        and " Fewer than six data sets cannot show a difference of two models." or ""),
  } }
end

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  local topics, rows = found.topics, paired.unperturbed(run, run:differences "comparison")
  local leading, intervals = run.main, "(95% intervals by data set; Wilcoxon's test)"
  if run.datasets[2] then
    rows, topics.ranks = verdicts.with_leaders(run, rows), ranks(run)
  else
    leading, intervals = run.phrases.leading(run), design.intervals(run)
  end
  local main, others = differences(run, leading, rows, "differences", "Differences " .. intervals)
  local rest = estimates.differences("other differences",
    "Differences in the other metrics " .. intervals, others)
  rest.is_detail, rest.folded = true, "Differences in the other metrics"
  topics.differences = lists.join(main, { rest })
  if design.has_patient_results(run) then
    topics.patient_differences = differences(run, leading, run:differences "patient_comparison",
      "differences by patient", "Differences in the answers for each patient (95% intervals)")
  end
end

-- A study's findings as tables and sentences. They are about each model's chosen solution.
local alignment = require "foschia.base.alignment"
local baselines = require "foschia.study.baselines"
local lists = require "foschia.base.lists"
local metrics = require "foschia.outcome.classes.metrics"
local multiplicity = require "foschia.statistics.multiplicity"
local sample = require "foschia.statistics.sample"

local verdicts = {}

local MOST_MODELS_ACROSS, MOST_PAIRS = 6, 66

---@param row table
---@return boolean
local function is_shown(row)
  return row.solution == "chosen" or row.solution == "front"
end

---@param row table
---@return boolean
local function is_accuracy(row)
  return row.solution == "chosen" and row.metric == "test_accuracy"
end

---@param format string
---@param middle number
---@param row table
---@return string
local function interval(format, middle, row)
  return middle ~= middle and "-" or row.low ~= row.low and format:format(middle)
    or ("%s (%s to %s)"):format(format, format, format):format(middle, row.low, row.high)
end

---@param p number
---@return string
local function p_value(p)
  return p ~= p and "-" or p < 0.001 and "<0.001" or ("%.3f"):format(p)
end

---Lays rows out with one column for each value of `across`, and one line for each of `down`.
---@param rows table[]
---@param down string
---@param across string
---@param cell fun(row: table): string
---@return string
local function pivot(rows, down, across, cell)
  ---@param field string
  ---@return string[]
  local function values(field)
    return lists.distinct(lists.map(rows, function(row) return row[field] end))
  end
  local line_of, column_of = lists.positions(values(down)), lists.positions(values(across))
  local lines = lists.map(values(down), function(name)
    return lists.join({ name }, lists.map(values(across), function() return "-" end))
  end)
  for _, row in ipairs(rows) do
    lines[line_of[row[down]]][column_of[row[across]] + 1] = cell(row)
  end
  return alignment.columns(lists.join({ lists.join({ "" }, values(across)) }, lines))
end

---Many models, as a sweep has, go down the page.
---@param estimates table[]
---@param of_baselines table[]
---@param leading string the metric that comes first
---@return string
function verdicts.scores(estimates, of_baselines, leading)
  local rows = metrics.led_by(leading,
    lists.filter(baselines.beside(estimates, of_baselines), is_shown))
  local down, across = "metric", "model"
  if #lists.filter(estimates, is_accuracy) > MOST_MODELS_ACROSS then
    down, across = across, down
  end
  return pivot(rows, down, across, function(row) return interval("%.3f", row.mean, row) end)
end

---@param sites table[]
---@return string
function verdicts.by_site(sites)
  return pivot(lists.map(sites, function(row)
    return { model = row.model, text = interval("%.3f", row.accuracy, row),
      site = ("%s (%s)"):format(row.site, row.patients and lists.counted(row.patients, "patient")
        or lists.counted(row.cases, "case")) }
  end), "site", "model", function(row) return row.text end)
end

---@param comparison table[]
---@param leading string the metric that comes first
---@return string
function verdicts.differences(comparison, leading)
  local rows = metrics.led_by(leading, lists.filter(comparison, function(row)
    return is_shown(row) and (row.metric == leading or row.metric:find "^test_")
  end))
  local count, rest = #lists.filter(rows, is_accuracy), ""
  if count > MOST_PAIRS or count == 0 then
    rows = lists.filter(rows, function(row) return row.is_planned end)
    rest = ("There are %d pairs of models; the CSV files compare them.\n"):format(count)
  end
  if not rows[1] then
    return rest
  end
  local header =
    { "First", "Second", "Metric", "First minus second", count > 1 and "p (Holm)" or "p" }
  return alignment.columns(lists.join({ header }, lists.map(rows, function(row)
    return { row.first, row.second, row.metric, interval("%+.3f", row.difference, row),
      p_value(row.p_holm), multiplicity.verdict(row, row.first_leads and row.first or row.second,
        row.test == "wilcoxon" and "ranks higher" or "is higher") }
  end))) .. rest
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param fits foschia.Fit[]
---@param of_baselines table[] their estimates
---@return string
function verdicts.by_dataset(plan, prepared, fits, of_baselines)
  local rows, gathered = {}, {}
  ---@param name string
  ---@param model string
  ---@param accuracy number
  ---@param conditions number?
  local function add(name, model, accuracy, conditions)
    local key = name .. "\0" .. model
    if not gathered[key] then
      gathered[key] = { dataset = name, model = model, accuracies = {}, conditions = {} }
      rows[#rows + 1] = gathered[key]
    end
    table.insert(gathered[key].accuracies, accuracy)
    gathered[key].conditions[#gathered[key].accuracies] = conditions
  end
  for _, fit in ipairs(fits) do
    local point = fit.result.front[fit.result.solutions[1].position]
    add(prepared[fit.task.dataset].cases.name, plan.arms[fit.task.arm].name,
      point.test.accuracy, point.size.conditions)
  end
  for _, other in ipairs(plan.published_scores) do
    for set, accuracy in ipairs(other.accuracies) do
      add(prepared[set].cases.name, other.name, accuracy)
    end
  end
  for _, row in ipairs(baselines.beside({}, lists.filter(of_baselines, is_accuracy))) do
    add(row.dataset, row.model, row.mean)
  end
  for _, row in ipairs(lists.join(rows)) do
    add("(mean)", row.model, sample.mean(row.accuracies),
      row.conditions[1] and sample.mean(row.conditions))
  end
  return pivot(rows, "dataset", "model", function(row)
    return ("%.3f"):format(sample.mean(row.accuracies))
      .. (row.conditions[1] and (" (%.1f)"):format(sample.mean(row.conditions)) or "")
  end)
end

---@param rows table[] estimates of one metric on several data sets
---@return string
function verdicts.across_datasets(rows)
  return pivot(rows, "dataset", "model", function(row) return interval("%.3f", row.mean, row) end)
end

---@param findings foschia.Estimates
---@return string
function verdicts.ranks(findings)
  local friedman = lists.filter(findings.tests, is_accuracy)[1]
  local rows = lists.map(lists.filter(findings.ranks, is_accuracy), function(row)
    return { row.model, ("%.2f"):format(row.mean_rank), row.p and p_value(row.p_holm) or "-" }
  end)
  return alignment.columns(lists.join({ { "Model", "Mean rank", "p against the best (Holm)" } },
    rows))
    .. ("Friedman's test that all rank alike: chi-squared %.2f, p %s\n"):format(friedman.statistic,
      p_value(friedman.p))
end

---@param titles string[]
---@param studies foschia.StudyResult[] of the same models
---@return string
function verdicts.by_split(titles, studies)
  local rows = {}
  for position, study in ipairs(studies) do
    local scored = baselines.beside(study.estimates, study.baseline_estimates)
    for _, row in ipairs(lists.filter(scored, is_accuracy)) do
      rows[#rows + 1] =
        { model = row.model, split = titles[position], text = interval("%.3f", row.mean, row) }
    end
  end
  return pivot(rows, "model", "split", function(row) return row.text end)
end

return verdicts

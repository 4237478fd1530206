-- From the fits' scores to intervals, differences and ranks. Within a data set the unit is the
-- patient; across data sets it is the data set.
local baselines = require "foschia.study.baselines"
local estimates = require "foschia.statistics.estimates"
local lists = require "foschia.base.lists"
local memory = require "foschia.base.memory"
local multiplicity = require "foschia.statistics.multiplicity"
local outcomes = require "foschia.outcome.outcomes"
local query = require "foschia.base.query"
local ranks = require "foschia.statistics.ranks"
local sample = require "foschia.statistics.sample"
local sites = require "foschia.study.sites"
local sweep = require "foschia.study.sweep"

local analysis = {}

---Beyond so many models, two points of sweeps are compared only if they are neighbours.
local MOST_FOR_ALL_PAIRS = 12

---The tables that an analysis gives.
local TABLES = { "estimates", "comparison", "comparison_by_dataset", "ranks", "tests", "sites",
  "patient_estimates", "patient_comparison", "baseline_estimates", "baseline_comparison",
  "baseline_patient_estimates", "baseline_sites", "unseen", "baseline_unseen" }

---@alias foschia.Estimates table<string, table[]> the rows of each of those, by column

---@class foschia.Quantity
---@field solution string
---@field metric string

---A model or a baseline, with its evidence on one data set.
---@class foschia.Scorer
---@field name string
---@field known table<foschia.Quantity, foschia.Evidence>
---@field hits foschia.Hits
---@field pooled foschia.Pooled

---The evidence at one level: of the cases, or of the patients.
---@class foschia.Analysis
---@field level "cases"|"patients"
---@field spool foschia.Spool
---@field plan foschia.Plan
---@field prepared foschia.Prepared[]
---@field quantities foschia.Quantity[] in order of first appearance
---@field by_name table<string, foschia.Quantity>
---@field scorers table<integer|string, foschia.Scorer>[] by data set, and by a model's position or
---a baseline's name
local Analysis = {}
Analysis.__index = Analysis

---@param fit foschia.Fit
function Analysis:add(fit)
  local task = fit.task
  local on, of_set = self.prepared[task.dataset], self.scorers[task.dataset]
  local whose = task.baseline or task.arm --[[@as string|integer]]
  of_set[whose] = of_set[whose] or { name = task.baseline or self.plan.arms[task.arm].name,
    known = {}, hits = { tested = {}, right = {} },
    pooled = { sample = on, level = self.level, rows = {}, parts = {} } }
  local known = of_set[whose].known
  for _, measure in ipairs(fit.result[self.level].measures) do
    local name = measure.solution .. " " .. measure.metric
    if not self.by_name[name] then
      self.by_name[name] = { solution = measure.solution, metric = measure.metric }
      table.insert(self.quantities, self.by_name[name])
    end
    local quantity = self.by_name[name]
    if not known[quantity] then
      known[quantity] = estimates.evidence(#on.folds.names)
      known[quantity].influence = self.spool:list(known[quantity].influence)
    end
    -- A baseline's one fit pairs up with each of a model's trials.
    for _ = 1, task.baseline and self.plan.trials or 1 do
      estimates.add(known[quantity], task.fold, measure.value, measure.influence)
    end
  end
  local pooled, part = of_set[whose].pooled, fit.result[self.level].pooled
  if part then
    table.insert(pooled.parts, part)
    table.insert(pooled.rows, on.folds.test_rows[task.fold])
  end
  if self.level == "cases" then
    sites.add(of_set[whose].hits, on, fit)
  end
end

---@param models { name: string, point: foschia.Setting[]? }[]
---@param planned string[]?
---@param visit fun(first: integer, second: integer)
local function each_pair(models, planned, visit)
  local is_planned = lists.positions(planned or {})
  for first = 1, #models - 1 do
    for second = first + 1, #models do
      local a, b = models[first].point, models[second].point
      if #models <= MOST_FOR_ALL_PAIRS or not (a and b) or sweep.are_neighbours(a, b)
        or is_planned[models[first].name] and is_planned[models[second].name] then
        visit(first, second)
      end
    end
  end
end

---@param row table
---@param quantity foschia.Quantity
---@param estimate foschia.Estimate
---@return table
local function with_estimate(row, quantity, estimate)
  row.solution, row.metric = quantity.solution, quantity.metric
  row[row.first and "difference" or "mean"] = estimate.mean
  row.low, row.high, row.p = estimate.low, estimate.high, estimate.p
  return row
end

---@param prepared foschia.Prepared
---@return foschia.Design
function Analysis:design(prepared)
  local tested = prepared.folds.test_rows
  if self.level == "patients" then
    tested = lists.map(tested, function(rows)
      return outcomes.of(self.plan).patients(prepared, rows)
    end)
  end
  return estimates.design({ test_rows = tested, repeats = prepared.folds.repeats }, prepared.group)
end

---@param set integer
---@param found foschia.Estimates
function Analysis:within_dataset(set, found)
  local prepared, scorers, outcome = self.prepared[set], self.scorers[set], outcomes.of(self.plan)
  local floors = { scorers[outcome.baseline], scorers[baselines.FRAMING] }
  local design, name = self:design(prepared), prepared.cases.name
  ---@param all foschia.Scorer[]
  ---@param into table[]
  local function estimate(all, into)
    for _, scorer in ipairs(all) do
      for _, quantity in ipairs(self.quantities) do
        if scorer.known[quantity] then
          memory.tidy(prepared.cases.count)
          local own, count = estimates.by_patient(scorer.known[quantity], design)
          table.insert(into, with_estimate({ dataset = name, model = scorer.name }, quantity,
            estimates.bounded(own, count, outcome.range(prepared.truth, quantity.metric))))
        end
      end
      local pooled = scorer.pooled.parts[1] and outcome.pool(scorer.pooled) or {}
      for _, metric in ipairs(lists.sorted_keys(pooled.estimates or {})) do
        table.insert(into, with_estimate({ dataset = name, model = scorer.name },
          { solution = "chosen", metric = metric }, pooled.estimates[metric]))
      end
      for file, rows in pairs(all ~= floors and pooled.tables or {}) do
        for _, row in ipairs(rows) do
          row.dataset, row.model = name, scorer.name
        end
        found[file] = lists.join(found[file], rows)
      end
    end
  end
  ---@param first foschia.Scorer
  ---@param second foschia.Scorer
  ---@param quantities foschia.Quantity[]
  ---@param into table[]
  local function compare(first, second, quantities, into)
    for _, quantity in ipairs(quantities) do
      local a, b = first.known[quantity], second.known[quantity]
      if a and b then
        table.insert(into,
          with_estimate({ dataset = name, first = first.name, second = second.name }, quantity,
            estimates.by_patient(estimates.difference(a, b), design)))
      end
    end
  end

  local prefix, compared = "", self.prepared[2] and found.comparison_by_dataset or found.comparison
  if self.level == "patients" then
    prefix, compared = "patient_", found.patient_comparison
  end
  estimate(scorers, found[prefix .. "estimates"])
  estimate(floors, found["baseline_" .. prefix .. "estimates"])
  each_pair(self.plan.arms, self.plan.planned, function(first, second)
    compare(scorers[first], scorers[second], self.quantities, compared)
  end)
  if self.level == "patients" then
    return
  end
  local against = lists.map(outcome.against_baselines, function(metric)
    return self.by_name["chosen " .. metric]
  end)
  for position, floor in ipairs(floors) do
    for _, other in ipairs(lists.join(scorers, { table.unpack(floors, position + 1) })) do
      compare(other, floor, against, found.baseline_comparison)
    end
  end
  for _, model in ipairs(scorers) do
    sites.add_rows(prepared, model.name, model.hits, found.sites)
    found.unseen[#found.unseen + 1] =
      sites.score(prepared, model.name, prepared.unseen or {}, model.hits)
  end
  sites.add_rows(prepared, outcome.baseline, floors[1].hits, found.baseline_sites)
  found.baseline_unseen[#found.baseline_unseen + 1] =
    sites.score(prepared, outcome.baseline, prepared.unseen or {}, floors[1].hits)
end

---@class foschia.Contender
---@field name string
---@field point foschia.Setting[]?
---@field means table<foschia.Quantity, number[]> on each data set

---The study's models, then the published ones.
---@return foschia.Contender[]
function Analysis:contenders()
  local own = lists.map(self.plan.arms, function(arm, position)
    local means = {}
    for quantity in pairs(self.scorers[1][position].known) do
      means[quantity] = lists.map(self.scorers, function(of_set)
        return sample.mean(lists.map(of_set[position].known[quantity].values, sample.mean))
      end)
    end
    return { name = arm.name, point = arm.point, means = means }
  end)
  return lists.join(own, lists.map(self.plan.published_scores, function(other)
    return { name = other.name,
      means = { [self.by_name["chosen test_" .. outcomes.of(self.plan).main]] = other.accuracies } }
  end))
end

---@param contenders foschia.Contender[]
---@param quantity foschia.Quantity
---@param found foschia.Estimates
function Analysis:rank(contenders, quantity, found)
  local mean_ranks, statistic, p = ranks.friedman(lists.map(self.prepared, function(_, set)
    return lists.map(contenders, function(contender) return contender.means[quantity][set] end)
  end))
  table.insert(found.tests, { test = "friedman", solution = quantity.solution,
    metric = quantity.metric, statistic = statistic, p = p })
  local rows = lists.map(contenders, function(contender, position)
    return { model = contender.name, solution = quantity.solution, metric = quantity.metric,
      mean = sample.mean(contender.means[quantity]), mean_rank = mean_ranks[position] }
  end)
  rows = query.sorted(rows, "mean_rank", 1, "model")
  local others = { table.unpack(rows, 2) }
  for _, row in ipairs(others) do
    row.z, row.p = ranks.difference(row.mean_rank - rows[1].mean_rank, #rows, #self.prepared)
  end
  multiplicity.adjust(others)
  table.move(rows, 1, #rows, #found.ranks + 1, found.ranks)
end

---@param contenders foschia.Contender[]
---@param quantity foschia.Quantity
---@param found foschia.Estimates
function Analysis:compare_pairs(contenders, quantity, found)
  local rows = {}
  each_pair(contenders, self.plan.planned, function(first, second)
    local a, b = contenders[first], contenders[second]
    local differences = lists.map(a.means[quantity], function(mean, set)
      return mean - b.means[quantity][set]
    end)
    local row = with_estimate({ test = "wilcoxon", first = a.name, second = b.name }, quantity,
      estimates.of_sample(differences))
    row.statistic, row.p = ranks.wilcoxon(differences)
    rows[#rows + 1] = row
  end)
  multiplicity.adjust(rows, self.plan.planned)
  table.move(rows, 1, #rows, #found.comparison + 1, found.comparison)
  table.move(rows, 1, #rows, #found.tests + 1, found.tests)
end

---@param found foschia.Estimates
function Analysis:across_datasets(found)
  local everyone = self:contenders()
  local outcome = outcomes.of(self.plan)
  local is_unranked = lists.positions(lists.join(outcome.set_metrics, outcome.unranked))
  for _, quantity in ipairs(self.quantities) do
    local contenders = lists.filter(everyone, function(contender)
      local means = contender.means[quantity]
      return means ~= nil and select(3, sample.moments(means)) == #self.prepared
    end)
    if #contenders > 1 and not is_unranked[quantity.metric] then
      self:rank(contenders, quantity, found)
      self:compare_pairs(contenders, quantity, found)
    end
  end
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@param waiting foschia.Spool
---@return fun(fit: foschia.Fit) add for each fit that was tested
---@return fun(): foschia.Estimates conclude
function analysis.start(plan, prepared, waiting)
  local of_cases, of_patients = table.unpack(lists.map({ "cases", "patients" }, function(level)
    return setmetatable({ level = level, plan = plan, prepared = prepared, quantities = {},
      by_name = {}, scorers = lists.map(prepared, function() return {} end),
      spool = waiting }, Analysis)
  end))
  return function(fit)
    of_cases:add(fit)
    of_patients:add(fit)
  end, function()
    local found = {}
    for _, name in ipairs(TABLES) do
      found[name] = {}
    end
    for set, on in ipairs(prepared) do
      if on.folds.names[1] then
        of_cases:within_dataset(set, found)
        of_patients:within_dataset(set, found)
      end
    end
    multiplicity.adjust(found.patient_comparison, plan.planned)
    if #prepared > 1 then
      of_cases:across_datasets(found)
    else
      found.tests = lists.map(multiplicity.adjust(found.comparison, plan.planned),
        function(row) return setmetatable({ test = "student" }, { __index = row }) end)
    end
    return found
  end
end

return analysis

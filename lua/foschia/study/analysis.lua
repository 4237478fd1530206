-- From the fits' scores to intervals, differences and ranks. Within a data set the unit is the
-- patient; across data sets it is the data set.
local baselines = require "foschia.study.baselines"
local estimates = require "foschia.statistics.estimates"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local outcomes = require "foschia.outcome.outcomes"
local ranks = require "foschia.statistics.ranks"
local sample = require "foschia.statistics.sample"
local sites = require "foschia.study.sites"
local sweep = require "foschia.study.sweep"

local analysis = {}

---Beyond so many models, two points of sweeps are compared only if they are neighbours.
local MOST_FOR_ALL_PAIRS = 12

---Each field is the rows of the file of that name, by column.
---@class foschia.Estimates
---@field estimates table[]
---@field comparison table[]
---@field comparison_by_dataset table[]
---@field ranks table[]
---@field tests table[]
---@field patient_estimates table[]
---@field patient_comparison table[]
---@field sites table[]
---@field baseline_estimates table[]
---@field baseline_comparison table[]
---@field baseline_patient_estimates table[]
---@field baseline_sites table[]

---@class foschia.Quantity
---@field solution string
---@field metric string

---The evidence at one level: of the cases, or of the patients.
---@class foschia.Analysis
---@field level "cases"|"patients"
---@field plan foschia.Plan
---@field prepared foschia.Prepared[]
---@field quantities foschia.Quantity[] in order of first appearance
---@field by_name table<string, foschia.Quantity>
---@field evidence table<integer|string, table<foschia.Quantity, foschia.Evidence>>[] by data set,
---and by a model's position or a baseline's name
local Analysis = {}
Analysis.__index = Analysis

---@param fit foschia.Fit
function Analysis:add(fit)
  local of_set, whose = self.evidence[fit.task.dataset], fit.task.baseline or fit.task.arm
  ---@cast whose -nil
  of_set[whose] = of_set[whose] or {}
  local known = of_set[whose]
  for _, measure in ipairs(fit.result[self.level].measures) do
    local name = measure.solution .. " " .. measure.metric
    if not self.by_name[name] then
      self.by_name[name] = { solution = measure.solution, metric = measure.metric }
      table.insert(self.quantities, self.by_name[name])
    end
    local quantity = self.by_name[name]
    known[quantity] = known[quantity]
      or estimates.evidence(#self.prepared[fit.task.dataset].folds.names)
    -- A baseline's one fit pairs up with each of a model's trials.
    for _ = 1, fit.task.baseline and self.plan.trials or 1 do
      estimates.add(known[quantity], fit.task.fold, measure.value, measure.influence)
    end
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
  local folds = prepared.folds
  local tested = self.level == "cases" and folds.test_rows
    or lists.map(folds.test_rows, function(rows)
      return (select(2, outcomes.of(self.plan).patients(prepared, rows)))
    end)
  return estimates.design({ test_rows = tested, repeats = folds.repeats }, prepared.group)
end

---A model or a baseline, with its evidence on one data set.
---@class foschia.Scorer
---@field name string
---@field known table<foschia.Quantity, foschia.Evidence>

---@param set integer
---@return foschia.Scorer[] models
---@return foschia.Scorer[] baselines
function Analysis:scorers(set)
  local evidence = self.evidence[set]
  local scored = lists.filter({ baselines.MAJORITY, baselines.FRAMING }, function(name)
    return evidence[name]
  end)
  return lists.map(self.plan.arms, function(arm, position)
    return { name = arm.name, known = evidence[position] }
  end), lists.map(scored, function(name) return { name = name, known = evidence[name] } end)
end

---@param prepared foschia.Prepared
---@param design foschia.Design
---@param scorers foschia.Scorer[]
---@param found table[] gains their estimates
function Analysis:estimate(prepared, design, scorers, found)
  local range = outcomes.of(self.plan).range
  for _, scorer in ipairs(scorers) do
    for _, quantity in ipairs(self.quantities) do
      if scorer.known[quantity] then
        local estimate, count = estimates.by_patient(scorer.known[quantity], design)
        table.insert(found,
          with_estimate({ dataset = prepared.cases.name, model = scorer.name }, quantity,
            estimates.bounded(estimate, count, range(prepared.truth, quantity.metric))))
      end
    end
  end
end

---Each list gains the rows of its kind.
---@class foschia.Rows
---@field estimates table[]
---@field comparison table[]
---@field baseline_estimates table[]
---@field baseline_comparison table[]?

---@param set integer
---@param into foschia.Rows
function Analysis:within_dataset(set, into)
  local prepared, models, floors = self.prepared[set], self:scorers(set)
  local design = self:design(prepared)
  self:estimate(prepared, design, models, into.estimates)
  self:estimate(prepared, design, floors, into.baseline_estimates)
  ---@param first foschia.Scorer
  ---@param second foschia.Scorer
  ---@param quantities foschia.Quantity[]
  ---@param compared table[]
  local function compare(first, second, quantities, compared)
    for _, quantity in ipairs(quantities) do
      local a, b = first.known[quantity], second.known[quantity]
      if a and b then
        table.insert(compared, with_estimate(
          { dataset = prepared.cases.name, first = first.name, second = second.name },
          quantity, estimates.by_patient(estimates.difference(a, b), design)))
      end
    end
  end
  each_pair(self.plan.arms, self.plan.planned, function(first, second)
    compare(models[first], models[second], self.quantities, into.comparison)
  end)
  local against = lists.map(outcomes.of(self.plan).against_baselines, function(metric)
    return self.by_name["chosen " .. metric]
  end)
  for position, floor in ipairs(into.baseline_comparison and floors or {}) do
    for _, other in ipairs(lists.join(models, { table.unpack(floors, position + 1) })) do
      compare(other, floor, against, into.baseline_comparison)
    end
  end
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
    for quantity in pairs(self.evidence[1][position]) do
      means[quantity] = lists.map(self.evidence, function(of_set)
        return sample.mean(lists.map(of_set[position][quantity].values, sample.mean))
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
  table.sort(rows, function(a, b)
    return a.mean_rank < b.mean_rank or a.mean_rank == b.mean_rank and a.model < b.model
  end)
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
  local is_of_sets = lists.positions(outcomes.of(self.plan).set_metrics)
  for _, quantity in ipairs(self.quantities) do
    local contenders = lists.filter(everyone, function(contender)
      local means = contender.means[quantity]
      return means ~= nil and select(3, sample.moments(means)) == #self.prepared
    end)
    if #contenders > 1 and not is_of_sets[quantity.metric] then
      self:rank(contenders, quantity, found)
      self:compare_pairs(contenders, quantity, found)
    end
  end
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return fun(fit: foschia.Fit) add for each fit that was tested
---@return fun(): foschia.Estimates conclude
function analysis.start(plan, prepared)
  local of_cases, of_patients = table.unpack(lists.map({ "cases", "patients" }, function(level)
    local evidence = lists.map(prepared, function()
      return lists.map(plan.arms, function() return {} end)
    end)
    return setmetatable({ level = level, plan = plan, prepared = prepared, quantities = {},
      by_name = {}, evidence = evidence }, Analysis)
  end))
  local by_site = sites.start(plan, prepared)
  return function(fit)
    of_cases:add(fit)
    of_patients:add(fit)
    by_site:add(fit)
  end, function()
    local found = { estimates = {}, comparison = {}, comparison_by_dataset = {}, ranks = {},
      tests = {}, patient_estimates = {}, patient_comparison = {}, baseline_estimates = {},
      baseline_comparison = {}, baseline_patient_estimates = {} }
    found.sites, found.baseline_sites = by_site:rows()
    for set = 1, #prepared do
      of_cases:within_dataset(set, { estimates = found.estimates,
        comparison = #prepared == 1 and found.comparison or found.comparison_by_dataset,
        baseline_estimates = found.baseline_estimates,
        baseline_comparison = found.baseline_comparison })
      of_patients:within_dataset(set, { estimates = found.patient_estimates,
        comparison = found.patient_comparison,
        baseline_estimates = found.baseline_patient_estimates })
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

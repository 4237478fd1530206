-- Each model's main score at each site, from the held-out predictions of its chosen solutions, and
-- the majority guess's. The interval is a jackknife over the site's patients, with the fitted
-- models taken as they are.
local baselines = require "foschia.study.baselines"
local estimates = require "foschia.statistics.estimates"
local lists = require "foschia.base.lists"
local outcomes = require "foschia.outcome.outcomes"
local spelling = require "foschia.data.spelling"

local sites = {}

---@class foschia.SiteTally
---@field plan foschia.Plan
---@field prepared foschia.Prepared[]
---@field tallies table<integer|string, { tested: integer[], right: integer[] }>[] of each row, by
---data set, and by a model's position or a baseline's name
local Tally = {}
Tally.__index = Tally

---@param fit foschia.Fit
function Tally:add(fit)
  local on = self.prepared[fit.task.dataset]
  local tally = self.tallies[fit.task.dataset][fit.task.baseline or fit.task.arm]
  if not (tally and on.cases.sites) then
    return
  end
  for position, row in ipairs(on.folds.test_rows[fit.task.fold]) do
    tally.tested[row] = (tally.tested[row] or 0) + 1
    tally.right[row] = (tally.right[row] or 0) + fit.result.cases.hits[position]
  end
end

---@param on foschia.Prepared
---@param rows integer[]
---@param tally table
---@return table
local function row_of(on, rows, tally)
  local shares = lists.map(rows, function(row) return tally.right[row] / tally.tested[row] end)
  local evidence = estimates.evidence()
  estimates.add(evidence, 1, estimates.of_rows(shares, lists.pick(on.group, rows)))
  local design = estimates.design({ test_rows = { rows }, repeats = 1 }, on.group)
  local estimate, groups = estimates.by_patient(evidence, design)
  estimates.bounded(estimate, groups, 0.0)
  return { cases = #rows, patients = on.patient and #lists.distinct(lists.pick(on.patient, rows)),
    [outcomes.of(on.truth).main] = estimate.mean, low = estimate.low, high = estimate.high }
end

---@param on foschia.Prepared
---@param model string
---@param tally table
---@param found table[] gains a row for each site
local function add_rows(on, model, tally, found)
  local of_row, names = spelling.number(on.cases.sites or {})
  local tested = {}
  for row, site in ipairs(of_row) do
    tested[site] = tested[site] or {}
    tested[site][#tested[site] + 1] = tally.tested[row] and row
  end
  for site, name in ipairs(names) do
    if tested[site][1] then
      local row = row_of(on, tested[site], tally)
      row.dataset, row.model, row.site = on.cases.name, model, name
      found[#found + 1] = row
    end
  end
end

---@return table[] rows of sites.csv
---@return table[] rows of baseline_sites.csv
function Tally:rows()
  local of_models, of_majority = {}, {}
  for set, on in ipairs(self.prepared) do
    for position, arm in ipairs(self.plan.arms) do
      add_rows(on, arm.name, self.tallies[set][position], of_models)
    end
    add_rows(on, baselines.MAJORITY, self.tallies[set][baselines.MAJORITY], of_majority)
  end
  return of_models, of_majority
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return foschia.SiteTally
function sites.start(plan, prepared)
  local tallies = lists.map(prepared, function()
    local own = lists.map(plan.arms, function() return { tested = {}, right = {} } end)
    own[baselines.MAJORITY] = { tested = {}, right = {} }
    return own
  end)
  return setmetatable({ plan = plan, prepared = prepared, tallies = tallies }, Tally)
end

return sites

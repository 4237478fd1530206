-- Each model's accuracy at each site, from the held-out predictions of its chosen solutions. The
-- interval is a jackknife over the site's patients, with the fitted models taken as they are.
local estimates = require "foschia.statistics.estimates"
local lists = require "foschia.lists"
local spelling = require "foschia.data.spelling"

local sites = {}

---@class foschia.SiteTally
---@field plan foschia.Plan
---@field prepared foschia.Prepared[]
---@field tallies { tested: integer[], right: integer[] }[][] of each row, by data set and entrant
local Tally = {}
Tally.__index = Tally

---@param fit foschia.Fit
function Tally:add(fit)
  local on = self.prepared[fit.task.dataset]
  local tally = self.tallies[fit.task.dataset][fit.task.entrant]
  for position, row in ipairs(on.cases.sites and on.folds.test_rows[fit.task.fold] or {}) do
    local is_right = fit.outcome.cases.winners[position] == on.label[row]
    tally.tested[row] = (tally.tested[row] or 0) + 1
    tally.right[row] = (tally.right[row] or 0) + (is_right and 1 or 0)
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
    accuracy = estimate.mean, low = estimate.low, high = estimate.high }
end

---@return table[] those of sites.csv
function Tally:rows()
  local found = {}
  for set, on in ipairs(self.prepared) do
    local of_row, names = spelling.number(on.cases.sites or {})
    for entrant, tally in ipairs(self.tallies[set]) do
      local tested = {}
      for row, site in ipairs(of_row) do
        tested[site] = tested[site] or {}
        tested[site][#tested[site] + 1] = tally.tested[row] and row
      end
      for site, name in ipairs(names) do
        if tested[site][1] then
          local row = row_of(on, tested[site], tally)
          row.dataset, row.model, row.site = on.cases.name, self.plan.entrants[entrant].name, name
          found[#found + 1] = row
        end
      end
    end
  end
  return found
end

---@param plan foschia.Plan
---@param prepared foschia.Prepared[]
---@return foschia.SiteTally
function sites.start(plan, prepared)
  local tallies = lists.map(prepared, function()
    return lists.map(plan.entrants, function() return { tested = {}, right = {} } end)
  end)
  return setmetatable({ plan = plan, prepared = prepared, tallies = tallies }, Tally)
end

return sites

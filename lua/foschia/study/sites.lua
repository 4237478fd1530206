-- Each model's main score on a part of the cases, such as a site, from the held-out predictions of
-- its chosen solutions. The interval is a jackknife over that part's patients, with the fitted
-- models taken as they are.
local estimates = require "foschia.statistics.estimates"
local lists = require "foschia.base.lists"
local outcomes = require "foschia.outcome.outcomes"
local query = require "foschia.base.query"
local spelling = require "foschia.data.spelling"

local sites = {}

---How often one model was tested on each row, and how often it was right.
---@alias foschia.Hits { tested: table<integer, integer>, right: table<integer, number> }

---@param hits foschia.Hits
---@param on foschia.Prepared
---@param fit foschia.Fit
function sites.add(hits, on, fit)
  local has_parts = on.cases.sites or on.unseen
  for position, row in ipairs(has_parts and on.folds.test_rows[fit.task.fold] or {}) do
    hits.tested[row] = (hits.tested[row] or 0) + 1
    hits.right[row] = (hits.right[row] or 0) + fit.result.cases.hits[position]
  end
end

---@param on foschia.Sample
---@param rows integer[]
---@param hits number[] of those
---@return number
---@return number[] influence
local function mean_of(on, rows, hits)
  return estimates.of_rows(hits, lists.pick(on.group, rows))
end

---@param on foschia.Prepared
---@param model string
---@param part integer[]
---@param hits foschia.Hits
---@return table? row nil if none of the part was tested
function sites.score(on, model, part, hits)
  local rows = lists.filter(part, function(row) return hits.tested[row] end)
  if not rows[1] then
    return nil
  end
  local shares = lists.map(rows, function(row) return hits.right[row] / hits.tested[row] end)
  local evidence, outcome = estimates.evidence(), outcomes.of(on.truth)
  estimates.add(evidence, 1, (outcome.of_hits or mean_of)(on, rows, shares))
  local design = estimates.design({ test_rows = { rows }, repeats = 1 }, on.group)
  local estimate, groups = estimates.by_patient(evidence, design)
  estimates.bounded(estimate, groups, outcome.range(on.truth, outcome.main))
  return { dataset = on.cases.name, model = model, cases = #rows,
    patients = on.patient and #lists.distinct(lists.pick(on.patient, rows)),
    [outcome.main] = estimate.mean, low = estimate.low, high = estimate.high }
end

---@param on foschia.Prepared
---@param model string
---@param hits foschia.Hits
---@param found table[] gains a row of sites.csv for each site that was tested
function sites.add_rows(on, model, hits, found)
  local of_row, names = spelling.number(on.cases.sites or {})
  local _, rows_at = query.grouped(lists.range(#of_row), of_row)
  for site, name in ipairs(names) do
    local row = sites.score(on, model, rows_at[site], hits)
    if row then
      row.site = name
      found[#found + 1] = row
    end
  end
end

return sites

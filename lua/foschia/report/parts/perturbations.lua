-- One model's scores under a study's perturbations, and how it differs there from each other.
local charts = require "foschia.report.charts"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local paired = require "foschia.report.paired"
local query = require "foschia.base.query"
local words = require "foschia.base.words"

---@param run foschia.RunFolder
---@param rows foschia.PairedRow[] of one model
---@param lead string
---@param gaps foschia.Axis of all the differences
---@return foschia.Panel?
local function panel_of(run, rows, lead, gaps)
  local model, items = rows[1].model, {}
  for _, row in ipairs(rows) do
    local shown = model == lead and row.score or row.gap or {}
    if words.is_defined(shown.difference or shown.mean) then
      items[#items + 1] = model == lead
        and { name = row.perturbation, row = shown, colour = charts.colour(1) }
        or charts.difference(row.perturbation, shown, multiplicity.is_detectable(shown))
    end
  end
  return items[1] and charts.intervals(model == lead and ("%s of %s"):format(run.main_title, lead)
    or ("%s − %s"):format(lead, model), items, model ~= lead and gaps or nil)
end

---@param run foschia.RunFolder
---@param page foschia.Page
---@param found foschia.Findings
return function(run, page, found)
  if not run.record.perturbations then
    return
  end
  local rows, lead = paired.rows(run)
  local panels, gaps = {}, charts.interval_axis(
    lists.map(rows, function(row) return row.gap or {} end), "Difference in " .. run.outcome.main)
  for _, own in ipairs(query.grouped_by(rows, "model")) do
    panels[#panels + 1] = panel_of(run, own, lead, gaps)
  end
  page:section "Perturbations"
  page:figure { name = "perturbations", panels = panels, caption = table.concat(lists.join(
    { ("Test %s of %s under each perturbation, with 95%% intervals."):format(run.outcome.main,
      lead) },
    panels[2] and { "The other panels subtract another model's, on the same perturbed cases. The "
      .. "upright stroke marks no difference; a detectable one is filled and orange." }), " ") }
  page:show(found.topics.perturbations)
end

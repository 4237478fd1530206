-- The paired table of a study's scores under its perturbations.
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local lists = require "foschia.base.lists"
local paired = require "foschia.report.paired"
local tables = require "foschia.report.tables"

---@param run foschia.RunFolder
---@param found foschia.Findings
return function(run, found)
  local rows, lead = paired.rows(run)
  local has_rivals = run:models()[2] ~= nil
  local is_partial = lists.find(run.record.perturbations, function(one)
    return one.cases and one.cases < run.datasets[1].rows
  end)
  local notes = lists.join(
    has_rivals and { "Every model meets the same perturbed cases. The p values are adjusted for "
      .. "the pairs of models, and not for the number of perturbations." },
    is_partial and { "A cohort is scored on the cases that it has; perturbations.csv gives each "
      .. "fit's score on just those, unperturbed." })
  found.topics.perturbations = { {
    name = "perturbations",
    caption = ("Test %s under each perturbation %s"):format(run.outcome.main, run.datasets[2]
      and "(means over the data sets; 95% intervals by data set; Wilcoxon's test)"
      or design.intervals(run)),
    note = notes[1] and table.concat(notes, " "),
    header = lists.join({ "Perturbation", "Model", run.main_title },
      has_rivals and { lead .. " minus it", "p (Holm)", "Verdict" }),
    rows = lists.map(rows, function(row)
      return lists.join({ row.perturbation, row.model, tables.interval(row.score) }, has_rivals
        and { tables.interval(row.gap), tables.p_value(row.gap and row.gap.p_holm),
          row.gap and estimates.verdict(row.gap) or "" })
    end),
  } }
end

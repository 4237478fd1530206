-- The paired table of a study's scores under its perturbations.
local design = require "foschia.report.design"
local estimates = require "foschia.report.estimates"
local headline = require "foschia.report.headline"
local lists = require "foschia.base.lists"
local multiplicity = require "foschia.statistics.multiplicity"
local paired = require "foschia.report.paired"
local query = require "foschia.base.query"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

---@param run foschia.RunFolder
---@param rows foschia.PairedRow[]
---@param lead string
---@return string[] sentences on its lowest score, and on how it stands to its planned rival
local function in_short(run, rows, lead)
  local perturbed = lists.filter(rows, function(row)
    return row.perturbation ~= rows[1].perturbation and words.is_defined(row.score.mean)
  end)
  local own, rival = query.where(perturbed, "model", lead), (run.record.planned or {})[2]
  local worst = own[query.order(lists.map(own, function(row) return row.score.mean end), 1)[1]]
  if not worst then
    return {}
  end
  local gaps = lists.filter(query.where(perturbed, "model", rival or ""), function(row)
    return row.gap and multiplicity.is_detectable(row.gap)
  end)
  local ahead = #lists.filter(gaps, function(row)
    return row.gap.leader == lead or not row.gap.leader and row.gap.difference > 0
  end)
  local score = ("%s of %s is %s"):format(headline.in_sentence(run.main),
    run:models()[2] and lead or "the model", run.phrases.score(worst.score.mean))
  if not own[2] then
    return { ("Under the perturbation %s, the %s."):format(worst.perturbation, score),
      rival and ("There it %s %s."):format(not gaps[1] and "does not differ detectably from"
        or ahead > 0 and "is detectably ahead of" or "is detectably behind", rival) }
  end
  return { ("Under %d perturbations, the lowest %s, with %s."):format(#own, score,
    worst.perturbation),
    rival and (gaps[1] and "It is detectably ahead of %s under %d of them, and behind under %d."
      or "Under none of them does it differ detectably from %s."):format(rival, ahead,
        #gaps - ahead) }
end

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
  table.insert(found.headline, in_short(run, rows, lead))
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

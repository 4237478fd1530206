-- What findings say that holds only where the outcome is survival.
local design = require "foschia.report.design"
local frozen = require "foschia.report.frozen"
local references = require "foschia.report.references"
local risk_groups = require "foschia.report.risk_groups"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local C = "test_c_index"

---@type foschia.Phrases
local survival = {
  guess = "the mean guess",
  legend = "The C-index is the share of pairs in which the one who had the event first got the \z
    higher risk. The mean guess gives everyone one risk, which scores as chance does.",
  truth = "their time or event",
  sets = "Prediction sets",
  sets_heading = "",
  drawn = { C },
  score = words.decimal,
  gap = words.decimal,
  gap_unit = "",
  has_score = { [C] = "ranks held-out cases by risk with a C-index of %s" },
  is_ahead = {},
  breakdown_header = { "Comparable pairs" },
  guessed = "The mean guess gave every case the mean risk of %s, which is a C-index of 0.5.",
  predicting = "A case's risk was the logarithm of its relative hazard.",
  declining = "A case that the model declined was scored by the risk that it would have given.",
  unscored = "The C-index is undefined, since no fold tests a case that is known to outlive \z
    another. Ask for fewer folds.",
  why_trivial = function() return nil end,
  of_focus = function() return "" end,
  leading = function() return C end,
  other_metric = function() return nil end,
  of_data = function(_, data)
    return ("time '%s', the event '%s' in %s"):format(data.time, data.event,
      words.counted(data.events, "case"))
  end,
  of_materials = function(_, data)
    return (". The event (the column '%s') occurred in %s, and the rest were censored; the column "
      .. "'%s' gave the time"):format(data.event, words.counted(data.events, "case"), data.time)
  end,
  of_metrics = function(run, page)
    return { ("Harrell's C-index %s was computed %s.")
      :format(page:cite(references.harrell), design.rows_scored(run)) }, function()
      return ("Each held-out patient was put in a low or a high risk group, at the median risk of "
        .. "that fit's training rows. The groups were compared by Kaplan–Meier curves %s, the "
        .. "log-rank test %s, and the hazard ratio of a Cox model %s with Breslow's ties."):format(
        page:cite(references.kaplan), page:cite(references.mantel), page:cite(references.cox))
    end
  end,
}

---After cross-validation the log-rank test finds too much, so it leads only where C agrees.
---@param main foschia.Headline
---@return string[] sentences on the best model's risk groups
function survival.remarks(main)
  local model = main.ordered[1].model
  local high = (design.is_hold_out(main.run.datasets[1]) or main:beats_guess(model, C))
    and risk_groups.compared(main.run, { model = model })
  return high and { ("Between the high and the low risk group%s, %s."):format(
    main.ordered[2] and " of " .. model or "", risk_groups.verdict(high)) } or {}
end

---@param main foschia.Headline
---@param fit table an entry of the record's `fits`
---@return string[] sentences
function survival.answers(main, fit)
  return frozen(main, fit, "a C-index", "their risks all the same")
end

---@param run foschia.RunFolder
---@param model string
---@param solution string
---@param side "train"|"test"
---@return table[]
function survival.breakdown(run, model, solution, side)
  local rows = run:rows("concordance", { model = model, solution = solution, rows = side })
  return { { tables.spread(rows, "pairs", "%.0f") } }
end

return survival

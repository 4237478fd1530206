-- What findings say that holds only where the outcome is a number.
local design = require "foschia.report.design"
local frozen = require "foschia.report.frozen"
local lists = require "foschia.base.lists"
local tables = require "foschia.report.tables"
local words = require "foschia.base.words"

local R2 = "test_r2"

---@type foschia.Phrases
local number = {
  guess = "the mean guess",
  legend = "The mean guess is always the training mean. R² is 1 for no error, and near 0 for that \z
    guess. RMSE and MAE are errors, in the target's unit.",
  truth = "their target",
  sets = "Prediction intervals",
  sets_heading = "How far off it may be",
  drawn = { R2, "rmse", "mae" },
  score = words.decimal,
  gap = words.decimal,
  gap_unit = "",
  has_score = { [R2] = "predicts held-out cases with an R² of %s" },
  is_ahead = {},
  breakdown_header = { "RMSE", "MAE" },
  guessed = "The mean guess was the mean target of %s.",
  uncovered = "A case on which no rule fired was given the mean of the training rows.",
  declining = "A case that the model declined was scored by the number that it would have given.",
  unscored = "R² is undefined, since no fold tests two different values of the target. Go by the \z
    MAE.",
  why_trivial = function() return nil end,
  of_focus = function() return "" end,
  leading = function() return R2 end,
  other_metric = function() return nil end,
  of_data = function(_, data) return ("target '%s'"):format(data.target) end,
  of_materials = function(_, data) return (", with the target '%s'"):format(data.target) end,
  of_metrics = function(run)
    return { ("R², the root mean squared error and the mean absolute error were computed %s. R² "
      .. "took the variance of those test rows."):format(design.rows_scored(run)) }
  end,
}

---@param main foschia.Headline
---@return string[] sentences on the size of the errors
function number.remarks(main)
  local model = main.ordered[1].model
  local own, guessed = main:estimate(model, "mae"), main:guess "mae"
  local written = words.writer "mae"
  return { own and ("On average %s is off by %s in %s%s."):format(main:best(), written(own.mean),
    main.run.datasets[1].target,
    guessed and (", and the mean guess by %s"):format(written(guessed.mean)) or "") }
end

---@param main foschia.Headline
---@param fit table
---@return string[] sentences
function number.answers(main, fit)
  return frozen(main, fit, "an R²", "the number that answer=always gives")
end

---One solution's errors on one side of the split, as one line.
---@param run foschia.RunFolder
---@param model string
---@param solution string
---@param side "train"|"test"
---@return table[]
function number.breakdown(run, model, solution, side)
  local rows = run:rows("errors", { model = model, solution = solution, rows = side })
  return { lists.map({ "rmse", "mae" }, function(column)
    return tables.spread(rows, column, words.format_of(column))
  end) }
end

---@param coverage number
---@return string sentences on the prediction intervals
function number.of_sets(coverage)
  return ("Prediction intervals were asked to hold the true value in %g%% of cases. "
    .. "interval_coverage is how often\nthey did, and interval_width their mean width. "
    .. "reduced_coverage and reduced_width are those of the\ntype-reduced interval before any "
    .. "calibration, which for type-1 rules is a point."):format(100 * coverage)
end

return number

-- The headline of a frozen model that gives each case one number, and may decline a case.
local markers = require "foschia.outcome.markers"
local words = require "foschia.base.words"

---@param main foschia.Headline
---@param fit table an entry of the record's `fits`
---@param score string with its article
---@param counted_by string what stands for a declined case
---@return string[] sentences
return function(main, fit, score, counted_by)
  local row, count, left, reasons = main:estimate(fit.model), main.run.datasets[1].rows, 0, {}
  for _, marker in ipairs(markers.ALL) do
    local declined = fit.declined and fit.declined[marker]
    left = left + (declined or 0)
    reasons[#reasons + 1] = declined and words.whole(declined) .. " " .. marker:match "%a+"
  end
  local subject = main.ordered[2] and "The model " .. fit.model or "The model"
  return row and {
    ("%s has %s of %s%s on %s%s."):format(subject, score, words.decimal(row.mean),
      words.interval(row, words.decimal), words.counted(count, "case"), main:against_guess()),
    left > 0 and ("It could not answer %s of them (%s), which count by %s.")
      :format(words.whole(left), words.listed(reasons), counted_by) or nil,
  } or {}
end

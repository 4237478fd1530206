-- Fits the stages that learn from images, on a fold's training rows.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local masks = require "foschia.data.masks"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local remarks = require "foschia.data.remarks"
local resources = require "foschia.pipeline.resources"

local teaching = {}

---@alias foschia.Fitter fun(of: foschia.Pipeline, fold: integer, seed: integer): foschia.Pipeline

---So that no fit is wasted, a fold that would have no mask to learn from is refused before any.
---@param cases foschia.Cases
---@param folds foschia.Folds
local function require_masks(cases, folds)
  local lacking = masks.lacking(cases)
  for fold, rows in ipairs(folds.test_rows) do
    if not lists.others(lists.join(lacking, rows), cases.count)[1] then
      check.fail("%s: every case that has a mask is tested in fold %s, which leaves its segmenter "
        .. "none to learn from. Give masks for more patients, or say folds=none", cases.source,
        folds.names[fold])
    end
  end
  if lacking[1] then
    remarks.tell(cases, ("The segmenter learns only from the cases that have a mask: %d of %d. To "
      .. "teach it that a case has no lesion, give that an empty mask.")
      :format(cases.count - #lacking, cases.count))
  end
end

---Its first fit says how long all will take. Fold 0 is all rows.
---@param cases foschia.Cases
---@param folds foschia.Folds
---@param is_final boolean? whether fold 0 is among them
---@param journal foschia.Journal
---@return foschia.Fitter
function teaching.fitter(cases, folds, is_final, journal)
  local sizes = lists.map(folds.test_rows, function(rows) return cases.count - #rows end)
  sizes[#sizes + 1] = is_final and cases.count or nil
  local is_first = true
  return function(whole, fold, seed)
    local forecast
    if is_first then
      require_masks(cases, folds)
      forecast, is_first = resources.forecast(sizes), false
    end
    local label = "segmenter, " .. (fold == 0 and "all rows" or "fold " .. folds.names[fold])
    native.note_task("the " .. label)
    local _ <close> = setmetatable({}, { __close = function() native.note_task() end })
    return pipeline.fit_to_images(whole, cases,
      lists.others(folds.test_rows[fold] or {}, cases.count), seed,
      { journal = journal, forecast = forecast, label = label })
  end
end

return teaching

-- Fits the stages that learn from images, on a fold's training rows.
local lists = require "foschia.base.lists"
local pipeline = require "foschia.pipeline.pipeline"
local resources = require "foschia.pipeline.resources"

local teaching = {}

---@alias foschia.Fitter fun(whole: foschia.Pipeline, fold: integer, seed: integer): foschia.Pipeline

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
    local forecast = is_first and resources.forecast(sizes) or nil
    is_first = false
    return pipeline.fit_to_images(whole, cases,
      lists.others(folds.test_rows[fold] or {}, cases.count), seed,
      { journal = journal, forecast = forecast,
        label = "segmenter, " .. (fold == 0 and "all rows" or "fold " .. folds.names[fold]) })
  end
end

return teaching

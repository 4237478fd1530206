-- The masks that a segmenter finds in a data set's images, and what it learns from the true ones.
local cached = require "foschia.cache.masks"
local case_rows = require "foschia.data.rows"
local check = require "foschia.base.check"
local failures = require "foschia.data.failures"
local hints_of = require "foschia.data.hints"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local progress = require "foschia.base.progress"
local remarks = require "foschia.data.remarks"
local series_of = require "foschia.data.series"
local settings = require "foschia.base.settings"
local source = require "foschia.data.source"

local masks = {}

---@param cases foschia.Cases
---@param segmenter foschia.Spec
---@return table<integer, table> by row
local function hints_for(cases, segmenter)
  return plugins.value_of(segmenter, "hints") == false and {} or hints_of(cases)
end

---Refuses a bad seed or box, before any image is read.
---@param cases foschia.Cases
---@param segmenter foschia.Spec
---@return integer cases that have one
function masks.count_hints(cases, segmenter)
  local hints = hints_for(cases, segmenter)
  return #lists.filter(lists.range(cases.count), function(row) return hints[row] end)
end

---@param cases foschia.Cases
---@param segmenter foschia.Spec
---@param filters foschia.Spec[]?
---@param has_true_masks boolean
---@return foschia.SegmentationRequest
---@return integer[] rows of its cases, series after series
local function request_of(cases, segmenter, filters, has_true_masks)
  local hints, rows, follows = hints_for(cases, segmenter), {}, {}
  for _, series in ipairs(series_of(cases)) do
    for position, row in ipairs(series) do
      rows[#rows + 1], follows[row] = row, position > 1
    end
  end
  local request = source.of(cases, rows, not has_true_masks and {} or nil)
  ---@cast request foschia.SegmentationRequest
  for position, case in ipairs(request.cases) do
    case.follows, case.hint = follows[rows[position]], hints[rows[position]]
  end
  if request.perturbation and native.perturbation_target(request.perturbation) ~= "images" then
    request.perturbation, request.perturbation_seed = nil, nil -- so the plain outlines are reused
  end
  request.regions = { has_true_masks and request.regions[1] or {} }
  request.segmenter, request.filters, request.threads = segmenter, filters, settings.threads
  return request, rows
end

---@param cases foschia.Cases
---@param request foschia.SegmentationRequest
---@param rows integer[]
---@param segment fun(request: foschia.SegmentationRequest)
---@return foschia.SegmentationResult[] results by row
---@return string[] failures
local function run(cases, request, rows, segment)
  local results, failed, done = {}, {}, 0
  local advance = progress.start("Segmenting", cases.count)
  function request.report(position, result)
    results[rows[position]], done = result, done + 1
    advance(done)
  end
  segment(request)
  for row, result in ipairs(results) do
    failed[#failed + 1] = result.failure and failures.placed(cases, row, result.failure)
  end
  remarks.note(cases, lists.map(results, function(result) return result.remarks end))
  return results, failed
end

---@param cases foschia.Cases
---@return integer[] rows
function masks.lacking(cases)
  return lists.filter(cases.from.cohort and {} or lists.range(cases.count), function(row)
    return not cases.masks or cases.masks[row] == ""
  end)
end

---@param cases foschia.Cases
---@param segmenter foschia.Spec
---@return integer[] rows that have a true mask; at least one
function masks.to_learn_from(cases, segmenter)
  local known = lists.others(masks.lacking(cases), cases.count)
  return known[1] and known or check.fail("%s: segmenter.%s learns from true masks, and its "
    .. "training cases have none. List them in an index's column 'mask', or borrow a segmenter "
    .. "that has learnt, as with outlines=cheng2015", cases.source, segmenter.plugin)
end

---@class foschia.Lesson
---@field key fun(): string? of all that the result depends on, as the files are now
---@field learn fun(resources: foschia.Resources): table state

---What a segmenter is to learn from: those of the cases that have a true mask.
---@param cases foschia.Cases
---@param segmenter foschia.Spec
---@param filters foschia.Spec[]?
---@param start { seed: integer, weights: string? }
---@return foschia.Lesson
function masks.lesson(cases, segmenter, filters, start)
  local training = case_rows.subset(cases, masks.to_learn_from(cases, segmenter))
  local request, rows = request_of(training, segmenter, filters, true)
  local groups = labels.groups(training)
  for position, case in ipairs(request.cases) do
    case.group = groups[rows[position]]
  end
  local key_of = cached.keys_for(plain.merged(request, start))
  return {
    key = function() return key_of(request.cases) end,
    learn = function(resources)
      local done, state = pcall(native.fit_segmenter, request, start.seed, resources)
      return done and state
        or check.fail("%s: segmenter.%s cannot learn: %s", cases.source, segmenter.plugin, state)
    end,
  }
end

---@class foschia.Found
---@field outlines foschia.Outlines? none for a row that failed; nil if all have true masks
---@field certainties table<integer, number>?
---@field areas table<integer, integer>?
---@field failures string[]

---The segmenter as a stage of a pipeline. It never opens a true mask.
---@param cases foschia.Cases
---@param segmenter foschia.Spec
---@param filters foschia.Spec[]?
---@return foschia.Found
function masks.find(cases, segmenter, filters)
  local request, rows = request_of(cases, segmenter, filters, false)
  request.packs_outlines = true
  local results, failed = run(cases, request, rows, cached.segment)
  local found = { outlines = {}, certainties = {}, areas = {}, failures = failed }
  for row, result in ipairs(results) do
    found.outlines[row], found.certainties[row] = result.outline, result.certainty
    found.areas[row] = result.area
  end
  return found
end

---@class foschia.MaskFiles
---@field masks string a folder
---@field overlays string another
---@field names string[] of each case's files

---Outlines the cases, and then measures each outline against its true mask.
---@param cases foschia.Cases
---@param stages foschia.Spec[] filters, and last a segmenter
---@param into foschia.MaskFiles?
---@return foschia.SegmentationResult[] by row
---@return string[] failures
function masks.score(cases, stages, into)
  local request, rows =
    request_of(cases, stages[#stages], { table.unpack(stages, 1, #stages - 1) }, true)
  if into then
    request.masks, request.overlays = into.masks, into.overlays
    request.names = lists.pick(into.names, rows)
  end
  return run(cases, request, rows, native.segment)
end

return masks

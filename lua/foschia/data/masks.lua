-- The masks that a segmenter finds in a data set's images, and what it learns from the true ones.
local cached = require "foschia.cache.masks"
local case_rows = require "foschia.data.rows"
local check = require "foschia.base.check"
local failures = require "foschia.data.failures"
local hints_of = require "foschia.data.hints"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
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
  request.sequences, request.regions = { request.sequences[1] }, { request.regions[1] }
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

---What a segmenter learns from those of the cases that have a true mask.
---@param cases foschia.Cases
---@param segmenter foschia.Spec
---@param filters foschia.Spec[]?
---@param seed integer
---@return table state
function masks.learn(cases, segmenter, filters, seed)
  local known = lists.filter(lists.range(cases.count), function(row)
    return cases.from.cohort or cases.masks and cases.masks[row] ~= ""
  end)
  if not known[1] then
    check.fail("%s: segmenter.%s learns from true masks, and its training cases have none. List "
      .. "them in an index's column 'mask'", cases.source, segmenter.plugin)
  end
  local training = case_rows.subset(cases, known)
  local request, rows = request_of(training, segmenter, filters, true)
  local groups = labels.groups(training)
  for position, case in ipairs(request.cases) do
    case.group = groups[rows[position]]
  end
  native.grant_threads(settings.threads)
  local done, state = pcall(cached.fit, request, seed)
  return done and state
    or check.fail("%s: segmenter.%s cannot learn: %s", cases.source, segmenter.plugin, state)
end

---The segmenter as a stage of a pipeline. It never opens a true mask.
---@param cases foschia.Cases
---@param segmenter foschia.Spec
---@param filters foschia.Spec[]?
---@return { outlines: table<integer, string>, failures: string[] } none for a row that failed
function masks.find(cases, segmenter, filters)
  local request, rows = request_of(cases, segmenter, filters, false)
  request.packs_outlines = true
  local results, failed = run(cases, request, rows, cached.segment)
  local outlines = {}
  for row, result in ipairs(results) do
    outlines[row] = result.outline
  end
  return { outlines = outlines, failures = failed }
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

-- The masks that a segmenter finds in a data set's images.
local cached = require "foschia.cache.masks"
local failures = require "foschia.data.failures"
local hints_of = require "foschia.data.hints"
local lists = require "foschia.base.lists"
local progress = require "foschia.base.progress"
local remarks = require "foschia.data.remarks"
local scratch = require "foschia.base.scratch"
local series_of = require "foschia.data.series"
local settings = require "foschia.base.settings"

local masks = {}

---@param cases foschia.Cases
---@param segmenter foschia.Spec
---@return table<integer, table> by row
local function hints_for(cases, segmenter)
  return segmenter.params.hints == false and {} or hints_of(cases)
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
---@param names string[]
---@param truths string[]?
---@return foschia.SegmentationCase[] series after series
local function plan(cases, segmenter, names, truths)
  local hints, planned = hints_for(cases, segmenter), {}
  for _, rows in ipairs(series_of(cases)) do
    for position, row in ipairs(rows) do
      table.insert(planned, {
        row = row,
        name = names[row],
        -- An empty path fails its case, and the fault then stands in for the cause.
        image = cases.faults and cases.faults[row] ~= "" and ""
          or cases.images and cases.images[row],
        truth = truths and truths[row] ~= "" and truths[row] or nil,
        follows = position > 1,
        hint = hints[row],
      })
    end
  end
  return planned
end

---@param cases foschia.Cases
---@param request table the stages, the plan's cases and the folders
---@return foschia.SegmentationOutcome[] outcomes by row
---@return string[] failures
local function run(cases, request)
  local outcomes, failed, done = {}, {}, 0
  local advance = progress.start("Segmenting", cases.count)
  request.cohort, request.channel, request.labels = cases.cohort, cases.channel, cases.label
  request.any_colour, request.threads = cases.colour == "luma", settings.threads
  function request.report(position, outcome)
    outcomes[request.cases[position].row] = outcome
    done = done + 1
    advance(done)
  end
  cached(request)
  for row, outcome in ipairs(outcomes) do
    failed[#failed + 1] = outcome.failure and failures.placed(cases, row, outcome.failure)
  end
  remarks.note(cases, lists.map(outcomes, function(outcome) return outcome.remarks end))
  return outcomes, failed
end

---Masks in a scratch folder, which goes when this is closed or collected.
---@class foschia.FoundMasks
---@field paths string[] "" for a case that failed
---@field empty table<integer, boolean> where no lesion was found
---@field failed table<integer, boolean>
---@field failures string[]
---@field package folder foschia.Scratch
local FoundMasks = {}

function FoundMasks:__close()
  local _ <close> = self.folder
end

---The segmenter as a stage of a pipeline. It never opens a true mask.
---@param cases foschia.Cases
---@param segmenter foschia.Spec
---@param filters foschia.Spec[]?
---@return foschia.FoundMasks
function masks.find(cases, segmenter, filters)
  local names = lists.map(lists.range(cases.count), tostring)
  local planned = plan(cases, segmenter, names)
  local folder = scratch.folder "masks"
  local found = setmetatable({ folder = folder, paths = {}, empty = {}, failed = {} }, FoundMasks)
  local outcomes, failed = run(cases,
    { cases = planned, segmenter = segmenter, filters = filters, masks = folder.path })
  for row, outcome in ipairs(outcomes) do
    found.failed[row], found.empty[row] = outcome.failure ~= nil, outcome.area == 0
    found.paths[row] = outcome.failure and ""
      or ("%s/%s%s"):format(folder.path, names[row], outcome.extension)
  end
  found.failures = failed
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
---@return foschia.SegmentationOutcome[] by row
---@return string[] failures
function masks.score(cases, stages, into)
  local segmenter = stages[#stages]
  local names = into and into.names or lists.map(lists.range(cases.count), tostring)
  return run(cases, { cases = plan(cases, segmenter, names, cases.masks), segmenter = segmenter,
    filters = { table.unpack(stages, 1, #stages - 1) }, masks = into and into.masks,
    overlays = into and into.overlays })
end

return masks

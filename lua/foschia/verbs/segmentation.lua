-- Outlines the lesions of a data set: for the user, or for a pipeline's extractors.
local check = require "foschia.base.check"
local extraction = require "foschia.data.extraction"
local file_names = require "foschia.base.file_names"
local files = require "foschia.base.files"
local hints_of = require "foschia.data.hints"
local lists = require "foschia.base.lists"
local plugins = require "foschia.plugins.plugins"
local progress = require "foschia.base.progress"
local record = require "foschia.run.segmentation"
local remarks = require "foschia.data.remarks"
local run_folder = require "foschia.run.run_folder"
local scratch = require "foschia.base.scratch"
local series_of = require "foschia.data.series"
local settings = require "foschia.base.settings"

local segmentation = {}

---@class foschia.Segmented
---@field id string
---@field patient string?
---@field area integer pixels or voxels
---@field true_area integer? where there is a true mask
---@field dice number? likewise; 1 if both masks are empty
---@field mask string? its file, within the folder
---@field overlay string?

---@type foschia.Validator
segmentation.filters = {
  domain = "a list of filters",
  accepts = function(value)
    return type(value) == "table" and not value.kind
      and #lists.filter(value, check.made_by("filter").accepts) == #value
  end,
}

---@type foschia.Validator
segmentation.out = {
  domain = "a folder's name, or true",
  accepts = function(value) return value == true or type(value) == "string" and value ~= "" end,
}

---@param out string|true|nil
---@param label string
---@return string?
function segmentation.make_folder(out, label)
  return out and run_folder.make(type(out) == "string" and out or nil, label)
end

---@class foschia.SegmentationPlan
---@field cases foschia.SegmentationCase[] series after series
---@field hinted integer

---Everything that can be refused without reading an image is refused here.
---@param cases foschia.Cases
---@param segmenter foschia.Spec
---@param names string[]
---@param truths string[]?
---@return foschia.SegmentationPlan
local function plan(cases, segmenter, names, truths)
  local hints = segmenter.params.hints == false and {} or hints_of(cases)
  local planned = { cases = {}, hinted = 0 }
  for _, rows in ipairs(series_of(cases)) do
    for position, row in ipairs(rows) do
      planned.hinted = planned.hinted + (hints[row] and 1 or 0)
      table.insert(planned.cases, {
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
  local outcomes, failures, done = {}, {}, 0
  local advance = progress.start("Segmenting", cases.count)
  request.cohort, request.channel, request.labels = cases.cohort, cases.channel, cases.label
  request.any_colour, request.threads = cases.colour == "luma", settings.threads
  function request.report(position, outcome)
    outcomes[request.cases[position].row] = outcome
    done = done + 1
    advance(done)
  end
  require "foschia.cache.masks"(request)
  for row, outcome in ipairs(outcomes) do
    failures[#failures + 1] = outcome.failure and extraction.placed(cases, row, outcome.failure)
  end
  remarks.note(cases, lists.map(outcomes, function(outcome) return outcome.remarks end))
  return outcomes, failures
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
function segmentation.masks(cases, segmenter, filters)
  local names = lists.map(lists.range(cases.count), tostring)
  local planned = plan(cases, segmenter, names)
  local folder = scratch.folder "masks"
  local found = setmetatable({ folder = folder, paths = {}, empty = {}, failed = {} }, FoundMasks)
  local outcomes, failures = run(cases,
    { cases = planned.cases, segmenter = segmenter, filters = filters, masks = folder.path })
  for row, outcome in ipairs(outcomes) do
    found.failed[row], found.empty[row] = outcome.failure ~= nil, outcome.area == 0
    found.paths[row] = outcome.failure and ""
      or ("%s/%s%s"):format(folder.path, names[row], outcome.extension)
  end
  found.failures = failures
  return found
end

---@param cases foschia.Cases
---@param outcomes foschia.SegmentationOutcome[]
---@param names string[]? of the files, if any were written
---@return foschia.Segmented[] rows of the cases that were segmented
local function rows_of(cases, outcomes, names)
  local rows = {}
  for row, outcome in ipairs(outcomes) do
    local both = outcome.true_area and outcome.true_area + outcome.area
    rows[#rows + 1] = outcome.area and {
      id = cases.ids[row],
      patient = cases.patients and cases.patients[row] ~= "" and cases.patients[row] or nil,
      area = outcome.area,
      true_area = outcome.true_area,
      dice = both and (both == 0 and 1.0 or 2 * outcome.overlap / both),
      mask = names and "masks/" .. names[row] .. outcome.extension,
      overlay = names and "overlays/" .. names[row] .. ".png",
    }
  end
  return rows
end

---@class foschia.SegmentOptions
---@field data foschia.Dataset
---@field segmenter foschia.Spec? fos.segmenter.fuzzy() by default
---@field filters foschia.Spec[]? applied first
---@field out string|true|nil a folder for the files, or true for a run folder; otherwise none
---@field quiet boolean?

---@param options foschia.SegmentOptions
---@param exact string? a folder within a study's, which has its own report
---@return foschia.Segmented[] rows
---@return string? folder
function segmentation.segment(options, exact)
  options = check.options("fos.segment", options, {
    data = check.required(check.made_by "dataset"),
    segmenter = check.made_by "segmenter",
    filters = segmentation.filters,
    out = segmentation.out,
    quiet = check.boolean,
  })
  local given = options.segmenter or { plugin = "fuzzy" }
  local segmenter = plugins.configure("segmenter", given.plugin, given.params)
  local cases = require("foschia.verbs.verbs").open_images(options.data)
  local names = file_names(cases.ids)
  local planned = plan(cases, segmenter, names, cases.masks)
  local request = { cases = planned.cases, segmenter = segmenter, filters = options.filters }
  local folder = exact or segmentation.make_folder(options.out, "segment")
  if folder then
    request.masks, request.overlays = folder .. "/masks", folder .. "/overlays"
    files.make_folder(request.masks)
    files.make_folder(request.overlays)
  end
  local outcomes, failures = run(cases, request)
  local rows = rows_of(cases, outcomes, folder and names)
  if folder and rows[1] then
    local summary = record.write(folder, cases, lists.join(options.filters, { segmenter }), rows,
      planned.hinted)
    if not exact then
      require("foschia.report.report").finish(folder)
    end
    if not options.quiet then
      progress.say("%sThe masks and overlays are in %s.", summary, folder)
    end
  elseif folder then -- so that the folder will do for the next attempt
    os.remove(request.masks)
    os.remove(request.overlays)
  end
  extraction.refuse_failures(cases, { failures = failures },
    folder and "the results lack them" or "there is no result")
  return rows, folder
end

return segmentation

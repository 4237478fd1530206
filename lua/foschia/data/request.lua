-- What the kernel is asked to extract: a pipeline's first stages, and some of a data set's cases.
local batch = require "foschia.data.batch"
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local settings = require "foschia.base.settings"

local request = {}

---@class foschia.SortedStages
---@field before_segmenter foschia.Spec[] filters that serve the segmenter alone
---@field segmenter foschia.Spec?
---@field filters foschia.Spec[] those that serve the extractors
---@field extractors foschia.Spec[]

---@param stages foschia.Spec[]
---@return foschia.SortedStages
function request.sort(stages)
  local sorted = { before_segmenter = {}, filters = {}, extractors = {} }
  for _, stage in ipairs(stages) do
    if stage.kind ~= "segmenter" then
      table.insert(stage.kind == "filter" and sorted.filters or sorted.extractors, stage)
    elseif sorted.segmenter then
      check.fail "a pipeline has at most one segmenter"
    else
      sorted.segmenter, sorted.before_segmenter, sorted.filters = stage, sorted.filters, {}
    end
  end
  return sorted
end

---The label that the extractors' own settings name, as a parameter file of PyRadiomics does.
---@param extractors foschia.Spec[]
---@return integer[]?
local function wished_label(extractors)
  local wishes = {}
  for _, extractor in ipairs(extractors) do
    local label = extractor.params and extractor.params.label
    wishes[#wishes + 1] = math.type(label) and label > 0 and label or nil
  end
  wishes = lists.distinct(wishes)
  if wishes[2] then
    check.fail("the extractors ask for the labels %d and %d. Give them one, or measure both with "
      .. "regions=", wishes[1], wishes[2])
  end
  return wishes[1] and wishes
end

---@param how foschia.Reading
---@return table[]
local function sequences_of(how)
  return not how.sequences and { { channel = how.channel } }
    or lists.map(how.sequences, function(sequence)
      return { name = sequence.name, channel = math.type(sequence.from) and sequence.from }
    end)
end

---@param cases foschia.Cases
---@param first integer
---@param last integer
---@return (foschia.MaskChoice|false)[]? choices nil if no case has one
local function choices_of(cases, first, last)
  local choices, has_any = {}, false
  for row = first, last do
    local choice = batch.choice(cases, row)
    choices[#choices + 1], has_any = choice or false, has_any or choice ~= nil
  end
  return has_any and choices or nil
end

---The parts of the true masks that are measured; nil after a segmenter, which makes its own.
---@param cases foschia.Cases
---@param stages foschia.SortedStages
---@return { name: string?, labels: foschia.Labels? }[]?
function request.regions(cases, stages)
  local how = cases.reading or {}
  if stages.segmenter then
    return nil
  end
  return how.regions or { { labels = how.label or wished_label(stages.extractors) } }
end

---@param cases foschia.Cases
---@param stages foschia.SortedStages
---@param first integer
---@param last integer
---@param automatic string[]? the masks that the segmenter made
---@return foschia.Extraction
function request.new(cases, stages, first, last, automatic)
  local how, images, masks = cases.reading or {}, {}, automatic or cases.masks
  for row = first, cases.images and last or 0 do
    -- An empty path fails its case, and the fault then stands in for the cause.
    images[#images + 1] = cases.faults and cases.faults[row] ~= "" and "" or cases.images[row]
    for _, path in ipairs(cases.more_images and cases.more_images[row] or {}) do
      images[#images + 1] = path
    end
  end
  return {
    filters = stages.filters,
    extractors = stages.extractors,
    cohort = cases.cohort,
    first = cases.cohort and first,
    count = cases.cohort and last - first + 1,
    images = not cases.cohort and images or nil,
    masks = masks and table.move(masks, first, last, 1, {}),
    sequences = sequences_of(how),
    regions = request.regions(cases, stages),
    choices = not stages.segmenter and choices_of(cases, first, last) or nil,
    may_be_absent = (stages.segmenter or how.regions) ~= nil,
    dimensions = cases.dimensions,
    has_depth = cases.has_depth,
    as_volume = lists.map(stages.extractors, function(extractor)
      return (extractor.params or {}).one_slice_3d == true
    end),
    any_colour = cases.colour == "luma",
    threads = last < first and 1 or settings.threads,
  }
end

return request

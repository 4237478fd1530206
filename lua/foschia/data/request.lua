-- What the kernel is asked to extract: a pipeline's first stages, and some of a data set's cases.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local plugins = require "foschia.plugins.plugins"
local pretrained = require "foschia.cache.pretrained"
local settings = require "foschia.base.settings"
local source = require "foschia.data.source"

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
    local label = plugins.value_of(extractor, "label")
    wishes[#wishes + 1] = math.type(label) and label > 0 and label or nil
  end
  wishes = lists.distinct(wishes)
  if wishes[2] then
    check.fail("the extractors ask for the labels %d and %d. Give them one, or measure both with "
      .. "regions=", wishes[1], wishes[2])
  end
  return wishes[1] and wishes
end

---The parts of the true masks that are measured; nil after a segmenter, which makes its own.
---@param cases foschia.Cases
---@param stages foschia.SortedStages
---@return { name: string?, labels: foschia.Labels? }[]?
function request.regions(cases, stages)
  local how = cases.reading
  if stages.segmenter then
    return nil
  end
  return how.regions or { { labels = how.label or wished_label(stages.extractors) } }
end

---@param cases foschia.Cases
---@param stages foschia.SortedStages
---@param first integer
---@param last integer
---@param outlines foschia.Outlines?
---@return foschia.Extraction
function request.new(cases, stages, first, last, outlines)
  local known = cases.first_image or {}
  local rows = lists.map(lists.range(last - first + 1), function(at) return first + at - 1 end)
  local job = source.of(cases, rows, outlines) --[[@as foschia.Extraction]]
  job.may_be_absent = stages.segmenter ~= nil or job.regions[1].name ~= nil
  local own = job.regions[1].labels
  job.regions = request.regions(cases, stages) or { { labels = own } }
  job.presumes_label = not own and (job.regions[1].labels or {})[1] == 1
  job.filters, job.extractors = stages.filters, lists.map(stages.extractors, pretrained.located)
  job.dimensions, job.has_depth = known.dimensions, known.has_depth
  job.as_volume = lists.map(stages.extractors, function(extractor)
    return plugins.value_of(extractor, "volume") == true
  end)
  job.keeps_grids = lists.find(stages.extractors, function(extractor)
    return plugins.value_of(extractor, "regrid") == false
  end) ~= nil
  job.threads = rows[1] and settings.threads or 1
  return job
end

return request

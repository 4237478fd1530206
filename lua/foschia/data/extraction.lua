-- Features from a data set's images.
local brats = require "foschia.data.layouts.brats"
local cached = require "foschia.cache.cases"
local check = require "foschia.base.check"
local failures = require "foschia.data.failures"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local numbering = require "foschia.data.numbering"
local outlining = require "foschia.data.outlining"
local progress = require "foschia.base.progress"
local ranks = require "foschia.parallel.ranks"
local remarks = require "foschia.data.remarks"
local request = require "foschia.data.request"
local settings = require "foschia.base.settings"
local spread = require "foschia.data.shared_extraction"
local tabular = require "foschia.data.tabular"

local extraction = {}

---Cases in a part of a stream, for each thread: enough that no thread idles for long at its end.
local PART = 128

---@class foschia.Extracted
---@field features foschia.Table a row for each case
---@field failures string[] each names a case and the cause
---@field failed table<integer, true>
---@field image_hashes string[]
---@field perceptual_hashes string[]
---@field tones foschia.Tones[]
---@field first_by_spacing table<boolean, integer> the first row with a spacing, and without
---@field hash string of every image and region
---@field lookalikes integer[]?
---@field duplicates foschia.Duplicate[]?

---@class foschia.ExtractionOptions
---@field lookalikes boolean|integer[]|nil or the only rows that may be look-alikes
---@field images_only boolean? leaves out the columns that the data set names as features

---Those of the first image that can be read. The data set's others must agree. If none can be, it
---says why for each.
---@param cases foschia.Cases
---@return 2|3
function extraction.dimensions(cases)
  if not cases.first_image and cases.images then
    local dimensions, has_depth = native.first_dimensions(cases.images)
    if not dimensions then
      local failed, job = {}, request.new(cases, request.sort {}, 1, cases.count)
      function job.report(row, result)
        failed[#failed + 1] = result.failure and failures.placed(cases, row, result.failure)
      end
      native.extract(job)
      failures.refuse(cases, { failures = failed }, "nothing was done")
    end
    cases.first_image = { dimensions = dimensions or 2, has_depth = has_depth }
  end
  cases.first_image = cases.first_image
    or { dimensions = not cases.from.cohort and cases.reading.dimensions or 2 }
  return cases.first_image.dimensions
end

---@param cases foschia.Cases
local function refuse_other_dimensions(cases)
  local fitted, kinds = cases.reading.dimensions, { [2] = "2D images", [3] = "volumes" }
  local found = fitted and extraction.dimensions(cases)
  if found and found ~= fitted then
    check.fail("the model was fitted on %s, and %s has %s. Their features are not comparable; fit "
      .. "a model on %s", kinds[fitted], cases.source, kinds[found], kinds[found])
  end
end

---@param features foschia.Table
---@param cases foschia.Cases
---@param rows integer[]?
---@return foschia.Table
local function with_named_columns(features, cases, rows)
  local named = tabular.named(cases)
  if not named then
    return features
  end
  local is_extracted = lists.positions(features:names())
  for _, name in ipairs(named:names()) do
    if is_extracted[name] then
      check.fail("%s: '%s' is both a column and an extracted feature. Remove it from columns=",
        cases.source, name)
    end
  end
  return native.join_tables(features, rows and named:take(rows) or named)
end

---Finds the outlines that stand in for masks, and refuses regions whose labels are only a guess.
---@param cases foschia.Cases
---@param sorted foschia.SortedStages
---@return foschia.Found
---@return table[]? regions the parts of the true masks that are measured
function extraction.outlines(cases, sorted)
  local regions = lists.find(sorted.extractors, native.needs_region)
    and request.regions(cases, sorted)
  if regions and cases.reading.is_assumed then
    check.fail("%s: %s", cases.source, brats.doubt(cases.reading))
  end
  return outlining.find(cases, sorted), regions
end

---Extracts `part` cases at a time, and hands each part's results to `take`.
---@param cases foschia.Cases
---@param stages foschia.Spec[]
---@param part integer
---@param lookalikes boolean|integer[]|nil
---@param take fun(extracted: foschia.Extracted, first: integer)
---@return foschia.Extracted
local function in_parts(cases, stages, part, lookalikes, take)
  refuse_other_dimensions(cases)
  local sorted = request.sort(stages)
  local found, regions = extraction.outlines(cases, sorted)
  local done = { failures = found.failures, failed = {}, image_hashes = {},
    perceptual_hashes = {}, tones = {}, hash = "", first_by_spacing = {} }
  local remarked, nestings = {}, {}
  local advance =
    progress.start(lookalikes and "Looking for duplicates" or "Extracting features", cases.count)
  local kept <close> =
    cached.case_cache(request.new(cases, sorted, 1, 0, found.outlines), lookalikes)
  local is_shared = ranks.helpers and part == cases.count and not lookalikes
  if is_shared then
    extraction.dimensions(cases) -- which the ranks must be told
  end
  for first = 1, cases.count, part do
    local job = request.new(cases, sorted, first, math.min(first + part - 1, cases.count),
      found.outlines)
    job.lookalikes, job.case_cache = lookalikes and true, kept and kept.case_cache
    function job.report(position, result)
      local row, failure = first + position - 1, result.failure
      if failure and (not found.outlines or found.outlines[row] ~= nil) then
        table.insert(done.failures, failures.placed(cases, row, failure))
      end
      done.failed[row], done.image_hashes[row] = failure and true, result.image_hash
      done.perceptual_hashes[row], done.tones[row] = result.perceptual_hash, result.tones
      remarked[row] = failure and "" or result.remarks
      nestings[#nestings + 1] = result.nesting[1] and result.nesting
      if not failure then
        local has_spacing = result.has_spacing
        done.first_by_spacing[has_spacing] = done.first_by_spacing[has_spacing] or row
      end
      done.hash = native.hash(done.hash .. result.image_hash .. result.region_hash)
      advance(row)
    end
    local thumbnails
    done.features, thumbnails = (is_shared and spread or native.extract)(job)
    done.features = outlining.with_certainty(done.features, sorted, found, first)
    if thumbnails then
      done.lookalikes, done.duplicates = cached.lookalikes(thumbnails, cases.count, lookalikes)
    end
    cases.first_image =
      job.dimensions and { dimensions = job.dimensions, has_depth = job.has_depth }
    take(done, first)
  end
  if regions then
    numbering.require_alike(cases, regions, nestings)
  end
  remarks.note(cases, remarked)
  return done
end

---Carries on past a bad case, so that one run finds them all.
---@param cases foschia.Cases
---@param stages foschia.Spec[] extractors, perhaps after a segmenter and filters
---@param options foschia.ExtractionOptions?
---@return foschia.Extracted
function extraction.run(cases, stages, options)
  options = options or {}
  outlining.require_regions(cases, request.sort(stages))
  if not options.images_only then
    tabular.named(cases) -- a wrong column must not wait for the extraction
  end
  return in_parts(cases, stages, cases.count, options.lookalikes, function(done)
    done.features = options.images_only and done.features
      or with_named_columns(done.features, cases)
  end)
end

---The same in bounded memory, for extracted features alone: each part's table is freed once `take`
---has seen it. A case without its mask is one more failure.
---@param cases foschia.Cases
---@param stages foschia.Spec[]
---@param take fun(extracted: foschia.Extracted, first: integer)
---@return foschia.Extracted
function extraction.stream(cases, stages, take)
  if not outlining.is_marked(cases) then
    outlining.require_regions(cases, request.sort(stages))
  end
  return in_parts(cases, stages, PART * settings.threads, false, function(done, first)
    local _ <close> = done.features
    take(done, first)
  end)
end

---A table with the extractors' columns and no rows, for checking names before any work.
---@param stages foschia.Spec[]
---@param cases foschia.Cases? by default, single 2D images
---@param options foschia.ExtractionOptions?
---@return foschia.Table
function extraction.columns(stages, cases, options)
  cases = cases
    or { name = "", source = "", count = 0, ids = {}, from = {}, notes = {}, reading = {} }
  refuse_other_dimensions(cases)
  local sorted = request.sort(stages)
  local job = request.new(cases, sorted, 1, 0)
  job.dimensions = extraction.dimensions(cases)
  local features = outlining.with_certainty((native.extract(job)), sorted, { failures = {} }, 1)
  return options and options.images_only and features or with_named_columns(features, cases, {})
end

return extraction

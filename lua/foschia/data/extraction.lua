-- Features from a data set's images.
local check = require "foschia.check"
local files = require "foschia.files"
local lists = require "foschia.lists"
local native = require "foschia.native"
local places = require "foschia.data.places"
local progress = require "foschia.progress"
local settings = require "foschia.settings"

local extraction = {}

---@class foschia.Extracted
---@field features foschia.Table a row for each case
---@field failures string[] each names a case and the cause
---@field failed table<integer, true>
---@field image_hashes string[]
---@field hash string of every image and region
---@field lookalikes integer[]?
---@field duplicates foschia.Duplicate[]?

---Refuses extractors that need a region which the cases lack.
---@param cases foschia.Cases
---@param extractors foschia.Spec[]
function extraction.require_masks(cases, extractors)
  local needy = lists.filter(extractors, native.needs_region)[1]
  if not needy or cases.cohort then
    return
  end
  local remedy = "measure the whole head instead, as `foschia run quick data=...` does with "
    .. "fos.extractor.head and fos.extractor.picture"
  if not cases.masks then
    check.fail("%s has no masks, and extractor.%s needs the lesion's. %s, or %s%s", cases.source,
      needy.plugin, cases.count == 1 and not cases.columns and "Name its mask after the image"
        or "List them in an index's column 'mask'", remedy,
      cases.columns and cases.columns.others[1] and ". If this is a feature table, say ignore=image"
        or "")
  end
  local gaps = {}
  for row, path in ipairs(cases.masks) do
    gaps[#gaps + 1] = path == "" and places.of(cases, row) or nil
  end
  if #gaps > 0 then
    check.fail("%s: the mask is empty on %s, and extractor.%s needs it. Fill it in, or %s",
      cases.source, lists.excerpt(gaps, 10, ", "), needy.plugin, remedy)
  end
end

---Carries on past a bad case, so that one run finds them all.
---@param cases foschia.Cases
---@param extractors foschia.Spec[]
---@param find_lookalikes boolean?
---@return foschia.Extracted
function extraction.run(cases, extractors, find_lookalikes)
  extraction.require_masks(cases, extractors)
  local failures, failed, image_hashes, hash = {}, {}, {}, ""
  local advance = progress.start(
    find_lookalikes and "Looking for duplicates" or "Extracting features", cases.count)
  local features, lookalikes, duplicates = native.extract {
    extractors = extractors,
    cohort = cases.cohort,
    images = cases.images,
    masks = cases.masks,
    threads = settings.threads,
    any_colour = cases.colour == "luma",
    lookalikes = find_lookalikes,
    report = function(row, failure, image_hash, region_hash)
      if failure then
        local place = places.of(cases, row) .. ": "
        local is_placed = cases.count == 1
          or cases.images and place == files.printable(cases.images[row]) .. ": "
        failures[#failures + 1], failed[row] = is_placed and failure or place .. failure, true
      end
      image_hashes[row], hash = image_hash, native.hash(hash .. image_hash .. region_hash)
      advance(row)
    end,
  }
  return {
    features = features,
    failures = failures,
    failed = failed,
    image_hashes = image_hashes,
    hash = hash,
    lookalikes = lookalikes,
    duplicates = duplicates,
  }
end

---@param cases foschia.Cases
---@param extracted foschia.Extracted
---@param outcome string what became of the run
function extraction.refuse_failures(cases, extracted, outcome)
  local failures = extracted.failures
  if #failures > 0 and cases.count == 1 then
    error(failures[1], 0)
  elseif #failures > 0 then
    -- When every case fails the cause is one, such as a wrong folder.
    local shown = lists.excerpt(failures, #failures == cases.count and 5 or #failures, "\n  ")
    check.fail("%s: %d of %d cases cannot be used, so %s:\n  %s\nMend or remove them",
      cases.source, #failures, cases.count, outcome, shown)
  end
end

---A table with the extractors' columns and no rows, for checking names before any work.
---@param extractors foschia.Spec[]
---@return foschia.Table
function extraction.columns(extractors)
  return (native.extract { extractors = extractors, images = {}, threads = 1 })
end

return extraction

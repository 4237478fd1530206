-- Features from a data set's images.
local check = require "foschia.check"
local dataset = require "foschia.data.dataset"
local lists = require "foschia.lists"
local native = require "foschia.native"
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

---Carries on past a bad case, so that one run finds them all.
---@param cases foschia.Cases
---@param extractors foschia.Spec[]
---@param find_lookalikes boolean?
---@return foschia.Extracted
function extraction.run(cases, extractors, find_lookalikes)
  local failures, failed, image_hashes, hash = {}, {}, {}, ""
  local advance = progress.start("Extracting features", cases.count)
  local features, lookalikes = native.extract {
    extractors = extractors,
    cohort = cases.cohort,
    images = cases.images,
    masks = cases.masks,
    threads = settings.threads,
    lookalikes = find_lookalikes,
    report = function(row, failure, image_hash, region_hash)
      if failure then
        local place = cases.count > 1 and dataset.place(cases, row) .. ": " or ""
        failures[#failures + 1], failed[row] = place .. failure, true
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
    check.fail("%s: %d of %d cases cannot be used, so %s:\n  %s\nMend them, or remove their rows",
      cases.source, #failures, cases.count, outcome, shown)
  end
end

---A table with the extractors' columns and no rows, for checking names before any work.
---@param extractors foschia.Spec[]
---@return foschia.Table
function extraction.columns(extractors)
  return (native.extract { extractors = extractors, images = {}, masks = {}, threads = 1 })
end

return extraction

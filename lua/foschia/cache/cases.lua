-- The cache of what is computed from images: each case's features, and the look-alikes of a set.
local builds = require "foschia.cache.builds"
local cache = require "foschia.cache.cache"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local progress = require "foschia.base.progress"
local settings = require "foschia.base.settings"

local cases = {}

local WORTH_A_MESSAGE = 20000 -- images

---@param request foschia.Extraction
---@return table method what it does to each case
function cases.method(request)
  return plain.without(request, "cases", "dimensions", "has_depth", "threads", "lookalikes",
    "case_cache", "report")
end

---@param method table
---@param with_thumbnails any
---@return string
function cases.key(method, with_thumbnails)
  return cache.key { method, not with_thumbnails, builds.of_plugins "reader" }
end

---@param request foschia.Extraction for any of the cases, or none
---@param with_thumbnails any
---@return foschia.HeldCaseCache?
function cases.case_cache(request, with_thumbnails)
  return cache.largest() > 0
    and cache.case_cache("features", cases.key(cases.method(request), with_thumbnails)) or nil
end

---Frees the thumbnails.
---@param thumbnails foschia.Thumbnails
---@param count integer
---@param among integer[]|boolean|nil the cases, in order, that may be look-alikes; by default all
---@return integer[] lookalikes for each case, the first case of its group
---@return foschia.Duplicate[] duplicates among all the cases, in order of `first`
function cases.lookalikes(thumbnails, count, among)
  local _ <close> = thumbnails
  local sample = type(among) == "table" and among or nil
  local found = cache.remember("lookalikes", { thumbnails:key(), sample }, function()
    if count >= WORTH_A_MESSAGE then
      progress.say("Comparing %d images with each other.", count)
    end
    native.grant_threads(settings.threads)
    return { thumbnails:search(sample) }
  end)
  return found[1], found[2]
end

return cases

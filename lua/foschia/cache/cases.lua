-- The cache of what is computed from images: each case's features, and the look-alikes of a set.
local builds = require "foschia.builds"
local cache = require "foschia.cache"
local native = require "foschia.native"
local plain = require "foschia.plain"
local progress = require "foschia.progress"
local settings = require "foschia.settings"

local cases = {}

local MANY = 20000

---@param request foschia.Extraction for any of the cases, or none
---@param with_thumbnails boolean?
---@return { shelf: foschia.Shelf }?
function cases.shelf(request, with_thumbnails)
  return cache.shelf("features", {
    plain.without(request, "images", "masks", "first", "count", "dimensions", "threads"),
    with_thumbnails == true,
    cache.largest() > 0 and builds.of_plugins "reader",
  })
end

---Frees the thumbnails.
---@param thumbnails foschia.Thumbnails
---@param count integer
---@return integer[] lookalikes for each case, the first case of its group
---@return foschia.Duplicate[] duplicates in order of `first`
function cases.lookalikes(thumbnails, count)
  local _ <close> = thumbnails
  local found = cache.remember("lookalikes", thumbnails:key(), function()
    if count >= MANY then
      progress.say("Comparing %d images with each other.", count)
    end
    native.grant_threads(settings.threads)
    return { thumbnails:search() }
  end)
  return found[1], found[2]
end

return cases

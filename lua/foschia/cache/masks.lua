-- The cache of the outlines that a segmenter finds for a pipeline. A slice's outline may depend on
-- its neighbours, so an entry is a whole series.
local builds = require "foschia.cache.builds"
local cache = require "foschia.cache.cache"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"

local masks = {}

---@param request foschia.SegmentationRequest
---@return fun(cases: foschia.SourceCase[]): string? key nil if they cannot be kept
function masks.keys_for(request)
  local method = cache.key { plain.without(request, "cases", "threads", "report"),
    builds.of_plugins "reader" }
  return function(cases)
    local content = native.cases_key(plain.merged(request, { cases = cases }))
    return content and native.key(method, content)
  end
end

---@param cases foschia.SourceCase[]
---@return integer[][] positions of the cases of each series
local function series_of(cases)
  local all = {}
  for position, case in ipairs(cases) do
    all[#all + 1] = not case.follows and {} or nil
    table.insert(all[#all], position)
  end
  return all
end

---As native.segment, but it reports in any order.
---@param request foschia.SegmentationRequest which packs outlines
function masks.segment(request)
  local key_of, missing, series_at = masks.keys_for(request), {}, {}
  for _, positions in ipairs(series_of(request.cases)) do
    local cases = lists.pick(request.cases, positions)
    local series = { key = cache.largest() > 0 and key_of(cases), cases = cases, found = {} }
    local kept = series.key and cache.get("masks", series.key)
    for index, position in ipairs(positions) do
      if kept then
        request.report(position, kept[index])
      else
        missing[#missing + 1], series_at[position] = position, series
      end
    end
  end

  local rest = plain.merged(request, { cases = lists.pick(request.cases, missing) })
  function rest.report(index, result)
    local series = series_at[missing[index]]
    if series.key and not result.failure then
      table.insert(series.found, result)
      if #series.found == #series.cases and key_of(series.cases) == series.key then
        cache.put("masks", series.key, series.found)
      end
    end
    request.report(missing[index], result)
  end
  if missing[1] then
    native.segment(rest)
  end
end

return masks

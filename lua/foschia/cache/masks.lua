-- The cache of the masks that a pipeline's segmenter finds. A slice's mask may depend on its
-- neighbours, so an entry is a whole series.
local builds = require "foschia.cache.builds"
local cache = require "foschia.cache.cache"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"

---@param cases foschia.SegmentationCase[]
---@return integer[][] positions of the cases of each series
local function series_of(cases)
  local all = {}
  for position, case in ipairs(cases) do
    all[#all + 1] = not case.follows and {} or nil
    table.insert(all[#all], position)
  end
  return all
end

---@param base string
---@param cases foschia.SegmentationCase[]
---@return string? key nil if a file alone does not say what its image is
local function key_of(base, cases)
  local parts = {}
  for position, case in ipairs(cases) do
    local image = not case.image and case.row or cache.image(case.image)
    if not image then
      return nil
    end
    parts[position] = { image, case.hint }
  end
  return native.key(base, plain.encode(parts))
end

---As native.segment, but it reports in any order. Masks that are scored or drawn are not kept.
---@param request foschia.SegmentationRequest
return function(request)
  if cache.largest() == 0 or not request.masks or request.overlays then
    native.segment(request)
    return
  end
  local base = cache.key { plain.without(request, "cases", "masks", "threads", "report"),
    builds.of_plugins "reader" }
  ---@param position integer
  ---@param outcome foschia.SegmentationOutcome
  ---@return string
  local function path_of(position, outcome)
    return ("%s/%s%s"):format(request.masks, request.cases[position].name, outcome.extension)
  end

  local missing, series_at = {}, {}
  for _, positions in ipairs(series_of(request.cases)) do
    local cases = lists.pick(request.cases, positions)
    local series = { key = key_of(base, cases), cases = cases, found = {} }
    local kept = series.key and cache.get("masks", series.key)
    for index, position in ipairs(positions) do
      if kept then
        local file <close> = assert(io.open(path_of(position, kept[index].outcome), "wb"))
        assert(file:write(kept[index].bytes))
        assert(file:flush())
        request.report(position, kept[index].outcome)
      else
        missing[#missing + 1], series_at[position] = position, series
      end
    end
  end

  local rest = plain.without(request)
  rest.cases = lists.pick(request.cases, missing)
  function rest.report(index, outcome)
    local position = missing[index]
    local series = series_at[position]
    if series.key and not outcome.failure then
      table.insert(series.found,
        { outcome = outcome, bytes = files.read(path_of(position, outcome), math.maxinteger) })
    end
    if #series.found == #series.cases then
      if key_of(base, series.cases) == series.key then -- no image was edited meanwhile
        cache.put("masks", series.key, series.found)
      end
      series.found = {}
    end
    request.report(position, outcome)
  end
  if missing[1] then
    native.segment(rest)
  end
end

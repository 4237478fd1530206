-- A worker that measures the parts of an extraction which cluster/extraction.lua hands out.
local cache = require "foschia.cache"
local cached = require "foschia.cache.cases"
local native = require "foschia.native"
local plain = require "foschia.plain"
local settings = require "foschia.settings"

---@class foschia.MeasuredPart
---@field features string? a packed table; nil if this rank cannot vouch for its inputs
---@field outcomes table[]? of each case, the arguments of `report` after its position
---@field files string? the key of what it read, unless it is rank 0

---@param shared_text string
---@return fun(part: string): string
return function(shared_text)
  local shared = plain.decode(shared_text)
  local agrees = not settings.is_helper or cached.key(shared.method) == shared.key
  local kept = agrees and cache.shelf("features", shared.key)
  return function(text)
    local request = plain.decode(text)
    local measured = { files = settings.is_helper and agrees and cached.files_key(request) or nil }
    if settings.is_helper and not measured.files then
      return plain.encode {}
    end
    for name, value in pairs(shared.method) do
      request[name] = value
    end
    request.dimensions, request.threads = shared.dimensions, 1
    request.shelf, measured.outcomes = kept and kept.shelf or nil, {}
    function request.report(position, ...)
      measured.outcomes[position] = table.pack(...)
    end
    local features <close> = native.extract(request)
    if kept then
      kept:flush()
    end
    measured.features = native.pack_table(features)
    return plain.encode(measured)
  end
end

-- A worker that measures the parts of an extraction which data/shared_extraction.lua hands out.
local cache = require "foschia.cache.cache"
local cached = require "foschia.cache.cases"
local files = require "foschia.base.files"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local settings = require "foschia.base.settings"
local source = require "foschia.data.source"

---@class foschia.MeasuredPart
---@field features string? a packed table; nil if a file that a parameter names differs here
---@field results foschia.CaseResult[]?
---@field files string? the identity of what it read, unless it is rank 0

---@param shared_text string
---@return fun(part: string): string
return function(shared_text)
  local shared = plain.decode(shared_text)
  if settings.is_helper and cached.key(shared.method) ~= shared.key then
    return function() return plain.encode {} end
  end
  local kept = cache.case_cache("features", shared.key)
  return function(text)
    local request = plain.merged(shared.method, { cases = plain.decode(text) })
    local measured = { results = {},
      files = settings.is_helper and files.identity((source.paths(request.cases))) }
    request.dimensions, request.has_depth = shared.dimensions, shared.has_depth
    request.threads, request.case_cache = 1, kept and kept.case_cache
    function request.report(position, result)
      measured.results[position] = result
    end
    local features <close> = native.extract(request)
    if kept then
      kept:flush()
    end
    measured.features = native.pack_table(features)
    return plain.encode(measured)
  end
end

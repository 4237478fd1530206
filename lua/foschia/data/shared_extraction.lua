-- One extraction, shared among the ranks in parts. Another node may lack the files, or have others
-- at the same paths. So a rank says which files it measured, and rank 0 does any part itself whose
-- files were not its own.
local cached = require "foschia.cache.cases"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local ranks = require "foschia.parallel.ranks"
local source = require "foschia.data.source"
local workers = require "foschia.parallel.workers"

---Cases in a part, by their dimensions: enough that handing it out costs little.
local PART = { [2] = 32, [3] = 1 }

---As native.extract, without look-alikes.
---@param request foschia.Extraction with its dimensions
---@return foschia.Table
return function(request)
  local cases = request.cases
  local _, are_files = source.paths(cases)
  if #cases < 2 or not are_files then
    return native.extract(request)
  end
  local parts, method, size = {}, cached.method(request), PART[request.dimensions]
  for first = 1, #cases, size do
    parts[#parts + 1] = table.move(cases, first, first + size - 1, 1, {})
  end
  local job = { module = "foschia.data.extraction_worker", tables = {}, shared = plain.encode {
    method = method, key = cached.key(method), dimensions = request.dimensions,
    has_depth = request.has_depth } }

  local tables, results, reported, row = {}, {}, 0, 0
  ---@param position integer
  ---@param measured foschia.MeasuredPart
  local function take(position, measured)
    if not measured.features
      or measured.files and measured.files ~= files.identity((source.paths(parts[position]))) then
      return
    end
    tables[position], results[position] = native.unpack_table(measured.features), measured.results
    while results[reported + 1] do
      reported = reported + 1
      for _, result in ipairs(results[reported]) do
        row = row + 1
        request.report(row, result)
      end
      results[reported] = nil
    end
  end
  for _, helpers in ipairs { ranks.helpers, false } do
    local missing = lists.filter(lists.range(#parts), function(one) return not tables[one] end)
    workers.distribute(job, lists.map(lists.pick(parts, missing), plain.encode),
      function(number, text)
      take(missing[number], plain.decode(text))
    end, helpers or nil)
  end
  return native.stack_tables(tables)
end

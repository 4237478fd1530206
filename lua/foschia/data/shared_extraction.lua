-- One extraction, shared among the ranks in parts. Another node may lack the files, or have others
-- at the same paths. So a rank says which files it measured, and rank 0 does any part itself whose
-- files were not its own.
local cached = require "foschia.cache.cases"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local ranks = require "foschia.parallel.ranks"
local workers = require "foschia.parallel.workers"

---Cases in a part, by their dimensions: enough that handing it out costs little.
local PART = { [2] = 32, [3] = 1 }

---@param request foschia.Extraction
---@param count integer of its cases
---@param first integer
---@return foschia.Extraction part only the fields that say which cases
local function part_of(request, count, first)
  local last = math.min(first + PART[request.dimensions] - 1, count)
  local each = request.images and #request.images // count
  return {
    first = request.cohort and request.first + first - 1,
    count = request.cohort and last - first + 1,
    images = each and table.move(request.images, (first - 1) * each + 1, last * each, 1, {}),
    masks = request.masks and table.move(request.masks, first, last, 1, {}),
    choices = request.choices and table.move(request.choices, first, last, 1, {}),
  }
end

---As native.extract.
---@param request foschia.Extraction
---@param count integer of its cases
---@return foschia.Table
---@return foschia.Thumbnails?
return function(request, count)
  if not ranks.helpers or request.lookalikes or count < 2 then
    return native.extract(request)
  end
  if not request.dimensions then
    local dimensions, _, has_depth = native.first_dimensions(request.images or {})
    if not dimensions then
      return native.extract(request)
    end
    request.dimensions, request.has_depth = dimensions, has_depth
  end
  local parts, method = {}, cached.method(request)
  for first = 1, count, PART[request.dimensions] do
    parts[#parts + 1] = part_of(request, count, first)
  end
  local job = { module = "foschia.data.extraction_worker", tables = {}, shared = plain.encode {
    method = method, key = cached.key(method), dimensions = request.dimensions,
    has_depth = request.has_depth } }

  local tables, outcomes, reported, row = {}, {}, 0, 0
  ---@param position integer
  ---@param measured foschia.MeasuredPart
  local function take(position, measured)
    local part = parts[position]
    if not measured.features
      or measured.files and measured.files ~= files.identity(lists.join(part.images, part.masks))
    then
      return
    end
    tables[position], outcomes[position] = native.unpack_table(measured.features), measured.outcomes
    while outcomes[reported + 1] do
      reported = reported + 1
      for _, outcome in ipairs(outcomes[reported]) do
        row = row + 1
        request.report(row, outcome)
      end
      outcomes[reported] = nil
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

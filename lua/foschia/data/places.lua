-- Where a user finds a case, for messages.
local case_rows = require "foschia.data.rows"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local progress = require "foschia.base.progress"

local places = {}

local SHOWN = 10

---"line 7 (id 1043)" in a file, and the image's own path in a folder.
---@param cases foschia.Cases
---@param row integer
---@return string
function places.of(cases, row)
  if cases.origins then
    local origin = cases.origins[row]
    local source = cases.from.sources[origin.source]
    return (source.from.columns and source.source .. ", " or "") .. places.of(source, origin.row)
  elseif cases.places then
    return cases.places[row]
  end
  local sheet = cases.from.columns
  if not sheet then
    return cases.images and files.printable(cases.images[row]) or "case " .. cases.ids[row]
  end
  return ("%s %d%s"):format(sheet.is_in_memory and "row" or "line",
    sheet.sheet:line(case_rows.listed(cases, row)),
    sheet.role.id and (" (id %s)"):format(cases.ids[row]) or "")
end

---@param cases foschia.Cases
---@param rows integer[]
---@return string
function places.some(cases, rows)
  return lists.excerpt(lists.map(rows, function(row) return places.of(cases, row) end), SHOWN, ", ")
end

---@param cases foschia.Cases
---@param cells string[]
---@return string? places of the first few whose cell is empty; nil if none is
function places.of_empty(cases, cells)
  local rows = {}
  for row, cell in ipairs(cells) do
    if cell == "" then
      rows[#rows + 1] = row
    end
  end
  return rows[1] and places.some(cases, rows)
end

---A case with missing features is judged on less evidence, if at all, so the user must hear of it.
---@param cases foschia.Cases
---@param features foschia.Table
function places.report_gaps(cases, features)
  local rows = features:rows_with_gaps()
  if rows[2] and #rows == cases.count then -- naming every case would say nothing
    local gaps = features:gaps_by_column()
    local names = lists.pick(features:names(),
      lists.filter(lists.range(#gaps), function(column) return gaps[column] > 0 end))
    progress.warn("%s: all %d cases lack some of these features: %s", cases.source, cases.count,
      lists.excerpt(names, SHOWN // 2, ", "))
  elseif rows[1] then
    progress.warn("%s: %d of %d cases lack some features: %s", cases.source, #rows, cases.count,
      places.some(cases, rows))
  end
end

return places

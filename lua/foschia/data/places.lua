-- Where a user finds a case, for messages.
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local progress = require "foschia.base.progress"

local places = {}

---"line 7 (id 1043)" in a file, and the image's own path in a folder.
---@param cases foschia.Cases
---@param row integer
---@return string
function places.of(cases, row)
  if cases.origins then
    local origin = cases.origins[row]
    local source = cases.sources[origin.source]
    return (source.columns and source.source .. ", " or "") .. places.of(source, origin.row)
  elseif cases.places then
    return cases.places[row]
  end
  local sheet = cases.columns
  if not sheet then
    return cases.images and files.printable(cases.images[row]) or "case " .. cases.ids[row]
  end
  return ("%s %d%s"):format(sheet.is_in_memory and "row" or "line",
    sheet.sheet:line(cases.sheet_rows and cases.sheet_rows[row] or row),
    sheet.role.id and (" (id %s)"):format(cases.ids[row]) or "")
end

---A case with missing features is judged on less evidence, if at all, so the user must hear of it.
---@param cases foschia.Cases
---@param features foschia.Table
function places.report_gaps(cases, features)
  local found = lists.map(features:rows_with_gaps(), function(row)
    return places.of(cases, row)
  end)
  if #found > 0 then
    progress.say("%s: %d of %d cases lack some features: %s",
      cases.source, #found, cases.count, lists.excerpt(found, 10, ", "))
  end
end

return places

-- Where a user finds a case, for messages.
local files = require "foschia.files"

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
  end
  local sheet = cases.columns
  if not sheet then
    return cases.images and files.printable(cases.images[row]) or "case " .. cases.ids[row]
  end
  return ("line %d%s"):format(sheet.sheet:line(row),
    sheet.role.id and (" (id %s)"):format(cases.ids[row]) or "")
end

return places

-- The names of the exchange formats, each of which is a module of this folder.
local lists = require "foschia.base.lists"

local formats = { names = { "fcl", "fis", "fll", "fml" } }

---@param path string
---@return string? format by its extension
function formats.of(path)
  local extension = (path:match "%.(%a+)$" or ""):lower()
  return extension == "xml" and "fml" or formats.names[lists.positions(formats.names)[extension]]
end

return formats

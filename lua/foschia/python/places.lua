local native = require "foschia.native"

local places = {}

---@return string path of the program
function places.command()
  return native.places.command
end

return places

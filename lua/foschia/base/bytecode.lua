-- Compiling the library would take a third of a short command's time, so the build compiles it
-- beforehand. A module's bytecode starts with a key of its source and its path. One that is missing
-- or stale is passed over, so an edited file needs no build.
local native = require "foschia.native"

local bytecode = {}

---@param source string the file to compile
---@param path string where that file is when it is loaded
---@return string
function bytecode.key(source, path)
  return native.key(_VERSION, path, native.file_key(source) or "")
end

---@param name string
---@return function? loader
---@return string? path
local function search(name)
  local file <close> = io.open(("%s/compiled/%s"):format(native.places.modules, name), "rb")
  local path = file and package.searchpath(name, package.path)
  if not (file and path) then
    return nil
  end
  local key = bytecode.key(path, path)
  return file:read(#key) == key and load(file:read "a", path, "b") or nil, path
end

table.insert(package.searchers, 2, search)

return bytecode

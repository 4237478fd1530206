-- Compiling the library would take a third of a short command's time, so the build compiles it
-- beforehand. A module's bytecode starts with a key of its source. One that is missing or stale is
-- passed over, so an edited file needs no build.
local native = require "foschia.native"

local bytecode = {}

-- Bytecode holds its file's name, by which modules find their neighbours. An installed copy may be
-- moved, so this stands in until a module is loaded.
local NAMELESS = "@?"

---A string as Lua 5.4 dumps it: one more than its length, in groups of seven bits of which the last
---is marked, and then its bytes.
---@param text string
---@return string
local function dumped(text)
  local size = #text + 1
  local bytes = string.char(size & 0x7f | 0x80)
  while size > 0x7f do
    size = size >> 7
    bytes = string.char(size & 0x7f) .. bytes
  end
  return bytes .. text
end

---@param path string
---@return string
local function key_of(path)
  return native.key(_VERSION, native.file_key(path) or "")
end

---@param path string of a module's source
---@return string
function bytecode.compile(path)
  local file <close> = assert(io.open(path))
  local chunk, problem = load(file:read "a", NAMELESS)
  return key_of(path) .. string.dump(chunk or error(("%s: %s"):format(path, problem), 0))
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
  local key = key_of(path)
  local code = file:read(#key) == key and file:read "a" or ""
  local first, last = code:find(dumped(NAMELESS), 1, true)
  return first and load(code:sub(1, first - 1) .. dumped("@" .. path) .. code:sub(last + 1), path,
    "b"), path
end

table.insert(package.searchers, 2, search)

return bytecode

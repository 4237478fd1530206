-- A file that holds one value under a key: a line with the format's version and a checksum of the
-- key and the value, and then the value. One that is torn, damaged or misplaced reads as absent, so
-- none needs to be forced to the disk.
local native = require "foschia.native"
local plain = require "foschia.base.plain"

local entries = {}

---@param key string
---@param body string
---@return string
local function header(key, body)
  return ("foschia-entry 1 %s\n"):format(native.key(key, body))
end

local HEADER_BYTES = #header("", "")

---@param folder string
---@param key string
---@return any value nil unless the entry is sound
function entries.read(folder, key)
  local file <close> = io.open(folder .. "/" .. key, "rb")
  local first = file and file:read(HEADER_BYTES)
  local body = file and first and file:read "a"
  if body and first == header(key, body) then
    return plain.decode(body)
  end
  return nil
end

---Processes may write one entry at once: each has a draft of its own, and the last rename wins.
---@param folder string
---@param key string
---@param body string encoded plain data
---@return integer? bytes
---@return string? problem
function entries.write(folder, key, body)
  local path = folder .. "/" .. key
  local draft = ("%s.%s.partial"):format(path, native.hash(("%p %a"):format({}, native.now())))
  local file, problem = io.open(draft, "wb")
  if not file then
    return nil, problem
  end
  local is_written, write_problem = file:write(header(key, body), body)
  local done
  done, problem = file:close()
  if done and is_written then
    done, problem = os.rename(draft, path)
  end
  if done and is_written then
    return HEADER_BYTES + #body
  end
  os.remove(draft)
  return nil, ("%s: %s"):format(path, write_problem or problem)
end

return entries

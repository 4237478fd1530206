-- Results that outlast a run, under a key of all that determines them: their inputs and the code.
-- It only ever saves time. Whatever is missing or damaged is computed again, and a cache that
-- cannot be written is passed over. docs/guides/long-studies.md says what it holds.
local builds = require "foschia.cache.builds"
local entries = require "foschia.cache.entries"
local files = require "foschia.base.files"
local lfs = require "lfs"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local progress = require "foschia.base.progress"
local quota = require "foschia.cache.quota"
local settings = require "foschia.base.settings"

local cache = {}

---No one file may push most of the others out.
local LARGEST_SHARE = 0.5

---@return integer bytes of the largest file that the cache takes; 0 if it is off
function cache.largest()
  return settings.no_cache and 0 or math.floor(LARGEST_SHARE * quota.limit())
end

---@param inputs any plain data; the plugins that it specifies bring their builds into the key
---@return string
function cache.key(inputs)
  return native.key(plain.encode(inputs), builds.behind(inputs))
end

---@param path string
---@return string key of a file's content, or of the names and contents of a folder's files
function cache.file(path)
  local keys = {}
  files.walk(path, function(file)
    keys[#keys + 1] = native.key(file:sub(#path + 1), native.file_key(file) or "")
  end)
  return native.key(table.concat(keys))
end

---@param kind string what `foschia cache` lists it under
---@param key string
---@return any value nil if there is none
function cache.get(kind, key)
  if cache.largest() == 0 then
    return nil
  end
  local folder = quota.folder() .. "/" .. kind
  local value = entries.read(folder, key)
  if value ~= nil then
    lfs.touch(folder .. "/" .. key)
  end
  return value
end

local has_complained = false

---@param problem any
local function complain(problem)
  if not has_complained then
    progress.say("The cache cannot be written, so a later run will repeat this work: %s", problem)
  end
  has_complained = true
end

---@param kind string
---@return string? folder nil if it cannot be made
local function folder_for(kind)
  local is_made, folder = pcall(quota.make, kind)
  return is_made and folder or complain(folder)
end

---@param kind string
---@param key string
---@param value any plain data, with no ids of cases or patients
---@param encoded string? its bytes, if they are at hand
function cache.put(kind, key, value, encoded)
  local body = cache.largest() > 0 and (encoded or plain.encode(value))
  local folder = body and #body <= cache.largest() and folder_for(kind)
  if not (body and folder) then
    return
  end
  local bytes, problem = entries.write(folder, key, body)
  if bytes then
    quota.spend(bytes)
  else
    complain(problem)
  end
end

---@generic T
---@param kind string
---@param inputs any all that `compute` depends on, as plain data
---@param compute fun(): T
---@return T
function cache.remember(kind, inputs, compute)
  if cache.largest() == 0 then
    return compute()
  end
  local key = cache.key(inputs)
  local value = cache.get(kind, key)
  if value == nil then
    value = compute()
    if value ~= nil then
      cache.put(kind, key, value)
    end
  end
  return value
end

---A file of the cache that C code reads and adds to, a record for each case. To be closed.
---@class foschia.HeldCaseCache
---@field case_cache foschia.CaseCache
---@field private counted integer bytes
local Held = {}
Held.__index = Held

function Held:flush()
  local written = self.case_cache:flush()
  quota.spend(written - self.counted)
  self.counted = written
end

function Held:__close()
  local _ <close> = self.case_cache
  self:flush()
end

---@param kind string
---@param key string of all that the records depend on, besides their own keys
---@return foschia.HeldCaseCache? held nil if the cache is off
function cache.case_cache(kind, key)
  local folder = cache.largest() > 0 and folder_for(kind)
  if not folder then
    return nil
  end
  local case_cache = native.new_case_cache(folder .. "/" .. key, cache.largest())
  return setmetatable({ case_cache = case_cache, counted = 0 }, Held)
end

return cache

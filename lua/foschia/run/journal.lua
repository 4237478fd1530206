-- The outcomes of finished tasks. The run folder keeps them until the study ends, so that it can be
-- resumed whatever becomes of the cache, and the cache keeps them for other runs. A task may also
-- have written a file of arrays, and its outcome counts only together with that file.
local cache = require "foschia.cache.cache"
local check = require "foschia.base.check"
local entries = require "foschia.cache.entries"
local files = require "foschia.base.files"
local lfs = require "lfs"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local plain = require "foschia.base.plain"

local journal = {}

---@class foschia.JournalEntry
---@field outcome string
---@field arrays string? the key of that file's content

---@class foschia.Journal
---@field private folder string
local Journal = {}
Journal.__index = Journal

---@param key string
---@return string path where an unfinished fit keeps its progress
function Journal:checkpoint(key)
  return ("%s/%s.checkpoint"):format(self.folder, key)
end

---@param key string
---@param entry foschia.JournalEntry
function Journal:write(key, entry)
  local bytes, problem = entries.write(self.folder, key, plain.encode(entry))
  if not bytes then
    check.fail("cannot write %s. Once that is mended, the same command carries on", problem)
  end
end

---@param key string
---@return foschia.JournalEntry?
function Journal:read(key)
  return entries.read(self.folder, key)
end

---@param entry foschia.JournalEntry
---@param task foschia.Task
---@return boolean is_in_place
local function restore_arrays(entry, task)
  local path = model_file.arrays_path(task.path)
  if not entry.arrays or native.file_key(path) == entry.arrays then
    return true
  end
  local bytes = cache.get("weights", entry.arrays)
  if bytes then
    files.write(path, bytes)
  end
  return bytes ~= nil
end

---@param key string
---@param task foschia.Task
---@return foschia.JournalEntry? entry nil if the task must run
---@return boolean? is_cached and not in the run folder
function Journal:recall(key, task)
  local own = self:read(key)
  local entry = own or cache.get("fits", key)
  if entry and restore_arrays(entry, task) then
    return entry, not own
  end
  os.remove(model_file.arrays_path(task.path)) -- a failed fit's best so far
  return nil
end

---@param key string
---@param task foschia.Task
---@param outcome string
function Journal:keep(key, task, outcome)
  local path = model_file.arrays_path(task.path)
  local entry = { outcome = outcome, arrays = native.file_key(path) }
  cache.put("fits", key, entry) -- first, in case only the run folder's disk is full
  self:write(key, entry)
  os.remove(self:checkpoint(key))
  if entry.arrays and lfs.attributes(path, "size") < cache.largest() then
    cache.put("weights", entry.arrays, files.read(path, math.maxinteger))
  end
end

---@param folder string
---@return foschia.Journal
function journal.open(folder)
  files.make_folder(folder)
  return setmetatable({ folder = folder }, Journal)
end

return journal

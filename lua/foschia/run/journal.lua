-- The results of finished tasks. The run folder keeps them until the study ends, so that it can be
-- resumed whatever becomes of the cache, and the cache keeps them for other runs. A task may also
-- have written a file of arrays, and its result counts only together with that file.
local cache = require "foschia.cache.cache"
local check = require "foschia.base.check"
local entries = require "foschia.cache.entries"
local files = require "foschia.base.files"
local lfs = require "lfs"
local native = require "foschia.native"
local plain = require "foschia.base.plain"

local journal = {}

---@class foschia.JournalEntry
---@field result string
---@field arrays string? the key of that file's content

---@class foschia.RunJournal: foschia.Journal
---@field private folder string? without one, the entries stay in memory
---@field private held table<string, foschia.JournalEntry>
local Journal = {}
Journal.__index = Journal

---@param key string
---@return string? path where an unfinished fit keeps its progress
function Journal:checkpoint(key)
  return self.folder and ("%s/%s.checkpoint"):format(self.folder, key)
end

---@private
---@param key string
---@param entry foschia.JournalEntry
---@param body string? its bytes, if they are at hand
function Journal:write(key, entry, body)
  if not self.folder then
    self.held[key] = entry
    return
  end
  local bytes, problem = entries.write(self.folder, key, body or plain.encode(entry))
  if not bytes then
    check.fail("cannot write %s. Once that is mended, the same command carries on", problem)
  end
end

---@private
---@param key string
---@return foschia.JournalEntry?
function Journal:find(key)
  return self.folder and entries.read(self.folder, key) or self.held[key]
end

---@param key string of a result that was kept, or recalled before it was due
---@return string
function Journal:read(key)
  local entry = self:find(key)
    or check.fail("%s was changed during the run; run the command again", self.folder)
  return entry.result
end

---Without a folder nothing can be resumed, so a result that has been collected need not be held.
---@param key string
function Journal:release(key)
  self.held[key] = nil
end

---@param entry foschia.JournalEntry
---@param task foschia.Task
---@return boolean is_in_place
local function restore_arrays(entry, task)
  if not entry.arrays or native.file_key(task.arrays) == entry.arrays then
    return true
  end
  local bytes = cache.get("weights", entry.arrays)
  if bytes then
    files.write(task.arrays, bytes)
  end
  return bytes ~= nil
end

---@param key string
---@param task foschia.Task
---@param is_due boolean otherwise it must last until it is read, whatever becomes of the cache
---@return string? result nil if the task must run
---@return boolean? is_cached and not in the run folder
function Journal:recall(key, task, is_due)
  local own = self:find(key)
  local entry = own or cache.get("fits", key)
  if entry and restore_arrays(entry, task) then
    if not (own or is_due) then
      self:write(key, entry)
    end
    return entry.result, not own
  elseif task.arrays then
    os.remove(task.arrays) -- a failed fit's best so far
  end
  return nil
end

---@param key string
---@param task foschia.Task
---@param result string
function Journal:keep(key, task, result)
  local entry = { result = result, arrays = task.arrays and native.file_key(task.arrays) }
  local body = (self.folder or cache.largest() > 0) and plain.encode(entry) or nil
  cache.put("fits", key, entry, body) -- first, in case only the run folder's disk is full
  self:write(key, entry, body)
  if self.folder then
    os.remove(self:checkpoint(key) --[[@as string]])
  end
  if entry.arrays and lfs.attributes(task.arrays, "size") < cache.largest() then
    cache.put("weights", entry.arrays, files.read(task.arrays, math.maxinteger))
  end
end

---@param folder string?
---@return foschia.Journal
function journal.open(folder)
  if folder then
    files.make_folder(folder)
  end
  return setmetatable({ folder = folder, held = {} }, Journal)
end

return journal

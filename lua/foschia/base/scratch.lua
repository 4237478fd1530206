-- Private folders for files that need not outlive a step. A process holds a lock in each of its
-- folders, so one whose lock is free is a killed run's, and the next run removes it.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local lfs = require "lfs"
local native = require "foschia.native"

local scratch = {}

local LOCK = "/.lock"

---It goes, with all in it, when this is closed or collected.
---@class foschia.Scratch
---@field path string
---@field package lock file*
local Scratch = {}

function Scratch:__close()
  files.remove(self.path)
  if io.type(self.lock) == "file" then
    self.lock:close()
  end
end
Scratch.__gc = Scratch.__close

---@param path string
---@return file* lock which has its name only once it is held
local function lock(path)
  local file = assert(io.open(path .. LOCK .. ".partial", "w"))
  native.lock_file(file)
  assert(os.rename(path .. LOCK .. ".partial", path .. LOCK))
  return file
end

---@param parent string
---@param user integer
local function remove_abandoned(parent, user)
  for _, name in ipairs(files.names(parent)) do
    local path = parent .. "/" .. name
    local about = name:find "^foschia%-%a+%-%x+$" and lfs.symlinkattributes(path)
    if about and about.mode == "directory" and about.uid == user then
      local file <close> = io.open(path .. LOCK, "r+")
      if file and select(2, native.lock_file(file)) then
        files.remove(path)
      end
    end
  end
end

local has_looked = false

---@param contents string what it is for, as one word
---@return foschia.Scratch
function scratch.folder(contents)
  local parent = os.getenv "TMPDIR" or ""
  parent = parent == "" and "/tmp" or parent
  for attempt = 1, 100 do
    local path = ("%s/foschia-%s-%s"):format(parent, contents,
      native.hash(("%p %a %d"):format({}, native.now(), attempt)))
    if native.make_private_folder(path) then
      if not has_looked then
        has_looked = true
        remove_abandoned(parent, lfs.attributes(path, "uid"))
      end
      return setmetatable({ path = path, lock = lock(path) }, Scratch)
    end
  end
  return check.fail("%s: cannot make a scratch folder here. Name another with TMPDIR", parent)
end

return scratch

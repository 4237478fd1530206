-- Lists whose large items wait in scratch files. A study has a number for each patient, metric,
-- solution and model, and needs only a few of those lists at a time.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local scratch = require "foschia.base.scratch"

local spool = {}

local MOST_BYTES_HELD = 1 << 18

---Its files go when it is closed or collected.
---@class foschia.Spool
---@field private folder foschia.Scratch?
local Spool = {}
Spool.__index = Spool

function Spool:__close()
  local _ <close> = self.folder
end

---@private
---@param name string
---@param bytes string
---@return string path
function Spool:write(name, bytes)
  self.folder = self.folder or scratch.folder "study"
  local path = self.folder.path .. "/" .. name
  local file <close>, problem = io.open(path, "wb")
  if not (file and file:write(bytes) and file:flush()) then
    check.fail("cannot write %s. Name a folder with more room with TMPDIR", problem or path)
  end
  return path
end

---@param items any[] plain data
---@return any[] list of the same, whose items may be replaced
function Spool:list(items)
  local paths = {}
  return setmetatable({}, {
    __index = function(_, position)
      return paths[position] and plain.decode(files.read(paths[position], math.maxinteger))
        or items[position]
    end,
    __newindex = function(_, position, item)
      local bytes = plain.encode(item)
      paths[position] = #bytes > MOST_BYTES_HELD
        and self:write(native.hash(("%p %d"):format(paths, position)), bytes)
      items[position] = not paths[position] and item
    end,
  })
end

---@return foschia.Spool
function spool.new()
  return setmetatable({}, Spool)
end

return spool

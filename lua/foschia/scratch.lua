-- Private folders for files that need not outlive a step.
local check = require "foschia.check"
local files = require "foschia.files"
local native = require "foschia.native"

local scratch = {}

---It goes, with all in it, when this is closed or collected.
---@class foschia.Scratch
---@field path string
local Scratch = {}

function Scratch:__close()
  files.remove(self.path)
end
Scratch.__gc = Scratch.__close

---@param contents string what it is for, as one word
---@return foschia.Scratch
function scratch.folder(contents)
  local parent = os.getenv "TMPDIR" or ""
  parent = parent == "" and "/tmp" or parent
  for attempt = 1, 100 do
    local path = ("%s/foschia-%s-%s"):format(parent, contents,
      native.hash(("%p %a %d"):format({}, native.now(), attempt)))
    if native.make_private_folder(path) then
      return setmetatable({ path = path }, Scratch)
    end
  end
  return check.fail("%s: cannot make a scratch folder here. Name another with TMPDIR", parent)
end

return scratch

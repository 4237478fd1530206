-- The one way to get a folder for a run. Another run's files are never touched: a folder that is
-- not empty is accepted only if this same study made it, and then the study carries on.
--
-- The hidden folder STATE holds a lock, a study's identity, the journal of its tasks while it is
-- unfinished, and afterwards what its verb returned.
local check = require "foschia.base.check"
local entries = require "foschia.cache.entries"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local progress = require "foschia.base.progress"

local folder = {}

local STATE = ".foschia"
local FORMAT, VERSION, MAX_IDENTITY_BYTES = "foschia-resume", 1, 1 << 20
local REMEDY = "and earlier results are never overwritten. Name another folder"

---Keys of what makes a study the one that it is.
---@class foschia.Identity
---@field options string
---@field data string
---@field weights string
---@field build string of the code that it calls for

---The parts of an identity, from the plainest cause of a difference to the most remote. Those that
---are `internal` are keys of structures that differ between releases, as a bundled recipe does.
local PARTS = {
  { name = "recipe", other = "another recipe, or of this one before it was edited" },
  { name = "arguments", other = "other arguments" },
  { name = "seed", other = "another seed" },
  { name = "options", other = "other models or options", is_internal = true },
  { name = "weights", other = "other pretrained weights", is_internal = true },
  { name = "data", other = "other data", is_internal = true },
}

---@param path string
---@param name string
---@return string
local function state_of(path, name)
  return ("%s/%s/%s"):format(path, STATE, name)
end

---The parts that are known before any data is read.
---@param invocation foschia.Invocation
---@return table<string, string>
local function parts_of(invocation)
  return {
    recipe = invocation.recipe and invocation.recipe.hash or "none",
    arguments = native.key(plain.encode(invocation.arguments or {})),
    seed = tostring(invocation.seed or "none"),
  }
end

---@param path string
---@param parts table<string, string>? those to compare; without them the folder must be empty
---@param invocation foschia.Invocation?
---@return boolean is_own whether this release has begun a study of that identity here
local function examine(path, parts, invocation)
  if files.mode(path) and files.mode(path) ~= "directory" then
    check.fail("%s is a file. Name a folder for the results", path)
  end
  local file = state_of(path, "identity.json")
  if not (parts and files.mode(file)) then
    -- A run that was killed as it began may have left STATE, with no identity in it.
    if files.mode(file) or lists.find(files.names(path), function(name)
      return name ~= STATE
    end) then
      check.fail("%s is not empty, %s", path, REMEDY)
    end
    return false
  end
  local found = native.json_decode(files.read(file, MAX_IDENTITY_BYTES)) or {}
  if type(found) ~= "table" or found.format ~= FORMAT or found.format_version ~= VERSION then
    check.fail("%s holds a run that this release cannot resume, %s", path, REMEDY)
  end
  -- Another release's unfinished study has no result to lose, so the same command starts it again.
  local is_this_release = found.foschia == native.version
  if not is_this_release and files.mode(path .. "/run.json") then
    check.fail("%s holds a run that another release of Foschia finished, %s", path, REMEDY)
  end
  local recipe = invocation and invocation.recipe
  local is_bundled = recipe and files.folder_of(recipe.path) == native.places.recipes
  for _, part in ipairs(PARTS) do
    local is_internal = part.is_internal or part.name == "recipe" and is_bundled
    local own = (is_this_release or not is_internal) and parts[part.name]
    if own and own ~= found[part.name] then
      check.fail("%s is not empty: it holds a run of %s, %s", path, part.other, REMEDY)
    end
  end
  return is_this_release
end

---Refuses a folder that cannot be used, before any work.
---@param out string|boolean|nil
---@param invocation foschia.Invocation? of a study; for anything else the folder must be empty
function folder.check(out, invocation)
  if type(out) == "string" then
    examine(out, invocation and parts_of(invocation), invocation)
  end
end

---@param label string
---@return string path
local function make_new(label)
  local stem = ("runs/%s-%s"):format(label, os.date "%Y%m%d-%H%M%S")
  local path, attempt = stem, 1
  while not files.make_folder(path) do
    attempt = attempt + 1
    path = ("%s-%d"):format(stem, attempt)
  end
  return path
end

---A run's hold on its folder.
---@class foschia.Claim
---@field path string
---@field is_named boolean by the caller
---@field can_resume boolean it is a study's
---@field finished table? what `finish` was given, if an earlier run got that far
---@field is_lasting boolean? keeps the lock until the process ends
---@field package build string?
---@field package lock file*?
local Claim = {}
Claim.__index = Claim

function Claim:__close()
  pcall(files.catch_up) -- after a failure, which has its own message
  native.say_on_interrupt ""
  if self.lock and not self.is_lasting then
    self.lock:close()
  end
end

---@return string path of the journal's folder
function Claim:journal()
  return state_of(self.path, "journal")
end

---To be called when every file of a study is written.
---@param value table plain data
function Claim:finish(value)
  files.catch_up()
  local bytes, problem = entries.write(state_of(self.path, ""), "finished",
    plain.encode { build = self.build, value = value })
  if not bytes then
    check.fail("cannot write %s", problem)
  end
  files.remove(self:journal())
end

---@param path string
---@return file*? lock nil in a folder that is read-only, where a finished study writes nothing
local function lock(path)
  files.make_folder(state_of(path, ""))
  local file = io.open(state_of(path, "lock"), "a")
  if file and not native.lock_file(file) then
    file:close()
    check.fail("another run is writing to %s. Wait for it to end, or name another folder", path)
  end
  return file
end

---@param claim foschia.Claim
---@return table?
local function finished_in(claim)
  local lacking = lists.filter({ "results.csv", "run.json", "report.html" }, function(name)
    return not files.mode(claim.path .. "/" .. name)
  end)
  local finished = not lacking[1] and entries.read(state_of(claim.path, ""), "finished")
  if not finished then
    return nil
  elseif finished.build ~= claim.build then
    check.fail("%s holds this study as another build of Foschia or of its plugins finished it, %s",
      claim.path, REMEDY)
  end
  files.remove(claim:journal())
  progress.say("%s holds this study already, and is left as it is.", claim.path)
  return finished.value
end

---@param out string|true
---@param label string starts the name of a folder that nobody named
---@param invocation foschia.Invocation
---@param identity foschia.Identity?
---@return foschia.Claim
function folder.claim(out, label, invocation, identity)
  local parts = identity and plain.merged(parts_of(invocation), plain.without(identity, "build"))
  local path = out == true and make_new(label) or out --[[@as string]]
  examine(path, parts, invocation)
  local claim = setmetatable({ path = path, lock = lock(path), can_resume = identity ~= nil,
    is_named = out ~= true, build = identity and identity.build }, Claim)
  if examine(path, parts, invocation) then -- again, now that no other run can be starting here
    claim.finished = finished_in(claim)
  elseif parts then
    files.remove(claim:journal()) -- another release's
    files.write(state_of(path, "identity.json"), native.json_encode(plain.merged(parts,
      { format = FORMAT, format_version = VERSION, foschia = native.version }), true) .. "\n")
  end
  if parts and not claim.finished then
    files.postpone() -- until it is finished, a study writes every file again
  end
  if invocation.on_claim then
    invocation.on_claim(claim)
  end
  return claim
end

return folder

-- Where a run's files go. Another run's are never touched: a folder that is not empty is accepted
-- only if this same study made it, and then the study carries on.
--
-- The hidden folder STATE holds a lock, the study's identity, the journal of its tasks while it is
-- unfinished, and afterwards what its verb returned.
local builds = require "foschia.cache.builds"
local check = require "foschia.base.check"
local entries = require "foschia.cache.entries"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local progress = require "foschia.base.progress"
local resources = require "foschia.pipeline.resources"
local settings = require "foschia.base.settings"

local run_folder = {}

local STATE = ".foschia"
local FORMAT, VERSION, MAX_IDENTITY_BYTES = "foschia-resume", 1, 1 << 20
local REMEDY = "and earlier results are never overwritten. Name another folder"

---The parts of an identity, from the plainest cause of a difference to the most remote.
local PARTS = {
  { "recipe", "another recipe, or of this one before it was edited" },
  { "arguments", "other arguments" },
  { "seed", "another seed" },
  { "options", "other models or options" },
  { "data", "other data" },
  { "weights", "other pretrained weights" },
}

---How many studies of this process went to the folder that --out names.
local studies = 0

---A recipe's first study gets the folder of --out, and later ones get folders within it.
---@param from_recipe string?
---@return string?
local function requested(from_recipe)
  if not settings.out then
    return from_recipe
  end
  return studies == 0 and settings.out or ("%s/study-%d"):format(settings.out, studies + 1)
end

---@param path string
---@param name string
---@return string
local function state_of(path, name)
  return ("%s/%s/%s"):format(path, STATE, name)
end

---@param path string
---@return string
function run_folder.journal(path)
  return state_of(path, "journal")
end

---@param value any
---@return string
local function key_of(value)
  return native.key(plain.encode(value))
end

---The parts that are known before any data is read.
---@return table<string, string>
local function command_identity()
  return {
    recipe = settings.recipe and settings.recipe.hash or "none",
    arguments = key_of(settings.arguments),
    seed = tostring(settings.seed or "none"),
  }
end

---@param path string
---@param identity table<string, string>? the parts to compare; without it the folder must be empty
---@return boolean is_own whether a study of that identity has been here
local function examine(path, identity)
  if files.mode(path) and files.mode(path) ~= "directory" then
    check.fail("%s is a file. Name a folder for the results", path)
  end
  local file = state_of(path, "identity.json")
  if not (identity and files.mode(file)) then
    -- A run that was killed as it began may have left STATE, with no identity in it.
    if files.mode(file) or lists.filter(files.names(path), function(name)
      return name ~= STATE
    end)[1] then
      check.fail("%s is not empty, %s", path, REMEDY)
    end
    return false
  end
  local found = native.json_decode(files.read(file, MAX_IDENTITY_BYTES)) or {}
  if type(found) ~= "table" or found.format ~= FORMAT or found.format_version ~= VERSION then
    check.fail("%s holds a run that this release cannot resume, %s", path, REMEDY)
  end
  for _, part in ipairs(PARTS) do
    if identity[part[1]] and identity[part[1]] ~= found[part[1]] then
      check.fail("%s is not empty: it holds a run of %s, %s", path, part[2], REMEDY)
    end
  end
  return true
end

---Refuses a folder that cannot be used, before any work.
---@param from_recipe string?
function run_folder.check(from_recipe)
  local path = requested(from_recipe)
  if path then
    examine(path, command_identity())
  end
end

---@param from_recipe string?
---@param label string starts the name of a folder that nobody named
---@param identity table<string, string>?
---@return string
local function make(from_recipe, label, identity)
  local path = requested(from_recipe)
  if path then
    examine(path, identity)
    files.make_folder(path)
    studies = studies + 1
    return path
  end
  local stem = ("runs/%s-%s"):format(label, os.date "%Y%m%d-%H%M%S")
  local attempt = 1
  path = stem
  while not files.make_folder(path) do
    attempt = attempt + 1
    path = ("%s-%d"):format(stem, attempt)
  end
  return path
end

---A new or empty folder, for a command that does not resume.
---@param from_recipe string?
---@param label string
---@return string
function run_folder.make(from_recipe, label)
  return make(from_recipe, label)
end

---The same, with a folder `models`. Making that is atomic, so of two runs only one gets it.
---@param from_recipe string?
---@param label string
---@return string
function run_folder.claim(from_recipe, label)
  local path = make(from_recipe, label)
  if not files.make_folder(path .. "/models") then
    check.fail("%s is not empty, %s", path, REMEDY)
  end
  return path
end

---A study's hold on its folder.
---@class foschia.Claim
---@field path string
---@field finished table? what `finish` was given, if an earlier run got that far
---@field package build string
---@field package lock file*?
local Claim = {}
Claim.__index = Claim

---The claim on the folder of --out lasts as long as the process, since later studies lie within it.
local outermost

function Claim:__close()
  pcall(files.catch_up) -- after a failure, which has its own message
  native.say_on_interrupt ""
  if self.lock and self ~= outermost then
    self.lock:close()
  end
end

---To be called when every file is written.
---@param value table plain data
function Claim:finish(value)
  files.catch_up()
  local bytes, problem = entries.write(state_of(self.path, ""), "finished",
    plain.encode { build = self.build, value = value })
  if not bytes then
    check.fail("cannot write %s", problem)
  end
  files.remove(run_folder.journal(self.path))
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
  files.remove(run_folder.journal(claim.path))
  progress.say("%s holds this study already, and is left as it is.", claim.path)
  return finished.value
end

local is_first = true

---@param from_recipe string?
---@param label string starts the name of a folder that nobody named
---@param plan foschia.Plan
---@param shared foschia.Shared
---@param tables foschia.Table[]
---@param other_inputs any what else tells this study's data from other data, as plain data
---@return foschia.Claim
function run_folder.open(from_recipe, label, plan, shared, tables, other_inputs)
  local identity, options = command_identity(), plain.without(plan, "out", "quiet", "datasets")
  identity.options = key_of(options)
  identity.data =
    key_of { shared.datasets, lists.map(lists.distinct(tables), native.table_key), other_inputs }
  -- A saved model names the hash of its own.
  identity.weights = key_of(plan.verb == "evaluate" or resources.pretrained_in(shared.arms))
  local path = make(from_recipe, label, identity)
  local claim =
    setmetatable({ path = path, lock = lock(path), build = builds.behind(options) }, Claim)
  outermost = outermost or path == settings.out and claim or nil
  if examine(path, identity) then -- again, now that no other run can be starting here
    claim.finished = finished_in(claim)
  else
    local written = plain.without(identity)
    written.format, written.format_version = FORMAT, VERSION
    files.write(state_of(path, "identity.json"), native.json_encode(written, true) .. "\n")
  end
  if not claim.finished then
    files.make_folder(path .. "/models")
    files.postpone() -- until it is finished, a run writes every file again
    -- --out can stand for a folder that nobody named only if it is the recipe's first.
    local option = (settings.out or from_recipe) and "" or is_first and " with --out " .. path
    native.say_on_interrupt(option
      and ("\nInterrupted. To carry on, run the same command%s.\n"):format(option) or "")
  end
  is_first = false
  return claim
end

return run_folder

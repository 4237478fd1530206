-- Where a run's files go. An earlier run's are never touched.
local check = require "foschia.check"
local files = require "foschia.files"
local lfs = require "lfs"
local settings = require "foschia.settings"

local run_folder = {}

local TAKEN = "%s is not empty, and earlier results are never overwritten. Name another folder"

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

---Refuses a folder that cannot be used, before any work.
---@param from_recipe string?
function run_folder.check(from_recipe)
  local path = requested(from_recipe)
  if not path or not files.mode(path) then
    return
  elseif files.mode(path) ~= "directory" then
    check.fail("%s is a file. Name a folder for the results", path)
  end
  for entry in lfs.dir(path) do
    if entry ~= "." and entry ~= ".." then
      check.fail(TAKEN, path)
    end
  end
end

---@param from_recipe string?
---@param label string starts the name of a folder that nobody named
---@return string
function run_folder.make(from_recipe, label)
  local path = requested(from_recipe)
  if path then
    run_folder.check(from_recipe)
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

---Making a folder is atomic, so of two runs that start together only one gets it.
---@param from_recipe string?
---@param label string
---@return string
function run_folder.claim(from_recipe, label)
  local path = run_folder.make(from_recipe, label)
  if not files.make_folder(path .. "/models") then
    check.fail(TAKEN, path)
  end
  return path
end

return run_folder

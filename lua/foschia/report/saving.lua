-- Writes a report's files without losing any that a user has changed. A list of the hashes of what
-- was written tells the two apart. An edited file stays, and the new one goes beside it.
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local progress = require "foschia.base.progress"

local saving = {}

local LIST, VERSION = ".foschia/report.json", 1
local PAGE, SCRIPT = "report.html", "figures/figures.gp"

---@param folder string
---@return table<string, string[]>? hashes by path, of all that a report ever wrote there
local function read_list(folder)
  local path = folder .. "/" .. LIST
  local list = files.mode(path) and native.json_decode(files.read(path, math.maxinteger))
  return type(list) == "table" and list.format_version == VERSION and list.hashes or nil
end

---@param name string
---@param attempt integer
---@return string name with ".new", ".new-2" and so on before its ending
local function variant(name, attempt)
  return (name:gsub("%.[^.]*$", attempt == 1 and ".new%0" or (".new-%d%%0"):format(attempt)))
end

---Without a list, any file may have been changed. They make way, but for the script, which invites
---edits.
---@param folder string
---@param made table<string, string>
local function set_aside_unlisted(folder, made)
  local aside, attempt = folder .. "/earlier-report", 1
  while files.mode(aside) do
    attempt = attempt + 1
    aside = ("%s/earlier-report-%d"):format(folder, attempt)
  end
  for name, text in pairs(made) do
    local path = folder .. "/" .. name
    if name ~= SCRIPT and files.mode(path) and files.hash(path) ~= native.hash(text) then
      files.make_folder(files.folder_of(aside .. "/" .. name))
      assert(os.rename(path, aside .. "/" .. name))
    end
  end
  if files.mode(aside) then
    progress.say("The files of the report that was there are now in %s", aside)
  end
end

---@param folder string
---@param name string
---@param hash string of the file's new content
---@param hashes table<string, string[]> gains it
---@return string name of the first variant that holds nothing of the user's
local function place(folder, name, hash, hashes)
  local attempt, own = 0, name
  while files.mode(folder .. "/" .. own) do
    local found = files.hash(folder .. "/" .. own)
    if found == hash or lists.positions(hashes[own] or {})[found] then
      break
    end
    attempt = attempt + 1
    own = variant(name, attempt)
  end
  if own ~= name then
    progress.say("%s/%s may have been edited, so it stays. The new one is %s", folder, name, own)
  end
  hashes[own] = lists.distinct(lists.join(hashes[own], { hash }))
  return own
end

---@param path string
---@param text string
local function write(path, text)
  files.make_folder(files.folder_of(path))
  files.write(path, text)
end

---@param folder string
---@param page string written last, so that a page which is there has all its files
---@param others table<string, string> by path below the folder
---@return string path of the page
function saving.save(folder, page, others)
  local made, hashes = plain.merged(others, { [PAGE] = page }), read_list(folder)
  if not hashes then
    set_aside_unlisted(folder, made)
    hashes = {}
  end
  local names = lists.join(lists.sorted_keys(others), { PAGE })
  local paths = lists.map(names, function(name)
    return folder .. "/" .. place(folder, name, native.hash(made[name]), hashes)
  end)
  files.postpone()
  -- The list comes first, so that what an interrupted report wrote is not taken for an edit.
  write(folder .. "/" .. LIST,
    native.json_encode { format = "foschia-report", format_version = VERSION, hashes = hashes })
  for position, name in ipairs(names) do
    write(paths[position], made[name])
  end
  files.catch_up()
  return paths[#paths]
end

return saving

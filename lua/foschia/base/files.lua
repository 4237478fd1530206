-- Paths, and files that appear whole or not at all.
local check = require "foschia.base.check"
local lfs = require "lfs"
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local files = {}

---@param path string
---@return string? mode "file", "directory" and so on; nil if nothing is there
function files.mode(path)
  return (lfs.attributes(path, "mode"))
end

---@param path string
---@return string
function files.folder_of(path)
  return path:match "^(.*)/[^/]*$" or "."
end

---The last part of a path, without its extension.
---@param path string
---@return string
function files.stem(path)
  return (path:match "([^/]*)/*$":gsub("(.)%.[^.]*$", "%1"))
end

---@param path string
---@return string
function files.absolute(path)
  local parts = {}
  for part in (path:find "^/" and path or lfs.currentdir() .. "/" .. path):gmatch "[^/]+" do
    if part == ".." then
      parts[#parts] = nil
    elseif part ~= "." then
      parts[#parts + 1] = part
    end
  end
  return "/" .. table.concat(parts, "/")
end

---A path as UTF-8 text, which a file's name need not be.
---@param path string
---@return string
function files.printable(path)
  return utf8.len(path) and path
    or (path:gsub("[\128-\255]", function(byte) return ("\\x%02x"):format(byte:byte()) end))
end

---Any name as part of a file's, without two becoming one.
---@param name string
---@return string
function files.safe_name(name)
  return (name:gsub("[^%w_%-]", function(byte) return ("%%%02X"):format(byte:byte()) end))
end

---@param path string
---@param limit integer bytes
---@return string
function files.read(path, limit)
  local file <close>, problem = io.open(path, "rb")
  if not file then
    error(problem, 0)
  elseif (lfs.attributes(path, "size") or 0) > limit then
    check.fail("%s: the file is larger than the limit of %d MB", path, limit >> 20)
  end
  local text, cause = file:read "a"
  return text or check.fail("%s: %s", path, cause)
end

---@param path string
---@return string
function files.hash(path)
  local hash, problem = native.file_hash(path)
  return hash or check.fail("%s", problem)
end

---Everything in a folder, hidden or not, in a fixed order.
---@param folder string
---@return string[] names none if it cannot be listed
---@return string? problem
function files.names(folder)
  local names = {}
  local is_open, next_name, listing = pcall(lfs.dir, folder)
  if not is_open then
    return names, next_name --[[@as string]]
  end
  for name in next_name, listing do
    names[#names + 1] = name ~= "." and name ~= ".." and name or nil
  end
  table.sort(names)
  return names
end

---The files of a folder whose names match a pattern in lower case, in natural order. Hidden files,
---and the lock files of spreadsheets, do not count.
---@param folder string
---@param pattern string
---@return string[] paths
function files.list(folder, pattern)
  local names, problem = files.names(folder)
  if problem then
    error(problem, 0)
  end
  return lists.map(lists.naturally_sorted(lists.filter(names, function(name)
    return name:lower():find(pattern) and not name:find "^[.~]"
  end)), function(name) return folder:gsub("/+$", "") .. "/" .. name end)
end

---Calls `visit` with each file at or below a path, in a fixed order.
---@param path string
---@param visit fun(path: string, about: table<string, any>) as lfs.attributes gives it
---@param entered table<string, true>? the folders so far, which a link may lead back to
function files.walk(path, visit, entered)
  local about = lfs.attributes(path)
  if about and about.mode == "file" then
    visit(path, about)
  elseif about and about.mode == "directory" then
    entered = entered or {}
    local folder = about.dev .. ":" .. about.ino
    local names = entered[folder] and {} or files.names(path)
    entered[folder] = true
    for _, name in ipairs(names) do
      files.walk(path .. "/" .. name, visit, entered)
    end
  end
end

---What processes on any node agree on only if they see the very same files. Nothing is read.
---@param paths string[] of files or folders
---@return string
function files.identity(paths)
  local seen = {}
  for _, path in ipairs(paths) do
    files.walk(path, function(file, about)
      seen[#seen + 1] = ("%s %d %d %d\0"):format(file, about.ino, about.size, about.change)
    end)
  end
  return native.key(table.concat(seen))
end

---Removes a file, or a folder with all in it. A link is removed, and never followed.
---@param path string
---@return boolean is_gone
function files.remove(path)
  if lfs.symlinkattributes(path, "mode") == "directory" then
    for _, name in ipairs(files.names(path)) do
      files.remove(path .. "/" .. name)
    end
  end
  return os.remove(path) == true or not lfs.symlinkattributes(path, "mode")
end

---Also makes the folders above it.
---@param path string
---@return boolean made false if it was already there
function files.make_folder(path)
  local above = files.folder_of((path:gsub("/+$", "")))
  if above ~= "" and not files.mode(above) then
    files.make_folder(above)
  end
  local made, problem = lfs.mkdir(path)
  if not made and files.mode(path) ~= "directory" then
    check.fail("%s: cannot make this folder: %s", path, problem)
  end
  return made == true
end

---Forcing files to the disk costs a fifth as much when they are forced together.
---@type string[]? the finished files, while that is put off
local unforced

---Puts off forcing files to the disk. They still appear whole unless the machine itself stops.
function files.postpone()
  unforced = unforced or {}
end

---Forces those files, and each later one as it is finished.
function files.catch_up()
  local paths = unforced or {}
  unforced = nil
  for _, path in ipairs(paths) do
    local file <close> = io.open(path, "rb")
    if file then
      local done, problem = native.sync_file(file)
      if not done then
        check.fail("%s: cannot write: %s", path, problem)
      end
    end
  end
end

---Writes more than is worth holding as a string, and answers as a file's own `write` does.
---@alias foschia.Writer fun(file: file*): any, string?

---@param file file*
---@param ... any texts, or one foschia.Writer
---@return any done
---@return string? problem
function files.put(file, ...)
  local first = ...
  if type(first) == "function" then
    return first(file)
  end
  return file:write(...)
end

---A file that has ".partial" after its name until it is finished.
---@class foschia.Draft
---@field private path string
---@field private file file*
local Draft = {}
Draft.__index = Draft

---@private
---@param done any
---@param problem string?
function Draft:must(done, problem)
  if not done then
    os.remove(self.path .. ".partial")
    check.fail("%s: cannot write: %s", self.path, problem)
  end
end

---@param ... string|foschia.Writer
function Draft:write(...)
  self:must(files.put(self.file, ...))
end

function Draft:finish()
  if unforced then
    table.insert(unforced, self.path)
  else
    self:must(native.sync_file(self.file))
  end
  self:must(self.file:close())
  self:must(os.rename(self.path .. ".partial", self.path))
end

---@param path string
---@return foschia.Draft
function files.draft(path)
  local file, problem = io.open(path .. ".partial", "wb")
  if not file then
    error(problem, 0)
  end
  return setmetatable({ path = path, file = file }, Draft)
end

---@param path string
---@param text string
function files.write(path, text)
  local draft = files.draft(path)
  draft:write(text)
  draft:finish()
end

return files

-- Public data sets by name. Each archive is downloaded, checked and unpacked on its own, and its
-- folder appears whole or not at all, so that a run which was cut off loses little.
local check = require "foschia.base.check"
local columns = require "foschia.data.columns"
local download = require "foschia.base.download"
local files = require "foschia.base.files"
local hub = require "foschia.cache.hub"
local lfs = require "lfs"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local progress = require "foschia.base.progress"

local releases = {}

---An archive may unpack to this many times its size, and this much more.
local MOST_GROWTH, SLACK = 100, 64 << 20

---@class foschia.Archive
---@field file string below the release's address
---@field bytes integer
---@field md5 string

---@type table<string, { url: string, credit: string, archives: foschia.Archive[] }>
local KNOWN = {
  cheng2015 = {
    url = "https://ndownloader.figshare.com/files",
    credit = "Cheng et al. 2015, doi 10.6084/m9.figshare.1512427, CC BY 4.0",
    archives = {
      { file = "3381290", bytes = 214401279, md5 = "74b949ad33f042e6e103523091cd1428" },
      { file = "3381296", bytes = 217848429, md5 = "7e8a875500d2c8a346f270538e29890e" },
      { file = "3381293", bytes = 215563856, md5 = "8227bf6080cb71f15a88be8d25c79ae7" },
      { file = "3381302", bytes = 231679762, md5 = "b378a80d6174e5317d59eb28430c6652" },
    },
  },
}

---@param name string
---@return boolean
function releases.has(name)
  return KNOWN[name] ~= nil
end

---@param path string a CSV file with the columns of foschia.Archive
---@return foschia.Archive[]
local function read_manifest(path)
  local sheet = columns.read { kind = "dataset", name = path, path = path }
  local cells = lists.map({ "file", "bytes", "md5" }, function(name)
    return sheet:texts(sheet:require(name, "in the manifest"), true)
  end)
  return lists.map(cells[1], function(file, row)
    local bytes, md5 = math.tointeger(tonumber(cells[2][row]) or 0), cells[3][row]:lower()
    if not (file:find "^%w[%w_.%-]*$" and bytes and bytes > 0 and md5:find(("%x"):rep(32)))
      or #md5 > 32 then
      check.fail("%s: line %d needs a plain file name, its size in bytes, and its MD5", path,
        sheet.sheet:line(row))
    end
    return { file = file, bytes = bytes, md5 = md5 }
  end)
end

---@param path string
---@return integer
local function size_of(path)
  return lfs.attributes(path, "size") or 0
end

---Leaves the right bytes at `path`, continuing what is there.
---@param tools table the module foschia_archive
---@param archive foschia.Archive
---@param label string
---@param url string
---@param path string
local function obtain(tools, archive, label, url, path)
  local was_begun = size_of(path) > 0
  if size_of(path) < archive.bytes then
    download.fetch { name = label, url = url, path = path, size = archive.bytes }
  end
  local size, md5 = size_of(path), tools.md5(path)
  if md5 == archive.md5 then
    return
  end
  assert(os.remove(path))
  if not was_begun then
    check.fail("it has %d bytes and the MD5 %s, where %d and %s were expected", size, md5,
      archive.bytes, archive.md5)
  end
  obtain(tools, archive, label, url, path) -- the fault may be in the part that was there
end

---@param name string
---@param archives foschia.Archive[]
---@param folder string
local function fetch(name, archives, folder)
  local is_built, tools = pcall(require, "foschia_archive")
  if not is_built then
    check.fail("this build cannot unpack %s; install libarchive-dev and libmd-dev, and build again",
      name)
  end
  local variable = ("FOSCHIA_%s_URL"):format(name:upper())
  local address = (download.variable(variable) or KNOWN[name].url):gsub("/+$", "")
  local work = folder .. ".work"
  files.make_folder(folder)
  local _ <close> = download.lock(work, name)
  for position, archive in ipairs(archives) do
    local url, path = address .. "/" .. archive.file, work .. "/" .. archive.file
    local draft, unpacked = work .. "/.unpacking", folder .. "/" .. archive.file
    local label = ("%s, part %d of %d"):format(name, position, #archives)
    local done, problem = pcall(function()
      if not files.mode(unpacked) then
        obtain(tools, archive, label, url, path)
        files.remove(draft)
        files.make_folder(draft)
        tools.unpack(path, draft, MOST_GROWTH * archive.bytes + SLACK)
        assert(os.rename(draft, unpacked))
      end
      os.remove(path)
    end)
    if not done then
      files.remove(draft)
      check.fail("cannot fetch %s: %s\nRun again to continue, or download %s by hand and save it "
        .. "as %s. %s names a mirror", label, problem, download.shown(url), path, variable)
    end
  end
  progress.say("%s is in %s. Its source: %s.", name, folder, KNOWN[name].credit)
end

---@param name string
---@return string folder
function releases.locate(name)
  local manifest = download.variable(("FOSCHIA_%s_MANIFEST"):format(name:upper()))
  local archives = manifest and read_manifest(manifest) or KNOWN[name].archives
  -- Other archives must never pass for the release's.
  local folder = ("%s/data/%s%s"):format(hub.cache_folder(), name,
    manifest and "-" .. native.hash(native.json_encode(lists.map(archives, function(archive)
      return { archive.file, archive.md5 }
    end))) or "")
  if lists.find(archives, function(one) return not files.mode(folder .. "/" .. one.file) end)
  then
    fetch(name, archives, folder)
  end
  return folder
end

return releases

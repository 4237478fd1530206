-- Downloads one file, with progress. It tries again while the server is busy or the line is cut,
-- and continues from what has arrived, in this run or the next.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local lfs = require "lfs"
local native = require "foschia.native"
local progress = require "foschia.base.progress"

local download = {}

local MEGABYTE = 1000000
---Pauses are in seconds. Each is twice the last, unless the attempt before it got further.
local FIRST_PAUSE, MOST_PAUSES, LONGEST_PAUSE = 0.25, 7, 300

---@param name string
---@return string? value nil if it is empty
function download.variable(name)
  local value = os.getenv(name)
  return value ~= "" and value or nil
end

---An address without its password.
---@param url string
---@return string
function download.shown(url)
  return (url:gsub("//[^/]*@", "//"))
end

---Waits until no other run is downloading into the folder.
---@param folder string
---@param name string what is to be fetched
---@return file* lock which is held until it is closed
function download.lock(folder, name)
  files.make_folder(folder)
  local lock = assert(io.open(folder .. "/.lock", "ab"))
  if not native.lock_file(lock) then
    progress.say("Waiting for another run's download, before fetching %s", name)
    native.lock_file(lock, true)
  end
  return lock
end

---@class foschia.Download
---@field name string
---@field url string
---@field path string is continued if it exists
---@field size integer? of a file that the caller will check: no more is taken
---@field token string? for the address's own host alone

---@class foschia.Transfer: foschia.Download
---@field version string? what the server calls the content that has been arriving
---@field status integer? of the last answer, once there has been one
---@field advance foschia.Advance?

---@param path string
---@return string
local function version_file(path)
  return path .. ".version"
end

---Removes what has arrived.
---@param path string
function download.discard(path)
  os.remove(path)
  os.remove(version_file(path))
end

---@param job foschia.Transfer
---@param start integer
---@param stop fun(kind: string)
---@return fun(line: string)
local function header_reader(job, start, stop)
  local fields = {}
  return function(line)
    local status, name, value = line:match "^HTTP/%S+ (%d+)", line:match "^([^:]+):%s*(.-)%s*$"
    if status then
      job.status, fields = tonumber(status), {}
    elseif name then
      fields[name:lower()] = value
    elseif not job.size and job.status and job.status // 100 == 2 then
      -- With no checksum, only this keeps the start of one file from the end of another.
      local version = fields["etag"] or fields["last-modified"]
      if start > 0 and version ~= job.version then
        stop "cannot continue"
      elseif start == 0 and version then
        files.write(version_file(job.path), version)
      end
      job.version = version
    end
  end
end

---@param curl table the module foschia_download
---@param job foschia.Transfer
---@return string kind of its end
---@return string cause
---@return integer seconds that the server asks for
local function attempt(curl, job)
  local file <close> = assert(io.open(job.path, "ab"))
  local start, shown, stopped = file:seek "end", nil, nil
  local function stop(kind)
    stopped = kind
    error(kind)
  end
  local kind, cause, wait = curl.transfer(job.url, file, start, job.token, function(bytes, total)
    -- A server that cannot continue announces the whole file's length.
    if job.size and math.max(start + bytes, total) > job.size then
      stop "too long"
    end
    local done, all = (start + bytes) // MEGABYTE, (job.size or start + total) // MEGABYTE
    if bytes > 0 and total > 0 and all > 0 and done ~= shown then
      job.advance, shown = job.advance or progress.start("Downloading, in MB", all), done
      job.advance(done)
    end
  end, header_reader(job, start, stop))
  assert(native.sync_file(file))
  kind = kind == "cannot continue" and kind or stopped or kind
  return kind == "cannot continue" and start == 0 and "failed" or kind, cause, wait
end

---A host that has never answered is not tried again: the machine may have no network.
---@param kind string
---@param status integer?
---@return boolean
local function may_pass(kind, status)
  return kind == "cut" or kind == "silent" and status ~= nil
    or kind == "refused" and (status == 408 or status == 429 or (status or 0) >= 500)
end

---@param curl table
---@param job foschia.Transfer
local function persist(curl, job)
  local pauses, furthest = 0, 0
  while true do
    local kind, cause, wait = attempt(curl, job)
    local size = lfs.attributes(job.path, "size") or 0
    pauses, furthest = size > furthest and 0 or pauses, math.max(size, furthest)
    if kind == "done" then
      return
    elseif kind == "cannot continue" then
      download.discard(job.path)
    elseif kind == "too long" then
      download.discard(job.path)
      check.fail("the server's file is longer than the %d bytes that were expected", job.size)
    elseif not may_pass(kind, job.status) or pauses == MOST_PAUSES then
      error(cause, 0)
    elseif wait > LONGEST_PAUSE then
      check.fail("%s, and the server asks for a pause of %d seconds", cause, wait)
    else
      local seconds = math.max(wait, FIRST_PAUSE * 2 ^ pauses)
      progress.say("%s. Trying again in %g s", cause, seconds)
      curl.rest(seconds)
      pauses = pauses + 1
    end
  end
end

---Raises the cause of a failure, and leaves what has arrived if a later call can continue it.
---@param wanted foschia.Download
function download.fetch(wanted)
  local is_built, curl = pcall(require, "foschia_download")
  if not is_built then
    check.fail "this build cannot download; install libcurl4-openssl-dev and build again"
  end
  local job, path = setmetatable({}, { __index = wanted }), wanted.path
  if files.mode(path) and files.mode(version_file(path)) then
    job.version = files.read(version_file(path), MEGABYTE)
  elseif not job.size then
    download.discard(path)
  end
  progress.say(files.mode(path) and "Fetching the rest of %s" or "Fetching %s", job.name)
  local done, problem = pcall(persist, curl, job)
  if done then
    os.remove(version_file(path))
    return
  elseif lfs.attributes(path, "size") == 0 or not (job.size or job.version) then
    download.discard(path)
  end
  error(problem, 0)
end

return download

-- Downloads one file, with progress.
local check = require "foschia.base.check"
local native = require "foschia.native"
local progress = require "foschia.base.progress"

local download = {}

local MEGABYTE = 1000000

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

---Raises the cause of a failure, and leaves what has arrived.
---@param name string
---@param url string
---@param path string
---@param size integer? if it is known: then no more is taken, and what `path` holds is continued
function download.fetch(name, url, path, size)
  local is_built, transfer = pcall(require, "foschia_download")
  if not is_built then
    check.fail "this build cannot download; install libcurl4-openssl-dev and build again"
  end
  local file <close> = assert(io.open(path, size and "ab" or "wb"))
  local start, advance, shown, is_too_long = file:seek "end", nil, nil, false
  progress.say(start > 0 and "Fetching the rest of %s" or "Fetching %s", name)
  local done, problem, cannot_continue = transfer(url, file, function(bytes, total)
    -- A server that cannot continue announces the whole file's length.
    is_too_long = size ~= nil and math.max(start + bytes, total) > size
    assert(not is_too_long)
    total = size and size - start or total
    if total >= MEGABYTE and bytes // MEGABYTE ~= shown then
      advance = advance or progress.start("Downloading, in MB", total // MEGABYTE)
      shown = bytes // MEGABYTE
      advance(shown)
    end
  end, start)
  if cannot_continue and start > 0 then
    assert(os.remove(path))
    download.fetch(name, url, path, size)
    return
  elseif is_too_long then
    os.remove(path)
    check.fail("the server's file is longer than the %d bytes that were expected", size)
  elseif done then
    done, problem = native.sync_file(file)
  end
  if not done then
    error(problem, 0)
  end
end

return download

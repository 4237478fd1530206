-- Where the cache lies, and its limit. Listing every entry after each write would be slow, so
-- writers append a byte to a ledger for each block that they add; appends need no lock. When the
-- ledger's length passes the limit, the entries that were used longest ago go, and it is redone.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local hub = require "foschia.cache.hub"
local native = require "foschia.native"

local quota = { MEGABYTE = 1000000, PREFIX = "results-" }

local VERSION = 1
local DEFAULT_MB, MOST_MB, BLOCK, SHARE_AFTER_TRIM = 2000, 1e12, 4096, 0.8

---@return string
function quota.folder()
  return ("%s/%s%d"):format(hub.cache_folder(), quota.PREFIX, VERSION)
end

---@return integer bytes
function quota.limit()
  local text = os.getenv "FOSCHIA_CACHE_MB" or ""
  local megabytes = text == "" and DEFAULT_MB or tonumber(text)
  if not (megabytes and megabytes >= 0 and megabytes <= MOST_MB) then
    check.fail('FOSCHIA_CACHE_MB must be a number of megabytes, such as %d, not "%s"', DEFAULT_MB,
      text)
  end
  return math.floor(megabytes * quota.MEGABYTE)
end

---Raises an error if it cannot be made. Results derive from patients' data, so they are private.
---@param kind string
---@return string folder of the entries of that kind
function quota.make(kind)
  local folder = quota.folder() .. "/" .. kind
  if not files.mode(folder) then
    files.make_folder(hub.cache_folder())
    native.make_private_folder(quota.folder())
    files.make_folder(folder)
  end
  return folder
end

---@param bytes integer
---@return integer
local function blocks_of(bytes)
  return (bytes + BLOCK - 1) // BLOCK
end

---@param mode "ab"|"wb"
---@param blocks integer
---@return integer blocks in all
local function write_ledger(mode, blocks)
  local ledger <close> = io.open(quota.folder() .. "/ledger", mode)
  return ledger and ledger:write(("."):rep(blocks)) and ledger:seek "end" or 0
end

local function trim()
  local found, blocks = {}, 0
  for _, kind in ipairs(files.names(quota.folder())) do
    if kind ~= "ledger" then
      files.walk(quota.folder() .. "/" .. kind, function(path, about)
        local own = blocks_of(about.size)
        found[#found + 1] = { path = path, used = about.modification, blocks = own }
        blocks = blocks + own
      end)
    end
  end
  table.sort(found, function(a, b) return a.used < b.used end)
  local wanted = SHARE_AFTER_TRIM * quota.limit() / BLOCK
  for _, entry in ipairs(found) do
    if blocks > wanted then
      os.remove(entry.path)
      blocks = blocks - entry.blocks
    end
  end
  write_ledger("wb", blocks)
end

---To be called after adding to the cache.
---@param bytes integer
function quota.spend(bytes)
  if write_ledger("ab", blocks_of(bytes)) * BLOCK > quota.limit() then
    trim()
  end
end

return quota

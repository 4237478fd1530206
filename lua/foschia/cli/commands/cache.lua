local alignment = require "foschia.base.alignment"
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local hub = require "foschia.cache.hub"
local lists = require "foschia.base.lists"
local progress = require "foschia.base.progress"
local quota = require "foschia.cache.quota"
local terminal = require "foschia.cli.terminal"

---A folder of the cache.
---@class foschia.CachePart
---@field name string
---@field path string
---@field count integer of its files
---@field bytes integer

---@param name string
---@param path string
---@return foschia.CachePart
local function part(name, path)
  local made = { name = name, path = path, count = 0, bytes = 0 }
  files.walk(path, function(_, about)
    made.count, made.bytes = made.count + 1, made.bytes + about.size
  end)
  return made
end

---@return foschia.CachePart[] results in any release's format
---@return foschia.CachePart[] downloads
local function survey()
  local results, downloads = {}, {}
  for _, name in ipairs(files.names(hub.cache_folder())) do
    table.insert(name:find(quota.PREFIX, 1, true) == 1 and results or downloads,
      part(name, hub.cache_folder() .. "/" .. name))
  end
  return results, downloads
end

---@param bytes integer
---@return string
local function megabytes(bytes)
  return ("%.1f MB"):format(bytes / quota.MEGABYTE)
end

---@param title string
---@param parts foschia.CachePart[]
---@return string
local function section(title, parts)
  local rows = lists.map(lists.filter(parts, function(one) return one.count > 0 end), function(one)
    return { " ", files.printable(one.name), lists.counted(one.count, "file"),
      megabytes(one.bytes) }
  end)
  return ("\n%s:%s"):format(title, rows[1] and "\n" .. alignment.columns(rows) or " none\n")
end

local function show()
  local results, downloads = survey()
  local kinds = {}
  for _, name in ipairs(files.names(quota.folder())) do
    local path = quota.folder() .. "/" .. name
    kinds[#kinds + 1] = files.mode(path) == "directory" and part(name, path) or nil
  end
  local others = lists.filter(results, function(one) return one.path ~= quota.folder() end)
  terminal.print(hub.cache_folder(), "\n",
    section(("Results, up to %s"):format(megabytes(quota.limit())), lists.join(kinds, others)),
    section("Downloads", downloads))
end

---@param with_downloads boolean?
local function clear(with_downloads)
  local results, downloads = survey()
  local bytes = 0
  for _, one in ipairs(lists.join(results, with_downloads and downloads)) do
    if not files.remove(one.path) then
      check.fail("%s: cannot remove all of it. Is a run still writing there, or is it read-only?",
        one.path)
    end
    bytes = bytes + one.bytes
  end
  progress.say("Removed %s.%s", megabytes(bytes), downloads[1] and not with_downloads
    and " Downloads are kept; --downloads removes them too." or "")
end

---@type foschia.Command
return {
  summary = "Show or clear the cache of results.",
  declare = function(parser)
    parser:argument("action", "What to do; by default, show."):argname "{show,clear}":args "?"
      :convert(arguments.converter("the action", check.one_of { "show", "clear" }))
    parser:flag("--downloads", "With clear: remove downloaded data and weights too.")
  end,
  run = function(given)
    if given.action == "clear" then
      clear(given.downloads)
    elseif given.downloads then
      check.fail "--downloads goes with `foschia cache clear`"
    else
      show()
    end
  end,
}

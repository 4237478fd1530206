-- Downloads from servers of the test's own, which are busy, hang up or redirect as a script says.
local download = require "foschia.base.download"
local files = require "foschia.base.files"
local support = require "support"

local program = files.folder_of(support.command) .. "/tests/data/serve"
if not (files.mode(program) and package.searchpath("foschia_download", package.cpath)) then
  return pending "needs libcurl, and the server that `make check` builds"
end

local curl = require "foschia_download"
local FILE, TOKEN = "model.safetensors", "hf_madeUpForThisTest"

local function weights(letter)
  local header = '{"w":{"dtype":"F32","shape":[250],"data_offsets":[0,1000]}}'
  return ("<s8"):pack(header) .. letter:rep(1000)
end

local function start_server()
  local self = { folder = support.tree("served", { log = "" }) }
  self.process = assert(io.popen(("cd '%s' && exec '%s'"):format(self.folder, program)))
  self.port = assert(tonumber(self.process:read "l"))
  self.url = "http://127.0.0.1:" .. self.port
  function self.plays(script, contents)
    support.write(self.folder .. "/" .. FILE, contents or weights "a")
    support.write(self.folder .. "/script", table.concat(script, "\n"))
    support.write(self.folder .. "/log", "")
  end
  function self.log()
    return (support.read(self.folder .. "/log"):gsub(" model.safetensors", ""))
  end
  return self
end

describe("a download", function()
  local server, other, pauses
  local HALF = #weights "a" // 2
  local rest = curl.rest

  setup(function()
    server, other = start_server(), start_server()
    curl.rest = function(seconds) table.insert(pauses, seconds) end
  end)

  teardown(function()
    curl.rest = rest
    for _, own in ipairs { server, other } do
      pcall(download.fetch, { name = "", url = own.url .. "/quit/", path = support.path "none" })
      own.process:close()
    end
  end)

  local function fetch(path)
    pauses = {}
    download.fetch { name = "it", url = server.url .. "/whole/" .. FILE, path = path }
    return support.read(path)
  end

  it("waits longer each time, and as long as the server asks", function()
    server.plays { "503", "mute", "429 7", "500" }
    assert.equal(weights "a", fetch(support.path "file"))
    assert.same({ 0.25, 0.5, 7, 2 }, pauses)
  end)

  it("gives up in the end, and at once where waiting cannot help", function()
    for _, case in ipairs { { ("502\n"):rep(20), 7, "502" }, { "404", 0, "404" },
      { "429 86400", 0, "86400 seconds" } } do
      local path = support.path "file"
      server.plays { case[1] }
      support.raises(function() fetch(path) end, case[3])
      assert.same({ case[2], false }, { #pauses, support.exists(path) })
    end
  end)

  it("continues after each cut, for as long as it gets further", function()
    server.plays { "cut", "503", ("cut\n"):rep(8) }
    assert.equal(weights "a", fetch(support.path "file"))
    support.contains(server.log(), ("cut 0\n503 %d\ncut %d\n"):format(HALF, HALF))
    assert.equal(10, #pauses)
  end)

  it("starts again on a server that cannot continue, but not for ever", function()
    server.plays { "cut", "plain", "plain" }
    assert.equal(weights "a", fetch(support.path "file"))
    server.plays { ("cut\nplain\n"):rep(20) }
    support.raises(function() fetch(support.path "file") end, "closed")
    assert.equal(7, #pauses)
  end)

  it("continues in a later run, unless the file has changed", function()
    for letter, log in pairs { a = "whole %d\n", b = "whole %d\nwhole 0\n" } do
      local path = support.path "file"
      server.plays { "cut", "404" }
      support.raises(function() fetch(path) end, "404")
      server.plays({}, weights(letter))
      assert.equal(weights(letter), fetch(path))
      assert.equal(log:format(HALF), server.log())
    end
  end)

  describe("from the hub", function()
    local recipe = support.file("locate.lua", 'print(require "foschia.cache.hub".locate "us/tiny")')

    local function command(variables, cache)
      return { "run", recipe, before = ("HF_HUB_OFFLINE= HF_TOKEN=%s "
        .. "XDG_CACHE_HOME=%s HF_ENDPOINT=%s/whole %s")
        :format(TOKEN, cache or support.path "cache", server.url, variables or "") }
    end

    it("sends the token to the hub alone, and never shows it", function()
      local path = "/whole/" .. FILE
      server.plays { "302 " .. path, "302 " .. other.url .. path, "302 " .. other.url .. path }
      other.plays { "cut" }
      local result = support.succeeds(command())
      assert.equal(weights "a", support.read(result.out:match "[^\n]*"))
      assert.equal(("302 0 %s\n302 0 %s\n302 %d %s\n"):format(TOKEN, TOKEN, HALF, TOKEN),
        server.log())
      assert.equal(("cut 0\nwhole %d\n"):format(HALF), other.log())
      server.plays { ("302 http://localhost:%d%s"):format(server.port, path), "401" }
      local denied = support.refuses(command(), "401", "HF_TOKEN")
      assert.equal(("302 0 %s\n401 0\n"):format(TOKEN), server.log())
      local malformed = support.refuses(command(("HF_TOKEN='%s\nx'"):format(TOKEN)), "HF_TOKEN")
      assert.is_nil((result.err .. denied.err .. malformed.err):find(TOKEN))
    end)

    it("asks for nothing under HF_HUB_OFFLINE, and uses what it has", function()
      local cache = support.path "cache"
      server.plays {}
      support.refuses(command("HF_HUB_OFFLINE=True", cache), "HF_HUB_OFFLINE", "by hand")
      assert.equal("", server.log())
      support.succeeds(command("HF_HUB_OFFLINE=0 HF_TOKEN=", cache))
      support.succeeds(command("HF_HUB_OFFLINE=1", cache))
      assert.equal("whole 0\n", server.log())
    end)
  end)
end)

-- Cheng's release: its folder, and its download from a server of the test's own.
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local scans = require "scans"
local support = require "support"

if not scans.has_reader "mat" then
  return pending "needs the reader of MATLAB files"
end

local SLICES = { { 1, "100360" }, { 2, "MR040240" }, { 2, "MR040240B" }, { 3, "97461" } }

local function slice(number)
  return scans.mat(number, table.unpack(SLICES[(number - 1) % #SLICES + 1]))
end

local function column(rows, name)
  return lists.map(rows, function(row) return row[name] end)
end

describe("a folder of Cheng's files", function()
  local contents = { ["a/1.mat"] = slice(1), ["a/2.mat"] = slice(2), ["b/3.mat"] = slice(3),
    ["a/12.mat"] = slice(12), ["cvind.mat"] = "folds", ["README.txt"] = "text" }

  it("gives ids, classes, and patients without the letter of a second scan", function()
    local rows, _, result = scans.printed { "extract", support.tree("release", contents) }
    assert.same({ 1, 2, 3, 12 }, column(rows, "id"))
    assert.same({ "meningioma", "glioma", "glioma", "pituitary" }, column(rows, "class"))
    assert.same({ 100360, "MR040240", "MR040240", 97461 }, column(rows, "patient"))
    assert.equal(16, rows[1].original_shape2D_PixelSurface)
    support.contains(result.err, "cvind.mat")
  end)

  it("names a file that is cut short, and carries on", function()
    contents["a/2.mat"] = slice(2):sub(1, 150)
    local folder = support.tree("release", contents)
    local rows, _, result = scans.printed({ "extract", folder }, true)
    assert.same({ 1, { 1, 3, 12 } }, { result.status, column(rows, "id") })
    support.contains(result.err, "a/2.mat: ")
    support.refuses({ "fit", folder }, "a/2.mat: ")
    assert.not_equal("", scans.opened(folder).faults[2])
  end)

  it("agrees with the index of the same slices", function()
    local folder = support.data "data/cheng"
    if not folder then
      return pending "needs FOSCHIA_TEST_DATA"
    end
    local listed = support.rows(folder .. "/release.csv")
    for _, row in ipairs((scans.printed { "extract", folder .. "/mat" })) do
      assert.same({ listed[row.id].class, listed[row.id].patient }, { row.class, row.patient })
    end
  end)
end)

describe("data=cheng2015", function()
  local program = files.folder_of(support.command) .. "/tests/data/serve"
  if not (package.searchpath("foschia_archive", package.cpath) and files.mode(program)
    and package.searchpath("foschia_download", package.cpath)) then
    return pending "needs libarchive, libmd and libcurl, and the server that `make check` builds"
  end
  local served, server, port = support.tree("served", { log = "" }), nil, nil
  local GOOD = { one = scans.zip { { "1.mat", slice(1) }, { "2.mat", slice(2) } },
    two = scans.zip { { "inner/3.mat", slice(3) }, { "__MACOSX/._3.mat", "x" } } }

  setup(function()
    server = assert(io.popen(("cd '%s' && exec '%s'"):format(served, program)))
    port = assert(tonumber(server:read "l"))
  end)

  -- Returns the words of a command for each manner of serving, and the cache's folder.
  local function publish(archives)
    local lines, cache = { "file,bytes,md5" }, support.path "cache"
    for _, name in ipairs(lists.sorted_keys(archives)) do
      support.write(served .. "/" .. name, archives[name])
      lines[#lines + 1] = ("%s,%d,%s"):format(name, #archives[name],
        scans.through("md5sum", archives[name]):sub(1, 32))
    end
    local manifest = support.file("manifest.csv", table.concat(lines, "\n"))
    support.write(served .. "/log", "")
    return function(manner)
      return { "extract", "cheng2015", before = ("no_proxy=127.0.0.1 XDG_CACHE_HOME=%s "
        .. "FOSCHIA_CHENG2015_MANIFEST=%s FOSCHIA_CHENG2015_URL=http://127.0.0.1:%d/%s")
        :format(cache, manifest, port, manner) }
    end, cache
  end

  local function files_in(cache)
    local names = {}
    files.walk(cache .. "/foschia/data", function(path)
      names[#names + 1] = path:match "/([^./][^/]*)$"
    end)
    return names
  end

  teardown(function()
    support.run(publish(GOOD) "quit")
    server:close()
  end)

  it("is fetched once, and keeps no archive", function()
    local command, cache = publish(GOOD)
    for _ = 1, 2 do
      assert.same({ 1, 2, 3 }, column(scans.printed(command "whole"), "id"))
    end
    assert.equal("whole one 0\nwhole two 0\n", support.read(served .. "/log"))
    assert.same({ "1.mat", "2.mat", "3.mat" }, files_in(cache))
  end)

  local function interrupted(command)
    support.write(served .. "/script", "cut\n404\n")
    return command "whole"
  end

  it("continues after an interruption", function()
    local command = publish(GOOD)
    support.refuses(interrupted(command), "cannot fetch cheng2015, part 1 of 2", "Run again")
    assert.equal(3, #scans.printed(command "whole"))
    support.contains(support.read(served .. "/log"), ("whole one %d\n"):format(#GOOD.one // 2))
  end)

  it("starts again if the server cannot continue, or what it had was wrong", function()
    local command = publish(GOOD)
    support.refuses(interrupted(command))
    assert.equal(3, #scans.printed(command "plain"))
    command = publish(GOOD)
    support.write(served .. "/one", GOOD.one:reverse())
    support.refuses(interrupted(command))
    support.write(served .. "/one", GOOD.one)
    assert.equal(3, #scans.printed(command "whole"))
  end)

  it("keeps nothing of an archive that is not the one expected", function()
    for _, wrong in ipairs { { GOOD.one:gsub("1.mat", "9.mat"), "MD5" },
      { GOOD.one .. "x", "longer than" }, { "<p>Sign in</p>", "it has 14 bytes" } } do
      local command, cache = publish(GOOD)
      support.write(served .. "/one", wrong[1])
      support.refuses(command "whole", wrong[#wrong], "by hand")
      assert.same({}, files_in(cache))
    end
  end)

  it("lets no member out of its folder", function()
    local outside = support.path "outside.mat"
    for _, member in ipairs { { "../../out.mat", "x" }, { outside, "x" },
      { "a/../../out.mat", "x" }, { "link", files.folder_of(outside), 0xa1ff } } do
      local command, cache = publish { one = scans.zip { member, { "link/outside.mat", "x" } } }
      support.refuses(command "whole", ("the member '%s'"):format(member[1]))
      assert.same({ "one" }, files_in(cache))
      assert.is_false(support.exists(outside))
    end
  end)
end)

-- What happens when memory is short.
local support = require "support"
local workers = require "foschia.parallel.workers"
local settings = require "foschia.base.settings"

describe("a task that runs out of memory", function()
  -- Each task fails as often as its text says, and counts its tries in a file.
  local module = support.file("hungry.lua", [[
    return function(folder)
      return function(task)
        local name, failures = task:match "(%a+) (%d+)"
        local tries <close> = assert(io.open(folder .. name, "a"))
        assert(tries:write "x":seek "end" > tonumber(failures), "not enough memory")
        return name
      end
    end]])

  local function distribute(tasks, most_at_once, on_finish)
    local path, threads, results = package.path, settings.threads, {}
    package.path, settings.threads = module:gsub("hungry", "?") .. ";" .. path, 3
    local done, problem = pcall(workers.distribute,
      { module = "hungry", shared = support.path "tries-", tables = {},
        most_at_once = most_at_once }, tasks, function(number, result)
        results[number] = on_finish and on_finish(result) or result
      end)
    package.path, settings.threads = path, threads
    return done and results or problem
  end

  it("is run again with fewer beside it", function()
    assert.same({ "a", "b", "c", "d" }, distribute { "a 0", "b 1", "c 0", "d 0" })
  end)

  it("fails, with a remedy, once it has run alone", function()
    support.contains(distribute { "a 0", "b 99", "c 0" }, "not enough memory", "raise the memory")
  end)

  it("waits until the last is finished, if there is room for only one", function()
    local function has_next_begun(name)
      os.execute "sleep 0.1"
      return tostring(support.exists(support.path("tries-" .. string.char(name:byte() + 1))))
    end
    assert.same({ "false", "false" }, distribute({ "p 0", "q 0" }, 1, has_next_begun))
    support.contains(distribute({ "k 99", "l 0" }, 1), "not enough memory")
    assert.is_false(support.exists(support.path "tries-l"))
  end)
end)

describe("under a limit on addresses", function()
  local LIMIT = "ulimit -v 400000 &&"
  local function it_if_possible(title, test)
    -- A sanitiser reserves terabytes.
    local declare = support.run { before = LIMIT, "help" }.status == 0 and it or pending
    declare(title, test)
  end

  it_if_possible("many threads give the results of one", function()
    local index = support.images(12, 2) .. "/index.csv"
    assert.equal(support.succeeds { "extract", index, "--no-cache", "--threads=1" }.out,
      support.succeeds { before = LIMIT, "extract", index, "--no-cache", "--threads=64" }.out)
  end)

  it_if_possible("a volume that does not fit is not called a bad file", function()
    local image = support.file("large.mhd", "NDims = 3\nDimSize = 1024 1024 200\n"
      .. "ElementType = MET_SHORT\nElementDataFile = large.raw\n")
    local voxels = assert(io.open((image:gsub("mhd$", "raw")), "w"))
    voxels:seek("set", 1024 * 1024 * 400 - 1)
    voxels:write "\1":close()
    local index = support.file("index.csv", ("id,image,mask\na,%s,%s\nb,%s,%s\n"):format(image,
      image, image, image))
    local result = support.run { before = LIMIT, "extract", index, "--no-cache" }
    support.contains(result.err, "large.mhd: out of memory; close other programs")
    assert.is_nil(result.err:find "Mend")
  end)
end)

local files = require "foschia.base.files"
local plugins = require "foschia.plugins.plugins"
local studies = require "studies"
local support = require "support"

-- On this machine alone. Open MPI's own leaks are not ours to report.
local function mpirun(ranks)
  -- Open MPI 5 refuses these options.
  local is_version_4 = os.execute "mpirun --version | grep -q ') 4[.]'"
  return "ASAN_OPTIONS=detect_leaks=0 timeout 60 mpirun --allow-run-as-root --oversubscribe "
    .. (is_version_4 and "--mca plm isolated --mca oob_tcp_if_include lo " or "")
    .. "--mca pml ob1 --mca btl self,vader "
    .. "--mca odls_base_sigkill_timeout 0 --bind-to none -n " .. ranks
end

local function on_rank_one(script)
  return " bash " .. support.file("rank.sh",
    ('if [ "$OMPI_COMM_WORLD_RANK" = 1 ]; then %s; fi; exec "$@"'):format(script))
end

describe("several processes", function()
  it("are refused if nothing can join them, unless they are meant to be separate", function()
    local out, recipe = support.path "run", studies.compare "a = forest(2)"
    local launched = "ASAN_OPTIONS=detect_leaks=0 OMPI_MCA_ess_singleton_isolated=1 "
      .. "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self PMI_SIZE=2"
    support.refuses({ "run", recipe, "--out", out, before = launched }, "2 processes",
      "FOSCHIA_EXECUTOR=none")
    assert.is_false(support.exists(out))
    studies.run(recipe, { before = "OMPI_COMM_WORLD_SIZE=2 FOSCHIA_EXECUTOR=none" })
  end)

  it("are refused by a build without the plugin, with the package to install", function()
    local launch, find, has_run = require "foschia.base.launch", plugins.find, false
    finally(function() launch.executor, plugins.find = nil, find end)
    launch.executor, plugins.find = "mpi", function() end
    local ranks = require "foschia.parallel.ranks"
    support.raises(function() ranks.lead(function() has_run = true end) end,
      "libopenmpi-dev")
    assert.is_false(has_run)
  end)

  it("leave Open MPI unloaded in an ordinary run", function()
    local maps = support.succeeds { "run",
      support.file("maps.lua", 'io.write(io.open "/proc/self/maps":read "a")') }.out
    support.contains(maps, "libfoschia")
    assert.is_nil(maps:find "libmpi")
  end)
end)

describe("under mpirun", function()
  if not (plugins.find("executor", "mpi") and os.execute "command -v mpirun >/dev/null") then
    return pending "Open MPI is not installed"
  end

  it("a recipe runs once, and gives the files of one process", function()
    local recipe = studies.recipe(([[
      fos.compare { data = data, trials = 2, models = { a = rules(500), b = forest(5) } }
      local outline = fos.pipeline { fos.extractor.outline(), fos.learner.majority() }
      fos.compare { data = fos.dataset %q, keep_weights = true,
        models = { a = network(2), b = outline } }
      print "the end"]]):format(support.images(10, 2) .. "/index.csv"))
    local out, result = studies.run(recipe, { before = mpirun(3), "--no-cache", "--threads", "2" })
    support.contains(result.err, "3 ranks, with 6 threads")
    assert.equal(1, select(2, result.out:gsub("the end", "")))
    studies.assert_same(studies.run(recipe, { "--no-cache" }), out)
  end)

  it("ranks share an extraction, unless one has other files at the same paths", function()
    local own, other = support.images(40, 4), support.images(40, 4)
    for patient = 1, 40 do
      support.write(("%s/s%d-1.png"):format(other, patient), support.read(own .. "/s1-2.png"))
    end
    local recipe = support.file("parts.lua", [[local fos = require "foschia"
      local native, from_others = require "foschia.native", 0
      local files = require "foschia.base.files"
      local identity = files.identity
      function files.identity(paths) from_others = from_others + 1 return identity(paths) end
      for _, data in ipairs { "index.csv", "phantom" } do
        local cases = require("foschia.data.dataset").open(fos.dataset(data))
        local done = require("foschia.data.extraction").run(cases,
          { fos.extractor.radiomics(), fos.extractor.picture { size = 8 } })
        print(native.table_key(done.features), done.hash)
      end
      io.stderr:write(from_others > 0 and "shared\n" or "alone\n")]])
    local function run(before, ...)
      return support.succeeds { before = ("env -C %s %s"):format(own, before), "run", recipe,
        "--threads", "1", ... }
    end
    local alone = run("", "--no-cache").out
    local misled = run(mpirun(2) .. on_rank_one("cd " .. other))
    support.contains(misled.err, "shared")
    assert.equal(alone, misled.out)
    assert.equal(alone, run(mpirun(2), "--no-cache").out)
    assert.equal(alone, run("").out) -- from what both ranks left in the cache
  end)

  it("a task that fails on another rank ends the job, and is named", function()
    -- There it cannot reach the run folder, to write its checkpoint.
    local recipe = studies.compare("a = network(50)", support.images(10, 2) .. "/index.csv")
    local elsewhere = files.folder_of(support.path "nothing")
    support.refuses({ "run", recipe, "--out", "relative", "--no-cache", "--threads", "1",
      before = mpirun(2) .. on_rank_one("cd " .. elsewhere) },
      "model 'a'", "trial 1", "cannot write", "(on rank 1)")
  end)

  it("a rank that is killed ends the job, and one process carries on", function()
    local recipe, out = studies.compare "a = rules(300)", support.path "run"
    local pid = support.path "pid"
    local words = { "run", recipe, "trials=4", "--out", out, "--no-cache", "--threads", "1" }
    words.before = studies.at("fold-1.trial-1",
      ("kill -9 $(cat %s); while kill -0 $PPID; do sleep 0.01; done"):format(pid))
      .. " " .. mpirun(2) .. on_rank_one("echo $$ >" .. pid)
    assert.equal(137, support.run(words).status)
    words.before = nil
    support.contains(support.succeeds(words).err, "fits were finished")
    studies.assert_same(studies.run(recipe, { "trials=4", "--no-cache" }), out)
  end)

  it("a rank with other plugins is refused", function()
    local module = support.file("mine.so",
      support.read((support.command:gsub("[^/]*$", "tests/core/.libs/sound.so"))))
    support.refuses({ "run", studies.compare "a = forest(2)",
      before = mpirun(2) .. on_rank_one("export FOSCHIA_PLUGIN_PATH=" .. files.folder_of(module)) },
      "rank 1 has another build")
  end)
end)

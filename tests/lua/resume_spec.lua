local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local files = require "foschia.base.files"
local fos = require "foschia"
local labels = require "foschia.data.labels"
local lfs = require "lfs"
local native = require "foschia.native"
local reports = require "reports"
local studies = require "studies"
local support = require "support"

local recipe = studies.compare "a = forest(5), b = rules(300)"
local unbroken = studies.run(recipe, { "--no-cache" })

local function command(of, out, before, ...)
  return { before = before, "run", of, "--out", out, "--no-cache", "--threads", "1", ... }
end

describe("a study that was stopped", function()
  it("carries on after each of several signals, with only whole files in between", function()
    local out, whole = support.path "run", studies.contents(unbroken)
    local stopped
    for _, stop in ipairs { { "identity.json", "KILL" }, { "a.fold-2", "KILL" },
      { "summary.txt", "TERM" } } do
      local action = ("kill -%s $PPID"):format(stop[2])
      stopped = support.run(command(recipe, out, studies.at(stop[1], action)))
      assert.are_not.equal(0, stopped.status)
      for name, bytes in pairs(studies.contents(out)) do
        assert(name:find "%.partial$" or bytes == whole[name], name)
      end
    end
    support.contains(stopped.err, "2 of 10 fits were finished", "To carry on, run the same command")
    support.contains(support.succeeds(command(recipe, out)).err, "10 of 10 fits were finished")
    studies.assert_same(unbroken, out)
    assert.is_false(support.exists(out .. "/.foschia/journal"))
  end)

  it("carries on after a full disk, and repeats a damaged outcome", function()
    local out, size = support.path "run", lfs.attributes(unbroken .. "/predictions.csv", "size")
    support.refuses(command(recipe, out, ("ulimit -f %d &&"):format(size // 512 - 1)),
      "cannot write", out)
    assert.is_false(support.exists(out .. "/results.csv"))
    local kept = files.list(out .. "/.foschia/journal", "")
    support.write(kept[1], "damaged")
    support.contains(support.succeeds(command(recipe, out)).err, #kept - 1 .. " of 10 fits")
    studies.assert_same(unbroken, out)
  end)

  it("is started again by the same command if 0.2.0 began it, and by no other", function()
    local out, fresh = reports.released "0.2.0/stopped", support.path "run"
    local function fit(folder, folds)
      return { before = ("cd '%s' &&"):format(reports.releases), "fit", "cases.csv", folds,
        "--no-cache", "--out", folder }
    end
    support.refuses(fit(out, "folds=3"), "other arguments")
    support.succeeds(fit(out, "folds=2"))
    support.succeeds(fit(fresh, "folds=2"))
    studies.assert_same(fresh, out)
    local finished = reports.released "0.2.0/stopped"
    support.write(finished .. "/run.json", "{}")
    support.refuses(fit(finished, "folds=2"), "another release of Foschia finished")
  end)

  it("keeps the finished fits when one fails, and names it", function()
    local failing = studies.compare(([[a = forest(5),
      b = fos.pipeline { fos.learner.exfuzzy { fitness = fos.fitness.lua { file = %q } } }]])
      :format(support.file("my.lua", "return function() error 'no luck' end")))
    local out = support.path "run"
    support.refuses(command(failing, out), "model 'b'", "fold 1, trial 1", "no luck")
    assert.equal(5, #files.list(out .. "/models", "json$"))
    support.refuses(command(failing, out), "5 of 10 fits were finished", "no luck")
  end)

  it("carries on in a recipe's second study, and leaves the first alone", function()
    local two = studies.recipe [[
      local first = fos.compare { data = data, models = { a = forest(5) } }
      fos.compare { data = data, models = { b = rules(300) }, seed = #first.results }
      print("accuracy", first.results[3].test_accuracy)]]
    local expected, whole = studies.run(two, { "--no-cache" })
    local out = support.path "run"
    support.run(command(two, out, studies.at("study-2/models/", "kill -9 $PPID")))
    local before = lfs.attributes(out .. "/results.csv", "ino")
    local resumed = support.succeeds(command(two, out))
    support.contains(resumed.err, "holds this study already", "1 of 5 fits were finished")
    assert.equal(whole.out:match "accuracy\t.*", resumed.out:match "accuracy\t.*")
    assert.equal(before, lfs.attributes(out .. "/results.csv", "ino"))
    studies.assert_same(expected, out)
  end)
end)

describe("a run folder", function()
  it("is left whole by the same command, and by any other, which is refused", function()
    local text = support.read(studies.table)
    local data = support.file("cases.csv", text)
    local own = studies.compare("a = forest(5)", data)
    local out, first = studies.run(own)
    local before = studies.contents(out, true)
    assert.equal(first.out, support.succeeds(command(own, out)).out)
    support.refuses(command(studies.compare("a = forest(6)", data), out), out, "another recipe")
    support.refuses(command(own, out, nil, "trials=2"), "other arguments")
    support.refuses(command(own, out, nil, "--seed", "2"), "another seed")
    support.refuses({ "audit", "phantom", "--out", out }, "never overwritten")
    support.write(data, (text:gsub("p1,", "p2,", 1)))
    support.refuses(command(own, out), "other data")
    assert.same(before, studies.contents(out, true))
  end)

  it("is refused once its folder of pretrained weights holds others", function()
    local index, weights = support.images(10, 2) .. "/index.csv", support.path "weights"
    local fit = studies.recipe([[local model = network(1, os.getenv "WEIGHTS")
      fos.fit { data = data, model = model }]], index)
    local function provide(seed)
      local from = studies.run(fit, { "folds=2", "--seed", seed })
      support.write(weights .. "/model.safetensors", support.read(from .. "/model.safetensors"))
    end
    files.make_folder(weights)
    provide "1"
    local words = command(fit, support.path "run", "WEIGHTS=" .. weights, "folds=2")
    support.succeeds(words)
    support.contains(support.succeeds(words).err, "left as it is")
    provide "2"
    support.refuses(words, "other pretrained weights")
  end)

  it("is refused to a second run while the first lives", function()
    local out, log = support.path "run", support.path "second"
    local second = ("AT=never %s run %s --out %s 2>%s; echo status $? >>%s")
      :format(support.command, recipe, out, log, log)
    support.succeeds(command(recipe, out, studies.at("a.fold-1", second)))
    support.contains(support.read(log), "another run is writing to " .. out, "status 1")
    studies.assert_same(unbroken, out)
  end)
end)

describe("a network", function()
  local index = support.images(10, 2) .. "/index.csv"

  it("takes only the steps after its checkpoint, and all of them after a damaged one", function()
    local cases = dataset.open(fos.dataset(index))
    local features = extraction.run(cases, { fos.extractor.picture { size = 8 } }).features
    local label, classes = labels.classes(cases)
    features:label(classes, label, labels.groups(cases))
    local learner = fos.learner.network { batch = 4, epochs = 4, shift = 0.1,
      network = fos.network.new { fos.layer.convolution { channels = 4 }, fos.layer.batch_norm(),
        fos.layer.dense(), size = 8 } }
    local path, early = support.path "checkpoint", nil
    local function fit()
      local steps = 0
      local granted = native.new_resources(function()
        steps, early = steps + 1, early or support.exists(path) and support.read(path)
      end, nil, nil, nil, path)
      return native.fit(learner, features, 1, granted)[1]:save(classes), steps
    end
    local whole, all_steps = fit()
    support.write(path, early)
    local resumed, steps = fit()
    assert.same(whole, resumed)
    assert.equal((all_steps - 1) * 3 // 4, steps - 1)
    support.write(path, early:sub(1, 200) .. "?!" .. early:sub(203))
    assert.same({ whole, all_steps }, { fit() })
  end)

  it("resumes from its last epoch after a kill, with the same bits", function()
    local own = studies.recipe("fos.fit { data = data, model = network(300) }", index)
    local expected, out = studies.run(own, { "--no-cache", "folds=2" }), support.path "run"
    support.succeeds(command(own, out, studies.kill_at_checkpoint(out), "folds=2"))
    support.contains(support.succeeds(command(own, out, nil, "folds=2")).err, "from its last epoch")
    studies.assert_same(expected, out)
  end)
end)

describe("a scratch folder", function()
  it("is removed by the next run if its own was killed, and not while it lives", function()
    local parent = support.path "tmp"
    files.make_folder(parent)
    local holder = support.file("holder.lua", [[
      local folder <close> = require("foschia.base.scratch").folder "masks"
      io.open(folder.path .. "/1.png", "w"):close()
      io.popen(os.getenv "ACTION" or ":"):close()
      print(io.open(folder.path .. "/1.png") and "whole")]])
    local function run(action)
      local before = ("TMPDIR=%s ACTION='%s'"):format(parent, action)
      return support.run { before = before, "run", holder }
    end
    run "kill -9 $PPID"
    assert.equal(1, #files.names(parent))
    assert.equal("whole\n", run(("ACTION=: %s run %s >&2"):format(support.command, holder)).out)
    assert.same({}, files.names(parent))
  end)
end)

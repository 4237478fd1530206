-- What the specs of the cache, of resuming and of ranks share: small studies that can be stopped.
local assert = require "luassert"
local files = require "foschia.base.files"
local support = require "support"

local studies = { table = support.file("cases.csv", support.table_text { gap = 1.5 }) }

-- The body sees `fos`, `data`, `rules(evaluations)`, `forest(trees)`, and
-- `network(epochs, weights)`.
function studies.recipe(body, data)
  return support.file("recipe.lua", ([[
local fos = require "foschia"
local args = fos.args { data = %q, trials = 1 }
local data, layer = fos.dataset(args.data), fos.layer
local files, at = require "foschia.base.files", os.getenv "AT"
local write = files.write
function files.write(path, text)
  write(path, text)
  if at and path:find(at, 1, true) then io.popen('eval "$ACTION"'):close() end
end
local function rules(evaluations)
  return fos.pipeline { fos.learner.rcs { search = fos.moea.paes { evaluations = evaluations } } }
end
local function forest(trees) return fos.pipeline { fos.learner.forest { trees = trees } } end
local function network(epochs, weights)
  return fos.pipeline { fos.extractor.picture { size = 16 }, fos.learner.network {
    network = fos.network.new { layer.convolution { channels = 4 }, layer.batch_norm(),
      layer.relu(), layer.average_pool(), layer.dropout(), layer.dense(), size = 16 },
    batch = 4, epochs = epochs, patience = 0, plateau_patience = 2, plateau_factor = 0.9,
    shift = 0.1, weights = weights } }
end
%s]]):format(data or studies.table, body))
end

function studies.compare(models, data)
  return studies.recipe(
    ("fos.compare { data = data, trials = args.trials, models = { %s } }"):format(models), data)
end

-- Runs a recipe into a new folder. `more` has further words, and `before`.
function studies.run(recipe, more)
  local out = support.path "run"
  more = more or {}
  return out,
    support.succeeds { before = more.before, "run", recipe, "--out", out, table.unpack(more) }
end

-- Each file's bytes by its name. The record, the summary, the report and PDF files may hold times.
function studies.contents(folder, with_times)
  local found = {}
  files.walk(folder, function(path)
    local name = path:sub(#folder + 2)
    if with_times or not (name:find "%.foschia/" or name:find "run%.json$"
      or name:find "summary%.txt$" or name:find "report%.html$" or name:find "%.pdf$") then
      found[name] = support.read(path)
    end
  end)
  return found
end

function studies.assert_same(first, second)
  local expected, actual = studies.contents(first), studies.contents(second)
  assert(expected["results.csv"], "no results")
  for _, pair in ipairs { { expected, actual }, { actual, expected } } do
    for name, bytes in pairs(pair[1]) do
      assert(pair[2][name] == bytes, name .. " differs")
    end
  end
end

-- For `before`: the shell runs `action` as soon as a file whose path holds `part` has been written.
-- The command waits meanwhile, and its process is $PPID.
function studies.at(part, action)
  return ("AT='%s' ACTION='%s'"):format(part, action)
end

-- For `before`. It is looked at while it stands still, so the checkpoint is there when it dies.
function studies.kill_at_checkpoint(out)
  return "bash " .. support.file("kill.sh", ([["$@" & job=$!
    while kill -STOP $job && ! compgen -G '%s/.foschia/journal/*.checkpoint'; do
      kill -CONT $job; sleep 0.002
    done
    kill -9 $job]]):format(out))
end

return studies

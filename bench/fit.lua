-- Times single fits on one thread, and prints CSV. PAES-RCS gets the selected features, and the
-- compact learner all of them.
--   foschia run bench/fit.lua [data=DATA] [rows=2450] [features=15] [evaluations=50000]
-- Rows are drawn from the data, with replacement only if it has too few.
local dataset = require "foschia.data.dataset"
local extraction = require "foschia.data.extraction"
local fos = require "foschia"
local labels = require "foschia.data.labels"
local native = require "foschia.native"

local args = fos.args { data = "", rows = 2450, features = 15, evaluations = 50000, repeats = 5 }
local source = args.data ~= "" and args.data or fos.cohort.phantom { patients = 490 }
local cases = dataset.open(fos.dataset(source), { labelled = true })
local all = dataset.has_images(cases)
  and extraction.run(cases, { fos.extractor.radiomics(), fos.extractor.context() }).features
  or dataset.features(cases)
local label, classes = labels.classes(cases)
all:label(classes, label, labels.groups(cases))

local rows = {}
for row = 1, math.max(all:rows(), args.rows) do
  rows[row] = (row - 1) % all:rows() + 1
end
native.shuffle(rows, 1)
local training = all:take(table.move(rows, 1, args.rows, 1, {}))
local selected =
  training:take(nil, native.select(fos.selector.tree { keep = args.features }, training, 1))

---@param learner foschia.Spec
---@param features foschia.Table
local function time(learner, features)
  local seconds = {}
  for seed = 1, args.repeats do
    local started = os.clock()
    native.fit(learner, features, seed)
    seconds[seed] = os.clock() - started
  end
  table.sort(seconds)
  print(("%s,%s,%s,%d,%d,%.3f"):format(learner.plugin, learner.params.sets.plugin,
    learner.params.search.plugin, features:rows(), #features:names(), seconds[#seconds // 2 + 1]))
end

print "learner,sets,search,rows,features,median_seconds"
for _, sets in ipairs { fos.set.triangle(), fos.set.interval() } do
  for _, search in ipairs { fos.moea.paes, fos.moea.nsga2 } do
    time(fos.learner.rcs { sets = sets, search = search { evaluations = args.evaluations } },
      selected)
  end
  time(fos.learner.compact { sets = sets }, training)
end

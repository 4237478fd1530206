-- Times one PAES-RCS fit on one thread, and prints CSV.
--   foschia run bench/fit.lua [data=DATA] [rows=2450] [features=15] [evaluations=50000]
-- Rows are drawn from the data, with replacement only if it has too few.
local fos = require "foschia"
local lists = require "foschia.lists"
local native = require "foschia.native"
local preparation = require "foschia.study.preparation"

local args = fos.args { data = "", rows = 2450, features = 15, evaluations = 50000, repeats = 5 }
local source = args.data ~= "" and args.data or fos.cohort.phantom { patients = 490 }
local stages = fos.pipeline { fos.extractor.radiomics(), fos.learner.majority() }
local study = { entrants = { { name = "", stages = stages } }, seed = 1 }
local all = preparation.run(fos.dataset(source), study).tables[1]

local rows = {}
for row = 1, math.max(all:rows(), args.rows) do
  rows[row] = (row - 1) % all:rows() + 1
end
native.shuffle(rows, 1)
local training = all:take(table.move(rows, 1, args.rows, 1, {}))
training =
  training:take(nil, native.select(fos.selector.tree { keep = args.features }, training, 1))

print "sets,search,rows,features,median_seconds"
for _, sets in ipairs { fos.set.triangle(), fos.set.interval() } do
  for _, search in ipairs { fos.moea.paes, fos.moea.nsga2 } do
    local learner =
      fos.learner.rcs { sets = sets, search = search { evaluations = args.evaluations } }
    local seconds = {}
    for seed = 1, args.repeats do
      local started = os.clock()
      native.fit(learner, training, seed)
      seconds[seed] = os.clock() - started
    end
    table.sort(seconds)
    print(table.concat(lists.map({ sets.plugin, learner.params.search.plugin, training:rows(),
      #training:names(), ("%.3f"):format(seconds[#seconds // 2 + 1]) }, tostring), ","))
  end
end

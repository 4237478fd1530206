-- Harmonises a feature table and prints it, after the least processor seconds that this took.
--   foschia run bench/combat.lua data=TABLE [reference=SITE] [shrink=false] [unseen=SITE]
--     [covariates=A,B]
-- With `unseen`, that site's rows are left out of the fit, and adapted to.
local dataset = require "foschia.data.dataset"
local fos = require "foschia"
local lists = require "foschia.base.lists"
local pipeline = require "foschia.pipeline.pipeline"
local take_origins = require("foschia.pipeline.origins").take

local args =
  fos.args { data = "", reference = "", shrink = true, covariates = "", unseen = "", tries = 5 }
local cases = dataset.open(fos.dataset(args.data))
local features, origins = dataset.features(cases), { sites = cases.sites, clinical = {} }
features:set_groups(lists.range(cases.count))
local stages = fos.pipeline {
  fos.transformer.combat { reference = args.reference, shrink = args.shrink, adapt = true,
    covariates = args.covariates },
  fos.learner.majority(),
}
local rows = lists.filter(lists.range(cases.count), function(row)
  return cases.sites[row] ~= args.unseen
end)
local training, least, fitted = features:take(rows), math.huge, nil
for _ = 1, args.tries do
  local started = os.clock()
  fitted = pipeline.fit(pipeline.with(stages, { stages.stages[1] }),
    { features = training, origins = take_origins(origins, rows) }, 1)
  least = math.min(least, os.clock() - started)
end
local harmonised = pipeline.transform(fitted --[[@as foschia.Fitted]], features, origins)
print(least)
for row = 1, cases.count do
  print(harmonised:format_row(row))
end

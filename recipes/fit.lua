-- What `foschia fit DATA` runs: one trial of cross-validation, then a fit on all rows to keep.
local fos = require "foschia"
local args = fos.args { data = "phantom", trials = 1, rules = 10, conditions = 30 }

fos.fit {
  data = fos.dataset(args.data),
  trials = args.trials,
  model = fos.pipeline {
    fos.extractor.radiomics(),
    fos.extractor.context(),
    fos.learner.compact { rules = args.rules, conditions = args.conditions },
  },
}

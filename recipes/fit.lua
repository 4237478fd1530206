-- What `foschia fit DATA` runs: one trial of cross-validation, then a fit on all rows to keep.
local fos = require "foschia"
local args =
  fos.args { data = "phantom", trials = 1, features = 15, terms = 5, evaluations = 50000 }

fos.fit {
  data = fos.dataset(args.data),
  trials = args.trials,
  model = fos.pipeline {
    fos.extractor.radiomics(),
    fos.selector.tree { keep = args.features },
    fos.learner.rcs {
      sets = fos.set.triangle { terms = args.terms },
      search = fos.moea.paes { evaluations = args.evaluations },
    },
  },
}

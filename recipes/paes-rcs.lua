-- The PAES-RCS study of Miglionico et al. 2024: radiomic features, 15 of them chosen inside each
-- training fold, and a front of fuzzy rule bases from each of ten trials. The folds are the data's
-- `fold` column, or else five by patient.
local fos = require "foschia"
local args = fos.args { data = "phantom", trials = 10, features = 15, evaluations = 50000 }

fos.compare {
  data = fos.dataset(args.data),
  trials = args.trials,
  models = {
    paes_rcs = fos.pipeline {
      fos.extractor.radiomics(),
      fos.selector.tree { keep = args.features },
      fos.learner.rcs {
        sets = fos.set.triangle { terms = 5 },
        inference = fos.inference.max_matching(),
        candidates = fos.candidates.fuzzy_tree(),
        search = fos.moea.paes { evaluations = args.evaluations },
      },
    },
  },
}

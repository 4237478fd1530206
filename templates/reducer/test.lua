-- Uses the plugin in a small study. Add a rival to `models` to compare the two.
local fos = require "foschia"

local study = fos.compare {
  data = fos.dataset(fos.cohort.phantom { patients = 45, slices = 2, size = 64 }),
  split = fos.split.by_patient { folds = 3 },
  models = {
    PLUGIN_NAME = fos.pipeline {
      fos.extractor.radiomics(),
      fos.selector.tree { keep = 5 },
      fos.learner.rcs {
        sets = fos.set.interval(),
        inference = fos.inference.type_reduction { reducer = fos.reducer.PLUGIN_NAME() },
        search = fos.moea.paes { evaluations = 2000 },
      },
    },
  },
}

local accuracy = 0
for _, row in ipairs(study.results) do
  accuracy = accuracy + row.test_accuracy / #study.results
end
assert(accuracy > 0.4, "it does no better than chance")

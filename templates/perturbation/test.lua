-- Tests a model under the plugin in a small study. Add others to `perturbations` to compare them.
local fos = require "foschia"

local study = fos.compare {
  data = fos.dataset(fos.cohort.phantom { patients = 45, slices = 2, size = 64 }),
  split = fos.split.by_patient { folds = 3 },
  perturbations = { fos.perturbation.PLUGIN_NAME() },
  models = { logistic = fos.pipeline { fos.extractor.radiomics(), fos.learner.logistic() } },
}

local change = 0
for _, row in ipairs(study.perturbations) do
  change = change + math.abs(row.test_accuracy - row.unperturbed_accuracy)
end
assert(change > 0, "the model did not feel it")

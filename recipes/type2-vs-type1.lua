-- Does interval type-2 beat type-1? All models get the same folds, features, seeds and budget.
-- type2 tunes one more number a term than type1: its footprint. So does type1_matched: the width
-- of a trapezoid's top. A gain over type1 alone may be just more knobs. Each model is also tested
-- with noise on every feature, in standard deviations of the training rows.
local fos = require "foschia"
local args = fos.args {
  data = "phantom", trials = 5, features = 15, terms = 5, evaluations = 50000,
  noise = { 0.1, 0.25, 0.5, 1 },
}

---@param sets foschia.Spec
---@return foschia.Pipeline
local function rules(sets)
  return fos.pipeline {
    fos.extractor.radiomics(),
    fos.selector.tree { keep = args.features },
    fos.learner.rcs { sets = sets, search = fos.moea.paes { evaluations = args.evaluations } },
  }
end

local triangles = fos.set.triangle { terms = args.terms }

fos.compare {
  data = fos.dataset(args.data),
  trials = args.trials,
  noise = args.noise,
  planned = { "type2", "type1" },
  models = {
    type1 = rules(triangles),
    type2 = rules(fos.set.interval { over = triangles }),
    type1_matched = rules(fos.set.trapezoid { terms = args.terms }),
  },
}

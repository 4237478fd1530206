-- From unmarked slices to a grade, after Zarinbal et al. 2015: enhance, segment, measure, reason.
-- The data is an index of slices with `patient`, `slice`, `age` and `class`. Their channels are T1,
-- FLAIR, and T1 with contrast. True masks, if there are any, only score the outlines.
local fos = require "foschia"
local args = fos.args { data = "", trials = 5, knowledge = "knowledge/astrocytoma.lua" }
assert(args.data ~= "", "name an index of planes with data=FILE; see docs/guides/written-rules.md")

local slices = fos.dataset(args.data, { channel = 2, columns = { "age" } })
local knowledge = fos.knowledge(args.knowledge)
local segmenters = {
  type1 = fos.segmenter.fuzzy { clusterer = fos.clusterer.cmeans { type = 1 } },
  type2 = fos.segmenter.fuzzy { clusterer = fos.clusterer.cmeans { type = 2 } },
  type1_collaborative = fos.segmenter.fuzzy { clusterer = fos.clusterer.horizontal { type = 1 } },
  type2_collaborative = fos.segmenter.fuzzy { clusterer = fos.clusterer.horizontal { type = 2 } },
}
local facts = fos.working_memory {
  data = slices,
  stages = { segmenters.type2_collaborative, fos.extractor.grading() },
  largest = "mass_effect",
}

local study = fos.compare {
  data = facts,
  trials = args.trials,
  lines = 28, -- the segmenters take the rest of the screen
  note = "The written knowledge base is an illustration, and is not validated. The paper's own "
    .. "rules were not available.",
  planned = { "written_type2", "written_type1" },
  models = {
    written_type1 =
      fos.pipeline { fos.expert { knowledge = knowledge, sets = fos.set.trapezoid() } },
    written_type2 = fos.pipeline { fos.expert { knowledge = knowledge } },
    learned_type1 = fos.pipeline { fos.learner.compact() },
    learned_type2 = fos.pipeline { fos.learner.compact { sets = fos.set.interval() } },
    majority = fos.pipeline { fos.learner.majority() },
  },
}
fos.consult { knowledge = knowledge, data = facts, out = study.folder }
fos.compare_segmenters {
  data = slices, segmenters = segmenters, show = "type2_collaborative", into = study.folder,
  planned = { "type2_collaborative", "type1" },
}

-- At most ten rules, beside a random forest on the same features: what does readability cost? The
-- control never sees the lesion, only the head's outline and framing. Whatever it gains over the
-- commonest class is a shortcut in the data, and no knowledge of tumours.
local fos = require "foschia"
local args = fos.args { data = "phantom", trials = 3, rules = 10, conditions = 30 }

local radiomics, context = fos.extractor.radiomics(), fos.extractor.context()

fos.compare {
  data = fos.dataset(args.data),
  trials = args.trials,
  planned = { "compact", "forest" },
  models = {
    compact = fos.pipeline {
      radiomics,
      context,
      fos.learner.compact { rules = args.rules, conditions = args.conditions },
    },
    forest = fos.pipeline { radiomics, context, fos.learner.forest() },
    control = fos.pipeline { fos.extractor.outline(), fos.learner.forest(), images_only = true },
  },
}

-- What is lost without an expert's outline? Rules on the outlines that a network finds stand beside
-- the same rules on the true masks, a network that classifies by itself, and the control, which
-- sees only the head's outline and framing. The segmenter learns in each fold, from the masks of
-- that fold's training rows. epochs= and weights= are for both networks.
local fos = require "foschia"
local args = fos.args {
  data = "phantom", trials = 1, epochs = 0, weights = "published", size = 160,
}

local epochs = args.epochs ~= 0 and args.epochs or nil
local radiomics, context = fos.extractor.radiomics(), fos.extractor.context()

fos.compare {
  data = fos.dataset(args.data),
  trials = args.trials,
  planned = { "learned_outlines", "network" },
  models = {
    learned_outlines = fos.pipeline {
      fos.segmenter.network { epochs = epochs, weights = args.weights },
      radiomics, context, fos.learner.compact(),
    },
    true_outlines = fos.pipeline { radiomics, context, fos.learner.compact() },
    network = fos.pipeline {
      fos.extractor.picture { size = args.size, region = "head", margin = 0.02 },
      fos.learner.network { size = args.size, epochs = epochs, weights = args.weights },
    },
    control = fos.pipeline { fos.extractor.outline(), fos.learner.forest() },
  },
}

-- Fuzzy rules against a fine-tuned network, after Miglionico et al. 2024, on the same folds. The
-- rules read radiomic features. The network sees the tumour's region, and its last block and its
-- dense layers learn. docs/methods/networks.md lists the departures from the paper.
local fos = require "foschia"
local args = fos.args {
  data = "phantom", trials = 1, evaluations = 50000,
  network = "vgg16", weights = "published", size = 224, epochs = 50, rate = 0.001,
}

fos.compare {
  data = fos.dataset(args.data),
  trials = args.trials,
  planned = { "paes_rcs", args.network },
  models = {
    paes_rcs = fos.pipeline {
      fos.extractor.radiomics(),
      fos.selector.tree { keep = 15 },
      fos.learner.rcs {
        sets = fos.set.triangle { terms = 5 },
        search = fos.moea.paes { evaluations = args.evaluations },
      },
    },
    [args.network] = fos.pipeline {
      fos.extractor.picture { size = args.size, region = "lesion" },
      fos.learner.network {
        network = fos.network[args.network] { size = args.size, frozen = "before_last_block" },
        weights = args.weights,
        optimiser = "adam", rate = args.rate, batch = 32, epochs = args.epochs,
        warmup_epochs = 10, -- at the full rate, the first steps wipe out VGG16's last block
      },
    },
  },
}

-- A first look at images without masks, in minutes on a laptop. The network's body stays frozen, so
-- each picture passes through it once and only its last layer learns. The rules read the texture
-- and shape of the whole head. The control sees only its outline and framing: whatever it gains
-- over the commonest class is a shortcut in the data, which the other two can take as well.
local fos = require "foschia"
local args = fos.args {
  data = "phantom", trials = 1, rules = 10,
  network = "resnet18", weights = "published", size = 224, epochs = 200,
}

fos.compare {
  data = fos.dataset(args.data),
  trials = args.trials,
  planned = { "rules", args.network },
  models = {
    [args.network] = fos.pipeline {
      fos.extractor.picture { size = args.size, region = "head" },
      fos.learner.network {
        network = fos.network[args.network] {
          size = args.size,
          frozen = "body",
          head = { fos.layer.average_pool(), fos.layer.dense() },
        },
        weights = args.weights,
        rate = 0.003,
        epochs = args.epochs,
      },
    },
    rules = fos.pipeline {
      fos.extractor.head { of = fos.extractor.radiomics() },
      fos.learner.compact { rules = args.rules },
    },
    control = fos.pipeline { fos.extractor.outline(), fos.learner.forest() },
  },
}

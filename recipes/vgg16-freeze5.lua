-- Vicky and Purba 2025: VGG16 with its first five convolutions frozen, and their ablation over
-- freezing and augmentation. `frozen=5 augment=yes` runs their network alone. Folders Training and
-- Testing are scored as they are, beside folds that keep look-alike images together.
local fos = require "foschia"
local args = fos.args {
  data = "phantom", trials = 1, network = "vgg16", weights = "published", size = 224, epochs = 50,
  frozen = { "5", "0", "body" }, augment = { "yes", "no" },
}
local layer = fos.layer
local head = {
  layer.average_pool(), layer.dense { units = 1024 }, layer.relu(), layer.dropout { rate = 0.5 },
  layer.dense(),
}

local models = {}
for _, frozen in ipairs(args.frozen) do
  for _, augment in ipairs(args.augment) do
    local on = ({ yes = 1, no = 0 })[augment] or error("augment= takes yes, no or yes,no", 0)
    models["freeze_" .. frozen .. (on == 1 and "_augmented" or "")] = fos.pipeline {
      fos.extractor.picture { size = args.size, stretch = true },
      fos.learner.network {
        network = fos.network[args.network] {
          size = args.size, head = head, frozen = tonumber(frozen) or frozen,
        },
        weights = args.weights,
        optimiser = "adam", rate = 1e-4, batch = 32, epochs = args.epochs,
        patience = 5, plateau_patience = 2, plateau_factor = 0.2,
        rotation_degrees = 15 * on, shift = 0.1 * on, zoom = 0.1 * on, brightness = 0.1 * on,
      },
    }
  end
end

local planned = { "freeze_5_augmented", "freeze_0_augmented" }

fos.compare_splits {
  data = fos.dataset(args.data),
  trials = args.trials,
  models = models,
  planned = models[planned[1]] and models[planned[2]] and planned or nil,
  note = "This approximates the paper, which trained on 5,023 images; the public split has 5,712.",
}

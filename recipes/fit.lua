-- What `foschia fit DATA` runs: one trial of cross-validation, then a fit on all rows to keep.
-- Several sizes, as in rules=5,10,20, are chosen among by nested cross-validation.
-- harmonise=combat removes the effect of each case's `site`, and keeps that of covariates=age,sex.
-- settings=Params.yaml takes the radiomic features from a PyRadiomics parameter file.
-- class_weights=equal or balanced overrides the default, which balances the classes if one is rare.
-- outlines=learn, cheng2015 or a saved model has a segmenter find the lesions. Without it, images
-- that have no masks, boxes or seeds get a network. epochs= and weights= are for what is trained.
local fos = require "foschia"
local args = fos.args {
  data = "phantom", trials = 1, rules = {}, conditions = {},
  harmonise = "none", covariates = "", settings = "", class_weights = "auto",
  outlines = "", epochs = 0, weights = "published",
}

local settings = args.settings ~= "" and args.settings or nil
local radiomics = fos.extractor.radiomics { settings = settings }
local epochs = args.epochs ~= 0 and args.epochs or nil
if args.harmonise == "none" and args.covariates ~= "" then
  error("covariates= has no effect without harmonise=combat; remove it", 0)
end

local function pipeline(size)
  local stages = { radiomics, fos.extractor.context() }
  if args.harmonise ~= "none" then
    local covariates = args.covariates ~= "" and args.covariates or nil
    table.insert(stages, fos.transformer[args.harmonise] { covariates = covariates })
  end
  table.insert(stages, fos.learner.compact {
    rules = size.rules, conditions = size.conditions, class_weights = args.class_weights,
  })
  return fos.pipeline(stages)
end

local rules = fos.tune { models = fos.sweep { model = pipeline, grid = {
  rules = args.rules[1] and args.rules or { 10 },
  conditions = args.conditions[1] and args.conditions or { 30 },
} } }

local function model(data)
  local asks_for_rules = args.outlines ~= "" or args.rules[1] or args.conditions[1] or settings
    or args.harmonise ~= "none"
  if asks_for_rules or not data.is_unmarked then
    if (epochs or args.weights ~= "published") and args.outlines ~= "learn" then
      error("epochs= and weights= have no effect, since no network is trained; remove them", 0)
    end
    return rules
  end
  fos.say "There are no masks, so this fine-tunes a network. For rules, add outlines=cheng2015."
  return fos.pipeline {
    fos.extractor.picture { size = 160, region = "head", margin = 0.02 },
    fos.learner.network {
      size = 160, epochs = epochs, weights = args.weights, class_weights = args.class_weights,
    },
  }
end

fos.fit {
  data = fos.dataset(args.data),
  trials = args.trials,
  outlines = args.outlines == "learn"
    and fos.segmenter.network { epochs = epochs, weights = args.weights }
    or args.outlines ~= "" and args.outlines or nil,
  model = model,
}

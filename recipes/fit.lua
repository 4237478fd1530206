-- What `foschia fit DATA` runs: one trial of cross-validation, then a fit on all rows to keep.
-- Several sizes, as in rules=5,10,20, are chosen among by nested cross-validation.
-- harmonise=combat removes the effect of each case's `site`, and keeps that of covariates=age,sex.
-- settings=Params.yaml takes the radiomic features from a PyRadiomics parameter file.
-- class_weights=equal or balanced overrides the default, which balances the classes if one is rare.
local fos = require "foschia"
local args = fos.args {
  data = "phantom", trials = 1, rules = { 10 }, conditions = { 30 },
  harmonise = "none", covariates = "", settings = "", class_weights = "auto",
}

local settings = args.settings ~= "" and args.settings or nil
local radiomics = fos.extractor.radiomics { settings = settings }

local function pipeline(size)
  local stages = { radiomics, fos.extractor.context() }
  if args.harmonise ~= "none" then
    local covariates = args.covariates ~= "" and args.covariates or nil
    table.insert(stages, fos.transformer[args.harmonise] { covariates = covariates })
  elseif args.covariates ~= "" then
    error("covariates= has no effect without harmonise=combat; remove it", 0)
  end
  table.insert(stages, fos.learner.compact {
    rules = size.rules, conditions = size.conditions, class_weights = args.class_weights,
  })
  return fos.pipeline(stages)
end

local grid = { rules = args.rules, conditions = args.conditions }

fos.fit {
  data = fos.dataset(args.data),
  trials = args.trials,
  model = fos.tune { models = fos.sweep { grid = grid, model = pipeline } },
}

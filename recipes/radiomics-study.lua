-- The study that reviewers of radiomics expect: drop the features that do not survive another
-- outline, then the redundant ones, and set fuzzy rules beside a LASSO signature, a forest and
-- a small tree. Every step is fitted again in each fold, on its training rows alone.
-- positive=CLASS adds the difference in AUC and a threshold. target= predicts a number, without the
-- forest. time= and event= predict survival, without the tree.
-- test= scores the finished models once on another cohort.
-- icc=0 and correlation=1 leave those filters out. features=15 has mRMR choose so many after them.
-- second= names the same cases measured again, as by a second reader. The ICC then comes from those
-- instead of from perturbed images, which also gives a table of features one.
-- settings=Params.yaml, harmonise=combat and covariates=age,sex are as for `foschia fit`.
local fos = require "foschia"
local args = fos.args {
  data = "phantom", trials = 1, icc = 0.75, correlation = 0.9, features = 0, second = "",
  settings = "", harmonise = "none", covariates = "",
}

if args.harmonise == "none" and args.covariates ~= "" then
  error("covariates= has no effect without harmonise=combat; remove it", 0)
end

local data, perturb = fos.dataset(args.data), fos.perturbation

---@type foschia.GivenPerturbation[]?
local retest
if args.second ~= "" and args.icc == 0 then
  error("second= has no effect with icc=0; remove it", 0)
elseif args.second ~= "" then
  retest = { fos.dataset(args.second) }
elseif args.icc ~= 0 and fos.has_images(data) then
  retest = { perturb.rician(), perturb.grow(), perturb.shrink(), perturb.roughen() }
elseif args.icc ~= 0 then
  fos.say "A table cannot be perturbed, so there is no filter by ICC. second= would give it one."
end

---@param last foschia.Spec
---@return foschia.Pipeline
local function study(last)
  local stages = { retest = retest,
    fos.extractor.radiomics { settings = args.settings ~= "" and args.settings or nil } }
  stages[#stages + 1] = args.harmonise ~= "none" and fos.transformer[args.harmonise] {
    covariates = args.covariates ~= "" and args.covariates or nil } or nil
  stages[#stages + 1] = retest and fos.selector.icc { threshold = args.icc }
  stages[#stages + 1] =
    args.correlation ~= 1 and fos.selector.correlation { threshold = args.correlation } or nil
  stages[#stages + 1] = args.features ~= 0 and fos.selector.mrmr { keep = args.features } or nil
  stages[#stages + 1] = last
  return fos.pipeline(stages)
end

local learner = fos.learner
local rules = data.time and learner.hazards or data.target and learner.tsk or learner.compact

local models = { rules = study(rules()), lasso = study(learner.lasso()) }
if not data.target then
  models.forest = study(learner.forest())
end
if not data.time then
  models.tree = study(learner.tree())
end

fos.compare { data = data, trials = args.trials, planned = { "rules", "lasso" }, models = models }

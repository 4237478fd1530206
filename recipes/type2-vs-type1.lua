-- Does interval type-2 beat type-1, and where? Every model gets the same learner, folds, features,
-- seeds and budget, and is tested under the same perturbations. "No detectable difference" is a
-- result. A gain over type1 alone proves little, so each other explanation has its control:
--   type1_matched       tunes as many numbers as type2: a trapezoid's top, in place of a footprint
--   type1_nonsingleton  puts each feature's measured spread in its input, where type2_measured puts
--                       it in the footprint
--   type1_augmented     learns from the perturbed copies on which that spread is measured
-- learner= takes any rule learner with a search, in place of compact or, with target=, of tsk.
-- features=15 has a tree choose so many first.
-- second= names the same cases measured again, as with other outlines. No model learns from those.
local fos = require "foschia"
local args = fos.args {
  data = "phantom", learner = "", trials = 5, features = 0, terms = 5, evaluations = 50000,
  noise = { 0.1, 0.25, 0.5, 1 }, second = "",
}

local data, perturb, set = fos.dataset(args.data), fos.perturbation, fos.set
local learner_name = args.learner ~= "" and args.learner or data.target and "tsk" or "compact"
local usual = fos.learner[learner_name]().params
if not (usual.sets and usual.search) then
  error(("learner=%s has no choice of sets, or no search. Use compact, rcs, tsk or mamdani")
    :format(learner_name), 0)
end
local has_images = fos.has_images(data)
local taught = has_images and {
  perturb.rician(), perturb.bias_field(), perturb.contrast(), perturb.resolution(),
  perturb.grow(), perturb.shrink(), perturb.shift(), perturb.roughen(),
} or { perturb.noise() }

---@type foschia.GivenPerturbation[]
local tested = has_images and { table.unpack(taught) } or {}
tested[#tested + 1] = args.second ~= "" and fos.dataset(args.second) or nil

---@param sets foschia.Spec
---@param stages table? the pipeline's options
---@return foschia.Pipeline
local function rules(sets, stages)
  local learner = fos.learner[learner_name] { sets = sets }
  local search = learner.params.search.params
  search.evaluations = search.evaluations and args.evaluations -- ga counts generations instead
  stages = stages or {}
  stages[1] = fos.extractor.radiomics()
  stages[2] = args.features > 0 and fos.selector.tree { keep = args.features } or nil
  table.insert(stages, learner)
  return fos.pipeline(stages)
end

local triangles = set.triangle { terms = args.terms }

fos.compare {
  data = data,
  trials = args.trials,
  perturbations = tested,
  noise = args.noise,
  planned = { "type2", "type1" },
  models = {
    type2 = rules(set.interval { over = triangles }),
    type2_measured = rules(set.blurred { over = triangles }, { uncertainty = taught }),
    type1 = rules(triangles),
    type1_matched = rules(set.trapezoid { terms = args.terms }),
    type1_nonsingleton = rules(set.nonsingleton { over = triangles }, { uncertainty = taught }),
    type1_augmented = rules(triangles, { augment = taught }),
  },
}

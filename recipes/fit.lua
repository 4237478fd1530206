-- What `foschia fit DATA` runs: one trial of cross-validation, then a fit on all rows to keep.
-- target=COLUMN predicts a number, and not a class. time=COLUMN event=COLUMN predicts survival.
-- learner=, sets=, inference= and search= each name a plugin in place of the usual one. A set that
-- goes over another, as sets=interval does, keeps the usual terms unless over= names others.
-- inference= may name a reducer.
-- learner=anfis trains rules by gradients, and footprint=0.2 makes them type-2.
-- Several sizes, as in rules=5,10,20, are chosen among by nested cross-validation.
-- harmonise=combat removes the effect of each case's `site`, and keeps that of covariates=age,sex.
-- settings=Params.yaml takes the radiomic features from a PyRadiomics parameter file.
-- class_weights=equal or balanced overrides the default, which balances the classes if one is rare.
-- outlines=learn, cheng2015 or a saved model has a segmenter find the lesions. Without it, images
-- that have no masks, boxes or seeds get a network. epochs= and weights= are for what is trained.
-- copies=0 stops the learner from also learning from noisier, smaller and redrawn copies of images.
local fos = require "foschia"
local args = fos.args {
  data = "phantom", trials = 1, learner = "", sets = "", over = "", inference = "", search = "",
  rules = {}, conditions = {}, slopes = {}, length = {}, order = {}, footprint = {},
  harmonise = "none", covariates = "", settings = "", class_weights = "",
  outlines = "", epochs = 0, weights = "published", copies = {},
}

---@param name string
---@return any value nil at its default
local function given(name)
  return args[name] ~= "" and args[name] ~= 0 and args[name] or nil
end

-- From Python, a plugin may come with its parameters, in place of its name.
local configured = type(given "learner") == "table" and given "learner" or {}
local preset = configured.params or {}
args.learner = configured.plugin or args.learner

local radiomics = fos.extractor.radiomics { settings = given "settings" }
if args.harmonise == "none" and given "covariates" then
  error("covariates= has no effect without harmonise=combat; remove it", 0)
end
if given "over" and not (given "sets" and fos.set[args.sets]().params.over) then
  error("over= has no effect without a set that goes over another, such as sets=interval", 0)
end

local parts = {
  sets = function(name, usual)
    local set = fos.set[name]()
    return set.params.over and fos.set[name] { over = given "over" or usual } or set
  end,
  inference = function(name)
    local is_inference = pcall(function() return fos.inference[name] end)
    local is_reducer, reducer = pcall(function() return fos.reducer[name]() end)
    return is_reducer and not is_inference and fos.inference.type_reduction { reducer = reducer }
      or fos.inference[name]()
  end,
  search = function(name) return fos.moea[name]() end,
  class_weights = function(name) return name end,
}

-- These sizes are in each candidate's name, even at their defaults, unless the data sets those.
local NAMING = { rules = true, conditions = true, slopes = true }

-- The learner's parameters but for its sizes, and a grid of those.
local function choices_for(learner)
  local usual, params, grid = fos.learner[learner](preset).params, {}, {}
  for name, value in pairs(preset) do
    params[name] = value
  end
  for _, name in ipairs { "sets", "inference", "search", "class_weights", "rules", "conditions",
    "slopes", "length", "order", "footprint" } do
    local wanted = parts[name] and given(name) or not parts[name] and args[name][1]
    if wanted and not usual[name] then
      error(("%s= has no effect on learner.%s; remove it"):format(name, learner), 0)
    elseif not parts[name] then
      grid[name] = wanted and args[name]
        or NAMING[name] and usual[name] ~= 0 and usual[name] or nil
    elseif wanted and wanted ~= usual[name].plugin then
      params[name] = type(wanted) == "table" and wanted or parts[name](wanted, usual[name])
    end
  end
  return params, grid
end

local MOST_COPIES = 20

local function copies_for(data)
  local count = math.tointeger(tonumber(args.copies[1] or data.has_images and 1 or 0) or -1)
  if args.copies[2] or not count or count < 0 or count > MOST_COPIES then
    error(("copies= must be a whole number from 0 to %d"):format(MOST_COPIES), 0)
  elseif count > 0 and not data.has_images then
    error("copies= has no effect, since the data has no images; remove it", 0)
  end
  local copies = {}
  for draw = 1, count do
    copies[draw] = fos.perturbation.rescan { draw = draw }
  end
  return copies
end

local function on_features(learner, data)
  local params, grid = choices_for(learner)
  params.epochs = args.outlines ~= "learn" and given "epochs" or preset.epochs
  local function pipeline(sizes)
    local stages = { radiomics, fos.extractor.context(), augment = copies_for(data) }
    if args.harmonise ~= "none" then
      table.insert(stages, fos.transformer[args.harmonise] { covariates = given "covariates" })
    end
    for name, size in pairs(sizes) do
      params[name] = size
    end
    table.insert(stages, fos.learner[learner](params))
    return fos.pipeline(stages)
  end
  return next(grid) and fos.tune { models = fos.sweep { model = pipeline, grid = grid } }
    or pipeline {}
end

local function on_pictures()
  if args.copies[1] then
    error("copies= has no effect on a network, which varies its pictures itself; remove it", 0)
  end
  local params = choices_for "network"
  local size = preset.network and preset.network.size or 160
  params.size, params.epochs = not preset.network and size or nil, given "epochs" or preset.epochs
  params.weights = args.weights == "published" and preset.weights or args.weights
  return fos.pipeline {
    fos.extractor.picture { size = size, region = "head", margin = 0.02 },
    fos.learner.network(params),
  }
end

local LEARNERS = { classes = "compact", number = "tsk", survival = "hazards" }

local function model(data)
  local asks_for_rules = given "learner" or given "sets" or given "inference" or given "search"
    or given "outlines" or given "settings" or args.rules[1] or args.conditions[1]
    or args.harmonise ~= "none" or args.slopes[1]
  if args.learner == "network" and (preset.network or {}).input ~= "table" then
    return on_pictures()
  elseif data.is_unmarked and not asks_for_rules and data.outcome ~= "survival" then
    fos.say "There are no masks, so this fine-tunes a network. For rules, add outlines=cheng2015."
    return on_pictures()
  end
  local learner = given "learner" or LEARNERS[data.outcome]
  if args.outlines ~= "learn" and (args.weights ~= "published"
    or given "epochs" and not fos.learner[learner]().params.epochs) then
    error("epochs= and weights= have no effect, since no network is trained; remove them", 0)
  end
  return on_features(learner, data)
end

fos.fit {
  data = fos.dataset(args.data),
  trials = args.trials,
  outlines = args.outlines == "learn"
    and fos.segmenter.network { epochs = given "epochs", weights = args.weights }
    or given "outlines",
  model = model,
}

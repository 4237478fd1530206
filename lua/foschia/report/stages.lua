-- A pipeline's stages as sentences of a methods section. A plugin that has no sentence here, or
-- whose parameters no longer fit it, is described by its own summary.
local design = require "foschia.report.design"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local words = require "foschia.base.words"

local stages = {}

local FAMILIES = { firstorder = "first-order", shape = "shape" }

---@param params table of the radiomics extractor, from any release
---@return string
local function radiomics(params)
  local families = lists.map(params.families, function(name)
    return FAMILIES[name] or name:find "^[gn]%l?%l?%l?%l?m$" and name:upper() or name
  end)
  local is_subset = params.features and params.features[1] ~= "all"
  local is_filtered = params.images and (params.images[2] or params.images[1] ~= "original")
  return table.concat {
    is_subset and "the radiomic features {features}" or words.listed(families) .. " features",
    is_filtered and "{-families} of its versions {images}" or "{-families}",
    (params.sigma or {})[1] and " (Laplacians of Gaussian with σ = {sigma} mm)" or "",
    params.convention == "ibsi" and "{-convention}, as the IBSI {@ibsi} defines them. "
      or ", as PyRadiomics {@pyradiomics} defines them after the IBSI {@ibsi}. ",
    (params.resample or {})[1] and "Images were resampled to {resample} mm by {interpolator} "
      .. "interpolation. " or "Images were not resampled. ",
    "Intensities{-normalize} were ",
    not params.normalize and "taken as stored{-normalize_scale}"
      or ("z-scored over the %s, scaled by {normalize_scale},")
      :format(params.normalize_over and "{normalize_over}" or "image"),
    (params.bin_count or 0) > 0 and " and put in {bin_count} bins{-bin_width}"
      or " and binned at a width of {bin_width}",
  }
end

---What a sentence needs to know of the data.
---@class foschia.DataFacts
---@field units string what stays whole when rows are drawn, in the plural
---@field classes integer the most of any data set

---@param params table
---@param facts foschia.DataFacts
---@return string
local function compact(params, facts)
  return "at most {rules} fuzzy rules, with at most {conditions} conditions in all"
    .. (facts.classes > params.rules
      and " (both raised in proportion where there were more classes than rules)" or "")
    .. ", were searched together with their terms, with {sets} and {inference}. The search, "
    .. "{search}, minimised a squared hinge loss plus a price for each condition, and the rule "
    .. "base with the least of that was chosen. For the search alone, fewer than {sample} rows "
    .. "were filled up with synthetic hybrids of two rows of one class, and more were sampled down"
    .. (facts.units == "patients"
      and "; a row counted as one over the square root of its patient's rows" or "")
end

---@param params table
---@param facts foschia.DataFacts
---@return string
local function network(params, facts)
  local is_fresh =
    params.weights == "random" or params.weights == "published" and not params.network.hub
  local changes = lists.filter({ { "rotation_degrees", "rotations of up to %s°" },
    { "shift", "shifts of up to %s of the side" }, { "zoom", "a zoom of 1 ± %s" },
    { "brightness", "a gain of 1 ± %s" } }, function(change) return params[change[1]] > 0 end)
  local augmentations = lists.join(
    lists.map(changes, function(change) return change[2]:format("{" .. change[1] .. "}") end),
    params.mirror and { "mirroring{-mirror}" })
  return table.concat {
    "{network} was trained from ", is_fresh and "random weights{-weights}"
      or params.weights == "published" and "its published weights{-weights}"
      or "the weights {weights}",
    " by ", params.optimiser == "adam" and "Adam{-optimiser}" or "{optimiser}",
    " on cross-entropy, at a rate of {rate}",
    params.warmup_epochs > 0 and " that rose from 0 over {warmup_epochs} epochs" or "",
    ", in batches of {batch} for at most {epochs} epochs, with ",
    augmentations[1] and "augmentation by " .. words.listed(augmentations) or "no augmentation",
    params.validation > 0 and (". A share of {validation} of those rows, in whole %s, was set "
      .. "aside, and the epoch with the least loss on it was kept"):format(facts.units)
      or "{-validation}. The last epoch was kept",
    params.validation > 0 and params.patience > 0
      and "; training stopped after {patience} epochs without a lower one" or "",
  }
end

---@param params table
---@return string
local function combat(params)
  return "features were harmonised across sites by ComBat {@johnson}, "
    .. ((params.covariates or "") ~= "" and "keeping the effect of {covariates}"
      or "with no covariates")
    .. "; categorical, clinical and coarse features stayed as they were"
    .. (params.adapt and "{-adapt}. An unseen site was adjusted from its own test rows, without "
      .. "their classes" or "")
end

---@param method string
---@return fun(params: table): string
local function clustering(method)
  return function(params)
    return (params.type == 2 and "interval type-2" or "type-1") .. "{-type} " .. method
      .. " with a fuzzifier of {fuzzifier}" .. (params.type == 2 and " ± {spread}" or "")
  end
end

---In a text, {name} is a parameter, {-name} one that the words cover, and {@a,b} cites. A function
---gets the parameters.
---@type table<string, string|fun(params: table, facts: foschia.DataFacts): string>
local TEXTS = {
  ["extractor.radiomics"] = radiomics,
  ["extractor.context"] =
    "features of the lesion's place in the head, its margin and its surroundings",
  ["extractor.head"] = "{of}. The region was the whole head",
  ["extractor.outline"] =
    "features of the head's outline and framing alone, as a control for shortcuts",
  ["extractor.grading"] = "the lesion's enhancing and cystic shares, its ring of enhancement, and "
    .. "its area over the brain's",
  ["extractor.picture"] = function(params)
    return "a grey picture of the " .. (params.region == "whole" and "image" or "{region}")
      .. ", {size} pixels square"
  end,
  ["selector.tree"] = "the {keep} features that removed most Gini impurity in {trees} decision "
    .. "trees of depth {depth} were kept",
  ["selector.fixed"] = "only the features {features} were kept",
  ["transformer.combat"] = combat,
  ["learner.rcs"] = "fuzzy rules were learnt by rule and condition selection "
    .. "{@antonelli,miglionico} from {candidates}, with {sets} and {inference}. The search, "
    .. "{search}, minimised the training error and the number of {complexity} of up to {max_rules} "
    .. "rules, and the rule base with the least training error was chosen",
  ["learner.compact"] = compact,
  ["learner.exfuzzy"] = "at most {rules} fuzzy rules of up to {antecedents} conditions were learnt "
    .. "in the encoding of Ex-Fuzzy {@exfuzzy}, with {sets} and {inference}. The search, {search}, "
    .. "maximised {fitness}",
  ["learner.written"] = function(params)
    return "fuzzy rules and terms that were written in the recipe{-variables}{-rules} were "
      .. "weighed, with type-" .. (params.sets.params.over and 2 or 1)
      .. " sets{-sets} and {inference}"
  end,
  ["learner.forest"] = function(_, facts)
    return "a random forest {@breiman} of {trees} trees was grown on bootstrap samples of the "
      .. facts.units
  end,
  ["learner.logistic"] = "logistic regression with an L2 penalty of {penalty} was fitted to "
    .. "standardised features, with a missing value as the mean",
  ["learner.majority"] = "the commonest class was taken as the prediction",
  ["learner.network"] = network,
  ["candidates.fuzzy_tree"] = "the leaves of a fuzzy decision tree {@segatori}",
  ["set.triangle"] = "up to {terms} triangular terms a feature",
  ["set.trapezoid"] = "up to {terms} trapezoidal terms a feature",
  ["set.gaussian"] = "up to {terms} Gaussian terms a feature",
  ["set.interval"] = "interval type-2 sets over {over}",
  ["set.general"] = "general type-2 sets of {planes} α-planes over {over}",
  ["inference.max_matching"] = "maximum-matching inference",
  ["inference.dominance"] = "inference by dominance scores",
  ["inference.weighted_vote"] = function(params)
    return "inference by a vote of " .. (params.weights == "tuned" and "tuned weights{-weights}"
      or "weighted rules")
  end,
  ["inference.karnik_mendel"] = "inference by Karnik–Mendel type reduction",
  ["inference.max_min"] = "max-min inference",
  ["moea.paes"] = "(2+2)M-PAES {@knowles,antonelli} for {evaluations} evaluations",
  ["moea.nsga2"] = "NSGA-II {@deb} with a population of {population} for {evaluations} evaluations",
  ["moea.ga"] =
    "a genetic algorithm with a population of {population} for {generations} generations",
  ["moea.anneal"] = "simulated annealing",
  ["fitness.mcc"] = "the Matthews correlation, with rewards for fewer rules and conditions",
  ["segmenter.fuzzy"] = "fuzzy clustering after Zarinbal et al. {@zarinbal}, using {clusterer}",
  ["clusterer.cmeans"] = clustering "c-means",
  ["clusterer.horizontal"] = clustering "c-means in which neighbouring planes collaborate,",
}

---Around the text of a stage, where that is not a clause of its own.
local FRAMES = {
  filter = "images were filtered by %s",
  segmenter = "lesions were outlined by %s",
  extractor = "each image gave %s",
}
---Around a summary.
local PLAIN_FRAMES = {
  extractor = "each image gave the features of %s",
  selector = "features were selected by %s",
  transformer = "features were transformed by %s",
  learner = "the model was fitted by %s",
}
local NETWORKS = { vgg16 = { "VGG16", "vgg" }, resnet18 = { "ResNet-18", "resnet" } }
local IS_WEIGHTED = lists.positions { "convolution", "dense" }
local UNSPOKEN = lists.positions { "code", "curve", "hash" } -- what a script brings

---@param value any
---@return boolean
local function is_spec(value)
  return type(value) == "table" and type(value.plugin) == "string" and type(value.kind) == "string"
end

---@param value any a parameter that is not a plugin
---@return string
function stages.literal(value)
  if type(value) == "string" and value:find "^[.~]*/" then
    return value:match "([^/]*)/*$" -- the folders above a file can name people
  elseif type(value) ~= "table" then
    return value == "" and "none" or math.type(value) == "float" and ("%.12g"):format(value)
      or math.type(value) and words.whole(value) or tostring(value)
  elseif value[1] ~= nil and type(value[1]) ~= "table" then
    return lists.excerpt(lists.map(value, stages.literal), 30, ", ")
  end
  return next(value) and words.shortened(native.json_encode(value), 200) or "none"
end

---@class foschia.Wording
---@field page foschia.Page
---@field recorded table<string, table> the record's `plugins`
---@field facts foschia.DataFacts
local Wording = {}
Wording.__index = Wording

---@private
---@param value any
---@return string
function Wording:value(value)
  if is_spec(value) then
    return (self:phrase(value))
  elseif type(value) ~= "table" or value.kind ~= "network" then
    return stages.literal(value)
  end
  local known = NETWORKS[value.name]
  local weighted =
    lists.filter(value.layers, function(entry) return IS_WEIGHTED[entry.layer.plugin] end)
  local frozen = #lists.filter(weighted, function(entry) return entry.frozen end)
  local widths = lists.map(lists.filter(weighted, function(entry)
    return entry.layer.plugin == "dense" and entry.layer.params.units > 0
  end), function(entry) return words.whole(entry.layer.params.units) end)
  return ("%s (%s%s%s)"):format(
    known and ("%s %s"):format(known[1], self.page:cite(known[2])) or "a neural network",
    words.counted(#weighted, "convolutional or dense layer"),
    frozen > 0 and (", %d of them frozen"):format(frozen) or "",
    widths[1] and ("; hidden dense units: %s"):format(words.listed(widths)) or "")
end

---The parameters that a text leaves out, but for those at their defaults. Without a text, all.
---@private
---@param spec foschia.Spec
---@param text string?
---@return string[]
function Wording:unmentioned(spec, text)
  local mentioned, told = {}, {}
  for name in (text or ""):gmatch "{%-?([%w_]+)}" do
    mentioned[name] = spec.params[name]
  end
  -- Alone, the mentioned ones may not be a valid whole.
  local usual = text and (native.resolve(spec.kind, { plugin = spec.plugin, params = mentioned })
    or native.resolve(spec.kind, spec.plugin))
  for _, name in ipairs(lists.sorted_keys(spec.params)) do
    local value = spec.params[name]
    local is_usual = usual and plain.encode { usual.params[name] } == plain.encode { value }
    if mentioned[name] == nil and not is_usual and not UNSPOKEN[name] then
      told[#told + 1] = ("%s = %s"):format(name, self:value(value))
    end
  end
  return told
end

---@param spec foschia.Spec
---@param facts foschia.DataFacts
---@return string?
local function text_of(spec, facts)
  local text = TEXTS[spec.kind .. "." .. spec.plugin]
  local fits = text ~= nil
  if type(text) == "function" then
    fits, text = pcall(text, spec.params, facts)
  end
  if not fits then
    return nil
  end
  for name in text:gmatch "{([%w_]+)}" do
    if spec.params[name] == nil then
      return nil
    end
  end
  return text
end

---@private
---@param spec foschia.Spec
---@return string
---@return boolean is_known
function Wording:phrase(spec)
  spec.params = spec.params or {}
  local text = text_of(spec, self.facts)
  if text then
    local phrase = text:gsub("{([@-]?)([%w_,]+)}", function(mark, name)
      return mark == "" and self:value(spec.params[name]) or mark == "@" and self.page:cite(name)
        or ""
    end)
    local others = self:unmentioned(spec, text)
    return phrase .. (others[1] and (" (%s)"):format(table.concat(others, "; ")) or ""), true
  end
  local summary = (self.recorded[spec.kind .. "." .. spec.plugin] or {}).summary
    or (plugins.find(spec.kind, spec.plugin) or {}).summary
  local about = lists.join({ summary and ("“%s”"):format(summary) }, self:unmentioned(spec))
  return ("the %s %s%s"):format(spec.kind, spec.plugin,
    about[1] and (" (%s)"):format(table.concat(about, "; ")) or ""), false
end

---@param spec foschia.Spec
---@return string clause with no capital and no full stop
function Wording:clause(spec)
  local phrase, is_known = self:phrase(spec)
  return (not is_known and PLAIN_FRAMES[spec.kind] or FRAMES[spec.kind] or "%s"):format(phrase)
end

---@param page foschia.Page
---@param record table run.json
---@return foschia.Wording
function stages.wording(page, record)
  -- An evaluation's data is not what its model was fitted on.
  local facts = { classes = 0,
    units = record.verb == "evaluate" and "patients (where known)"
      or design.units(record.datasets[1]) }
  for _, data in ipairs(record.datasets) do
    facts.classes = math.max(facts.classes, #(data.classes or {}))
  end
  return setmetatable({ page = page, recorded = record.plugins or {}, facts = facts }, Wording)
end

---Every parameter of a stage and of the plugins within it.
---@param spec foschia.Spec
---@param rows string[][] gains a plugin's name and its parameters
function stages.list(spec, rows)
  local own, nested = {}, {}
  for _, name in ipairs(lists.sorted_keys(spec.params or {})) do
    local value = spec.params[name]
    nested[#nested + 1] = is_spec(value) and value or nil
    own[#own + 1] = (name == "hash" or not UNSPOKEN[name])
      and ("%s = %s"):format(name, is_spec(value) and value.plugin
      or type(value) == "table" and value.kind == "network" and (value.hub or value.name)
      or stages.literal(value)) or nil
  end
  rows[#rows + 1] = { spec.kind .. "." .. spec.plugin, table.concat(own, "; ") }
  for _, inner in ipairs(nested) do
    stages.list(inner, rows)
  end
end

return stages

-- Stages that work on images, then stages that work on the table, then a learner.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"

local pipeline = {}

---@class foschia.Pipeline: foschia.FeatureSet
---@field kind "pipeline"
---@field extractors foschia.Spec[] with the filters and the segmenter that come before them
---@field steps foschia.Spec[] selectors and transformers, in their order
---@field learner foschia.Spec
---@field images_only boolean? without its extractors it would mean something else
---@field seed integer? sets its random streams apart from those of the other models

---Where the values of some rows come from.
---@class foschia.Origins
---@field sites string[]? of each row, in one spelling
---@field clinical string[] the features that no scanner measured
---@field expected string[]? more values of `sites`, which a fit knows although it may have no row

---A selector or a transformer, fitted.
---@class foschia.Step
---@field spec foschia.Spec
---@field features string[] those that it passes on
---@field state table? a transformer's
---@field sites string[]? those that a transformer was fitted on

---All that turns a data set's features into a learner's.
---@class foschia.Preprocessing
---@field inputs string[] the features that it needs
---@field categorical string[] those of them that are
---@field transformers foschia.Step[]
---@field features string[] what the learner sees

---@class foschia.Fitted: foschia.Preprocessing
---@field steps foschia.Step[]
---@field training foschia.Table the rows and columns that the learner got
---@field models foschia.Model[]
---@field chosen integer
---@field is_front boolean
---@field failure string? why a large learner stopped; the model is then its best so far

local PHASE = { filter = 1, segmenter = 1, extractor = 2, selector = 3, transformer = 3,
  learner = 4 }
local ORDER = "a pipeline is a list of extractors, then selectors and transformers, then one "
  .. "learner; filters and a segmenter come first of all"

---@param stages foschia.Spec[]
---@return foschia.Pipeline
function pipeline.new(stages)
  local count = 0
  local named = {}
  for key, value in pairs(type(stages) == "table" and stages or {}) do
    if type(key) == "string" then
      named[key] = value
    else
      count = count + 1
    end
  end
  local made = check.options("fos.pipeline", named,
    { seed = check.integer(0, math.maxinteger), images_only = check.boolean })
  local phases, reached = { {}, {}, {}, {} }, 1
  for position = 1, count do
    local stage = stages[position]
    local phase = type(stage) == "table" and PHASE[stage.kind]
    if type(stage) == "function" then
      check.refuse(nil, "fos.pipeline: stage %d is a function; a constructor must be called, as in "
        .. "fos.extractor.radiomics()", position)
    elseif not phase or phase < reached then
      check.refuse(nil, "fos.pipeline: stage %d is out of place; %s", position, ORDER)
    end
    reached = phase --[[@as integer]]
    -- A recipe may have edited the stage since its constructor checked it.
    table.insert(phases[phase], plugins.configure(stage.kind, stage.plugin, stage.params))
  end
  if #phases[4] ~= 1 then
    check.refuse(nil, "fos.pipeline: there are %d learners; %s", #phases[4], ORDER)
  elseif phases[1][1] and not phases[2][1] then
    check.refuse(nil, "fos.pipeline: no extractor follows %s.%s; %s", phases[1][1].kind,
      phases[1][1].plugin, ORDER)
  end
  made.kind, made.extractors = "pipeline", lists.join(phases[1], phases[2])
  made.steps, made.learner = phases[3], phases[4][1]
  return made
end

---@param stages foschia.Pipeline
---@return foschia.Spec[]
function pipeline.specs(stages)
  return lists.join(stages.extractors, stages.steps, { stages.learner })
end

---@param stages foschia.Pipeline
---@return foschia.Spec[]
function pipeline.transformers(stages)
  return lists.filter(stages.steps, function(spec) return spec.kind == "transformer" end)
end

---@param stages foschia.Pipeline
---@param changes table<string, any>
---@return foschia.Pipeline a copy
function pipeline.with(stages, changes)
  local copy = {}
  for _, fields in ipairs { stages, changes } do
    for name, value in pairs(fields) do
      copy[name] = value
    end
  end
  return copy
end

---@param spec foschia.Spec
---@return boolean
function pipeline.can_adapt(spec)
  return spec.kind == "transformer" and type(spec.params.adapt) == "boolean"
end

---@param spec foschia.Spec
---@param adapt boolean? nil to leave the stage as it is
---@return foschia.Spec
function pipeline.adapting(spec, adapt)
  if adapt == nil or not pipeline.can_adapt(spec) then
    return spec
  end
  local copy = plugins.configure(spec.kind, spec.plugin, spec.params)
  copy.params.adapt = adapt
  return copy
end

---Tries the selectors that need no rows, so that a misspelt feature is refused before any work.
---@param stages foschia.Pipeline
---@param columns foschia.Table
---@return string[] the features that some fit may need
function pipeline.rehearse(stages, columns)
  local needed
  for _, spec in ipairs(stages.steps) do
    if spec.kind == "transformer" then
      needed = needed or columns:names()
    elseif not native.selector_learns(spec) then
      columns = columns:take({}, native.select(spec, columns, 0))
    end
  end
  return needed or columns:names()
end

---@param origins foschia.Origins
---@param rows integer[]
---@param are_drawn boolean? they train in a random split, which may test all of a small site
---@return foschia.Origins
function pipeline.origins_of(origins, rows, are_drawn)
  return { sites = origins.sites and lists.pick(origins.sites, rows), clinical = origins.clinical,
    expected = are_drawn and origins.sites or nil }
end

---@param origins foschia.Origins
---@return string[] sites
---@return integer[] of_row
---@return string[] clinical
local function unpack_origins(origins)
  local sites = lists.distinct(lists.join(origins.sites, origins.expected))
  local position = lists.positions(sites)
  return sites, lists.map(origins.sites or {}, function(site) return position[site] end),
    origins.clinical
end

---@param features foschia.Table
---@param names string[]
---@return string[]
function pipeline.categorical(features, names)
  local column = lists.positions(features:names())
  return lists.filter(names, function(name) return features:categories(column[name]) end)
end

---@param stages foschia.Pipeline
---@param seed integer
---@return integer
local function own_seed(stages, seed)
  return stages.seed and native.derive_seed(seed, "model", stages.seed) or seed
end

---Fits the stages between extraction and the learner. Pipelines that differ only in their learner
---select the same features for one seed.
---@param stages foschia.Pipeline
---@param given foschia.Table the training rows
---@param origins foschia.Origins
---@param seed integer
---@return foschia.Fitted fitted as yet without models
function pipeline.fit_steps(stages, given, origins, seed)
  local training, transformers, counts = given, {}, {}
  local steps = lists.map(stages.steps, function(spec)
    counts[spec.kind] = (counts[spec.kind] or 0) + 1
    local own = native.derive_seed(own_seed(stages, seed), spec.kind, counts[spec.kind])
    if spec.kind == "selector" then
      training = training:take(nil, native.select(spec, training, own))
      return { spec = spec, features = training:names() }
    end
    local step = { spec = spec, features = training:names(), sites = unpack_origins(origins),
      state = native.fit_transformer(spec, own, training, unpack_origins(origins)) }
    training, transformers[#transformers + 1] = training:take(), step
    native.transform(spec, step.state, training, unpack_origins(origins))
    return step
  end)
  local inputs = transformers[1] and transformers[1].features or training:names()
  return {
    inputs = inputs,
    categorical = pipeline.categorical(given, inputs),
    transformers = transformers,
    features = training:names(),
    steps = steps,
    training = training,
  }
end

---@param stages foschia.Pipeline
---@param training foschia.Table
---@param origins foschia.Origins
---@param seed integer
---@param granted foschia.Resources? for a large learner
---@return foschia.Fitted
function pipeline.fit(stages, training, origins, seed, granted)
  local fitted = pipeline.fit_steps(stages, training, origins, seed)
  fitted.models, fitted.chosen, fitted.is_front, fitted.failure = native.fit(stages.learner,
    fitted.training, native.derive_seed(own_seed(stages, seed), "learner", 1), granted)
  return fitted
end

---Some rows as the learner sees them.
---@param fitted foschia.Preprocessing
---@param features foschia.Table
---@param origins foschia.Origins of all its rows
---@param rows integer[]? by default, all
---@return foschia.Table
function pipeline.preprocess(fitted, features, origins, rows)
  origins = rows and fitted.transformers[1] and pipeline.origins_of(origins, rows) or origins
  for _, step in ipairs(fitted.transformers) do
    features, rows = features:take(rows, step.features), nil
    native.transform(step.spec, step.state, features, unpack_origins(origins))
  end
  return features:take(rows, fitted.features)
end

---Says which sites a transformer adapts to, since their cases then depend on each other.
---@param fitted foschia.Preprocessing
---@param origins foschia.Origins
---@return string[] sentences
function pipeline.adaptations(fitted, origins)
  local notes = {}
  for _, step in ipairs(fitted.transformers) do
    local is_known = lists.positions(lists.map(step.sites, string.lower))
    local new = lists.filter(lists.distinct(origins.sites or {}), function(site)
      return step.spec.params.adapt and not is_known[site:lower()]
    end)
    notes[#notes + 1] = new[1] and ("transformer.%s adapted to the unseen site%s '%s' from these "
      .. "cases' features, without their classes."):format(step.spec.plugin, new[2] and "s" or "",
      table.concat(new, "', '"))
  end
  return notes
end

return pipeline

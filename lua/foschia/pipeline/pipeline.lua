-- A pipeline is one list of stages. Each takes what the one before it gives: images, masks, a table
-- and at last scores. Any of them may learn.
local augmentation = require "foschia.pipeline.augmentation"
local case_rows = require "foschia.data.rows"
local check = require "foschia.base.check"
local kinds = require "foschia.pipeline.kinds"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local origins = require "foschia.pipeline.origins"
local perturbations = require "foschia.data.perturbations"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local request = require "foschia.data.request"

local pipeline = {}

---@class foschia.Pipeline
---@field kind "pipeline"
---@field stages foschia.Spec[]
---@field images_only boolean? without its extractors it would mean something else
---@field seed integer? sets its random streams apart from those of the other models
---These are as the recipe gave them, until a plan makes each a foschia.Perturbation.
---@field augment table[]? its learner also learns from the training rows under these
---@field uncertainty table[]? its learner's sets get each feature's spread under these
---@field retest table[]? a selector compares the training rows with their copies under these

---@class foschia.Fitted
---@field stages foschia.Stage[]
---@field last foschia.Stage
---@field model foschia.Model the chosen one, if the last stage is a learner
---@field inputs string[] the features that it needs
---@field categorical string[] those of them that are
---@field features string[] what the last stage sees
---@field is_transformed boolean those have other values than the inputs

---@class foschia.NewlyFitted: foschia.Fitted
---@field training foschia.Table the rows and columns that the last stage got

local ORDER = "a pipeline is a list of extractors, then selectors and transformers, then one "
  .. "learner; filters and a segmenter come first of all"

---@param spec foschia.Spec
---@return boolean
local function takes_images(spec)
  return kinds[spec.kind].takes == "images"
end

---@param spec foschia.Spec
---@return boolean
local function gives_images(spec)
  return kinds[spec.kind].gives == "images" or kinds[spec.kind].gives == "masks"
end

---Extractors stand side by side: each takes the images, and adds its columns to the table.
---@param spec foschia.Spec
---@param before foschia.Spec
---@return boolean
local function can_follow(spec, before)
  if gives_images(before) then
    return true -- what lacks an extractor is refused in better words
  elseif takes_images(spec) then
    return takes_images(before) and not gives_images(spec)
  end
  return kinds[before.kind].gives == "table" or kinds[spec.kind].gives == "scores"
end

---@param verb string
---@param list any[]
---@param count integer
---@return foschia.Spec[]
local function checked_stages(verb, list, count)
  local stages = {}
  for position = 1, count do
    local stage, before = list[position], stages[position - 1]
    if type(stage) == "function" then
      check.refuse(nil, "%s: stage %d is a function; a constructor must be called, as in "
        .. "fos.extractor.radiomics()", verb, position)
    elseif type(stage) ~= "table" or not kinds[stage.kind]
      or before and not can_follow(stage, before) then
      check.refuse(nil, "%s: stage %d is out of place; %s", verb, position, ORDER)
    elseif before and gives_images(before) and not takes_images(stage) then
      check.refuse(nil, "%s: no extractor follows %s.%s; %s", verb, before.kind, before.plugin,
        ORDER)
    end
    -- A recipe may have edited the stage since its constructor checked it.
    stages[position] =
      plain.merged(stage, plugins.configure(stage.kind, stage.plugin, stage.params))
  end
  return stages
end

---@param made foschia.Pipeline
local function check_teaching(made)
  local learner = made.stages[#made.stages]
  made.augment = made.augment and made.augment[1] and made.augment
  if made.augment and kinds[learner.kind].needs(learner).all_threads then
    check.refuse("augment", "fos.pipeline: augment copies features, and learner.%s looks at "
      .. "pictures. Use its own parameters for that", learner.plugin)
  elseif not made.uncertainty then
    return
  end
  local takers = augmentation.takers(learner)
  if not made.uncertainty[1] then
    check.refuse("uncertainty", "fos.pipeline: uncertainty needs a perturbation to measure under")
  elseif not takers[1] then
    check.refuse("uncertainty", "fos.pipeline: uncertainty has no effect, since learner.%s has no "
      .. "set that takes widths, such as fos.set.blurred or fos.set.nonsingleton", learner.plugin)
  elseif lists.find(takers, next) then
    check.refuse("uncertainty", "fos.pipeline: uncertainty measures the widths that the set has "
      .. "been given; remove either")
  end
end

---@param made foschia.Pipeline
local function check_retest(made)
  local stage = pipeline.needing(made, "retests")
  made.retest = made.retest and made.retest[1] and made.retest
  if stage and not made.retest then
    check.refuse(nil, "fos.pipeline: %s.%s needs the training cases measured again. Say how in "
      .. "the pipeline, as in retest = { fos.perturbation.roughen() }. A table without images "
      .. 'needs a second table, as in retest = { fos.dataset "second.csv" }', stage.kind,
      stage.plugin)
  elseif made.retest and not stage then
    check.refuse("retest", "fos.pipeline: retest has no effect without a selector that compares "
      .. "measurements")
  end
end

---The stages alone, as a saved model has them.
---@param list any[]
---@param count integer
---@return foschia.Pipeline
function pipeline.to_scores(list, count)
  local stages = checked_stages("fos.pipeline", list, count)
  local learners = lists.filter(stages, function(spec)
    return kinds[spec.kind].gives == "scores"
  end)
  if #learners ~= 1 then
    check.refuse(nil, "fos.pipeline: there are %d learners; %s", #learners, ORDER)
  end
  return { kind = "pipeline", stages = stages }
end

---A pipeline that ends in scores.
---@param given foschia.Spec[] with its options by name
---@return foschia.Pipeline
function pipeline.new(given)
  local count, named = 0, {}
  for key, value in pairs(type(given) == "table" and given or {}) do
    if type(key) == "string" then
      named[key] = value
    else
      count = count + 1
    end
  end
  local made = check.options("fos.pipeline", named,
    { seed = check.integer(0, math.maxinteger), images_only = check.boolean,
      augment = perturbations.validator, uncertainty = perturbations.validator,
      retest = perturbations.validator })
  made = plain.merged(made, pipeline.to_scores(given, count))
  check_teaching(made)
  check_retest(made)
  return made
end

---A pipeline that takes images all the way, and so ends in masks or in a table.
---@param verb string
---@param list foschia.Spec[]
---@return foschia.Pipeline
function pipeline.on_images(verb, list)
  local stages = checked_stages(verb, list, #list)
  if #lists.filter(stages, takes_images) < #stages then
    check.refuse(nil, "%s takes only filters, a segmenter and extractors", verb)
  end
  return { kind = "pipeline", stages = stages }
end

---@param whole foschia.Pipeline
---@param stages foschia.Spec[]
---@return foschia.Pipeline copy
function pipeline.with(whole, stages)
  return plain.merged(whole, { stages = stages })
end

---@param whole foschia.Pipeline
---@return foschia.Spec
function pipeline.last(whole)
  return whole.stages[#whole.stages]
end

---@param spec foschia.Spec
---@param kind string
---@return foschia.Spec? plugin the first of that kind among its parameters
function pipeline.nested(spec, kind)
  local values = lists.pick(spec.params, lists.sorted_keys(spec.params))
  return lists.find(values, check.made_by(kind).accepts)
end

---What a pipeline wants of the images.
---@param whole foschia.Pipeline
---@return foschia.FeatureSet
function pipeline.feature_set(whole)
  return { stages = lists.filter(whole.stages, takes_images), images_only = whole.images_only }
end

---@param whole foschia.Pipeline
---@param stages foschia.Spec[]
---@return foschia.Pipeline copy that has those in place of its stages that take images
function pipeline.with_image_stages(whole, stages)
  return pipeline.with(whole, lists.join(stages,
    lists.filter(whole.stages, function(spec) return not takes_images(spec) end)))
end

---@param whole foschia.Pipeline
---@param stages foschia.Spec[] a segmenter, after any filters that serve it
---@return foschia.Pipeline? copy that starts with them; nil unless it would read true masks
function pipeline.outlined_by(whole, stages)
  local sorted = request.sort(pipeline.feature_set(whole).stages)
  return not sorted.segmenter and lists.find(sorted.extractors, native.needs_region)
    and pipeline.with(whole, lists.join(stages, whole.stages)) or nil
end

---@param whole foschia.Pipeline
---@param need string a field of foschia.Needs
---@return foschia.Spec? stage the first that has it
---@return any value
function pipeline.needing(whole, need)
  for _, spec in ipairs(whole.stages) do
    local value = kinds[spec.kind].needs and kinds[spec.kind].needs(spec)[need]
    if value then
      return spec, value
    end
  end
  return nil
end

---@param whole foschia.Pipeline
---@return integer? position of the last stage that has yet to learn from images
local function last_to_learn_from_images(whole)
  for position = #whole.stages, 1, -1 do
    local spec = whole.stages[position]
    if takes_images(spec) and kinds[spec.kind].learns(spec) then
      return position
    end
  end
  return nil
end

---Then its table differs from fold to fold. Otherwise it is extracted once.
---@param whole foschia.Pipeline
---@return boolean
function pipeline.learns_from_images(whole)
  return last_to_learn_from_images(whole) ~= nil
end

---What can be measured before any fit, to check the data. The true masks stand in for learnt ones.
---@param whole foschia.Pipeline
---@return foschia.FeatureSet
function pipeline.unlearnt_set(whole)
  local last = last_to_learn_from_images(whole) or 0
  local stages = { table.unpack(whole.stages, last + 1) }
  if last > 0 and kinds[whole.stages[last].kind].gives == "masks" then
    table.insert(stages, 1, plain.merged(whole.stages[last], { gives_true_masks = true }))
  end
  return pipeline.feature_set(pipeline.with(whole, stages))
end

---Tries what needs no rows, so that a misspelt feature is refused before any work.
---@param whole foschia.Pipeline
---@param columns foschia.Table
---@param name string? the model's. With it, a large learner also fetches its weights and is built.
---@return string[] the features that some fit may need
function pipeline.rehearse(whole, columns, name)
  local needed
  for _, spec in ipairs(whole.stages) do
    local kind = kinds[spec.kind]
    if kind.needs and kind.needs(spec).columns then
      needed = needed or columns:names()
    end
    if kind.rehearse then
      local passed = kind.rehearse(spec, columns, name)
      if not passed then
        break
      end
      columns = passed
    end
  end
  return needed or columns:names()
end

---@param features foschia.Table
---@param names string[]
---@return string[]
function pipeline.categorical(features, names)
  local column = lists.positions(features:names())
  return lists.filter(names, function(name) return features:categories(column[name]) end)
end

---A stage's seed depends only on its place among those of its kind. So pipelines that differ only
---in their learner select the same features.
---@param whole foschia.Pipeline
---@param seed integer
---@return integer[] of each stage
local function seeds_of(whole, seed)
  local counts = {}
  seed = whole.seed and native.derive_seed(seed, "model", whole.seed) or seed
  return lists.map(whole.stages, function(spec)
    counts[spec.kind] = (counts[spec.kind] or 0) + 1
    return native.derive_seed(seed, spec.kind, counts[spec.kind])
  end)
end

---Fits the stages that learn from images. They get a data set of the training rows alone.
---@param whole foschia.Pipeline
---@param cases foschia.Cases
---@param rows integer[]
---@param seed integer
---@param workplace foschia.Workplace
---@return foschia.Pipeline copy in which those stages hold what they learnt
function pipeline.fit_to_images(whole, cases, rows, seed, workplace)
  local training, stages, seeds = case_rows.subset(cases, rows), {}, seeds_of(whole, seed)
  for position, spec in ipairs(whole.stages) do
    local kind = kinds[spec.kind]
    if takes_images(spec) and kind.learns(spec) then
      spec = kind.fit(spec, { cases = training, earlier = stages, workplace = workplace },
        seeds[position]).spec
    end
    stages[position] = spec
  end
  return pipeline.with(whole, stages)
end

---@param stages foschia.Stage[]
---@param features string[] those that the last of them sees
---@return foschia.Fitted fitted as yet without `categorical`
function pipeline.assemble(stages, features)
  local first = lists.find(stages, function(stage) return stage.inputs end)
  local last = stages[#stages]
  return { stages = stages, last = last, model = last.models and last.models[last.chosen],
    features = features, categorical = {},
    inputs = first and first.inputs or features, is_transformed = first ~= nil }
end

---@param copies table<string, foschia.Copy>?
local function free(copies)
  for _, copy in pairs(copies or {}) do
    local _ <close> = copy.features
  end
end

---@param spec foschia.Spec
---@param earlier foschia.Stage[] those before it, fitted
---@param on foschia.Training as those leave it, but for its copies
---@param listed foschia.Perturbation[]
---@return table<string, foschia.Copy> copies under those, as that stage sees them
local function copies_for(spec, earlier, on, listed)
  local so_far = pipeline.assemble(lists.join(earlier, { { spec = spec } }), on.features:names())
  local copies = {}
  for _, one in ipairs(listed) do
    local given = on.copies[one.name]
    copies[one.name] = copies[one.name] or given and { positions = given.positions, features =
      pipeline.transform(so_far, given.features, origins.take(on.origins, given.positions)) }
  end
  return copies
end

---@param whole foschia.Pipeline
---@param earlier foschia.Stage[] all but the learner, fitted
---@param on foschia.Training
---@param seed integer
---@return foschia.Stage learner
local function teach(whole, earlier, on, seed)
  local spec = pipeline.last(whole)
  local copies = copies_for(spec, earlier, on, lists.join(whole.augment, whole.uncertainty))
  local taught, rows <close> = augmentation.lesson(whole, on.features, copies)
  free(copies)
  free(on.copies)
  local stage = kinds[spec.kind].fit(taught, plain.merged(on, { features = rows }), seed)
  return plain.merged(stage, { spec = spec }) -- a model holds the spreads that it needs
end

---@param whole foschia.Pipeline
---@param earlier foschia.Stage[] fitted; the next stage needs retests
---@param on foschia.Training
---@param seed integer
---@return foschia.Stage, foschia.Table
local function fit_to_retests(whole, earlier, on, seed)
  local spec = whole.stages[#earlier + 1]
  local copies = copies_for(spec, earlier, on, whole.retest)
  local retests = augmentation.copies_of(copies, whole.retest)
  if not retests[1] then
    error("nothing can be retested: no cohort in `retest` has any training case", 0)
  end
  local stage, chosen = kinds[spec.kind].fit(spec, plain.merged(on, { retests = retests }), seed)
  free(copies)
  return stage, chosen
end

---Fits the stages that take a table. Those that take images have made it.
---@param whole foschia.Pipeline
---@param training foschia.Training
---@param seed integer
---@return foschia.NewlyFitted
function pipeline.fit(whole, training, seed)
  local on, seeds, stages = plain.without(training), seeds_of(whole, seed), {}
  for position, spec in ipairs(whole.stages) do
    if takes_images(spec) then
      stages[position] = { spec = spec }
    elseif on.copies and position == #whole.stages then
      stages[position] = teach(whole, stages, on, seeds[position])
    elseif whole.retest and kinds[spec.kind].needs(spec).retests then
      stages[position], on.features = fit_to_retests(whole, stages, on, seeds[position])
    else
      stages[position], on.features = kinds[spec.kind].fit(spec, on, seeds[position])
    end
  end
  local fitted = pipeline.assemble(stages, on.features:names()) --[[@as foschia.NewlyFitted]]
  fitted.categorical = pipeline.categorical(training.features, fitted.inputs)
  fitted.training = on.features
  return fitted
end

---Some rows as the last stage sees them.
---@param fitted foschia.Fitted
---@param features foschia.Table
---@param of foschia.Origins of all its rows
---@param rows integer[]? by default, all
---@return foschia.Table
function pipeline.transform(fitted, features, of, rows)
  if rows and fitted.is_transformed then
    of = origins.take(of, rows)
  end
  for _, stage in ipairs(fitted.stages) do
    if stage.inputs then
      features, rows = kinds[stage.spec.kind].apply(stage, features:take(rows, stage.inputs), of)
    end
  end
  return features:take(rows, fitted.features)
end

return pipeline

-- One small adapter for each kind of plugin that can be a stage of a pipeline. Nothing else in the
-- library asks a stage for its kind.
local check = require "foschia.base.check"
local native = require "foschia.native"
local origins = require "foschia.pipeline.origins"
local plain = require "foschia.base.plain"
local query = require "foschia.base.query"
local resources = require "foschia.pipeline.resources"
local segmenters = require "foschia.pipeline.segmenters"
local weights = require "foschia.cache.pretrained"

---A stage with what it learnt. One that takes images keeps that in `spec.state`, so that it stays
---plain data for the extraction and its cache.
---@class foschia.Stage
---@field spec foschia.Spec
---@field state table?
---@field inputs string[]? the columns from which it computes; nil if it only chooses among them
---@field sites string[]? those that it was fitted on
---@field models foschia.Model[]? a learner's
---@field chosen integer? the position of the model to keep
---@field is_front boolean?
---@field failure string? why the fit stopped early; the model is then its best so far

---@class foschia.Spec
---@field state table? what a stage that takes images has learnt
---@field arrays foschia.Arrays? the part of that which is too large for plain data
---@field loan foschia.Loan?
---@field gives_true_masks boolean? marks the stand-in for a segmenter that has yet to learn

---All that a stage may learn from. It holds no test row.
---@class foschia.Training
---@field features foschia.Table? for a stage that takes a table
---@field origins foschia.Origins?
---@field copies table<string, foschia.Copy>? of those rows, under the perturbations that teach
---@field retests foschia.Copy[]? those in `retest`, as a stage that needs them sees them
---@field cases foschia.Cases? for one that takes images
---@field earlier foschia.Spec[]? the stages that those images pass through first
---@field workplace foschia.Workplace?

---@class foschia.Loading
---@field truth foschia.Truth
---@field path string of the model
---@field pretrained string? the weights that its learner started from

---@class foschia.Kind
---@field takes "images"|"table"
---@field gives "images"|"masks"|"table"|"scores"
---@field learns fun(spec: foschia.Spec): boolean whether it has yet to see training rows
---Also gives the training rows as the next stage sees them.
---@field fit? fun(spec: foschia.Spec, on: foschia.Training, seed: integer): foschia.Stage, any
---Gets a copy of the stage's `inputs`, which it may change. The stages that take images have no
---such function: C takes each case through all of them on one thread.
---@field apply? fun(stage: foschia.Stage, table: foschia.Table, of: foschia.Origins): foschia.Table
---Refuses now what would stop every fit. `columns` has no rows. It returns the columns that the
---stage may pass on, or nil if only a fit can tell.
---@field rehearse? fun(spec: foschia.Spec, columns: foschia.Table, name: string?): foschia.Table?
---@field save fun(stage: foschia.Stage, truth: foschia.Truth): table
---@field load fun(spec: foschia.Spec, saved: table, loading: foschia.Loading): foschia.Stage
---Of one that takes images: the files that go beside the model at that path.
---@field files? fun(spec: foschia.Spec, path: string): table<string, string>
---@field needs? fun(spec: foschia.Spec): foschia.Needs

---@class foschia.Needs
---@field sites boolean? of each row
---@field columns boolean? every one that it is given, also to predict
---@field retests boolean? the training rows again, under the pipeline's `retest`
---@field all_threads boolean? one fit is worth them, so fits run one at a time
---@field pretrained string? the weights that it starts from

---@type table<string, foschia.Kind>
local kinds = {}

---@param gives "images"|"masks"|"table"
---@return foschia.Kind
local function on_images(gives)
  return {
    takes = "images",
    gives = gives,
    learns = function() return false end,
    save = function() return {} end,
    load = function(spec) return { spec = spec } end,
  }
end

kinds.filter = on_images "images"
kinds.extractor = on_images "table"
kinds.extractor.needs = function(spec) return { pretrained = weights.source(spec) } end

kinds.segmenter = plain.merged(on_images "masks", {
  learns = function(spec) return not spec.state and native.segmenter_learns(spec) end,
  fit = function(spec, on, seed) return { spec = segmenters.fit(spec, on, seed) } end,
  save = function(stage) return segmenters.save(stage.spec) end,
  load = function(spec, saved, loading)
    segmenters.load(spec, saved, loading.path)
    return { spec = spec }
  end,
  files = segmenters.files,
  needs = function(spec)
    return { pretrained = not spec.state and select(2, native.segmenter_learns(spec)) or nil }
  end,
})

---@param spec foschia.Spec
---@return boolean
local function selector_learns(spec)
  return (native.selector_traits(spec))
end

kinds.selector = {
  takes = "table",
  gives = "table",
  learns = selector_learns,
  fit = function(spec, on, seed)
    local chosen = on.features:take(nil, native.select(spec, on.features, seed,
      query.column(on.retests or {}, "features"), query.column(on.retests or {}, "positions")))
    return { spec = spec, state = { features = chosen:names() } }, chosen
  end,
  rehearse = function(spec, columns)
    if selector_learns(spec) then
      return columns
    end
    return columns:take({}, native.select(spec, columns, 0))
  end,
  save = function(stage) return { state = stage.state } end,
  load = function(spec, saved) return { spec = spec, state = saved.state } end,
  needs = function(spec) return { retests = select(2, native.selector_traits(spec)) } end,
}

---@param stage foschia.Stage
---@param features foschia.Table
---@param of foschia.Origins
---@return foschia.Table
local function transform(stage, features, of)
  return native.transform(stage.spec, stage.state, features, origins.unpack(of))
end

kinds.transformer = {
  takes = "table",
  gives = "table",
  learns = function() return true end,
  fit = function(spec, on, seed)
    local stage = { spec = spec, inputs = on.features:names(), sites = origins.unpack(on.origins),
      state = native.fit_transformer(spec, seed, on.features, origins.unpack(on.origins)) }
    return stage, transform(stage, on.features:take(), on.origins)
  end,
  apply = transform,
  rehearse = function(spec, columns)
    local _, makes_columns = native.transformer_traits(spec)
    return not makes_columns and columns or nil
  end,
  save = function(stage)
    return { state = stage.state, features = stage.inputs, sites = stage.sites[1] and stage.sites }
  end,
  load = function(spec, saved)
    if type(saved.state) ~= "table" or not check.names.accepts(saved.features)
      or not check.names.accepts(saved.sites or {}) then
      check.fail('transformer.%s lacks its "state", "features" or "sites"', spec.plugin)
    end
    return { spec = spec, state = saved.state, inputs = saved.features, sites = saved.sites or {} }
  end,
  needs = function(spec) return { sites = native.transformer_traits(spec), columns = true } end,
}

---@param spec foschia.Spec
---@param workplace foschia.Workplace?
---@return foschia.Resources?
local function resources_to_fit(spec, workplace)
  local is_large, pretrained = native.learner_needs(spec)
  return is_large and resources.new(workplace or { label = spec.plugin }, pretrained) or nil
end

kinds.learner = {
  takes = "table",
  gives = "scores",
  learns = function() return true end,
  fit = function(spec, on, seed)
    local stage = { spec = spec }
    stage.models, stage.chosen, stage.is_front, stage.failure =
      native.fit(spec, on.features, seed, resources_to_fit(spec, on.workplace))
    return stage, on.features
  end,
  rehearse = function(spec, columns, name)
    if name and native.learner_needs(spec) then
      native.rehearse(spec, columns, resources_to_fit(spec, { label = name }))
    end
    return columns
  end,
  save = function(stage, truth)
    return { state = stage.models[stage.chosen]:save(truth.classes) }
  end,
  load = function(spec, saved, loading)
    local granted = native.learner_needs(spec) and resources.of_model(loading) or nil
    return { spec = spec, chosen = 1,
      models = { native.load_model(spec, saved.state or {}, loading.truth.classes, granted) } }
  end,
  needs = function(spec)
    local is_large, pretrained = native.learner_needs(spec)
    return { all_threads = is_large, pretrained = pretrained }
  end,
}

return kinds

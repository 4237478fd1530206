-- model.json: a whole fitted pipeline, as data. docs/models.md has the layout.
local check = require "foschia.base.check"
local conformal = require "foschia.statistics.conformal"
local files = require "foschia.base.files"
local hub = require "foschia.cache.hub"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local options = require "foschia.verbs.options"
local pipeline = require "foschia.pipeline.pipeline"
local plugins = require "foschia.plugins.plugins"
local profile = require "foschia.pipeline.profile"
local resources = require "foschia.pipeline.resources"
local roles = require "foschia.data.roles"
local seen = require "foschia.pipeline.seen"

local model_file = {}

local FORMAT, VERSION = "foschia-model", 3
local MAX_BYTES = 256 << 20

---@class foschia.Saved: foschia.Preprocessing
---@field path string
---@field hash string of the file
---@field classes string[]
---@field stages foschia.Pipeline
---@field extractors foschia.Spec[]
---@field learner foschia.Spec
---@field model foschia.Model
---@field synthetic boolean
---@field reading table? how the fit read its images
---@field roles foschia.Roles?
---@field positive string?
---@field coverage number? that the fit was asked for
---@field calibration foschia.Calibration?
---@field profile foschia.Profile?
---@field seen foschia.Seen?

---The state version of a stage's plugin and of each one nested in it.
---@param spec foschia.Spec
---@return table<string, integer>
local function state_versions(spec)
  local versions = {}
  for name, plugin in pairs(plugins.used_by(spec, {})) do
    versions[name] = plugin.state_version
  end
  return versions
end

---Where a model's large arrays are: beside it.
---@param path string of the model
---@return string
function model_file.arrays_path(path)
  return path:gsub("%.json$", "") .. ".safetensors"
end

---@param stages foschia.Pipeline
---@param fitted foschia.Fitted
---@param position integer of the model in the fit
---@param about foschia.SharedData
---@return string
function model_file.encode(stages, fitted, position, about)
  local saved = {}
  ---@param spec foschia.Spec
  ---@param stage table what it learnt
  local function add(spec, stage)
    stage.kind, stage.plugin = spec.kind, spec.plugin
    stage.params, stage.state_versions = plugins.without_code(spec).params, state_versions(spec)
    saved[#saved + 1] = stage
  end
  for _, extractor in ipairs(stages.extractors) do
    add(extractor, {})
  end
  for _, step in ipairs(fitted.steps) do
    add(step.spec, not step.state and { state = { features = step.features } }
      or { state = step.state, features = step.features, sites = step.sites[1] and step.sites })
  end
  local model = fitted.models[position]
  add(stages.learner, { state = model:save(about.classes) })
  local _, needs_pretrained = model:arrays()
  local pretrained = needs_pretrained and select(2, native.learner_needs(stages.learner))
  return native.json_encode({
    format = FORMAT,
    format_version = VERSION,
    foschia = native.version,
    classes = about.classes,
    features = fitted.features[1] and fitted.features,
    categorical = fitted.categorical[1] and fitted.categorical,
    synthetic = about.synthetic,
    reading = about.reading,
    positive = about.classes[about.positive],
    pretrained = pretrained and hub.lasting_name(pretrained) or nil,
    stages = saved,
  }, true) .. "\n"
end

---Adds fields to a model's text, which may be too large to decode again.
---@param text string
---@param fields table not empty
---@return string
function model_file.with(text, fields)
  return ("%s,%s\n"):format(text:sub(1, -#"\n}\n" - 1), native.json_encode(fields, true):sub(2))
end

---@param stage any
---@param folder string of the model
---@return foschia.Spec
local function load_stage(stage, folder)
  if type(stage) ~= "table" or type(stage.kind) ~= "string"
    or type(stage.state_versions) ~= "table" then
    check.fail "it lacks its \"kind\" or its \"state_versions\""
  end
  local spec, problem = native.resolve(stage.kind, { plugin = stage.plugin, params = stage.params })
  if not spec then
    error(problem, 0)
  end
  local installed = state_versions(spec)
  for _, name in ipairs(lists.sorted_keys(installed)) do
    if stage.state_versions[name] ~= installed[name] then
      check.fail("it was saved by version %s of %s, and this is version %d; use the release that "
        .. "saved it, or fit again", stage.state_versions[name], name, installed[name])
    end
  end
  return plugins.with_scripts(spec, folder)
end

---@param saved table
---@param path string
---@return foschia.Resources
local function resources_of(saved, path)
  local arrays = model_file.arrays_path(path)
  if not files.mode(arrays) then
    check.fail("its trained weights, %s, are not there. Keep the two files together. A study saves "
      .. "those of its folds only with keep_weights=true", arrays)
  end
  local pretrained = type(saved.pretrained) == "string"
    and (options.typed "weights" or saved.pretrained) or nil
  return resources.new { label = files.stem(path), pretrained = pretrained, arrays = arrays }
end

---@type table<string, foschia.Validator>
local FIELDS = {
  classes = check.required {
    domain = "a list of names",
    accepts = function(value) return check.names.accepts(value) and #value > 0 end,
  },
  features = check.names,
  categorical = check.names,
  reading = check.table,
  roles = roles.rule,
  profile = profile.rule,
  positive = check.text,
  coverage = conformal.coverage,
  calibration = {
    domain = "the thresholds that a fit wrote",
    accepts = function(value)
      return type(value) == "table" and conformal.is_whole(value.cases)
        and (value.patients == nil or conformal.is_whole(value.patients))
    end,
  },
  seen = { domain = "the hashes that a fit wrote", accepts = seen.is_whole },
}

---@param saved table
local function refuse_damage(saved)
  if saved.format ~= FORMAT then
    check.fail "this is not a Foschia model; `foschia fit` saves one as model.json"
  elseif not check.integer(1, VERSION).accepts(saved.format_version) then
    check.fail("the model has format version %s, and this release reads versions 1 to %d; upgrade "
      .. "Foschia", saved.format_version, VERSION)
  end
  for _, name in ipairs(lists.sorted_keys(FIELDS)) do
    local rule = FIELDS[name]
    if (saved[name] ~= nil or rule.required) and not rule.accepts(saved[name]) then
      check.fail('"%s" must be %s', name, rule.domain)
    end
  end
end

---@param stage table
---@param spec foschia.Spec
---@return foschia.Step
local function load_transformer(stage, spec)
  if type(stage.state) ~= "table" or not check.names.accepts(stage.features)
    or not check.names.accepts(stage.sites or {}) then
    check.fail('transformer.%s lacks its "state", "features" or "sites"', spec.plugin)
  end
  return { spec = spec, state = stage.state, features = stage.features, sites = stage.sites or {} }
end

---@param text string
---@param path string
---@param adapt boolean?
---@return foschia.Saved
local function decode(text, path, adapt)
  local saved, problem = native.json_decode(text)
  if not saved then
    error(problem .. ". This is not a whole model file", 0)
  end
  refuse_damage(saved)
  local transformers = {}
  local specs = lists.map(type(saved.stages) == "table" and saved.stages or {}, function(stage, at)
    local loaded, spec = pcall(load_stage, stage, files.folder_of(path))
    spec = loaded and pipeline.adapting(spec, adapt) or check.fail("stage %d: %s", at, spec)
    transformers[#transformers + 1] = spec.kind == "transformer" and load_transformer(stage, spec)
      or nil
    return spec
  end)
  if adapt and not lists.filter(specs, pipeline.can_adapt)[1] then
    check.fail "adapt= has no effect, since the model does not harmonise; remove it"
  end
  local stages = pipeline.new(specs)
  local granted = native.learner_needs(stages.learner) and resources_of(saved, path) or nil
  return {
    path = path,
    hash = native.hash(text),
    classes = saved.classes,
    inputs = transformers[1] and transformers[1].features or saved.features or {},
    categorical = saved.categorical or {},
    transformers = transformers,
    features = saved.features or {},
    stages = stages,
    extractors = stages.extractors,
    learner = stages.learner,
    model = native.load_model(stages.learner, saved.stages[#specs].state or {}, saved.classes,
      granted),
    synthetic = saved.synthetic == true,
    -- Version 1 read only planes, in formats without a spacing.
    reading = saved.reading or stages.extractors[1] and { dimensions = 2, has_spacing = false }
      or nil,
    roles = saved.roles,
    positive = saved.positive,
    coverage = saved.coverage,
    calibration = saved.calibration,
    profile = saved.profile,
    seen = saved.seen,
  }
end

---@param path string of the file, or of the run folder that holds it
---@param adapt boolean? overrides whether its transformers adapt to an unseen site
---@return foschia.Saved
function model_file.load(path, adapt)
  if files.mode(path) == "directory" then
    if not files.mode(path .. "/model.json") then
      check.fail("%s has no model.json, which only a finished fit saves. Name a model's file%s",
        path, files.mode(path .. "/models") and ", such as one in its folder models" or "")
    end
    path = path .. "/model.json"
  end
  local loaded, model = pcall(decode, files.read(path, MAX_BYTES), path, adapt)
  return loaded and model or check.fail("%s: %s", path, model)
end

---The features that can change a model's answer.
---@param model foschia.Model
---@param classes string[]
---@param features string[] those that its learner saw
---@return string[]
function model_file.relied_on(model, classes, features)
  if not native.plane_weights(model) then
    return features
  end
  return lists.map(model:save(classes).variables or {}, function(variable) return variable.name end)
end

---The features that a rule base's conditions name, if it needs no others.
---@param saved { transformers: foschia.Step[], model: foschia.Model, classes: string[] }
---@return string[]?
function model_file.features_in_rules(saved)
  if saved.transformers[1] or not native.plane_weights(saved.model) then
    return nil
  end
  return model_file.relied_on(saved.model, saved.classes, {})
end

---The coverage of a model's prediction sets: what is asked now, else what its fit was asked.
---@param saved foschia.Saved
---@param asked number?
---@return number?
function model_file.coverage(saved, asked)
  local coverage = asked or saved.coverage
  if coverage and not saved.calibration then
    check.fail("%s is not calibrated, so it has no prediction sets. Fit it again with coverage=%g",
      saved.path, coverage)
  end
  return coverage
end

return model_file

-- model.json: a whole fitted pipeline, as data. docs/reference/models.md has the layout.
local adaptation = require "foschia.pipeline.adaptation"
local check = require "foschia.base.check"
local conformal = require "foschia.statistics.conformal"
local files = require "foschia.base.files"
local formats = require "foschia.exchange.formats"
local hub = require "foschia.cache.hub"
local kinds = require "foschia.pipeline.kinds"
local lists = require "foschia.base.lists"
local migration = require "foschia.base.migration"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local pretrained = require "foschia.cache.pretrained"
local profile = require "foschia.pipeline.profile"
local query = require "foschia.base.query"
local resources = require "foschia.pipeline.resources"
local roles = require "foschia.data.roles"
local seen = require "foschia.pipeline.seen"
local segmenters = require "foschia.pipeline.segmenters"

local model_file = {}

local FORMAT, VERSION = "foschia-model", migration.MODEL_VERSION
local MAX_BYTES = 256 << 20

---A model's files, in memory.
---@class foschia.KeptModel
---@field kind "model"
---@field path string what messages call it; its large arrays, if it has any, are beside that
---@field text string
---@field seen foschia.Seen?
---@field holder any? keeps those arrays from being removed
---@field front foschia.FrontMember[]? with `keep_front`

---@class foschia.Saved: foschia.Fitted
---@field path string
---@field hash string of the file
---@field text string of the file, without a record of its training cases
---@field truth foschia.Truth of no rows
---@field pipeline foschia.Pipeline
---@field synthetic boolean
---@field reading table? how the fit read its images
---@field roles foschia.Roles?
---@field coverage number? that the fit was asked for
---@field calibration foschia.Calibration?
---@field profile foschia.Profile?
---@field seen foschia.Seen? unless that is in a file beside it

---@type foschia.Validator
model_file.validator = check.required {
  domain = "a model file, the run folder of a fit, or the model that a fit returned",
  accepts = function(value)
    return type(value) == "string" or check.made_by("model").accepts(value)
  end,
}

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

---What a model file holds, as data. A caller adds the fields that a fit cannot know.
---@param fitted foschia.Fitted
---@param position integer of the model in the fit
---@param about { truth: foschia.Truth, synthetic: boolean, reading: table? }
---@return table
function model_file.document(fitted, position, about)
  local last = plain.merged(fitted.last, { chosen = position })
  local document = outcomes.of(about.truth).save(about.truth)
  document.format, document.format_version, document.foschia = FORMAT, VERSION, native.version
  document.features = fitted.features[1] and fitted.features
  document.categorical = fitted.categorical[1] and fitted.categorical
  document.synthetic, document.reading = about.synthetic, about.reading
  document.stages = lists.map(fitted.stages, function(stage)
    local spec = stage.spec
    local saved = kinds[spec.kind].save(stage == fitted.last and last or stage, about.truth)
    saved.kind, saved.plugin = spec.kind, spec.plugin
    saved.params = plugins.without_code(pretrained.pinned(spec)).params
    saved.state_versions = state_versions(spec)
    return saved
  end)
  if last.models and select(2, last.models[position]:arrays()) then
    document.pretrained = hub.lasting_name(kinds[last.spec.kind].needs(last.spec).pretrained)
  end
  return document
end

---@param document table
---@return string
function model_file.encode(document)
  return native.json_encode(document, true) .. "\n"
end

---@param path string of a model
---@return string[] paths of the files that it may have beside it, but for its record
function model_file.beside(path)
  return lists.join({ resources.arrays_path(path) }, segmenters.paths(path))
end

---@param stage any
---@param folder string of the model
---@return foschia.Spec
local function spec_of(stage, folder)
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

---@type table<string, foschia.Validator>
local FIELDS = {
  outcome = check.one_of(outcomes.names),
  features = check.names,
  categorical = check.names,
  reading = check.table,
  roles = roles.validator,
  profile = profile.validator,
  pretrained = check.text,
  coverage = conformal.coverage,
}

---@param document table
---@param fields table<string, foschia.Validator>
local function refuse_damage(document, fields)
  for _, name in ipairs(lists.sorted_keys(fields)) do
    local field = fields[name]
    if (document[name] ~= nil or field.required) and not field.accepts(document[name]) then
      check.fail('"%s" must be %s', name, field.domain)
    end
  end
end

---@param outcome foschia.TableOutcome
---@return foschia.Validator
local function calibration_of(outcome)
  return {
    domain = "the thresholds that a fit wrote",
    accepts = function(value)
      return type(value) == "table" and outcome.sets ~= nil and outcome.sets.is_whole(value.cases)
        and (value.patients == nil or outcome.sets.is_whole(value.patients))
    end,
  }
end

---@param text string
---@return table document in today's layout
---@return foschia.Seen? seen if the file held it
local function read_document(text)
  local document, problem = native.json_decode(text)
  if not document then
    error(problem .. ". This is not a whole model file", 0)
  elseif document.format ~= FORMAT then
    check.fail "this is not a Foschia model; `foschia fit` saves one as model.json"
  elseif not check.integer(1, VERSION).accepts(document.format_version) then
    check.fail("the model has format version %s, and this release reads versions 1 to %d; upgrade "
      .. "Foschia", document.format_version, VERSION)
  end
  local held = migration.model(document)
  refuse_damage(document, FIELDS)
  refuse_damage(document, outcomes.of(document).fields)
  refuse_damage(document, { calibration = calibration_of(outcomes.of(document)) })
  refuse_damage({ seen = held },
    { seen = { domain = "the hashes that a fit wrote", accepts = seen.is_whole } })
  return document, held
end

---@class foschia.LoadOptions
---@field adapt boolean? overrides whether its stages adapt to an unseen site
---@field weights string? where its pretrained weights are now
---@field for_outlines boolean? only its segmenter is wanted, so it need have no learner

---@param text string
---@param path string
---@param options foschia.LoadOptions
---@return foschia.Saved
local function decode(text, path, options)
  local document, held = read_document(text)
  local listed = type(document.stages) == "table" and document.stages or {}
  local specs = lists.map(listed, function(stage, position)
    local is_known, spec = pcall(spec_of, stage, files.folder_of(path))
    return is_known and adaptation.set(spec, options.adapt)
      or check.fail("stage %d: %s", position, spec)
  end)
  if options.adapt and not lists.find(specs, adaptation.is_possible) then
    check.fail "adapt= has no effect, since the model does not harmonise; remove it"
  elseif options.weights and lists.find(specs, pretrained.source) then
    pretrained.relocate(specs, options.weights, document.pretrained ~= nil)
  elseif options.weights and not document.pretrained then
    check.fail "weights= has no effect, since the model needs no pretrained weights; remove it"
  end
  local only_outlines = outcomes.of(document).is_of_images
  if only_outlines and not options.for_outlines then
    check.fail("it only outlines lesions. Give it to `segment` as model=, or to `fit` as outlines=")
  end
  local whole = only_outlines and pipeline.on_images("a segmenter's model", specs)
    or pipeline.to_scores(specs, #specs)
  local loading = { truth = outcomes.of(document).load(document), path = path,
    pretrained = options.weights or document.pretrained }
  local saved = pipeline.assemble(lists.map(whole.stages, function(spec, position)
    return kinds[spec.kind].load(spec, listed[position], loading)
  end), document.features or {}) --[[@as foschia.Saved]]
  saved.path, saved.hash, saved.seen = path, native.hash(text), held
  saved.text = held and model_file.encode(document) or text
  saved.truth, saved.pipeline = loading.truth, whole
  saved.categorical, saved.synthetic = document.categorical or {}, document.synthetic == true
  saved.reading, saved.roles, saved.profile = document.reading, document.roles, document.profile
  saved.coverage, saved.calibration = document.coverage, document.calibration
  return saved
end

---@param text string of another tool's file
---@param format string
---@return string text of a model file
local function imported(text, format)
  local read = require "foschia.exchange.exchange".read(text, format) -- seldom needed
  local document, spec = outcomes.of(read.truth).save(read.truth), read.spec
  document.format, document.format_version, document.foschia = FORMAT, VERSION, native.version
  document.features, document.stages = read.features, { { kind = spec.kind, plugin = spec.plugin,
    params = spec.params, state = read.state, state_versions = state_versions(spec) } }
  return model_file.encode(document)
end

---@param path string of the file, or of the run folder that holds it
---@return string
local function locate(path)
  if files.mode(path) ~= "directory" then
    return path
  elseif not files.mode(path .. "/model.json") then
    check.fail("%s has no model.json, which only a finished fit saves. Name a model's file%s",
      path, files.mode(path .. "/models") and ", such as one in its folder models" or "")
  end
  return path .. "/model.json"
end

---@param model string|foschia.KeptModel
---@param options foschia.LoadOptions?
---@return foschia.Saved
function model_file.load(model, options)
  local source = model --[[@as foschia.KeptModel]]
  if type(model) == "string" then
    local path = locate(model)
    source = { kind = "model", path = path, text = files.read(path, MAX_BYTES) }
  end
  local format = formats.of(source.path)
  local is_whole, saved = pcall(function()
    return decode(format and imported(source.text, format) or source.text, source.path,
      options or {})
  end)
  if not is_whole then
    check.fail("%s: %s", source.path, saved)
  end
  saved.seen = saved.seen or source.seen
  return saved
end

---The features that a rule base's conditions name, or that another model says it needs.
---@param fitted foschia.Fitted
---@param truth foschia.Truth
---@return string[]? names nil if it may need them all
local function named_by_rules(fitted, truth)
  if not native.plane_weights(fitted.model) then
    return (fitted.model:features())
  end
  return query.column(fitted.model:save(truth.classes).variables or {}, "name")
end

---The features that can change a model's answer.
---@param fitted foschia.Fitted
---@param truth foschia.Truth
---@return string[]
function model_file.relied_on(fitted, truth)
  return named_by_rules(fitted, truth) or fitted.features
end

---The features in a model's rules or signature, if it needs no others.
---@param fitted foschia.Fitted
---@param truth foschia.Truth
---@return string[]?
function model_file.features_in_rules(fitted, truth)
  return not fitted.is_transformed and named_by_rules(fitted, truth) or nil
end

---The coverage of a model's prediction sets: what is asked now, else what its fit was asked.
---@param saved foschia.Saved
---@param asked number?
---@return number?
function model_file.coverage(saved, asked)
  local coverage = asked or saved.coverage
  outcomes.require_sets(saved.truth, coverage)
  if coverage and not saved.calibration then
    check.fail("%s is not calibrated, so it has no prediction sets or intervals. Fit it again with "
      .. "coverage=%g", saved.path, coverage)
  end
  return coverage
end

return model_file

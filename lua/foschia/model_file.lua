-- model.json: a whole fitted pipeline, as data. docs/models.md has the layout.
local arguments = require "foschia.arguments"
local check = require "foschia.check"
local files = require "foschia.files"
local hosts = require "foschia.hosts"
local hub = require "foschia.hub"
local lists = require "foschia.lists"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline"
local plugins = require "foschia.plugins"

local model_file = {}

local FORMAT, VERSION = "foschia-model", 1
local MAX_BYTES = 256 << 20

---@class foschia.Saved
---@field classes string[]
---@field features string[] what the learner needs
---@field categorical string[] those of them that are
---@field extractors foschia.Spec[]
---@field model foschia.Model
---@field synthetic boolean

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
---@param about { classes: string[], synthetic: boolean }
---@return string
function model_file.encode(stages, fitted, position, about)
  local saved = {}
  ---@param spec foschia.Spec
  ---@param state table?
  local function add(spec, state)
    saved[#saved + 1] = {
      kind = spec.kind,
      plugin = spec.plugin,
      params = plugins.without_code(spec).params,
      state_versions = state_versions(spec),
      state = state,
    }
  end
  for _, extractor in ipairs(stages.extractors) do
    add(extractor)
  end
  for index, selector in ipairs(stages.selectors) do
    add(selector, { features = fitted.selections[index] })
  end
  local model = fitted.models[position]
  add(stages.learner, model:save(about.classes))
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
    pretrained = pretrained and hub.lasting_name(pretrained) or nil,
    stages = saved,
  }, true) .. "\n"
end

---@param stage any
---@return foschia.Spec
local function load_stage(stage)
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
  return spec
end

---@param saved table
---@param path string
---@return foschia.Host
local function host_of(saved, path)
  local arrays = model_file.arrays_path(path)
  if not files.mode(arrays) then
    check.fail("its trained weights, %s, are not there. Keep the two files together. A study saves "
      .. "those of its folds only with keep_weights=true", arrays)
  end
  local pretrained = type(saved.pretrained) == "string"
    and (arguments.take "weights" or saved.pretrained) or nil
  return hosts.new { label = files.stem(path), pretrained = pretrained, arrays = arrays }
end

---@param saved table
---@param path string
---@return foschia.Saved
local function decode(saved, path)
  if saved.format ~= FORMAT then
    check.fail "this is not a Foschia model; `foschia fit` saves one as model.json"
  elseif saved.format_version ~= VERSION then
    check.fail("the model has format version %s, and this release reads version %d; upgrade "
      .. "Foschia", saved.format_version, VERSION)
  end
  if not check.names.accepts(saved.classes) or #saved.classes == 0 then
    check.fail '"classes" must be a list of names'
  elseif not check.names.accepts(saved.features or {}) then
    check.fail '"features" must be a list of names'
  end
  local specs = lists.map(type(saved.stages) == "table" and saved.stages or {}, function(stage, at)
    local loaded, spec = pcall(load_stage, stage)
    return loaded and spec or check.fail("stage %d: %s", at, spec)
  end)
  local stages = pipeline.new(specs)
  local host = native.learner_needs(stages.learner) and host_of(saved, path) or nil
  return {
    classes = saved.classes,
    features = saved.features or {},
    categorical = check.names.accepts(saved.categorical) and saved.categorical or {},
    extractors = stages.extractors,
    model = native.load_model(stages.learner, saved.stages[#specs].state or {}, saved.classes,
      host),
    synthetic = saved.synthetic == true,
  }
end

---@param path string of the file, or of the run folder that holds it
---@return foschia.Saved
function model_file.load(path)
  if files.mode(path) == "directory" then
    path = path .. "/model.json"
  end
  local saved, problem = native.json_decode(files.read(path, MAX_BYTES))
  if not saved then
    check.fail("%s: %s. This is not a whole model file", path, problem)
  end
  local loaded, model = pcall(decode, saved --[[@as table]], path)
  return loaded and model or check.fail("%s: %s", path, model)
end

return model_file

-- A model as Python holds it, and its scores with the least delay.
local columns = require "foschia.data.columns"
local dataset = require "foschia.data.dataset"
local files = require "foschia.base.files"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local pipeline = require "foschia.pipeline.pipeline"
local prediction = require "foschia.verbs.prediction"
local requests = require "foschia.python.requests"
local seen_file = require "foschia.pipeline.seen_file"

local models = { save = prediction.save }

---So many stay loaded, as when the members of an ensemble take turns.
local MOST_LOADED = 128

---@type table<string, foschia.Saved>, integer
local loaded, count = {}, 0

---@param saved foschia.Saved
---@return string[]? names of the only columns that it reads, if it reads them as they are
local function plain_inputs(saved)
  if saved.is_transformed or pipeline.feature_set(saved.pipeline).stages[1] then
    return nil
  end
  return model_file.features_in_rules(saved, saved.truth) or saved.inputs
end

---@param saved foschia.Saved
---@return table
local function about(saved)
  local truth = saved.truth
  if not saved.model then -- it only outlines
    return { outcome = truth.outcome, words = "", inputs = {} }
  end
  return { outcome = truth.outcome, classes = truth.classes, inputs = saved.inputs,
    plain_inputs = plain_inputs(saved), words = saved.model:describe(truth.classes),
    of_images = pipeline.feature_set(saved.pipeline).stages[1] ~= nil,
    learner = saved.last.spec, coverage = saved.coverage,
    fallback = truth.classes and lists.positions(truth.classes)[(saved.profile or {}).commonest] }
end

---@param model foschia.KeptModel
---@return table
function models.about(model)
  return about(model_file.load(model, { for_outlines = true }))
end

---All that makes a model, so that it depends on no file.
---@param model string|foschia.KeptModel
---@return table
function models.pack(model)
  local saved, beside = model_file.load(model, { for_outlines = true }), {}
  local has_files = type(model) == "string" or model.holder
  for position, path in ipairs(has_files and model_file.beside(saved.path) or {}) do
    beside[position] = files.mode(path) and { __bytes = files.read(path, math.maxinteger) } or false
  end
  local is_read, seen = pcall(seen_file.load, saved)
  return { text = { __bytes = saved.text }, about = about(saved), seen = is_read and seen or nil,
    beside = beside, path = type(model) == "string" and files.absolute(saved.path) or nil }
end

---@param beside (string|false)[] as `pack` gave them
---@param path string of a model
function models.unpack(beside, path)
  for position, own in ipairs(model_file.beside(path)) do
    if beside[position] then
      files.write(own, beside[position])
    end
  end
end

---@param key string
---@param model foschia.KeptModel
---@return foschia.Saved
local function recall(key, model)
  if model.holder then -- its weights may be large
    return model_file.load(model)
  elseif not loaded[key] then
    if count == MOST_LOADED then
      loaded, count = {}, 0
    end
    loaded[key], count = model_file.load(model), count + 1
  end
  return loaded[key]
end

---Scores every row, and does not ask whether the model would decline it.
---@param key string of the model's text
---@param model foschia.KeptModel
---@param frame table
---@param inputs string[]? its `plain_inputs`
---@return number[][] columns each class's scores, or else the number
function models.score(key, model, frame, inputs)
  local saved, data = recall(key, model), dataset.new(requests.revived(frame), { name = "X" })
  local features = inputs and columns.read(data):features_named(inputs, saved.categorical)
  local scores = features and saved.model:apply(features)
    or prediction.answer(saved, data, { answer = "always" }).scores
  local _ <close>, classes = features, saved.truth.classes
  local found = classes and lists.map(classes, function(_, class) return scores:column(class) end)
    or { (scores --[[@as foschia.Estimated]]):column "value" }
  local _ <close> = scores
  return found
end

return models

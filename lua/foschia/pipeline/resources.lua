-- What a large learner, such as a network, works with: its files, every thread, a store, and
-- progress. They serve one thread, while no other runs tasks.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local hub = require "foschia.cache.hub"
local native = require "foschia.native"
local progress = require "foschia.base.progress"
local settings = require "foschia.base.settings"

local resources = {}

---@class foschia.Workplace
---@field label string starts each line of progress
---@field store foschia.Store? which the fits of a study share
---@field checkpoint string? the file in which a fit keeps its progress
---@field arrays string? the file of a saved model's

---Where a model's large arrays are: beside it.
---@param path string of the model
---@return string
function resources.arrays_path(path)
  return path:gsub("%.json$", "") .. ".safetensors"
end

---@param workplace foschia.Workplace
---@param pretrained string? as hub.locate takes it
---@return foschia.Resources
function resources.new(workplace, pretrained)
  local advance
  local function report(stage, done, total, note)
    if done == 0 then
      advance = progress.start(("%s: %s"):format(workplace.label, stage), total)
    else
      advance(done, note, total)
    end
  end
  native.grant_threads(settings.threads)
  return native.new_resources(report, pretrained and hub.locate(pretrained), workplace.arrays,
    workplace.store, workplace.checkpoint)
end

---@param loading foschia.Loading
---@return foschia.Resources
function resources.of_model(loading)
  local arrays = resources.arrays_path(loading.path)
  if not files.mode(arrays) then
    check.fail("its trained weights, %s, are not there. Keep the two files together. A study saves "
      .. "those of its folds only with keep_weights=true", arrays)
  end
  return resources.new({ label = files.stem(loading.path), arrays = arrays }, loading.pretrained)
end

return resources

-- What a large learner, such as a network, is lent: its files, every thread, a store, and progress.
local cache = require "foschia.cache.cache"
local hub = require "foschia.cache.hub"
local native = require "foschia.native"
local progress = require "foschia.base.progress"
local settings = require "foschia.base.settings"

local resources = {}

---@class foschia.ResourceOptions
---@field label string starts each line of progress
---@field pretrained string? as hub.locate takes it
---@field arrays string? the file of a saved model's
---@field store foschia.Store?
---@field checkpoint string? the file in which a fit keeps its progress

---@return foschia.Store
function resources.store()
  return native.new_store(hub.cache_folder())
end

---For one thread, while no other runs tasks.
---@param given foschia.ResourceOptions
---@return foschia.Resources
function resources.new(given)
  local advance
  local function report(stage, done, total, note)
    if done == 0 then
      advance = progress.start(("%s: %s"):format(given.label, stage), total)
    else
      advance(done, note, total)
    end
  end
  native.grant_threads(settings.threads)
  return native.new_resources(report, given.pretrained and hub.locate(given.pretrained), given.arrays,
    given.store, given.checkpoint)
end

---@param learner foschia.Spec
---@param label string
---@param store foschia.Store?
---@param checkpoint string?
---@return foschia.Resources? granted nil unless the learner is large
function resources.of_learner(learner, label, store, checkpoint)
  local is_large, pretrained = native.learner_needs(learner)
  return is_large
    and resources.new { label = label, pretrained = pretrained, store = store, checkpoint = checkpoint }
    or nil
end

---The keys of the weights that each large learner starts from, by the name in its model file.
---@param value any plain data
---@param found table<string, string>?
---@return table<string, string> found
function resources.pretrained_in(value, found)
  found = found or {}
  if type(value) == "table" and rawget(value, "kind") == "learner" then
    local _, source = native.learner_needs(value)
    if source then
      local name = hub.lasting_name(source)
      found[name] = found[name] or cache.file(hub.locate(source))
    end
  elseif type(value) == "table" then
    for _, item in pairs(value) do
      resources.pretrained_in(item, found)
    end
  end
  return found
end

return resources

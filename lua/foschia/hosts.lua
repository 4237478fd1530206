-- What a large learner, such as a network, is lent: its files, every thread, a store, and progress.
local cache = require "foschia.cache"
local hub = require "foschia.hub"
local native = require "foschia.native"
local progress = require "foschia.progress"
local settings = require "foschia.settings"

local hosts = {}

---@class foschia.Loan
---@field label string starts each line of progress
---@field pretrained string? as hub.locate takes it
---@field arrays string? the file of a saved model's
---@field store foschia.Store?
---@field checkpoint string? the file in which a fit keeps its progress

---@return foschia.Store
function hosts.store()
  return native.new_store(hub.cache_folder())
end

---For one thread, while no other runs tasks.
---@param loan foschia.Loan
---@return foschia.Host
function hosts.new(loan)
  local advance
  local function report(stage, done, total, note)
    if done == 0 then
      advance = progress.start(("%s: %s"):format(loan.label, stage), total)
    else
      advance(done, note, total)
    end
  end
  native.grant_threads(settings.threads)
  return native.new_host(report, loan.pretrained and hub.locate(loan.pretrained), loan.arrays,
    loan.store, loan.checkpoint)
end

---@param learner foschia.Spec
---@param label string
---@param store foschia.Store?
---@param checkpoint string?
---@return foschia.Host? host nil unless the learner is large
function hosts.of_learner(learner, label, store, checkpoint)
  local is_large, pretrained = native.learner_needs(learner)
  return is_large
    and hosts.new { label = label, pretrained = pretrained, store = store, checkpoint = checkpoint }
    or nil
end

---The keys of the weights that each large learner starts from, by the name in its model file.
---@param value any plain data
---@param found table<string, string>?
---@return table<string, string> found
function hosts.pretrained_in(value, found)
  found = found or {}
  if type(value) == "table" and rawget(value, "kind") == "learner" then
    local _, source = native.learner_needs(value)
    if source then
      local name = hub.lasting_name(source)
      found[name] = found[name] or cache.file(hub.locate(source))
    end
  elseif type(value) == "table" then
    for _, item in pairs(value) do
      hosts.pretrained_in(item, found)
    end
  end
  return found
end

return hosts

-- The weights that an extractor names in a parameter with the role `pretrained`. A recipe and a
-- model file hold their name, and only the copy that the kernel opens holds a path.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local hub = require "foschia.cache.hub"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"

local pretrained = {}

local NAMES_NO_FILE = { [""] = true, random = true }

---A copy of a specification with other weights, at any depth.
---@param spec foschia.Spec
---@param change fun(source: string, hash: string): string, string the hash is "" until it is pinned
---@return foschia.Spec
local function with_weights(spec, change)
  return plugins.edited(spec, function(part)
    local source, source_name = plugins.value_of(part, "pretrained")
    if source_name and not NAMES_NO_FILE[source or ""] then
      local hash, hash_name = plugins.value_of(part, "pretrained_hash")
      assert(hash_name, "a plugin with the role pretrained needs the role pretrained_hash too")
      part.params[source_name], part.params[hash_name] = change(source, hash)
    end
  end)
end

---Fetches nothing.
---@param spec foschia.Spec
---@return string? source of weights that it or a plugin within it names, as hub.locate takes it
function pretrained.source(spec)
  local found
  with_weights(spec, function(source, hash)
    found = found and found < source and found or source -- in whatever order they are met
    return source, hash
  end)
  return found
end

---@param source string
---@param expected string
---@param found string
local function refuse(source, expected, found)
  check.fail("the features need pretrained weights with the hash %s, and %s has %s. Name the "
    .. "right file with weights=FILE", expected, source, found)
end

---For the kernel. Fetches the weights if need be, and refuses others than a model's own.
---@param spec foschia.Spec
---@return foschia.Spec copy that names files
function pretrained.located(spec)
  return with_weights(spec, function(source, hash)
    local path = hub.locate(source)
    local found = hash ~= "" and native.check_safetensors(path)
    if found and found ~= hash then
      refuse(path, hash, found)
    end
    return files.absolute(path), hash
  end)
end

---By each file's identity, since a fit makes a model file of every solution on its front.
---@type table<string, string>
local hashes = {}

---For a model file.
---@param spec foschia.Spec
---@return foschia.Spec copy that gives the lasting name and the hash of its weights
function pretrained.pinned(spec)
  return with_weights(spec, function(source)
    local path = hub.locate(source)
    local identity = files.identity { path }
    hashes[identity] = hashes[identity] or native.check_safetensors(path)
    return hub.lasting_name(source), hashes[identity]
  end)
end

---Has a model's stages take their weights from another place. Of several weights, only those with
---that file's hash have moved.
---@param specs foschia.Spec[] is changed
---@param source string
---@param may_be_anothers boolean the learner has pretrained weights too, and checks them itself
function pretrained.relocate(specs, source, may_be_anothers)
  local found, expected, is_used = native.check_safetensors(hub.locate(source)), nil, false
  for position, spec in ipairs(specs) do
    specs[position] = with_weights(spec, function(own, hash)
      expected, is_used = expected or hash, is_used or hash == found
      return hash == found and source or own, hash
    end)
  end
  if expected and not (is_used or may_be_anothers) then
    refuse(source, expected, found)
  end
end

return pretrained

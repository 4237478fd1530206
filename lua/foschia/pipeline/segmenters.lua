-- What a segmenter learns: its state, which its specification holds as plain data, and perhaps a
-- file of arrays, which a saved model keeps beside it.
local cache = require "foschia.cache.cache"
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local hub = require "foschia.cache.hub"
local masks = require "foschia.data.masks"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local progress = require "foschia.base.progress"
local resources = require "foschia.pipeline.resources"
local scratch = require "foschia.base.scratch"
local seen_file = require "foschia.pipeline.seen_file"

local segmenters = {}

---Only `hash` is data, so no key, record or model depends on where the file is.
---@class foschia.Arrays
---@field hash string of the file
---@field path string

---Of a segmenter that learnt on other data than the model's. Likewise `seen` is no part of it.
---@class foschia.Loan
---@field model string the hash of the model that it came from
---@field sequences string[]? their names, if it had several
---@field seen foschia.Seen? those cases, unless their record is lost

---@param terms table
---@param record foschia.Seen?
---@return foschia.Loan
function segmenters.loan(terms, record)
  return setmetatable(terms, { __index = { seen = record } })
end

---@param path string
---@param holder any? keeps the file from being removed
---@return foschia.Arrays? arrays nil if there is no such file
local function arrays_at(path, holder)
  local hash = native.file_key(path)
  return hash and setmetatable({ hash = hash }, { __index = { path = path, holder = holder } })
end

---What the files of a model's segmenter are named after, as a model's are after its own path.
---@param path string of the model
---@return string
local function stem(path)
  return path:gsub("%.json$", "") .. ".segmenter.json"
end

---The journal has the result if this fit was finished before, and its progress if it was cut short.
---@param spec foschia.Spec
---@param on foschia.Training
---@param seed integer
---@return foschia.Spec copy with what it learnt
function segmenters.fit(spec, on, seed)
  local place, _, pretrained = on.workplace, native.segmenter_learns(spec)
  ---@cast place -nil
  local lesson = masks.lesson(on.cases, spec, on.earlier,
    { seed = seed, weights = pretrained and cache.file(hub.locate(pretrained)) })
  local key = lesson.key()
  local journal = key and place.journal
  ---@cast key -nil
  local checkpoint = journal and journal:checkpoint(key)
  local holder = not checkpoint and scratch.folder "segmenter"
  local task = { arrays = (holder and holder.path .. "/arrays" or checkpoint) .. ".safetensors" }
  local kept = journal and journal:recall(key, task, true)
  local state = kept and plain.decode(kept)
  if not state then
    if checkpoint and files.mode(checkpoint) then
      progress.say("A fit of segmenter.%s carries on from its last epoch.", spec.plugin)
    end
    local store <close> = native.new_store(hub.cache_folder())
    state = lesson.learn(resources.new(plain.merged(place,
      { store = store, checkpoint = checkpoint, arrays = task.arrays }), pretrained))
    if journal and key == lesson.key() then -- no file was edited meanwhile
      journal:keep(key, task, plain.encode(state))
    end
  end
  return plain.merged(spec, { state = state, arrays = arrays_at(task.arrays, holder) })
end

---@param spec foschia.Spec
---@return table fields of its stage in a model file
function segmenters.save(spec)
  return { state = spec.state, arrays = spec.arrays and spec.arrays.hash, loan = spec.loan }
end

---@param path string of a model
---@return string[] paths of the files that its segmenter may have
function segmenters.paths(path)
  return { resources.arrays_path(stem(path)), seen_file.path(stem(path)) }
end

---@param spec foschia.Spec
---@param path string of a model
---@return table<string, string> contents of the files that go beside it, by path
function segmenters.files(spec, path)
  local arrays, record = table.unpack(segmenters.paths(path))
  local loan = spec.loan
  return { [arrays] = spec.arrays and files.read(spec.arrays.path, math.maxinteger),
    [record] = loan and loan.seen and seen_file.encode(loan.model, loan.seen) }
end

---@param spec foschia.Spec gains what it had learnt
---@param saved table
---@param path string of the model
function segmenters.load(spec, saved, path)
  if native.segmenter_learns(spec) and type(saved.state) ~= "table" then
    check.fail('segmenter.%s lacks its "state"', spec.plugin)
  end
  spec.state = saved.state
  if saved.loan ~= nil then
    if type(saved.loan) ~= "table" or type(saved.loan.model) ~= "string"
      or not check.names.accepts(saved.loan.sequences or {}) then
      check.fail('segmenter.%s has a damaged "loan"', spec.plugin)
    end
    spec.loan = segmenters.loan(saved.loan,
      (seen_file.load { path = stem(path), hash = native.hash(saved.loan.model) }))
  end
  if saved.arrays then
    local file = resources.arrays_path(stem(path))
    spec.arrays = arrays_at(file) or resources.refuse_absent("its segmenter's weights", file)
    if spec.arrays.hash ~= saved.arrays then
      check.fail("%s is damaged, or holds another model's weights; use the file that was saved "
        .. "with this one", file)
    end
  end
end

return segmenters

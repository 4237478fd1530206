-- What a large learner, such as a network, works with: its files, every thread, a store, and
-- progress. They serve one thread, while no other runs tasks.
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local hub = require "foschia.cache.hub"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local progress = require "foschia.base.progress"
local settings = require "foschia.base.settings"
local words = require "foschia.base.words"

local resources = {}

---Training is timed for so many seconds before its length is foretold.
local SECONDS_TIMED = 2

---@class foschia.Workplace
---@field label string starts each line of progress
---@field store foschia.Store? which the fits of a study share
---@field checkpoint string? the file in which a fit keeps its progress
---@field arrays string? the file of a saved model's, or for a segmenter to write
---@field forecast foschia.Forecast? for the first of several fits
---@field journal foschia.Journal? that keeps what a segmenter learns

---@class foschia.Forecast
---@field fits integer this one and those that follow it
---@field work number all of theirs, where this one's is 1

---@param sizes integer[] the training rows of each fit that is to run
---@return foschia.Forecast
function resources.forecast(sizes)
  local rows = 0
  for _, size in ipairs(sizes) do
    rows = rows + size
  end
  return { fits = #sizes, work = rows / sizes[1] }
end

---@param forecast foschia.Forecast?
---@return fun(done: integer, total: integer) hear of each step of training
local function foreteller(forecast)
  local first, started
  return function(done, total)
    first, started = first or done, started or native.now() -- a resumed fit starts part way
    local seconds = native.now() - started
    if forecast and seconds > SECONDS_TIMED and done > first then
      progress.say("Training will take up to about %s, for %s.%s",
        words.duration(seconds / (done - first) * (total * forecast.work - done)),
        lists.counted(forecast.fits, "fit"),
        forecast.fits > 1 and " With folds=none there is one fit, and no score." or "")
      forecast = nil
    end
  end
end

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
  local foretell, advance = foreteller(workplace.forecast), nil
  local function report(stage, done, total, note)
    if done == 0 then
      advance = progress.start(("%s: %s"):format(workplace.label, stage), total)
    else
      if stage:find "^training" then
        foretell(done, total)
      end
      assert(advance)(done, note, total)
    end
  end
  native.grant_threads(settings.threads)
  return native.new_resources(report, pretrained and hub.locate(pretrained), workplace.arrays,
    workplace.store, workplace.checkpoint)
end

---@param what string
---@param path string
function resources.refuse_absent(what, path)
  check.fail("%s, %s, are not there. Keep a model's files together. A study saves those of its "
    .. "folds only with keep_weights=true", what, path)
end

---@param loading foschia.Loading
---@return foschia.Resources
function resources.of_model(loading)
  local arrays = resources.arrays_path(loading.path)
  if not files.mode(arrays) then
    resources.refuse_absent("its trained weights", arrays)
  end
  return resources.new({ label = files.stem(loading.path), arrays = arrays }, loading.pretrained)
end

return resources

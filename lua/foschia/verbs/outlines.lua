-- What the option `outlines` names: a segmenter that is to learn, a saved model's, or that of a
-- public data set, which is trained once and kept.
local borrowing = require "foschia.pipeline.borrowing"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local files = require "foschia.base.files"
local hub = require "foschia.cache.hub"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local plain = require "foschia.base.plain"
local plugins = require "foschia.plugins.plugins"
local progress = require "foschia.base.progress"
local releases = require "foschia.data.releases"
local split = require "foschia.data.split"

local outlines = {}

local LEARN = "learn"

---@type foschia.Validator
outlines.validator = {
  domain = '"learn", "cheng2015", a segmenter, or a model that has one',
  accepts = function(value)
    return value ~= "" and model_file.validator.accepts(value)
      or check.made_by("segmenter").accepts(value)
  end,
}

---@alias foschia.FitVerb fun(given: foschia.FitOptions): foschia.StudyResult

---@return foschia.Spec
local function learning_segmenter()
  return plugins.configure("segmenter", "network")
end

---A run folder in the cache, so it is locked, resumed and recorded like any other. Its name follows
---from the data and the segmenter's settings, but not from the build: that would train too often.
---@param release string
---@param fit foschia.FitVerb
---@return string folder
local function model_of_release(release, fit)
  local segmenter, data = learning_segmenter(), releases.locate(release)
  local settings = { segmenter, plugins.find(segmenter.kind, segmenter.plugin).state_version }
  local folder = ("%s/segmenters/%s-%s"):format(hub.cache_folder(), data:match "[^/]*$",
    native.hash(plain.encode(settings)))
  if not files.mode(folder .. "/run.json") then
    progress.say("A segmenter is trained once on %s, and kept in %s.", release, folder)
    fit { data = dataset.new(release), split = split.none(), out = folder,
      model = pipeline.new { segmenter, plugins.configure("extractor", "context"),
        plugins.configure("learner", "majority") } }
  end
  return folder
end

---@param named any what the validator accepts
---@param fit foschia.FitVerb
---@return foschia.Spec[] stages the segmenter, after the filters that serve it
---@return foschia.Saved? lender
function outlines.segmenter(named, fit)
  if named == LEARN or check.made_by("segmenter").accepts(named) then
    return { named == LEARN and learning_segmenter() or named }
  elseif type(named) == "string" and not files.mode(named) then
    named = releases.has(named) and model_of_release(named, fit)
      or check.fail("%s: there is no such model. Name a model that was fitted with outlines=learn, "
        .. "or cheng2015", named)
  end
  return borrowing.take(named)
end

return outlines

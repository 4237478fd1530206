-- The verbs as a recipe and the commands call them: the command line overrides their options, a
-- study gets a folder unless it asks for none, and results are printed.
local arguments = require "foschia.cli.arguments"
local clustering = require "foschia.verbs.clustering"
local consultation = require "foschia.verbs.consultation"
local dataset = require "foschia.data.dataset"
local explanation = require "foschia.verbs.explanation"
local images = require "foschia.verbs.images"
local invocation = require "foschia.cli.invocation"
local maps = require "foschia.verbs.maps"
local overrides = require "foschia.cli.overrides"
local prediction = require "foschia.verbs.prediction"
local segmentation = require "foschia.verbs.segmentation"
local studies = require "foschia.verbs.studies"
local terminal = require "foschia.cli.terminal"

local recipe = {}

---Calls a verb, once every argument has been taken.
---@param verb function
---@param given any
---@param overridden string[] its options that the command line may give
---@param usual_out true? whether it has a folder unless it says otherwise
---@return any ...
local function call(verb, given, overridden, usual_out)
  given = overrides.options(given, overridden)
  arguments.refuse_unread()
  if type(given) == "table" then
    given.out = invocation.out(given.out, usual_out)
  end
  return verb(given, invocation.current())
end

---@param given foschia.ScoringOptions
---@param result foschia.StudyResult?
local function show(given, result)
  if result and given.quiet then
    for _, note in ipairs(result.notes) do
      terminal.say(note)
    end
  elseif result then
    terminal.print(result.summary)
    if result.folder then
      terminal.say("\nThe results are in " .. result.folder)
    end
  end
end

---@param source string|foschia.Spec|table a path, columns, a cohort or its name, or a list to fuse
---@param given table? `name`, the columns' roles, and how to read the images
---@return foschia.Dataset
function recipe.dataset(source, given)
  return overrides.dataset(dataset.new(source, given))
end

---@param given foschia.CompareOptions
---@return foschia.StudyResult
function recipe.compare(given)
  local result = call(studies.compare, overrides.study(given), { "published" }, true)
  show(given, result)
  return result
end

---@param given foschia.CompareOptions
---@return foschia.StudyResult grouped
---@return foschia.StudyResult? own
function recipe.compare_splits(given)
  local grouped, own, both =
    call(studies.compare_splits, overrides.study(given), { "published" }, true)
  show(given, grouped)
  show(given, own)
  if both and not given.quiet then
    terminal.print("\n", both)
  end
  return grouped, own
end

---@param given foschia.FitOptions
---@return foschia.StudyResult
function recipe.fit(given)
  local result = call(studies.fit, overrides.study(given), {}, true)
  show(given, result)
  return result
end

---@param given foschia.EvaluateOptions
---@return foschia.StudyResult
function recipe.evaluate(given)
  local result = call(studies.evaluate, given,
    { "adapt", "answer", "coverage", "positive", "reused_ids", "weights" }, true)
  show(given, result)
  return result
end

---@param given foschia.PredictOptions
---@return foschia.Prediction[]
function recipe.predict(given)
  return call(prediction.predict, given, overrides.OF_PREDICT)
end

---@param given foschia.ExplainOptions of a rule base
---@return foschia.Reasons[]
function recipe.explain(given)
  return call(explanation.reasons, given, { "adapt" })
end

---@param given foschia.ExtractOptions
---@return foschia.Table features
---@return string[] ids
function recipe.extract(given)
  return call(images.extract, given, {})
end

---@param given foschia.MapsOptions
---@return foschia.CaseMaps[] cases
---@return string? folder
function recipe.maps(given)
  return call(maps.make, given, {})
end

---@param given foschia.SegmentOptions
---@return foschia.Segmented[] rows
---@return string? folder
function recipe.segment(given)
  return call(segmentation.segment, overrides.split(given), {})
end

---@param given foschia.SegmentersOptions
---@return { estimates: table[], comparison: table[] }
function recipe.compare_segmenters(given)
  local found = call(segmentation.compare, given, {})
  if not given.quiet then
    terminal.print(found.summary)
    if found.folder then
      terminal.say("\nThe masks and overlays are in " .. found.folder)
    end
  end
  return found
end

---@param given foschia.ClusterOptions
---@return foschia.PointSet[] point_sets team after team
---@return string? folder
function recipe.cluster(given)
  return call(clustering.cluster, given, {})
end

---@param given foschia.ConsultOptions
---@return foschia.Reasons[]
function recipe.consult(given)
  if type(given) == "table" and given.data then
    arguments.refuse_unread()
  end
  return consultation.consult(given)
end

return recipe

-- The verbs as a recipe and the commands call them: the command line overrides their options, a
-- study gets a folder unless it asks for none, and results are printed.
local arguments = require "foschia.cli.arguments"
local check = require "foschia.base.check"
local clustering = require "foschia.verbs.clustering"
local consultation = require "foschia.verbs.consultation"
local dataset = require "foschia.data.dataset"
local explanation = require "foschia.verbs.explanation"
local images = require "foschia.verbs.images"
local invocation = require "foschia.cli.invocation"
local maps = require "foschia.verbs.maps"
local overrides = require "foschia.cli.overrides"
local plain = require "foschia.base.plain"
local prediction = require "foschia.verbs.prediction"
local results = require "foschia.cli.results"
local segmentation = require "foschia.verbs.segmentation"
local studies = require "foschia.verbs.studies"

local recipe = {}

local LINES = check.integer(20, 1000)
local LINES_OF_AN_ADDITION = 12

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

---The same for a verb whose findings are shown.
---@param verb function
---@param given any
---@param overridden string[]
---@param usual_out true?
---@return any ...
local function await(verb, given, overridden, usual_out)
  return call(function(options, current)
    current.on_results = results.show
    if type(options) == "table" then
      check.options("a study", { lines = options.lines }, { lines = LINES })
      options.lines = nil
    end
    return results.await(verb, options, current)
  end, given, overridden, usual_out)
end

---@param given foschia.ScoringOptions
---@param result foschia.StudyResult
local function show(given, result)
  if given.quiet then
    results.say_warnings(result.notes)
  else
    results.show { brief = result.brief, summary = result.summary, folder = result.folder,
      lines = given.lines }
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
  local result = await(studies.compare, overrides.study(given), { "published" }, true)
  show(given, result)
  return result
end

---@param given foschia.CompareOptions
---@return foschia.StudyResult grouped
---@return foschia.StudyResult? own
function recipe.compare_splits(given)
  local grouped, own, both, brief =
    await(studies.compare_splits, overrides.study(given), { "published" }, true)
  show(given, own and { notes = grouped.notes, folder = grouped.folder, brief = brief,
    summary = grouped.summary .. own.summary .. "\n" .. both } or grouped)
  return grouped, own
end

---@param given foschia.FitOptions
---@return foschia.StudyResult
function recipe.fit(given)
  local result = await(studies.fit, overrides.study(given), {}, true)
  show(given, result)
  return result
end

---@param given foschia.EvaluateOptions
---@return foschia.StudyResult
function recipe.evaluate(given)
  local result = await(studies.evaluate, given,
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
  local rows, folder = await(segmentation.segment, overrides.split(given), {})
  results.say_warnings()
  return rows, folder
end

---@param given foschia.SegmentersOptions
---@return { estimates: table[], comparison: table[] }
function recipe.compare_segmenters(given)
  local found = await(segmentation.compare, given, {})
  if given.quiet then
    results.say_warnings()
  else
    local brief = found.brief
    if given.into then -- the study has told of the data
      brief = plain.merged(plain.without(brief, "about"),
        { answer = { brief.answer[1]:match "^.-%.%f[%s%z]" }, notes = {} })
    end
    results.show { brief = brief, summary = found.summary, folder = found.folder,
      lines = given.into and LINES_OF_AN_ADDITION, is_addition = given.into ~= nil }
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

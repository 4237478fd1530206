-- A run's models as paragraphs of a methods section: once what they all share, and then of each
-- only how it differs from the nearest one before it.
local design = require "foschia.report.design"
local folder = require "foschia.report.folder"
local formats = require "foschia.exchange.formats"
local kinds = require "foschia.pipeline.kinds"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plain = require "foschia.base.plain"
local query = require "foschia.base.query"
local stages = require "foschia.report.stages"
local sweeps = require "foschia.report.sweeps"
local words = require "foschia.base.words"

local pipelines = {}

local MOST_MODELS, MOST_CANDIDATES, MOST_VALUES = 64, 12, 30 -- that are told

---@class foschia.ToldModel
---@field name string
---@field record table its entry of run.json
---@field specs foschia.Spec[]
---@field keys string[] of each stage; equal where two would be told alike
---@field wording foschia.Wording with its own facts

---A feature table skips the stages that need images.
---@param run foschia.RunFolder
---@param name string of a model
---@return foschia.Spec[]
function pipelines.stages_run(run, name)
  local has_images = not run:has "results.csv" or query.where(run.datasets, "has_images", true)[1]
  return lists.filter(run.record.models[name].stages or {}, function(spec)
    return has_images or kinds[spec.kind].takes ~= "images"
  end)
end

---@param wording foschia.Wording
---@param value any a parameter, or a stage
---@return string
local function key_of(wording, value)
  local key = native.json_encode { value }
  for _, name in ipairs(stages.is_spec(value) and lists.sorted_keys(value.params or {}) or {}) do
    key = key .. (stages.is_spec(value.params[name]) and key_of(wording, value.params[name]) or "")
  end
  -- Its words can hang on the model's facts too.
  return key .. (stages.is_spec(value) and value.params and wording:said(value).text or "")
end

---@param run foschia.RunFolder
---@param wording foschia.Wording
---@param name string
---@return foschia.ToldModel
local function model_of(run, wording, name)
  local record, specs = run.record.models[name], pipelines.stages_run(run, name)
  local rows = wording.facts.rows
  wording = wording:with { has_spreads = record.uncertainty ~= nil,
    rows = rows and rows * (1 + #(record.augment or {})) }
  return { name = name, record = record, specs = specs, wording = wording,
    keys = lists.map(specs, function(spec) return key_of(wording, spec) end) }
end

---@param a foschia.ToldModel
---@param b foschia.ToldModel
---@return integer count of the leading stages that they share
local function in_common(a, b)
  local count = 0
  while a.keys[count + 1] and a.keys[count + 1] == b.keys[count + 1] do
    count = count + 1
  end
  return count
end

---@param model foschia.ToldModel
---@param other foschia.ToldModel
---@return { name: string, value: any }[]? changes nothing unless its parameters tell them all
local function changes_from(model, other)
  local changes = {}
  for at = 1, math.max(#model.specs, #other.specs) do
    local own, theirs = model.specs[at] or {}, other.specs[at] or {}
    if own.plugin ~= theirs.plugin or own.kind ~= theirs.kind or own.loan ~= theirs.loan then
      return nil
    end
    for _, name in ipairs(lists.sorted_keys(plain.merged(theirs.params or {}, own.params or {}))) do
      local value = own.params[name]
      if key_of(model.wording, value) ~= key_of(other.wording, theirs.params[name]) then
        if value == nil or type(value) == "table" and not stages.is_spec(value) and value[1] == nil
          or name == model.wording:about(own).roles.code then
          return nil
        end
        changes[#changes + 1] = { name = name, value = value }
      end
    end
  end
  return changes
end

---@param model foschia.ToldModel
---@param first integer stage
---@param last integer
---@return string[] sentences
local function about_stages(model, first, last)
  local is_fitting, sentences = false, {}
  for at = 1, last do
    local spec, opening = model.specs[at], is_fitting and "then " or ""
    if not is_fitting and kinds[spec.kind].takes == "table" then
      opening, is_fitting = "on the training rows, ", true
    end
    if at >= first then
      local clause = model.wording:clause(spec)
      if at > 1 and model.specs[at - 1].kind == spec.kind then
        clause = clause:gsub("^each image gave", "each image also gave")
      end
      sentences[#sentences + 1] = words.capitalised(opening .. clause .. ".")
    end
  end
  return sentences
end

---@param model foschia.ToldModel
---@param earlier foschia.ToldModel[]
---@param shared integer leading stages that are told already
---@return string[] sentences
---@return foschia.ToldModel? nearest by which it is told
local function about_own_stages(model, earlier, shared)
  if model.record.file and formats.of(model.record.file.path) then
    return { "The fuzzy rules and terms were read from another tool's file, and were not changed." }
  end
  local nearest, fewest, alike, first = nil, nil, nil, shared
  for _, other in ipairs(shared < #model.specs and earlier or {}) do
    local changes = changes_from(model, other)
    if changes and #changes < (fewest and #fewest or math.huge) then
      nearest, fewest = other, changes
    end
    if in_common(model, other) == #other.specs - 1 and #other.specs - 1 > first then
      alike, first = other, #other.specs - 1
    end
  end
  if nearest and fewest then
    return { ("The stages were as for %s%s%s."):format(nearest.name,
      fewest[1] and ", but with " or "", words.listed(lists.map(fewest, function(change)
        return (stages.is_spec(change.value) and "" or change.name .. " = ")
          .. model.wording:value(change.value)
      end))) }, nearest
  end
  return lists.join(alike and { ("The features were as for %s."):format(alike.name) },
    about_stages(model, first + 1, #model.specs))
end

---@param run foschia.RunFolder
---@param model foschia.ToldModel
---@return string[]
local function about_selection(run, model)
  local counts = {}
  for _, fit in ipairs(query.where(run.record.fits or {}, "model", model.name)) do
    counts[#counts + 1] = fit.features and #fit.features
  end
  table.sort(counts)
  local is_selected = counts[1] and not run:rows("sweep", { model = model.name })[1]
    and query.where(model.specs, "kind", "selector")[1]
  return { is_selected and ("Selection left %s%s%s."):format(
    counts[1] < counts[#counts] and words.whole(counts[1]) .. " to " or "",
    words.counted(counts[#counts], "feature"), counts[2] and " in each fit" or "") or nil }
end

---@param run foschia.RunFolder
---@param model foschia.ToldModel
---@return string[]
local function about_weights(run, model)
  local learner = model.specs[#model.specs] or {}
  return { (learner.params or {}).class_weights == "auto"
    and design.weighs_classes(run, learner) ~= false and "Where a class had less than a fifth of "
    .. "an even share of the training rows, all classes were weighted to count equally." or nil }
end

---@param run foschia.RunFolder
---@param name string
---@return string[]
local function about_tuning(run, name)
  local tuning = run.record.models[name].tuning
  local final = lists.find(run.record.fits or {}, function(fit)
    return fit.model == name and fit.fold == "all"
  end)
  return { tuning and ("That is the first of %d candidates (%s). Each fit chose one by its %s on "
    .. "%d inner folds of the training %s%s."):format(#tuning.candidates,
    lists.excerpt(query.values(tuning.candidates, "name"), MOST_CANDIDATES, "; "),
    table.concat(query.values(run:rows("tuning", { model = name }), "metric"), " or ")
      :gsub("_", " "), tuning.folds, design.units(run.datasets[1]),
    final and "; the fit on all rows chose " .. final.choice or "") }
end

---@param wording foschia.Wording
---@param all foschia.Perturbation[]
---@return string
function pipelines.perturbations(wording, all)
  return table.concat(lists.map(all, function(one)
    return one.spec and wording:clause(one.spec) or "the same cases as measured in " .. one.name
  end), "; ")
end

local TEACHING = {
  { "retest", "For the selection, each training row was retested under %s." },
  { "augment", "The learner also got a copy of each training row under %s." },
  { "uncertainty", "A feature's spread was the 68th percentile of its absolute change on the "
    .. "training rows, as a root mean square over its changes under %s." },
}

---@param model foschia.ToldModel
---@param told table<string, string> gains the model for which each list was first given
---@return string[]
local function about_teaching(model, told)
  local sentences = {}
  for _, kind in ipairs(TEACHING) do
    local all = model.record[kind[1]]
    if all and all[1] then
      local key = native.json_encode(all)
      sentences[#sentences + 1] = kind[2]:format(all[2] and told[key]
        and "each of the perturbations that are listed for " .. told[key]
        or (all[2] and "each of these: " or "") .. pipelines.perturbations(model.wording, all))
      told[key] = told[key] or model.name
    end
  end
  return sentences
end

---Of a sweep's points, only those that bring in another plugin are told one by one.
---@param run foschia.RunFolder
---@return string[] names of the models to tell
---@return table<string, string> sentences by the first point of each sweep, on all its points
local function without_points(run)
  local names, sentences, is_told = {}, {}, {}
  for _, name in ipairs(run:models()) do
    local settings = run:rows("sweep", { model = name })
    local key = settings[1] and sweeps.key_of(settings) .. table.concat(
      lists.matches(native.json_encode(run.record.models[name]), '"plugin": ?("[^"]*")'))
    names[#names + 1] = not is_told[key] and #names < MOST_MODELS and name or nil
    if key then
      is_told[key] = true
    end
  end
  for _, sweep in ipairs(sweeps.of(run)) do
    sentences[sweep.points[1].model] = ("That is the first of a sweep of %s, over %s."):format(
      words.counted(#sweep.points, "model"), words.listed(lists.map(sweep.axes, function(axis)
        return ("%s (%s)"):format(axis.parameter, lists.excerpt(axis.values, MOST_VALUES, ", "))
      end)))
  end
  return names, sentences
end

---@param run foschia.RunFolder
---@param wording foschia.Wording
---@return { name: string?, sentences: string[] }[] paragraphs without a name for all the models
function pipelines.paragraphs(run, wording)
  local told, names, of_sweeps = {}, without_points(run)
  local models = lists.map(names, function(name) return model_of(run, wording, name) end)
  local first = models[1]
  local shared, is_taught_alike = models[2] and #first.specs or 0, models[2] ~= nil
  for _, model in ipairs(models) do
    shared = math.min(shared, model.record.file and 0 or in_common(model, first))
    is_taught_alike = is_taught_alike and not lists.find(TEACHING, function(kind)
      return native.json_encode { model.record[kind[1]] }
        ~= native.json_encode { first.record[kind[1]] }
    end)
  end
  local remarks = lists.map(models, function(model)
    return lists.join(about_selection(run, model), about_weights(run, model))
  end)
  local counts = lists.tally(lists.join(table.unpack(remarks)))
  ---@param remark string
  ---@return boolean
  local function is_common(remark)
    return models[2] ~= nil and counts[remark] == #models
  end
  local paragraphs = { first and { sentences = lists.join(about_stages(first, 1, shared),
    lists.filter(remarks[1], is_common), is_taught_alike and about_teaching(first, told)) } }
  for at, model in ipairs(models) do
    local own, nearest = about_own_stages(model, { table.unpack(models, 1, at - 1) }, shared)
    local is_implied = lists.positions(remarks[lists.positions(models)[nearest]] or {})
    paragraphs[at + 1] = { name = model.name, sentences = lists.join(own,
      { of_sweeps[folder.key(model.name)] }, about_tuning(run, model.name),
      lists.filter(remarks[at], function(one) return not (is_common(one) or is_implied[one]) end),
      not is_taught_alike and about_teaching(model, told)) }
  end
  return paragraphs
end

return pipelines

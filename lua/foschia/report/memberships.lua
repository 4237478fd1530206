-- The curves of a feature's terms, and its unit, as the run folder keeps them.
local answers = require "foschia.report.answers"
local captions = require "foschia.explain.captions"
local design = require "foschia.report.design"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local pipeline = require "foschia.pipeline.pipeline"
local query = require "foschia.base.query"
local terms = require "foschia.plugins.terms"

local memberships = { STEPS = 400 }

local STRAIGHT = 3e-4 -- a bend below this is not seen

---@param heights number[]
---@return string corners each a step and its height
local function packed(heights)
  local corners, kept = {}, 1
  for step, height in ipairs(heights) do
    local after = heights[step + 1]
    if step == 1 or not after or math.abs(heights[kept] - height
      + (after - heights[kept]) * (step - kept) / (step + 1 - kept)) > STRAIGHT then
      corners[#corners + 1], kept = ("%d:%.4f"):format(step, height):gsub("%.?0*$", ""), step
    end
  end
  return table.concat(corners, " ")
end

---@param corners string
---@return number[] heights
local function unpacked(corners)
  local heights = {}
  for step, height in corners:gmatch "(%d+):(%S+)" do
    local kept, last = #heights, math.min(tonumber(step) or 0, memberships.STEPS + 1)
    local from, to = heights[kept] or 0, tonumber(height) or 0
    for at = kept + 1, last do
      heights[at] = from + (to - from) * (at - kept) / (last - kept)
    end
  end
  return heights
end

---A model file names a set that is a script, and run.json holds its text.
---@param run foschia.RunFolder
---@param shown foschia.ShownRules
---@return foschia.Spec? set
---@return string? problem
local function set_of(run, shown)
  local saved = pipeline.nested(shown.learner, "set") or {}
  local recorded =
    pipeline.nested(pipeline.last(run.record.models[shown.subject.model]), "set") or {}
  local set, problem = native.resolve("set", saved)
  if not set and recorded.plugin == saved.plugin then
    set, problem = native.resolve("set", recorded)
  end
  return set, problem
end

---@class foschia.TracedTerms
---@field curves number[][][] of each term: one, or pairs of bounds from the footprint's inwards
---@field is_nonsingleton boolean

---@param run foschia.RunFolder
---@param shown foschia.ShownRules
---@param points number[][] of each term
---@param x foschia.Axis
---@param width number? of the feature's inputs
---@return foschia.TracedTerms?
---@return string? problem
function memberships.trace(run, shown, points, x, width)
  local problem
  local traced = answers.to(run, { pipeline.nested(shown.learner, "set") or {}, x.low, x.high,
    width or 0, lists.map(points, function(own) return table.concat(own, " ") end) }, function()
    local set
    set, problem = set_of(run, shown)
    return set and { is_nonsingleton = native.set_layout(set).is_nonsingleton,
      curves = lists.map(points, function(own)
        return lists.map(terms.trace(set, own, x.low, x.high, memberships.STEPS, width), packed)
      end) }
  end)
  return traced and { is_nonsingleton = traced.is_nonsingleton,
    curves = lists.map(traced.curves, function(own) return lists.map(own, unpacked) end) }, problem
end

---@param run foschia.RunFolder
---@param shown foschia.ShownRules
---@param features string[]
---@return table<string, foschia.Caption> captions of those that have one
function memberships.captions(run, shown, features)
  local data = run.datasets[1]
  local extractors = lists.filter(
    query.where(run.record.models[shown.subject.model].stages or {}, "kind", "extractor"),
    function(spec) return not design.plugin(run, spec).roles.pretrained end) -- would be fetched
  if not (data.has_images and data.reading and extractors[1] and features[1]) then
    return {}
  end
  return answers.to(run, { extractors, data.reading, features }, function()
    local is_known, found = pcall(captions.of, extractors, data.reading, nil, features)
    return is_known and found or nil
  end) or {}
end

return memberships

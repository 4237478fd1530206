-- Lays a case's reasons on its image: the outline that the model measured, which is its mask's or
-- its segmenter's, and the zone of each feature that is shown.
local captions = require "foschia.explain.captions"
local check = require "foschia.base.check"
local failures = require "foschia.data.failures"
local lists = require "foschia.base.lists"
local masks = require "foschia.data.masks"
local native = require "foschia.native"
local query = require "foschia.base.query"
local request = require "foschia.data.request"
local words = require "foschia.explain.words"

---@param reasons foschia.Reasons
---@return foschia.Condition[]
local function shown_conditions(reasons)
  local rules = lists.join(table.unpack(query.column(words.sections(reasons), "rules")))
  return lists.join(table.unpack(query.column(rules, "conditions")))
end

---@param cases foschia.Cases with images
---@param stages foschia.Spec[]
---@param features string[] those of the rules
---@param with_pictures boolean
---@return fun(reasons: foschia.Reasons, row: integer)
return function(cases, stages, features, with_pictures)
  local sorted = request.sort(stages)
  local is_outlined = lists.find(sorted.extractors, native.needs_region)
    or lists.find(features, function(name) return captions.OF_SEGMENTER[name] end)
  local outlines = is_outlined and sorted.segmenter
    and masks.find(cases, sorted.segmenter, sorted.before_segmenter).outlines or nil
  return function(reasons, row)
    local conditions = shown_conditions(reasons)
    local done, found, views, no_lesion =
      pcall(native.inspect, request.new(cases, sorted, row, row, outlines),
        lists.distinct(query.column(conditions, "feature")), with_pictures)
    if not done then
      check.fail("%s", failures.placed(cases, row, found --[[@as string]]))
    end
    reasons.views, reasons.no_lesion = views, no_lesion
    local outline = outlines and views[1].outlines[1]
    for _, condition in ipairs(conditions) do
      local own = found[condition.feature]
      condition.region = own and own.region
      condition.marks = own and own.marks
        or outline and captions.OF_SEGMENTER[condition.feature] and { view = 1, zone = outline }
    end
  end
end

-- Lays a case's reasons on its image: the outline that the model measured, wherever that came
-- from, and the zone of each feature that is shown.
local check = require "foschia.base.check"
local failures = require "foschia.data.failures"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local outlining = require "foschia.data.outlining"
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
---@param with_pictures boolean
---@return fun(reasons: foschia.Reasons, row: integer)
return function(cases, stages, with_pictures)
  local sorted = request.sort(stages)
  local outlines = outlining.find(cases, sorted).outlines
  return function(reasons, row)
    local conditions = shown_conditions(reasons)
    local done, found, views, no_lesion =
      pcall(native.inspect, request.new(cases, sorted, row, row, outlines),
        lists.distinct(query.column(conditions, "feature")), with_pictures)
    if not done then
      check.fail("%s", failures.placed(cases, row, found --[[@as string]]))
    end
    reasons.views, reasons.no_lesion = views, no_lesion
    local outline = sorted.segmenter and views[1].outlines[1]
    for _, condition in ipairs(conditions) do
      local own = found[condition.feature]
      condition.region = own and own.region
      condition.marks = own and own.marks
        or outline and condition.feature == outlining.CERTAINTY and { view = 1, zone = outline }
        or nil
    end
  end
end

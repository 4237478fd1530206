-- Which cases a saved model declines, and why. docs/declining.md has the method.
local answers = require "foschia.outcome.classes.answers"
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local predictions = require "foschia.outcome.classes.predictions"
local profile = require "foschia.pipeline.profile"

local declining = {}

local MOST_NAMED = 3
---An image that lacks so many features, all of which the training images gave, is of another kind,
---such as one without a skull. Its other features have shifted too.
local MANY_UNMEASURED = 3

---@param names string[]
---@return string
local function listed(names)
  return (lists.excerpt(names, MOST_NAMED, ", "):gsub(", and (%d+ more)$", " and %1"))
end

---@param features foschia.Table
---@param row integer
---@param columns integer[] of its unknown values
---@param names string[] of all the columns
---@param met foschia.Met
---@return foschia.Declined
local function undecided(features, row, columns, names, met)
  local missing, causes = {}, {}
  for _, column in ipairs(columns) do
    local value, name = features:value(row, column), names[column]
    if value ~= value then
      table.insert(missing, name)
    else
      table.insert(causes, ("%s is '%s', and training had only %s"):format(name,
        assert(features:categories(column))[value + 1], listed(met.categories[name])))
    end
  end
  if missing[1] then
    table.insert(causes, ("%s %s missing"):format(listed(missing), missing[2] and "are" or "is"))
  end
  return { marker = predictions.UNDECIDED,
    reason = "the class could go either way, since " .. table.concat(causes, "; ") }
end

---@param declined table<integer, foschia.Declined>
---@param saved foschia.Saved
---@param features foschia.Table
---@param scores foschia.Scores
local function add_undecided(declined, saved, features, scores)
  local met, names = profile.met(saved.profile), model_file.relied_on(saved, saved.truth)
  local relied_on <close> = features:take(nil, names)
  local unknown = native.find_unknown(relied_on, met)
  if not next(unknown) then
    return
  end
  local rows = lists.filter(lists.range(features:rows()), function(row) return unknown[row] end)
  local doubtful <close> = relied_on:take(rows)
  local winners = native.sure_winners(saved.model, doubtful, met) or {}
  for position, row in ipairs(rows) do
    if not declined[row] and winners[position] ~= scores:row(row) then
      declined[row] = undecided(relied_on, row, unknown[row], names, met)
    end
  end
end

---@param declined table<integer, foschia.Declined>
---@param saved foschia.Saved
---@param features foschia.Table
local function add_unmeasured(declined, saved, features)
  local names = features:names()
  local is_clinical = lists.positions(saved.reading and saved.reading.columns or {})
  for row, columns in pairs(native.find_unknown(features, profile.met(saved.profile))) do
    local unmeasured =
      lists.filter(lists.pick(names, columns), function(name) return not is_clinical[name] end)
    if not declined[row] and #unmeasured >= MANY_UNMEASURED then
      declined[row] = { marker = predictions.UNFAMILIAR,
        reason = "unlike the training images, it has no " .. listed(unmeasured) }
    end
  end
end

---A model without a profile declines only what no rule covers.
---@param saved foschia.Saved
---@param features foschia.Table as its learner sees them
---@param extracted foschia.Table? all that its extractors gave, if the cases are images
---@param answer "sure"|"always"|nil
---@return foschia.Answered
function declining.answer(saved, features, extracted, answer)
  local scores, declined = saved.model:apply(features), {}
  if saved.profile then
    local measured = not saved.is_transformed and extracted or features
    for row, names in pairs(profile.outliers(saved.profile, measured)) do
      declined[row] = { marker = predictions.UNFAMILIAR,
        reason = "unlike the training cases, most of all in " .. listed(names) }
    end
    add_undecided(declined, saved, features, scores)
    if extracted then
      add_unmeasured(declined, saved, features)
    end
  end
  local commonest =
    lists.positions(saved.truth.classes)[saved.profile and saved.profile.commonest] or 1
  return answers.new(saved.truth.classes, scores, features:rows(), declined,
    answer == "always" and commonest or nil)
end

return declining

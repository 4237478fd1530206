-- Which cases a saved model declines, and why. docs/methods/declining.md has the method.
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local outcomes = require "foschia.outcome.outcomes"
local outlining = require "foschia.data.outlining"
local profile = require "foschia.pipeline.profile"
local query = require "foschia.base.query"

local declining = {}

local MOST_NAMED = 3
---An image that lacks so many features, all of which the training images gave, is of another kind,
---such as one without a skull. Its other features have shifted too.
local MANY_UNMEASURED = 3
---A model has learnt to do without a feature that this share of its training rows lacked.
local COMMON_GAPS = 0.05
---Rarer gaps may leave this share of the training rows without an answer, or so few rows.
local MOST_SHARE_UNANSWERED, FEW_ROWS = 0.02, 3

---A model, as far as unknown values matter to it.
---@class foschia.Answerer
---@field model foschia.Model
---@field relied_on string[] the features that can change its answer
---@field doubt string what an unknown value may do to that answer
---@field extracted string[] those of its features that come from images

---@param names string[]
---@return string
local function listed(names)
  return (lists.excerpt(names, MOST_NAMED, ", "):gsub(", and (%d+ more)$", " and %1"))
end

---@param features foschia.Table
---@param row integer
---@param columns integer[] of its unknown values
---@param by foschia.Answerer whose `relied_on` are the columns
---@param met foschia.Met
---@return foschia.Declined
local function undecided(features, row, columns, by, met)
  local missing, causes = {}, {}
  for _, column in ipairs(columns) do
    local value, name = features:value(row, column), by.relied_on[column]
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
  return { marker = markers.UNDECIDED,
    reason = ("%s, since %s"):format(by.doubt, table.concat(causes, "; ")) }
end

---@param by foschia.Answerer
---@param features foschia.Table
---@param met foschia.Met
---@return table<integer, integer[]> unknown the columns among `relied_on`, of each row with any
---@return table<integer, integer|false> winners of those rows, whatever the values are
local function bounded(by, features, met)
  local relied_on <close> = features:take(nil, by.relied_on)
  local unknown, winners = native.find_unknown(relied_on, met), {}
  if next(unknown) then
    local rows = lists.filter(lists.range(features:rows()), function(row) return unknown[row] end)
    local doubtful <close> = relied_on:take(rows)
    for position, winner in ipairs(native.sure_winners(by.model, doubtful, met) or {}) do
      winners[rows[position]] = winner
    end
  end
  return unknown, winners
end

---@param by foschia.Answerer
---@param features foschia.Table
---@param met foschia.Met
---@return table<integer, integer[]> columns among `extracted`, of each row that lacks many
local function unmeasured(by, features, met)
  local extracted <close> = features:take(nil, by.extracted)
  local found = {}
  for row, columns in pairs(native.find_unknown(extracted, met)) do
    found[row] = #columns >= MANY_UNMEASURED and columns or nil
  end
  return found
end

---@param fitted foschia.Fitted
---@param about { truth: foschia.Truth, reading: table? }
---@param features foschia.Table as its learner sees them
---@param has_images boolean
---@return foschia.Answerer
function declining.answerer(fitted, about, features, has_images)
  local is_clinical = lists.positions(about.reading and about.reading.columns or {})
  return { model = fitted.model, relied_on = model_file.relied_on(fitted, about.truth),
    doubt = outcomes.of(about.truth).doubt,
    extracted = lists.filter(has_images and features:names() or {}, function(name)
      return not is_clinical[name]
    end) }
end

---A few gaps teach a model nothing about a feature's absence, so it insists on such features if it
---can afford to. If not, it excuses those that training lacked most often.
---@param by foschia.Answerer
---@param training foschia.Table
---@return string[]? may_be_missing
function declining.excused(by, training)
  local gaps, names = training:gaps_by_column(), training:names()
  local gappy = lists.filter(query.order(gaps, -1), function(column) return gaps[column] > 0 end)
  local function first(count)
    return lists.pick(names, table.move(gappy, 1, count, 1, {}))
  end
  local function unanswered(count)
    local met = { may_be_missing = lists.positions(first(count)), categories = {} }
    local lacking, unknown, winners = unmeasured(by, training, met), bounded(by, training, met)
    return #lists.filter(lists.range(training:rows()), function(row)
      return lacking[row] or unknown[row] and not winners[row]
    end)
  end
  local low, high = #lists.filter(gappy, function(column)
    return gaps[column] > math.max(FEW_ROWS, COMMON_GAPS * training:rows())
  end), #gappy
  local affordable = math.max(FEW_ROWS, MOST_SHARE_UNANSWERED * training:rows())
  if low < high and unanswered(low) > affordable then
    while low < high do
      local middle = (low + high) // 2
      -- Half, since a choice that just fits the training rows overruns on new ones.
      if unanswered(middle) <= affordable / 2 then
        high = middle
      else
        low = middle + 1
      end
    end
  end
  return low > 0 and first(low) or nil
end

---@param declined table<integer, foschia.Declined>
---@param by foschia.Answerer
---@param features foschia.Table
---@param met foschia.Met
---@param scores foschia.Scores
local function add_unknown(declined, by, features, met, scores)
  for row, columns in pairs(unmeasured(by, features, met)) do
    declined[row] = declined[row] or { marker = markers.UNFAMILIAR, reason =
      "unlike the training images, it has no " .. listed(lists.pick(by.extracted, columns)) }
  end
  local unknown, winners = bounded(by, features, met)
  local relied_on <close> = features:take(nil, by.relied_on)
  for row, columns in pairs(unknown) do
    if not declined[row] and winners[row] ~= scores:row(row) then
      declined[row] = undecided(relied_on, row, columns, by, met)
    end
  end
end

---That is why the lesion's features are missing, and says more than their names do.
---@param declined table<integer, foschia.Declined>
---@param extracted foschia.Table
local function blame_absent_lesions(declined, extracted)
  local certainty = lists.positions(extracted:names())[outlining.CERTAINTY]
  for row, own in pairs(certainty and declined or {}) do
    if extracted:value(row, certainty) == 0 then
      own.reason = "no lesion was found, and the model cannot answer without one"
    end
  end
end

---A model without a profile declines only what no rule covers.
---@param saved foschia.Saved
---@param features foschia.Table as its learner sees them
---@param source foschia.Measurements
---@param answer "sure"|"always"|nil
---@return foschia.Answered
function declining.answer(saved, features, source, answer)
  local scores, declined = saved.model:apply(features), {}
  if saved.profile then
    local extracted = source:extracted_for(saved)
    local measured = not saved.is_transformed and extracted or features
    for row, names in pairs(profile.outliers(saved.profile, measured, source:images().tones)) do
      declined[row] = { marker = markers.UNFAMILIAR,
        reason = "unlike the training cases, most of all in " .. listed(names) }
    end
    add_unknown(declined, declining.answerer(saved, saved, features, extracted ~= nil), features,
      profile.met(saved.profile), scores)
    if extracted then
      blame_absent_lesions(declined, extracted)
    end
  end
  return outcomes.of(saved.truth).answers.complete(
    { truth = saved.truth, scores = scores, declined = declined, is_always = answer == "always" },
    features:rows(), saved.profile)
end

return declining

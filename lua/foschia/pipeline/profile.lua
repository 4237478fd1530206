-- What a model's training cases were like, so that it can tell when a new case is not like them.
-- docs/methods/declining.md has the method.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local query = require "foschia.base.query"
local sample = require "foschia.statistics.sample"

local profile = {}

local LEAST_ROWS, MOST_ROWS, FOLDS = 10, 4096, 5
---The distance is measured on no more features, nor on more than half as many as there are rows.
---That bounds its cost, and keeps its covariance from describing single cases.
local MOST_FEATURES = 160
---Copies show only some of the ways in which scanners and readers differ, and a model that has
---learnt from them bears others too. So its limits are wider by these factors.
local WITH_COPIES = { distance = 1.25, residual = 1.6 }
---An image's tones may lie so many standard deviations from their mean in training.
local TONE_DEVIATIONS, LEAST_TONE_DEVIATION = 5, 0.05
local TONES = { "highlights", "shadows" }
---`flair` is a third tone, which earlier models and volumes lack. It is a judgement already, so a
---case fails only on the other side of this value, and if it is so many deviations out.
local FLAIR, FLAIR_DEVIATIONS = 0, 2.5

---@type foschia.ProfileTest[]
local TESTS = { "ranges", "distance" }

---@class foschia.Profile
---@field commonest string? the class of most rows
---@field may_be_missing string[]? the features that training lacked too often to insist on
---@field categories table<string, string[]>? those that training had, by feature
---@field ranges { features: table[], limit: number }? of the features that the model relies on
---@field distance { features: table[], limit: number, residual_limit: number }?
---@field tones table<string, { low: number, high: number }>? of whole images

---@type foschia.Validator
profile.validator = {
  domain = "the profile that a fit wrote",
  accepts = function(value)
    if type(value) ~= "table" or type(value.categories or {}) ~= "table" then
      return false
    end
    for _, names in pairs(value.categories or {}) do
      if not check.names.accepts(names) then
        return false
      end
    end
    local has_flair = type(value.tones) == "table" and value.tones.flair ~= nil
    for _, name in ipairs(lists.join(value.tones ~= nil and TONES, has_flair and { "flair" })) do
      local range = type(value.tones) == "table" and value.tones[name]
      if type(range) ~= "table" or not (math.type(range.low) and math.type(range.high)) then
        return false
      end
    end
    local nothing <close> = native.new_table(0, {})
    for _, test in ipairs(TESTS) do
      if value[test] ~= nil and not pcall(native.find_outliers, test, value[test], nothing) then
        return false
      end
    end
    return type(value.commonest or "") == "string"
      and check.names.accepts(value.may_be_missing or {})
  end,
}

---At most `count` of the positions up to `last`, evenly spread.
---@param last integer
---@param count integer
---@return integer[]
local function spread(last, count)
  return lists.map(lists.range(math.min(last, count)), function(place)
    return (place - 1) * math.max(last, count) // count + 1
  end)
end

---@param measured foschia.Table
---@return foschia.Table features with those that describe its pictures
---@return string[] of_pictures
local function with_pictures(measured)
  if not measured:picture_side() then
    return measured, {}
  end
  local described = native.describe_pictures(measured)
  return native.join_tables(described, measured), described:names()
end

---Folds that keep each patient whole, or of single rows if all are of one patient.
---@param group integer[]
---@return integer[]
local function folds_of(group)
  local numbers = lists.numbered(group)
  local has_several = lists.find(numbers, function(number) return number > 1 end)
  return lists.map(numbers, function(number, row)
    return ((has_several and number or row) - 1) % FOLDS + 1
  end)
end

---@param made foschia.Profile
---@param measured foschia.Table
---@param relied_on string[]
---@param group integer[]
---@param cases integer of its rows; the others are copies
local function add_tests(made, measured, relied_on, group, cases)
  local rows = spread(#group, MOST_ROWS)
  local some, of_pictures = with_pictures(measured:take(rows))
  some:set_groups(folds_of(lists.pick(group, rows)))
  relied_on = lists.join(relied_on, of_pictures)
  local is_relied_on, most = lists.positions(relied_on), math.min(MOST_FEATURES, cases // 2)
  local first = lists.pick(relied_on, spread(#relied_on, most))
  local others = lists.filter(some:names(), function(name) return not is_relied_on[name] end)
  local names = { ranges = relied_on,
    distance = lists.join(first, lists.pick(others, spread(#others, most - #first))) }
  for _, test in ipairs(TESTS) do
    local own <close> = some:take(nil, names[test])
    local state = native.fit_profile(test, own)
    made[test] = state.features[1] and state
  end
  if made.distance and #group > cases then
    made.distance.limit = made.distance.limit * WITH_COPIES.distance
    made.distance.residual_limit = made.distance.residual_limit * WITH_COPIES.residual
  end
end

---@param values number[]
---@param deviations number
---@return { low: number, high: number }
local function range_of(values, deviations)
  local mean, variance = sample.moments(values)
  local reach = deviations * math.max(math.sqrt(variance), LEAST_TONE_DEVIATION)
  return { low = mean - reach, high = mean + reach }
end

---@param tones foschia.Tones[]
---@return table<string, { low: number, high: number }>
local function ranges_of(tones)
  local ranges = {}
  for _, name in ipairs(TONES) do
    ranges[name] = range_of(query.column(tones, name), TONE_DEVIATIONS)
  end
  local judged = lists.filter(tones, function(own) return own.flair end)
  if #judged >= LEAST_ROWS then
    local range = range_of(query.column(judged, "flair"), FLAIR_DEVIATIONS)
    ranges.flair = { low = math.min(range.low, FLAIR), high = math.max(range.high, FLAIR) }
  end
  return ranges
end

---@class foschia.TrainingCases
---@field features foschia.Table as the learner saw them
---@field measured foschia.Table those and then any copies, perhaps with unselected features too
---@field relied_on string[] the features that can change the model's answer
---@field classes string[] of each row; none for an outcome without classes
---@field group integer[] of each row of `measured`
---@field tones foschia.Tones[]? of each row's image

---@param training foschia.TrainingCases
---@return foschia.Profile as yet without `may_be_missing`
function profile.of(training)
  local made, counts = { commonest = training.classes[1] }, {}
  for _, class in ipairs(training.classes) do
    counts[class] = (counts[class] or 0) + 1
    if counts[class] > counts[made.commonest] then
      made.commonest = class
    end
  end
  local categories = {}
  for column, name in ipairs(training.features:names()) do
    categories[name] = native.categories_in_use(training.features, column)
  end
  made.categories = next(categories) and categories
  if training.features:rows() >= LEAST_ROWS then
    add_tests(made, training.measured, training.relied_on, training.group, training.features:rows())
    made.tones = training.tones and ranges_of(training.tones)
  end
  return made
end

---@param of foschia.Profile
---@return foschia.Met
function profile.met(of)
  return { may_be_missing = lists.positions(of.may_be_missing or {}),
    categories = of.categories or {} }
end

---@param of foschia.Profile
---@param measured foschia.Table any of the features that the profile knows
---@param tones foschia.Tones[]? of each row's image
---@return table<integer, string[]> furthest for each unfamiliar row, the features furthest out
function profile.outliers(of, measured, tones)
  local furthest, features = {}, with_pictures(measured)
  for _, test in ipairs(TESTS) do
    for row, names in pairs(of[test] and native.find_outliers(test, of[test], features) or {}) do
      furthest[row] = furthest[row] or names
    end
  end
  for row, own in ipairs(of.tones and tones or {}) do
    local flair = own.flair and of.tones.flair
    if flair and (own.flair < flair.low or own.flair > flair.high) then
      furthest[row] = furthest[row] or { ("the image's contrast, which is %s like FLAIR"):format(
        own.flair > flair.high and "more" or "less") }
    end
    for _, name in ipairs(TONES) do
      if own[name] < of.tones[name].low or own[name] > of.tones[name].high then
        furthest[row] = furthest[row] or { "the image's " .. name }
      end
    end
  end
  return furthest
end

return profile

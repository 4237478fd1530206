-- A saved model's answer for each case or patient: a class, or the reason why it gives none.
local conformal = require "foschia.statistics.conformal"
local lists = require "foschia.base.lists"
local markers = require "foschia.outcome.markers"
local native = require "foschia.native"
local patients = require "foschia.outcome.patients"
local predictions = require "foschia.outcome.classes.predictions"

local answers = {}

---@class foschia.AnsweredClasses: foschia.Answered
---@field trusted foschia.Scores its scores, but all 0 where it declined
---@field fallback integer the class of a row that has no scores, with answer=always
---@field left foschia.Scores? with intervals=true, the ends of each score's interval
---@field right foschia.Scores?

---@param answered foschia.AnsweredClasses all but `trusted`; it gains the rows that have no scores
---@param count integer of rows
---@return foschia.AnsweredClasses
local function completed(answered, count)
  local none, declined = {}, answered.declined
  for row = 1, count do
    if not declined[row] and answered.scores:row(row) == 0 then
      declined[row] = markers.NO_RULE
    end
    if declined[row] then
      none[row] = 0
    end
  end
  answered.trusted = answered.scores:overruled(none)
  return answered
end

---@param answered foschia.AnsweredClasses
---@param count integer of rows
---@param profile foschia.Profile?
---@return foschia.Answered
function answers.complete(answered, count, profile)
  answered.fallback = lists.positions(answered.truth.classes)[profile and profile.commonest] or 1
  return completed(answered, count)
end

---The softmax of one class's votes at one end of their interval, and the others' at the other end.
---@param degrees foschia.Degree[]
---@param class integer
---@param own "lower"|"upper"
---@param sharpness number
---@return number
local function probability_at(degrees, class, own, sharpness)
  local other, total = own == "lower" and "upper" or "lower", 1
  for rival, degree in ipairs(degrees) do
    if rival ~= class then
      total = total + math.exp(sharpness * (degree[other] - degrees[class][own]))
    end
  end
  return 1 / total
end

---The ends are put on the scale of the scores, so that they lie on either side of those.
---@param answered foschia.AnsweredClasses
---@param model foschia.Model a rule base
---@param features foschia.Table
function answers.add_intervals(answered, model, features)
  local left, right, sharpness = {}, {}, model:save(answered.truth.classes).sharpness
  for row = 1, features:rows() do
    local scores, total, is_point = { answered.scores:row(row) }, 0, true
    local _, _, degrees = native.trace(model, features, row)
    for _, degree in ipairs(degrees) do
      total, is_point = total + degree.mean, is_point and degree.lower == degree.upper
    end
    local function scaled(class, side)
      local score = scores[class + 1]
      if scores[1] == 0 or is_point then
        return score
      end
      return sharpness and (side == "lower" and math.min or math.max)(score,
        probability_at(degrees, class, side, sharpness)) or degrees[class][side] / total
    end
    for class in ipairs(degrees) do
      left[#left + 1], right[#right + 1] = scaled(class, "lower"), scaled(class, "upper")
    end
  end
  local classes = #answered.truth.classes
  answered.left = native.new_scores(classes, left)
  answered.right = native.new_scores(classes, right)
end

---A patient's scores are the mean of their answered cases', or of all if the patient is declined.
---@param of_cases foschia.AnsweredClasses
---@param cases_of integer[][]
---@return foschia.AnsweredClasses
function answers.of_patients(of_cases, cases_of)
  local declined, counted = markers.of_patients(of_cases.declined, cases_of)
  local function pooled(averaged)
    return patients.pool(of_cases.scores, counted, #of_cases.truth.classes, averaged)
  end
  return completed({ truth = of_cases.truth, declined = declined, is_always = of_cases.is_always,
    scores = pooled(), left = of_cases.left and pooled(of_cases.left),
    right = of_cases.right and pooled(of_cases.right),
    trusted = of_cases.trusted, fallback = of_cases.fallback }, #cases_of)
end

---What stands in a row's `predicted`.
---@param answered foschia.AnsweredClasses
---@param row integer
---@return string
function answers.predicted(answered, row)
  local classes = answered.truth.classes
  return markers.of(answered, row) or classes[answered.scores:row(row)]
    or classes[answered.fallback]
end

---The columns `predicted` and of the scores.
---@param answered foschia.AnsweredClasses
---@param columns string[]? the classes of the header, if it has others too
---@return foschia.CsvColumn[]
function answers.cells(answered, columns)
  local classes, instead = answered.truth.classes, {}
  for row in pairs(answered.declined) do
    instead[row] = answers.predicted(answered, row)
  end
  return lists.join({ predictions.predicted(classes, answered.scores, instead) },
    predictions.scores(classes, answered.scores, columns))
end

---Scores whose winners are the classes that were given, for measuring.
---@param answered foschia.AnsweredClasses
---@return foschia.Scores
function answers.given(answered)
  if not answered.is_always then
    return answered.trusted
  end
  local winners = {}
  for row in pairs(answered.declined) do
    winners[row] = answered.scores:row(row) == 0 and answered.fallback or nil
  end
  return answered.scores:overruled(winners)
end

---@param answered foschia.AnsweredClasses
---@param calibrated foschia.Thresholds?
---@param coverage number?
---@return foschia.Listing
function answers.listing(answered, calibrated, coverage)
  local classes, scores = answered.truth.classes, answered.scores
  local set_of = calibrated and coverage and conformal.sets(calibrated, coverage)
  local ends = answered.left and { "left", "right" } or {}
  local last_columns = set_of and { "set" } or {}
  for _, side in ipairs(ends) do
    last_columns = lists.join(last_columns, predictions.columns(side, classes))
  end
  local function by_class(of, row)
    local values, made = { of:row(row) }, {}
    for index, class in ipairs(classes) do
      made[class] = values[index + 1]
    end
    return made
  end
  return {
    columns = predictions.header(classes),
    cells = answers.cells(answered),
    last_columns = last_columns,
    last_cells = function()
      local cells = { set_of and { values = lists.map(scores:winners(), function(_, row)
        return predictions.set(classes, set_of(answered.trusted, row))
      end) } }
      for _, side in ipairs(ends) do
        cells = lists.join(cells, predictions.scores(classes, answered[side]))
      end
      return cells
    end,
    fields = function(row)
      return { predicted = answers.predicted(answered, row), uncovered = scores:row(row) == 0,
        scores = by_class(scores, row), left = answered.left and by_class(answered.left, row),
        right = answered.right and by_class(answered.right, row),
        set = set_of and lists.pick(classes, set_of(answered.trusted, row)) }
    end,
  }
end

return answers

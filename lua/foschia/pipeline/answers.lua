-- A saved model's answer for each case or patient: a class, or the reason why it gives none.
local lists = require "foschia.base.lists"
local model_file = require "foschia.pipeline.model_file"
local native = require "foschia.native"
local patients = require "foschia.outcome.patients"
local predictions = require "foschia.outcome.predictions"
local profile = require "foschia.pipeline.profile"

local answers = {}

local MOST_NAMED = 3
---An image that lacks so many features, all of which the training images gave, is of another kind,
---such as one without a skull. Its other features have shifted too.
local MANY_UNMEASURED = 3

---@class foschia.Declined
---@field marker string one of predictions.MARKERS
---@field reason string

---@class foschia.Answered
---@field classes string[]
---@field scores foschia.Scores as the model gave them
---@field trusted foschia.Scores the same, but all 0 where it declined
---@field declined table<integer, foschia.Declined> by row
---@field fallback integer? with answer=always: the class of a row that has no scores

---@type foschia.Declined
local UNCOVERED = { marker = predictions.UNCOVERED, reason = "no rule fires" }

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
  local met, names = profile.met(saved.profile), model_file.relied_on(saved.model, saved.classes,
    saved.features)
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

---@param classes string[]
---@param scores foschia.Scores
---@param count integer of rows
---@param declined table<integer, foschia.Declined> gains the rows that have no scores
---@param fallback integer?
---@return foschia.Answered
local function answered_by(classes, scores, count, declined, fallback)
  local none = {}
  for row = 1, count do
    if not declined[row] and scores:row(row) == 0 then
      declined[row] = UNCOVERED
    end
    none[row] = declined[row] and 0
  end
  return { classes = classes, scores = scores, trusted = scores:overruled(none),
    declined = declined, fallback = fallback }
end

---A model without a profile, as those of formats 1 and 2 are, declines only what no rule covers.
---@param saved foschia.Saved
---@param features foschia.Table as its learner sees them
---@param extracted foschia.Table? all that its extractors gave, if the cases are images
---@param answer "sure"|"always"|nil
---@return foschia.Answered
function answers.of(saved, features, extracted, answer)
  local scores, declined = saved.model:apply(features), {}
  if saved.profile then
    local measured = not saved.transformers[1] and extracted or features
    for row, names in pairs(profile.outliers(saved.profile, measured)) do
      declined[row] = { marker = predictions.UNFAMILIAR,
        reason = "unlike the training cases, most of all in " .. listed(names) }
    end
    add_undecided(declined, saved, features, scores)
    if extracted then
      add_unmeasured(declined, saved, features)
    end
  end
  local commonest = lists.positions(saved.classes)[saved.profile and saved.profile.commonest] or 1
  return answered_by(saved.classes, scores, features:rows(), declined,
    answer == "always" and commonest or nil)
end

---Why a patient gets no answer, if most of their cases are in doubt. The few that passed are then
---likely to be of the same kind, and must not decide.
---@param of_cases foschia.Answered
---@param cases integer[]
---@return foschia.Declined?
local function declined_patient(of_cases, cases)
  local doubted = lists.filter(cases, function(case)
    return of_cases.declined[case] and of_cases.declined[case] ~= UNCOVERED
  end)
  local covered = lists.filter(cases, function(case)
    return of_cases.declined[case] ~= UNCOVERED
  end)
  if 2 * #doubted <= #covered then
    return nil
  end
  local first = of_cases.declined[doubted[1]]
  return { marker = first.marker, reason = ("no answer for %d of %s; for one, %s"):format(#doubted,
    lists.counted(#cases, "case"), first.reason) }
end

---A patient's scores are the mean of their answered cases', or of all if the patient is declined.
---@param of_cases foschia.Answered
---@param cases_of integer[][]
---@return foschia.Answered
function answers.of_patients(of_cases, cases_of)
  local declined = {}
  local counted = lists.map(cases_of, function(cases, patient)
    declined[patient] = declined_patient(of_cases, cases)
    local sure = lists.filter(cases, function(case) return not of_cases.declined[case] end)
    return not declined[patient] and sure[1] and sure or cases
  end)
  return answered_by(of_cases.classes, patients.pool(of_cases.scores, counted, #of_cases.classes),
    #cases_of, declined, of_cases.fallback)
end

---What stands in a row's `predicted`.
---@param answered foschia.Answered
---@param row integer
---@return string
function answers.predicted(answered, row)
  local declined = answered.declined[row]
  if declined and not answered.fallback then
    return declined.marker
  end
  return answered.classes[answered.scores:row(row)] or answered.classes[answered.fallback]
end

---Scores whose winners are the classes that were given, for measuring.
---@param answered foschia.Answered
---@return foschia.Scores
function answers.given(answered)
  if not answered.fallback then
    return answered.trusted
  end
  local winners = {}
  for row in pairs(answered.declined) do
    winners[row] = answered.scores:row(row) == 0 and answered.fallback or nil
  end
  return answered.scores:overruled(winners)
end

---@param answered foschia.Answered
---@return table<string, integer> counts of the declined rows, by marker
function answers.count_declined(answered)
  local counts = {}
  for _, declined in pairs(answered.declined) do
    counts[declined.marker] = (counts[declined.marker] or 0) + 1
  end
  return counts
end

return answers

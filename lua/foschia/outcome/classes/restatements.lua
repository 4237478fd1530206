-- Refuses a column that is the class over again: under another coding, or as the time of the event
-- that the class is. A measurement that merely separates the classes well is a feature.
local association = require "foschia.statistics.association"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local identifiers = require "foschia.data.identifiers"
local lists = require "foschia.base.lists"
local spelling = require "foschia.data.spelling"

local restatements = {}

---Shares of the errors that a guess without the column makes. A code is exact, or has slips, or is
---a strong feature.
local EXACT, WITH_SLIPS, STRONG = 0.02, 0.15, 0.6
---Among so many strong codes, as votes are for a party, one that is nearly exact is no surprise.
local MANY_STRONG = 3
---With each class weighed alike, slips must be this many times rarer.
local BALANCED_STRICTER = 3
---More different numbers than this are a measurement, unless there are many classes.
local MOST_WHOLE_CODES, MOST_OTHER_CODES = 12, 4
---And more whole numbers than this, with few left out between them, are a scale.
local MOST_CODES_IN_A_ROW = 8
---Between the shares of a class and of the others that lie above an outcome's median.
local LEAST_DIFFERENCE = 0.3

local word_set = identifiers.word_set

local SURVIVAL = word_set "survival surv survtime os pfs dfs rfs efs dmfs dss futime lenfol tte \z
  lifespan lifetime"
local TIMES = word_set "time times day days week weeks month months year years yrs duration \z
  followup follow fu length date"
local EVENTS = word_set "event events dead death died deceased alive lived vital mortality censor \z
  censored censoring recurrence recurred relapse progression progressed survived survivor outcome"
local FILLERS = word_set "to of in up from since after until last contact overall total observed \z
  observation log diagnosis surgery resection scan end study d m"
local OUTCOMES = word_set "class label target outcome diagnosis dx grade group histology truth"
---Nobody derives these from a diagnosis, so they restate none.
local ATTRIBUTES = word_set "sex gender age race ethnicity handedness side laterality \z
  hemisphere lobe region location site smoker smoking alcohol"

---@param words string[]
---@param ... table<string, integer> sets
---@return integer how many of the words are in one
local function count_in(words, ...)
  local sets = { ... }
  return #lists.filter(words, function(word)
    return lists.filter(sets, function(known) return known[word] end)[1]
  end)
end

---@class foschia.ClassWords
---@field of_column table<string, integer>
---@field is_event boolean

---@param subject foschia.LeakSubject
---@return foschia.ClassWords
local function describe_class(subject)
  local name = ""
  for _, sheet in ipairs(dataset.sheets(subject.cases)) do
    name = sheet.role.class and sheet.names[sheet.role.class] or name
  end
  local words = identifiers.words_of(name .. " " .. table.concat(subject.truth.classes, " "))
  return { of_column = word_set(name),
    is_event = name:lower() == "status" or count_in(words, EVENTS, SURVIVAL) > 0 }
end

---As "OS_months" and "days_to_death" do, and "time_to_peak" and "age_years" do not.
---@param words string[]
---@return boolean
local function names_a_time(words)
  if count_in(words, SURVIVAL) > 0 then
    return true
  end
  return count_in(words, TIMES) > 0
    and (count_in(words, EVENTS) > 0 or count_in(words, TIMES, FILLERS) == #words)
end

---@param tallied foschia.Tallied
---@param column integer
---@return boolean
local function follows_the_class(tallied, column)
  local label = tallied.subject.truth.label
  local values = lists.map(label, function(_, row) return tallied.features:value(row, column) end)
  local above, known = association.halves(values, label, #tallied.subject.truth.classes)
  return association.contrast(above, known, LEAST_DIFFERENCE, tallied.weight, 1) ~= nil
end

---@param tallied foschia.Tallied
---@param column integer
---@param class foschia.ClassWords
---@return string? why
local function as_an_outcome(tallied, column, class)
  local name = tallied.names[column]
  local words = identifiers.words_of(name)
  if names_a_time(words) then
    if class.is_event or follows_the_class(tallied, column) then
      return "is the time of the event that the class stands for, which no new case will have"
    end
  elseif words[1] and count_in(words, class.of_column) == #words
    and not tallied.features:categories(column) and follows_the_class(tallied, column) then
    return "is what the classes were cut from, by its name and its values"
  end
  return nil
end

---@class foschia.Code
---@field counts foschia.CrossTable of its usual values
---@field errors number the share that it leaves, or that the class leaves of it

---@param counts foschia.CrossTable
---@param sizes number[] of each class
---@return foschia.CrossTable
local function balanced(counts, sizes)
  return lists.map(counts, function(line)
    return lists.map(line, function(count, class) return count / math.max(sizes[class], 1) end)
  end)
end

---Reads a column as a code for the class. Numbers beyond the commonest few are slips.
---@param tallied foschia.Tallied
---@param column integer
---@return foschia.Code?
local function code_of(tallied, column)
  local own, classes = tallied.tallies[column], #tallied.subject.truth.classes
  local values, all = own.values or {}, own.counts or {}
  if not values[2] then
    return nil
  end
  local most = math.max(MOST_OTHER_CODES, classes + 1)
  if tallied.features:categories(column) then
    most = #values
  elseif #lists.filter(values, math.tointeger) == #values then
    local span = math.max(table.unpack(values)) - math.min(table.unpack(values))
    if #values > math.max(MOST_CODES_IN_A_ROW, 2 * classes) and span < 2 * #values then
      return nil
    end
    most = math.max(MOST_WHOLE_CODES, 2 * classes)
  end
  local size, order = lists.map(all, lists.sum), lists.range(#all)
  table.sort(order, function(a, b) return size[a] > size[b] or size[a] == size[b] and a < b end)
  local counts = lists.pick(all, { table.unpack(order, 1, math.min(most, #order)) })
  local by_class = association.transposed(all)
  local sizes = lists.map(by_class, lists.sum)
  local astray = lists.map(association.transposed(counts), function(line, class)
    return sizes[class] - lists.sum(line)
  end)
  return { counts = counts, errors = math.min(association.errors_left(counts, astray),
    BALANCED_STRICTER
      * association.errors_left(balanced(counts, sizes), balanced({ astray }, sizes)[1]),
    association.errors_left(by_class)) }
end

---@param tallied foschia.Tallied
---@param column integer
---@param class foschia.ClassWords
---@return boolean
local function is_named_as_the_class(tallied, column, class)
  local is_class = lists.positions(lists.map(tallied.subject.truth.classes, spelling.key))
  return count_in(identifiers.words_of(tallied.names[column]), OUTCOMES, class.of_column) > 0
    or #lists.filter(tallied.features:categories(column) or {}, function(category)
      return is_class[spelling.key(category)]
    end) > 1
end

---@param tallied foschia.Tallied
---@param columns integer[]
---@param class foschia.ClassWords
---@return table<integer, string> why by column
local function as_codes(tallied, columns, class)
  local codes, tries, strong, why = {}, 0, 0, {}
  for _, column in ipairs(columns) do
    codes[column] = code_of(tallied, column)
    local errors = codes[column] and codes[column].errors or 1
    tries = tries + (errors < 1 and 1 or 0)
    strong = strong + (errors > WITH_SLIPS and errors <= STRONG and 1 or 0)
  end
  for _, column in ipairs(columns) do
    local code, name = codes[column], tallied.names[column]
    if code and code.errors <= WITH_SLIPS
      and association.is_beyond_chance(code.counts, tallied.weight, tries) then
      local is_named = is_named_as_the_class(tallied, column, class)
      if not is_named and count_in(identifiers.words_of(name), ATTRIBUTES) > 0 then
        table.insert(tallied.subject.cases.notes, ("The classes differ in '%s' almost without "
          .. "exception, so a model may learn only that."):format(name))
      elseif is_named or code.errors <= EXACT or strong < MANY_STRONG then
        why[column] = "restates the class: one follows from the other in "
          .. (code.errors == 0 and "every row" or "nearly every row")
      end
    end
  end
  return why
end

---@param tallied foschia.Tallied
function restatements.refuse(tallied)
  local cases, class = tallied.subject.cases, describe_class(tallied.subject)
  local is_named = lists.positions(cases.reading.columns or {})
  local columns = lists.filter(lists.range(#tallied.names), function(column)
    return is_named[tallied.names[column]] or not dataset.has_images(cases)
  end)
  local why = as_codes(tallied, columns, class)
  cases.notes = lists.distinct(cases.notes)
  local found = lists.filter(columns, function(column)
    why[column] = why[column] or as_an_outcome(tallied, column, class)
    return why[column]
  end)
  if found[1] then
    local names = table.concat(lists.pick(tallied.names, found), ",")
    check.fail("%s: %s. A model would score well and have learnt nothing. Leave it out (%s), or "
      .. "say that it is a feature (keep_columns=%s)", cases.source,
      lists.excerpt(lists.map(found, function(column)
        return ("the column '%s' %s"):format(tallied.names[column], why[column])
      end), 5, "; "), is_named[tallied.names[found[1]]] and "take it from columns="
        or "ignore=" .. names, names)
  end
end

return restatements

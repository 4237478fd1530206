-- Refuses a column that is the class over again: under another coding, or as the time of the event
-- that the class is. A measurement that merely separates the classes well is a feature.
local association = require "foschia.statistics.association"
local check = require "foschia.base.check"
local dataset = require "foschia.data.dataset"
local identifiers = require "foschia.data.identifiers"
local lists = require "foschia.base.lists"
local query = require "foschia.base.query"
local shell = require "foschia.base.shell"
local spelling = require "foschia.data.spelling"
local vocabulary = require "foschia.data.vocabulary"

local restatements = {}

---Shares of the errors that a guess without the column makes. A code is exact, or has slips, or is
---a strong feature.
local EXACT, WITH_SLIPS, STRONG = 0.02, 0.15, 0.6
---Among so many strong codes, as votes are for a party, one that is nearly exact is no surprise.
local MANY_STRONG = 3
---Slips must be this many times rarer if a column is a code only when it is read in another way.
local STRICTER = 3
---The share of its variance within the classes, below which a column is the class plus noise. Two
---classes are then 28 standard deviations apart, or 6 if the column is named like the class.
local NOISE, NOISE_IF_NAMED = 0.005, 0.1
---More different numbers than this are a measurement, unless there are many classes.
local MOST_WHOLE_CODES, MOST_OTHER_CODES = 12, 4
---And more whole numbers than this, with few left out between them, are a scale.
local MOST_CODES_IN_A_ROW = 8
---Between the shares of a class and of the others that lie above an outcome's median.
local LEAST_DIFFERENCE = 0.3
---A column is parted into so many ranges, of at least so many rows, to see if it was cut.
local MOST_RANGES, FEWEST_IN_A_RANGE = 50, 3

local word_set = identifiers.word_set

local SURVIVAL = word_set "survival surv survtime os pfs dfs rfs efs dmfs dss futime lenfol tte \z
  lifespan lifetime"
local UNITS = word_set "day days week weeks month months year years yrs giorni mesi dias meses \z
  jours mois tage monate"
local TIMES = word_set "time times duration length date"
local FOLLOW_UP = word_set "followup follow fu contact observed observation"
local EVENTS = word_set "event events dead death died deceased alive lived vital mortality censor \z
  censored censoring recurrence recurred relapse progression progressed survived survivor"
local UNTIL = word_set "to until"
local FILLERS = word_set "to of in up from since after until last overall total log diagnosis \z
  surgery resection scan end study d m"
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
    return lists.find(sets, function(known) return known[word] end)
  end)
end

---@class foschia.ClassWords
---@field of_column table<string, integer>
---@field noun string
---@field is_event boolean
---@field may_be_event boolean

---@param subject foschia.LeakSubject
---@return foschia.ClassWords
local function describe_class(subject)
  local name = ""
  for _, sheet in ipairs(dataset.sheets(subject.cases)) do
    name = sheet.role.class and sheet.names[sheet.role.class] or name
  end
  local words = identifiers.words_of(name .. " " .. table.concat(subject.truth.classes, " "))
  local is_event = name:lower() == "status" or count_in(words, EVENTS, SURVIVAL) > 0
  return { of_column = word_set(name), is_event = is_event,
    noun = subject.is_of_events and "event" or "class",
    may_be_event = is_event or count_in(words, word_set "outcome") > 0 }
end

---A name's words, with a unit parted from what it is written on to, as in "OSmonths".
---@param name string
---@return string[]
local function words_and_units(name)
  local text = table.concat(identifiers.words_of(name), " ")
  return identifiers.words_of((text:gsub("(%a)(months?)%f[%A]", "%1 %2")
    :gsub("(%a)(days)%f[%A]", "%1 %2"):gsub("(%a)(years)%f[%A]", "%1 %2")))
end

---How surely a name is that of a time to an event. The less surely, the more its values must show.
---@param words string[]
---@return "surely"|"likely"|"possibly"|nil
local function names_a_time(words)
  local units, times = count_in(words, UNITS), count_in(words, UNITS, TIMES, FOLLOW_UP)
  local is_bare = times > 0 and times + count_in(words, FILLERS) == #words
  if count_in(words, SURVIVAL) > 0 or times > 0 and count_in(words, EVENTS) > 0
    or is_bare and count_in(words, FOLLOW_UP) > 0 or table.concat(words) == "time" then
    return "surely" -- "OS_months", "days_to_death", "follow_up"
  elseif is_bare or units > 0 and count_in(words, UNTIL) > 0
    or lists.find(words, function(word) return word:find "^tt%a$" end) then
    return "likely" -- "years", "months_until_PD", "TTP"
  elseif units > 0 and count_in(words, ATTRIBUTES) == 0 then
    return "possibly" -- "symptom_days", but neither "age_years" nor "time_to_peak"
  end
  return nil
end

---@param tallied foschia.Tallied
---@param column integer
---@return number[]
local function values_of(tallied, column)
  return lists.map(tallied.subject.truth.label, function(_, row)
    return tallied.features:value(row, column)
  end)
end

---@param tallied foschia.Tallied
---@param column integer
---@param tries integer? how many columns could have, if its name did not single it out
---@return boolean
local function follows_the_class(tallied, column, tries)
  local truth = tallied.subject.truth
  local above, known = association.halves(values_of(tallied, column), truth.label, #truth.classes)
  return association.contrast(above, known, LEAST_DIFFERENCE, tallied.weight, tries or 1) ~= nil
end

---Whether the range in which a value lies gives the class, but for slips.
---@param tallied foschia.Tallied
---@param column integer
---@return boolean
local function is_cut_into_classes(tallied, column)
  local truth, values = tallied.subject.truth, values_of(tallied, column)
  local sorted = lists.filter(values, function(value) return value == value end)
  table.sort(sorted)
  local rank, ranges = lists.positions(sorted), math.min(MOST_RANGES, #sorted // FEWEST_IN_A_RANGE)
  if ranges < 2 then
    return false
  end
  local counts = lists.map(lists.range(ranges), function()
    return lists.map(truth.classes, function() return 0 end)
  end)
  for row, value in ipairs(values) do
    if rank[value] then
      local line = counts[(rank[value] - 1) * ranges // #sorted + 1]
      line[truth.label[row]] = line[truth.label[row]] + 1
    end
  end
  return association.errors_left(counts) <= WITH_SLIPS and follows_the_class(tallied, column)
end

---@param tallied foschia.Tallied
---@param column integer
---@param class foschia.ClassWords
---@return string? why
local function as_an_outcome(tallied, column, class)
  local name = tallied.names[column]
  local words, time = identifiers.words_of(name), names_a_time(words_and_units(name))
  if time == "surely" and tallied.subject.is_of_events then
    return "is named like an outcome or its follow-up, which no new case will have"
  elseif time == "surely" and class.is_event then
    return "is the time of the event that the class stands for, which no new case will have"
  elseif tallied.features:categories(column) and time ~= "surely" then
    return nil
  elseif (time == "surely" or time == "likely" and class.may_be_event)
    and follows_the_class(tallied, column) or time and is_cut_into_classes(tallied, column) then
    return ("seems to be the time of the event%s, by its name and its values")
      :format(tallied.subject.is_of_events and "" or " that the class stands for")
  elseif words[1] and count_in(words, class.of_column) == #words
    and is_cut_into_classes(tallied, column) then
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

---@param all foschia.CrossTable
---@param most integer values beyond the commonest so many are slips
---@return foschia.Code
local function code_of(all, most)
  local order = query.order(lists.map(all, lists.sum), -1)
  local counts = lists.pick(all, { table.unpack(order, 1, math.min(most, #order)) })
  local by_class = association.transposed(all)
  local sizes = lists.map(by_class, lists.sum)
  local astray = lists.map(association.transposed(counts), function(line, class)
    return sizes[class] - lists.sum(line)
  end)
  return { counts = counts, errors = math.min(association.errors_left(counts, astray),
    STRICTER * association.errors_left(balanced(counts, sizes), balanced({ astray }, sizes)[1]),
    association.errors_left(by_class)) }
end

---@param tallied foschia.Tallied
---@param column integer
---@return integer? most of its values that may be codes; nil if it is a measurement or a scale
local function most_codes(tallied, column)
  local values, classes = tallied.tallies[column].values or {}, #tallied.subject.truth.classes
  if not values[2] then
    return nil
  elseif tallied.features:categories(column) then
    return #values
  elseif #lists.filter(values, math.tointeger) < #values then
    return math.max(MOST_OTHER_CODES, classes + 1)
  end
  local span = math.max(table.unpack(values)) - math.min(table.unpack(values))
  local is_a_scale = #values > math.max(MOST_CODES_IN_A_ROW, 2 * classes) and span < 2 * #values
  return not is_a_scale and math.max(MOST_WHOLE_CODES, 2 * classes) or nil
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

---The one value that may stand for "not known", since it tells least of the class. The middle of a
---scale tells little too, so a number must lie at an end, and a word must say so.
---@param tallied foschia.Tallied
---@param column integer
---@param class foschia.ClassWords
---@return integer? position among its values
local function placeholder_of(tallied, column, class)
  local own, categories = tallied.tallies[column], tallied.features:categories(column)
  local mixed = lists.map(own.counts, function(line)
    return lists.sum(line) - math.max(table.unpack(line))
  end)
  local at = lists.positions(mixed)[math.max(table.unpack(mixed))]
  local values = own.values or {}
  local value = values[at]
  local may_be_unknown
  if categories then
    may_be_unknown = vocabulary.unknowns { categories[math.tointeger(value) + 1] }[1]
  else
    may_be_unknown =
      value == math.min(table.unpack(values)) or value == math.max(table.unpack(values))
  end
  return (may_be_unknown or is_named_as_the_class(tallied, column, class)) and at or nil
end

---Reads a column as a code for the class: as it is, without a placeholder, or as one value against
---all others.
---@param tallied foschia.Tallied
---@param column integer
---@param class foschia.ClassWords
---@return foschia.Code? the closest reading
local function best_code(tallied, column, class)
  local own, most = tallied.tallies[column], most_codes(tallied, column)
  local best = most and code_of(own.counts, most) or nil
  ---@param counts foschia.CrossTable
  local function try(counts)
    local code = code_of(counts, most or #counts)
    code.errors = STRICTER * code.errors
    if code.errors <= WITH_SLIPS and not (best and best.errors <= code.errors) then
      best = code
    end
  end
  local left_out = most and own.values[3] and placeholder_of(tallied, column, class)
  if left_out then
    local sizes = lists.map(own.counts, lists.sum)
    if 2 * sizes[left_out] < lists.sum(sizes) then
      try(lists.pick(own.counts, lists.others({ left_out }, #sizes)))
    end
  end
  if own.filling and not (own.values and not own.values[3]) then
    try(own.filling)
  end
  return best
end

---@param tallied foschia.Tallied
---@param column integer
---@param class foschia.ClassWords
---@return string? why
local function as_noisy(tallied, column, class)
  local share = tallied.tallies[column].unexplained
  if share <= NOISE_IF_NAMED and not tallied.features:categories(column)
    and count_in(identifiers.words_of(tallied.names[column]), ATTRIBUTES) == 0
    and (share <= NOISE or is_named_as_the_class(tallied, column, class))
    and follows_the_class(tallied, column, #tallied.names) then
    return ("restates the %s, which explains %.1f%% of its variance")
      :format(class.noun, 100 * (1 - share))
  end
  return nil
end

---@param tallied foschia.Tallied
---@param columns integer[]
---@param class foschia.ClassWords
---@return table<integer, string> why by column
local function as_codes(tallied, columns, class)
  local codes, tries, strong, why = {}, 0, 0, {}
  for _, column in ipairs(columns) do
    codes[column] = best_code(tallied, column, class)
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
        why[column] = ("restates the %s: one follows from the other in %severy row")
          :format(class.noun, code.errors == 0 and "" or "nearly ")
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
      or as_noisy(tallied, column, class)
    return why[column]
  end)
  if found[1] then
    local names = table.concat(lists.pick(tallied.names, found), ",")
    check.fail("%s: %s. A model would score well and have learnt nothing. Leave it out (%s), or "
      .. "say that it is a feature (keep_columns=%s)", cases.source,
      lists.excerpt(lists.map(found, function(column)
        return ("the column '%s' %s"):format(tallied.names[column], why[column])
      end), 5, "; "), is_named[tallied.names[found[1]]] and "take it from columns="
        or shell.argument("ignore", names), names)
  end
end

return restatements

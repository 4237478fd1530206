-- The record of a model's training cases, so that it is never scored on them: salted hashes of the
-- patients' names, of the images' pixels and of the rows of features, and perceptual hashes.
local check = require "foschia.base.check"
local failures = require "foschia.data.failures"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local patient_names = require "foschia.data.patient_names"
local places = require "foschia.data.places"
local query = require "foschia.base.query"

local seen = {}

---Equal rows are refused when chance would give so many less often than this.
local UNLIKELY = 0.001

---@class foschia.Seen
---@field salt string
---@field patients string?
---@field images string?
---@field perceptual string? the images' perceptual hashes, one after another
---@field rows string?
---@field chance number? that a stranger's row equals one of them
---@field in_rules { rows: string?, chance: number? }? those two, of a rule base's own features

---What each case is known by.
---@class foschia.Marks
---@field names string[] the keys of their patients, packed
---@field rows integer[] that each of those is of
---@field images string[]?
---@field perceptual string[]?

---@param source foschia.Measurements
---@param is_sought boolean? they have every key under which a record may hold a case's patient
---@return foschia.Marks
function seen.marks(source, is_sought)
  local keys_of = select(is_sought and 2 or 1, patient_names.keys(source.cases))
  local names, rows = {}, {}
  for row = 1, source.cases.count do
    for _, key in ipairs(keys_of(row)) do
      names[#names + 1], rows[#names + 1] = key, row
    end
  end
  return { names = native.pack_list(names), rows = native.pack_list(rows),
    images = source:images().image_hashes, perceptual = source:images().perceptual_hashes }
end

---@param marks foschia.Marks
---@param rows integer[]
---@return foschia.Marks marks of those alone
function seen.marks_of(marks, rows)
  local kept = {}
  for position, found in ipairs(marks.rows[1] and native.find_items(marks.rows, rows) or {}) do
    kept[#kept + 1] = found > 0 and position or nil
  end
  return { names = native.pack_list(marks.names, kept), rows = native.pack_list(marks.rows, kept),
    images = marks.images and lists.pick(marks.images, rows),
    perceptual = marks.perceptual and lists.pick(marks.perceptual, rows) }
end

---@param salt string
---@param values any[]?
---@return string?
local function concealed(salt, values)
  local text = values and native.conceal(salt, values)
  return text ~= "" and text or nil
end

---Starts a record. This part needs no names, so a task can make it.
---@param salt string
---@param training foschia.Table
---@param inputs string[] the features that the model reads
---@param in_rules string[]? those that it can do with
---@return foschia.Seen
function seen.of_rows(salt, training, inputs, in_rules)
  ---@param names string[]
  ---@return table
  local function of_columns(names)
    local fingerprints, chance = native.fingerprints(training, names)
    local rows = concealed(salt, fingerprints)
    return { rows = rows, chance = rows and chance }
  end
  local record = of_columns(inputs)
  local own = in_rules and in_rules[1] and #in_rules < #inputs and of_columns(in_rules)
  record.salt, record.in_rules = salt, own and own.rows and own or nil
  return record
end

---The record for a table that has only the features in the model's rules.
---@param record foschia.Seen
---@return foschia.Seen
function seen.in_rules(record)
  local own = record.in_rules or {}
  return { salt = record.salt, patients = record.patients, rows = own.rows, chance = own.chance }
end

---@param record foschia.Seen
---@param marks foschia.Marks of the training cases, in any order
---@return foschia.Seen record
function seen.add_marks(record, marks)
  record.patients = concealed(record.salt, marks.names)
  record.images = concealed(record.salt, marks.images)
  record.perceptual = marks.perceptual and table.concat(marks.perceptual)
  return record
end

---@param value any
---@return boolean
function seen.is_whole(value)
  if type(value) ~= "table" or type(value.salt) ~= "string" then
    return false
  elseif value.in_rules ~= nil
    and not (type(value.in_rules) == "table" and seen.is_whole(seen.in_rules(value))) then
    return false
  end
  for _, field in ipairs { "patients", "images", "rows" } do
    local text = value[field]
    if text ~= nil and not (type(text) == "string" and native.find_concealed("", {}, text)) then
      return false
    end
  end
  return not value.rows or type(value.chance) == "number" and value.chance > 0 and value.chance <= 1
end

---Chernoff's bound on the binomial's upper tail.
---@param matches integer
---@param rows integer
---@param chance number
---@return boolean
local function is_beyond_chance(matches, rows, chance)
  local share = matches / rows
  if share <= chance then
    return false
  end
  local rest = share < 1 and (1 - share) * math.log((1 - share) / (1 - chance)) or 0
  return math.exp(-rows * (share * math.log(share / chance) + rest)) < UNLIKELY
end

---@param cases foschia.Cases
---@param rows integer[]
---@param what string
---@param remedy string?
local function refuse(cases, rows, what, remedy)
  local patients = cases.patients or {}
  local groups = query.grouped(rows, lists.map(rows, function(row) return patients[row] or row end))
  local named = lists.map(query.column(groups, 1), function(row)
    local patient, place = patients[row], places.of(cases, row)
    return patient and "patient " .. patient .. (place == patient and "" or ", " .. place) or place
  end)
  check.fail("%s: %d of %d cases %s, so the scores would be too high:\n  %s\nRemove %s%s",
    cases.source, #rows, cases.count, what, failures.examples(named),
    cases.patients and "every case of those patients" or "them", remedy or "")
end

---@param record foschia.Seen
---@param marks foschia.Marks
---@return integer[]? rows nil if there is nothing to compare
local function find_patients(record, marks)
  if not (record.patients and marks.names[1]) then
    return nil
  end
  return lists.distinct(lists.pick(marks.rows,
    native.find_concealed(record.salt, marks.names, record.patients) or {}))
end

---@param record foschia.Seen
---@param marks foschia.Marks
---@return integer[]? rows nil if there is nothing to compare
local function find_copies(record, marks)
  if not (record.perceptual and marks.perceptual) then
    return nil
  end
  local found = native.find_copies(record.perceptual, table.concat(marks.perceptual))
  return query.values(found, "second")
end

---The cases that a record knows by their patient, their pixels or their looks.
---@param record foschia.Seen
---@param marks foschia.Marks
---@return integer[] rows
function seen.known_rows(record, marks)
  local images = record.images and marks.images
    and native.find_concealed(record.salt, marks.images, record.images)
  return lists.distinct(lists.join(find_patients(record, marks), images or nil,
    find_copies(record, marks)))
end

---Refuses cases that a model was trained on.
---@param record foschia.Seen
---@param cases foschia.Cases
---@param marks foschia.Marks
---@param features foschia.Table the model's inputs
---@param reused_ids boolean? equal names are different people
---@return string[] sentences what was checked, and what could not be
function seen.refuse_known(record, cases, marks, features, reused_ids)
  ---@param field string
  ---@param values any[]?
  ---@return integer[]? rows nil if there is nothing to compare
  local function find(field, values)
    return record[field] and values and lists.find(values, function(value) return value end)
      and native.find_concealed(record.salt, values, record[field]) or nil
  end
  local names, images = find_patients(record, marks), find("images", marks.images)
  local rows = find("rows", (native.fingerprints(features)))
  local copies = find_copies(record, marks)
  local has_equal_rows = rows and is_beyond_chance(#rows, cases.count, record.chance)
  if names and names[1] and not reused_ids then
    local may_be_others = not (has_equal_rows or images and images[1] or copies and copies[1])
    refuse(cases, names, "are of patients seen in training", may_be_others and ". If both cohorts "
      .. "number their patients alike and these are other people, say reused_ids=true" or nil)
  elseif copies and copies[1] and #copies > #(images or {}) then
    refuse(cases, lists.distinct(lists.join(copies, images)),
      "are near-duplicates of an image seen in training")
  elseif images and images[1] then
    refuse(cases, images, "have the same pixels as an image seen in training")
  elseif rows and has_equal_rows then
    refuse(cases, rows, "have the same features as a row seen in training")
  end
  local clear = lists.join({ names and not names[1] and "patients' names" or nil },
    { images and "pixels" }, { copies and "near-duplicates" },
    { rows and not rows[1] and "rows of features" or nil })
  local said =
    { clear[1] and ("Checked against the training cases, with no match: %s."):format(
      table.concat(clear, ", ")) }
  if names and names[1] then
    table.insert(said, ("%s a patient's name with the training data; reused_ids=true says that "
      .. "they are other people."):format(#names == 1 and "1 case shares"
        or #names .. " cases share"))
  elseif not names and not cases.from.cohort then
    table.insert(said, ("Foschia could not check the patients' names, since %s has none."):format(
      record.patients and "this data" or "the training data"))
  end
  if images and not copies then
    table.insert(said, "Foschia could not check for resized or recompressed copies, since the "
      .. "record has no perceptual hashes. Fit the model again to get them.")
  end
  if rows and rows[1] then
    table.insert(said, ("%d of %d rows equal a training row, which features this coarse allow by "
      .. "chance."):format(#rows, cases.count))
  end
  return said
end

return seen

-- Gives the visits and spellings of one patient one name, so that folds, counts and intervals all
-- see one person.
local files = require "foschia.base.files"
local labels = require "foschia.data.labels"
local lists = require "foschia.base.lists"
local spelling = require "foschia.data.spelling"
local visits = require "foschia.data.visits"

local patient_names = {}

local SHOWN = 3

---The ids stand in for the patients where a sheet has only those. A cohort's names mean nothing.
---@param cases foschia.Cases
---@return string[]
local function names_of(cases)
  if cases.patients and not cases.from.cohort then
    return cases.patients
  end
  return cases.from.columns and cases.from.columns.ids_may_be_patients and cases.ids or {}
end

---Changes the cases in place, and notes what was joined.
---@param cases foschia.Cases
function patient_names.join(cases)
  local names = names_of(cases)
  local patients, has_visits = visits.patients(names, cases.classes)
  if not has_visits then
    return
  end
  local spellings, examples, count = {}, {}, 0
  for _, rows in ipairs(lists.groups(patients)) do
    local own = lists.distinct(lists.pick(names, rows))
    if own[2] then
      spellings[patients[rows[1]]], count = own, count + #own
      table.insert(examples, lists.excerpt(own, SHOWN + 1, " = "))
    end
  end
  local note = ("%d names were taken for visits or spellings of %s (patient_names=exact "
    .. "keeps them apart): %s."):format(count, lists.counted(#examples, "patient"),
    files.printable(lists.excerpt(examples, SHOWN, "; ")))
  table.insert(cases.notes, note)
  cases.joined = { note = note, spellings = cases.patients and spellings or {} }
  if cases.patients then
    cases.patients = lists.map(patients, function(patient, row)
      return spellings[patient] and patient or names[row]
    end)
  else
    cases.kin = lists.firsts(labels.groups(cases, lists.map(patients, function(patient, row)
      return patient ~= "" and patient or row
    end)))
  end
end

---An id that is a small number only counts rows.
---@param key string
---@return boolean
local function counts_rows(key)
  return key:find "^%d?%d?%d?%d?%d?%.?$" ~= nil
end

---What the cases are known by, for comparing them with another cohort's.
---@param cases foschia.Cases
---@return fun(row: integer): string[] recorded the keys of a row's patient, and of its spellings
---@return fun(row: integer): string[] sought the keys under which it may have been recorded
function patient_names.keys(cases)
  if cases.origins then
    local parts = lists.map(cases.from.sources, function(source)
      return { patient_names.keys(source) }
    end)
    local function of_source(which)
      return function(row)
        local origin = cases.origins[row]
        return parts[origin.source][which](origin.row)
      end
    end
    return of_source(1), of_source(2)
  end
  ---@param key string
  ---@return boolean
  local function is_a_name(key)
    return key ~= "" and (cases.patients ~= nil or not counts_rows(key))
  end
  local names, none = names_of(cases), {}
  local key_of = visits.keys(names, cases.classes, is_a_name)
  ---@param name string
  ---@return string[]
  local function spellings_of(name) return cases.joined and cases.joined.spellings[name] or none end
  return function(row)
    local name = names[row]
    local key, spellings = name and key_of(name), spellings_of(name)
    if not spellings[1] then
      return key and is_a_name(key) and { key } or none
    end
    return lists.filter(lists.join({ key }, lists.map(spellings, spelling.key)), is_a_name)
  end, function(row)
    local name = names[row]
    local key = name and key_of(name)
    if not key then
      return none
    end
    local written = lists.join({ name }, spellings_of(name))
    local own = lists.map(written, spelling.key) -- as older models recorded them too
    own[#own + 1] = key
    for _, text in ipairs(written) do
      if text == name or text:sub(1, #name) ~= name then
        own = lists.join(own, visits.possible_keys(text))
      end
    end
    return lists.filter(lists.distinct(own), is_a_name)
  end
end

return patient_names

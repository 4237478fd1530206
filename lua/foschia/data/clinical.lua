-- Joins a table with a row for each patient to a data set's cases. It gives them their class, site
-- and fold. None of its columns is a feature unless `columns=` names it.
local brats = require "foschia.data.layouts.brats"
local check = require "foschia.base.check"
local files = require "foschia.base.files"
local identifiers = require "foschia.data.identifiers"
local layouts = require "foschia.data.layouts.layouts"
local lists = require "foschia.base.lists"
local options = require "foschia.data.options"
local patterns = require "foschia.data.layouts.patterns"
local places = require "foschia.data.places"
local rows = require "foschia.data.rows"
local shell = require "foschia.base.shell"
local spelling = require "foschia.data.spelling"

local clinical = {}

local SHOWN = 50
local GIVEN =
  { { "class", "classes" }, { "event", "events" }, { "site", "sites" }, { "fold", "folds" } }

---@param names string[]
---@param most integer?
---@return string
local function some(names, most)
  return files.printable(lists.excerpt(lists.distinct(names), most or SHOWN, ", "))
end

---The columns that may say whose row it is. The row numbers that pandas and R save do not.
---@param sheet foschia.Columns
---@param data foschia.Dataset
---@return integer[]
local function key_columns(sheet, data)
  if data.id and sheet:find(data.id) then
    return { sheet:find(data.id) }
  end
  local found = lists.join({ sheet.role.patient }, { sheet.role.id }, { sheet.role.image })
  for _, names_one in ipairs { identifiers.names_a_person, identifiers.names_a_record } do
    for _, column in ipairs(sheet.others) do
      local name = sheet.names[column]
      local counts_rows = found[1] and (name == "" or name:lower():find "^unnamed: %d")
      found[#found + 1] = names_one(name) and not counts_rows and column or nil
    end
  end
  if #found == 0 then
    check.fail("%s: there is no column 'patient'. Name the one that holds it, as in patient=%s",
      sheet.path, sheet.names[1])
  end
  return lists.distinct(found)
end

---Names either belong to whole patients, or tell every case apart. Beside patients, mere numbers
---do not count: they are the slices', and would match the patients' numbers by chance.
---@param cases foschia.Cases
---@param names string[]
---@return boolean
local function can_join_by(cases, names)
  local name_of, is_of_patients = {}, cases.patients ~= nil
  for row, patient in ipairs(cases.patients or {}) do
    name_of[patient] = name_of[patient] or names[row]
    is_of_patients = is_of_patients and name_of[patient] == names[row]
  end
  local are_numbers = cases.patients and lists.find(names, tonumber)
  return not are_numbers and (is_of_patients or #lists.distinct(names) == #names)
end

---Each way in which the cases are named. Ids that only count the rows are no names.
---@param cases foschia.Cases
---@return string[][]
local function namings_of(cases)
  local sheet, others, short = cases.from.columns, {}, nil
  local is_guessed = not sheet or sheet.role.fold_group
  local has_ids = cases.count > 1 or cases.places ~= nil
  if sheet then
    has_ids = sheet.role.id ~= nil
  end
  if rows.image_files(cases) and not cases.from.sources
    and (has_ids or cases.patients or not sheet) then
    short = cases.patients and lists.map(cases.patients, brats.in_tables)
    -- A user's index has its own ids, and the numbers of its files would match by chance.
    others = lists.filter(layouts.namings(has_ids and cases.ids or nil, cases.images),
      function(names) return is_guessed or not lists.find(names, tonumber) end)
  end
  local found = lists.join({ cases.patients }, { short },
    lists.filter(lists.join(others, has_ids and { cases.ids }), function(names)
      return can_join_by(cases, names)
    end), { cases.from.doubts.class_folders })
  if #found == 0 then
    check.fail("%s: there is no column 'patient' or 'id' to join the clinical table by. Name the "
      .. "one that holds the patient, as in patient=%s", cases.source,
      cases.from.columns and cases.from.columns.names[1] or "NAME")
  end
  return found
end

---@class foschia.Match
---@field column integer
---@field names string[] of the cases
---@field rows integer[] each case's in the table, or 0
---@field count integer of cases that have a row

---The same for "UCSF-PDGM-004" and "UCSF-PDGM-0004_nifti".
---@param name string
---@return string
local function loose_key(name)
  local text = spelling.key(patterns.without_kind(name))
  return text:find "%a" and text:gsub("%f[%d]0+(%d)", "%1") or text ~= "" and text or name
end

---Gives a row to each name that has none, if just one key that no name has is loosely like it, and
---no name that is padded otherwise is like it too.
---@param found integer[] each name's row, or 0
---@param names string[]
---@param keys string[] of the rows
local function match_loosely(found, names, keys)
  local row_of, is_taken = {}, lists.positions(lists.map(names, spelling.key))
  for row, key in ipairs(keys) do
    local loose = loose_key(key)
    local first = row_of[loose] or row
    local is_clear = first > 0 and spelling.key(keys[first]) == spelling.key(key)
    row_of[loose] = is_clear and not is_taken[spelling.key(key)] and first or 0
  end
  local padded = {}
  for _, name in ipairs(names) do
    local loose, own = loose_key(name), spelling.key(patterns.without_kind(name))
    padded[loose] = padded[loose] or own
    row_of[loose] = padded[loose] == own and row_of[loose] or 0
  end
  for at, name in ipairs(names) do
    found[at] = found[at] == 0 and name ~= "" and row_of[loose_key(name)] or found[at]
  end
end

---Every way to join the two, the likelier first.
---@param cases foschia.Cases
---@param sheet foschia.Columns
---@param data foschia.Dataset
---@return foschia.Match[]
local function matches_of(cases, sheet, data)
  local matches, namings = {}, namings_of(cases)
  for _, column in ipairs(key_columns(sheet, data)) do
    local keys = sheet:texts(column) or {}
    local row_of = lists.positions(lists.map(keys, spelling.key))
    for _, names in ipairs(namings) do
      local own = lists.map(names, function(name)
        return name ~= "" and row_of[spelling.key(name)] or 0
      end)
      if lists.positions(own)[0] and data.patient_names ~= "exact" then
        match_loosely(own, names, keys)
      end
      matches[#matches + 1] = { column = column, names = names, rows = own,
        count = #lists.filter(own, function(row) return row > 0 end) }
    end
  end
  return matches
end

---Numbers match by chance. So another way that fits most cases too, and gives one of them another
---row, makes the join a guess.
---@param cases foschia.Cases
---@param sheet foschia.Columns
---@param best foschia.Match
---@param rival foschia.Match
local function refuse_rival(cases, sheet, best, rival)
  local row = 2 * rival.count > best.count and lists.find(lists.range(cases.count), function(at)
    local ours, theirs = best.rows[at], rival.rows[at]
    return ours > 0 and theirs > 0 and ours ~= theirs
      and tonumber(best.names[at]) and tonumber(rival.names[at])
  end)
  local first, second = sheet.names[best.column], sheet.names[rival.column]
  if row and rival.column ~= best.column then
    check.fail("%s: the case %s is on line %d by the column '%s', and on line %d by '%s'. "
      .. "Name the one to join by: id=%s or id=%s", sheet.path, places.of(cases, row),
      sheet.sheet:line(best.rows[row]), first, sheet.sheet:line(rival.rows[row]), second, first,
      second)
  elseif row and (best.names == cases.from.doubts.class_folders
    or rival.names == cases.from.doubts.class_folders and rival.count == cases.count) then
    check.fail("%s: the patient of %s could be %s or %s, since the column '%s' has both. Give the "
      .. "folders of classes names that are no numbers, or write an index", sheet.path,
      places.of(cases, row), best.names[row], rival.names[row], first)
  end
end

---The column and the naming that agree on most cases; in a tie, those that use more rows.
---@param cases foschia.Cases
---@param sheet foschia.Columns
---@param data foschia.Dataset
---@return foschia.Match
local function best_match(cases, sheet, data)
  local matches = matches_of(cases, sheet, data)
  local best = matches[1]
  -- Two columns that both say that they hold the patient leave no doubt.
  if best.count > 0 and best.column == sheet.role.patient and cases.from.columns
    and cases.patients then
    return best
  end
  for _, match in ipairs(matches) do
    local is_finer = #lists.distinct(match.rows) > #lists.distinct(best.rows)
    best = (match.count > best.count or match.count == best.count and is_finer) and match or best
  end
  for _, rival in ipairs(matches) do
    if rival.column == best.column or not (data.patient and best.column == sheet.role.patient) then
      refuse_rival(cases, sheet, best, rival)
    end
  end
  if best.count == 0 then
    check.fail("%s: no id in the column '%s' (%s) is that of a patient of %s (%s). Spell them "
      .. "alike, or name the right column with patient=", sheet.path, sheet.names[best.column],
      some(sheet:texts(best.column) or {}, 3), cases.source, some(best.names, 3))
  end
  return best
end

---A patient may be listed again, as for each lesion, if nothing that is used differs.
---@param sheet foschia.Columns
---@param keys string[]
---@param used integer[] columns
local function refuse_differing_rows(sheet, keys, used)
  local row_of = {}
  for row, text in ipairs(keys) do
    local first = row_of[spelling.key(text)]
    for _, column in ipairs(first and used or {}) do
      if sheet:cell(row, column) ~= sheet:cell(first, column) then
        check.fail("%s: lines %d and %d are both of '%s', and differ in '%s'. Keep one row for "
          .. "each patient, or name a column of scans with id=", sheet.path,
          sheet.sheet:line(first), sheet.sheet:line(row), text, sheet.names[column])
      end
    end
    row_of[spelling.key(text)] = text ~= "" and (first or row) or nil
  end
end

---The table's word counts over a folder's name or another column's, but only where it was asked
---for. Otherwise the two must agree.
---@param cases foschia.Cases
---@param role string
---@param field string
---@param is_asked boolean
local function give(cases, role, field, is_asked)
  local sheet, own =
    cases.from.clinical --[[@as foschia.Columns]], not is_asked and cases[field] or {}
  local texts = sheet:texts(sheet.role[role]) or {}
  cases[field] = lists.map(sheet.joined_rows, function(at, row)
    local theirs, ours = texts[at] or "", own[row] or ""
    if theirs ~= "" and ours ~= "" and spelling.key(theirs) ~= spelling.key(ours) then
      check.fail("%s: line %d gives the %s '%s', but %s has '%s' for %s. Mend either, or say "
        .. "%s=%s to follow the clinical table", sheet.path, sheet.sheet:line(at), role, theirs,
        cases.source, ours, places.of(cases, row), role, sheet.names[sheet.role[role]])
    end
    return ours ~= "" and ours or theirs
  end)
end

---@param cases foschia.Cases
---@param sheet foschia.Columns
---@param match foschia.Match
local function settle_patients(cases, sheet, match)
  if match.names == cases.from.doubts.class_folders then
    cases.classes, cases.patients = nil, match.names -- what looked like classes are patients
  elseif sheet.role.patient and match.column ~= sheet.role.patient then
    local texts = sheet:texts(sheet.role.patient) or {}
    cases.patients = lists.map(match.rows, function(at, row)
      return texts[at] or (cases.patients or match.names)[row]
    end)
  elseif match.column == sheet.role.patient
    and (cases.from.doubts.may_be_groups or not cases.patients)
    or not cases.patients and identifiers.names_a_person(sheet.names[match.column]) then
    cases.patients = match.names
  end
end

---A table with a row for each scan may know that two of them are of one person.
---@param cases foschia.Cases
---@param sheet foschia.Columns
local function refuse_unnamed_patient(cases, sheet)
  for _, column in ipairs(sheet.role.patient and {} or sheet.others) do
    local name, patient_of = sheet.names[column], {}
    local texts = identifiers.names_a_person(name) and not sheet.kept[column]
      and sheet:texts(column) or {}
    for row, at in ipairs(sheet.joined_rows) do
      local key, patient = spelling.key(texts[at] or ""), (cases.patients or cases.ids)[row]
      patient_of[key] = patient_of[key] or patient
      if key ~= "" and spelling.key(patient_of[key]) ~= spelling.key(patient) then
        sheet:refuse_as_patient(column)
      end
    end
  end
end

---@param cases foschia.Cases
---@param match foschia.Match
---@param keys string[]
---@param labelled boolean?
local function report_unmatched(cases, match, keys, labelled)
  local name = files.printable(cases.from.clinical.path)
  local kept, absent, has_case = {}, {}, {}
  for row, at in ipairs(match.rows) do
    has_case[spelling.key(keys[at] or "")] = true
    absent[#absent + 1] = at == 0 and match.names[row] or nil
    local is_usable = at > 0 or not labelled or not cases.classes or cases.classes[row] ~= ""
    kept[#kept + 1] = is_usable and row or nil
  end
  local idle = lists.filter(keys, function(key)
    return key ~= "" and not has_case[spelling.key(key)]
  end)
  cases.notes[#cases.notes + 1] = absent[1] and ("%s has no row for %s%s: %s."):format(name,
    lists.counted(#absent, "case"),
    #kept < cases.count and ", left out for want of a class" or "", some(absent))
  cases.notes[#cases.notes + 1] = idle[1] and ("%s has %s with no case: %s."):format(name,
    lists.counted(#idle, "row"), some(idle))
  if #kept < cases.count then
    rows.keep(cases, kept)
  end
end

---@param cases foschia.Cases
---@param sheet foschia.Columns
---@param data foschia.Dataset
---@param labelled boolean? leaves out the cases that get no class because they have no row
function clinical.join(cases, sheet, data, labelled)
  local match, used = best_match(cases, sheet, data), { sheet.role.patient }
  local keys = sheet:texts(match.column) or {}
  sheet.key, sheet.joined_rows = match.column, match.rows
  for _, name in ipairs(cases.reading.columns or {}) do
    used[#used + 1] = sheet:find(name)
  end
  for _, given in ipairs(GIVEN) do
    used[#used + 1] = sheet.role[given[1]]
  end
  refuse_differing_rows(sheet, keys, lists.filter(used, function(column)
    return column ~= match.column
  end))
  cases.from.clinical = sheet
  settle_patients(cases, sheet, match)
  refuse_unnamed_patient(cases, sheet)
  for _, given in ipairs(GIVEN) do
    if sheet.role[given[1]] then
      give(cases, given[1], given[2],
        data[given[1] == "class" and options.of_outcome(data) or given[1]] ~= nil)
    end
  end
  cases.from.doubts.why_unlabelled =
    shell.format("neither it nor %s has a column 'class'. Name the one that holds "
    .. "it, as in class=%s", sheet.path, identifiers.likeliest_class(sheet.names))
  report_unmatched(cases, match, keys, labelled)
end

return clinical

-- Gives each column of a sheet its role, and keeps identifiers from becoming features.
local check = require "foschia.base.check"
local csv = require "foschia.base.csv"
local identifiers = require "foschia.data.identifiers"
local lists = require "foschia.base.lists"
local memory_sheet = require "foschia.data.memory_sheet"
local native = require "foschia.native"
local options = require "foschia.data.options"
local spelling = require "foschia.data.spelling"
local vocabulary = require "foschia.data.vocabulary"

local columns = {}

---A column with one of these names, in any letter case, is never a feature.
local ROLES = { "id", "patient", "fold", "site", "class", "image", "mask", "slice", "fold_group" }

---So many texts are categories even if they are more than half of the rows.
local FEW_CATEGORIES = 4

---@class foschia.Columns
---@field path string what messages call it
---@field files string[] that its rows come from
---@field is_in_memory boolean
---@field sheet foschia.Sheet
---@field names string[]
---@field role table<string, integer> the column that has each role
---@field others integer[] those with no role, and not ignored
---@field ignored table<integer, true>
---@field kept table<integer, true> those that the user says are features
---@field categorical table<integer, true> and those that the user says are categorical
---@field is_of_pyradiomics boolean its `Image` and `Mask` only say where its features came from
---@field ids_may_be_patients boolean? not if `fold_group` says which rows belong together
---@field site_of_tumour integer? a column 'site' that is a feature, and not the hospital
---@field key integer? the column by which it was joined to the cases
---@field joined_rows integer[]? then each case's row in it or 0, before any case was left out
local Columns = {}
Columns.__index = Columns

---A column by its name, or else by its name in another letter case.
---@param name string
---@return integer?
function Columns:find(name)
  self.by_name = self.by_name or lists.positions(self.names)
  if self.by_name[name] then
    return self.by_name[name]
  end
  local found, folded = nil, native.fold_case(name)
  self.folded = self.folded or lists.map(self.names, native.fold_case)
  for column, candidate in ipairs(self.folded) do
    if candidate == folded then
      if found then
        check.fail("%s: the columns '%s' and '%s' differ only in letter case; rename one",
          self.path, self.names[found], self.names[column])
      end
      found = column
    end
  end
  return found
end

---A list that was typed is parted at each comma, even at one within a column's name.
---@param listed string[]
---@param names string[] of the columns
---@return string[]
local function rejoined(listed, names)
  local text = ("\0%s\0"):format(table.concat(listed, "\0"))
  for _, name in ipairs(listed[2] and names or {}) do
    if name:find(",", 1, true) then
      local from, to = text:find(("\0%s\0"):format(table.concat(lists.parse(name), "\0")), 1, true)
      text = from and to and text:sub(1, from) .. name .. text:sub(to) or text
    end
  end
  return listed[1] and lists.matches(text:sub(2), "([^\0]*)\0") or listed
end

---@param name string
---@param purpose string
---@return integer
function Columns:require(name, purpose)
  return self:find(name) or check.fail("%s: there is no column '%s' %s%s", self.path, name,
    purpose, check.suggestion(name, self.names))
end

---The column of that name, if nothing else has a use for it.
---@param name string
---@param features string[]? the columns that are named as features
---@return integer?
function Columns:spare(name, features)
  local column = self:find(name)
  local taken = lists.map(features or {}, function(own) return self:find(own) or 0 end)
  if column and lists.positions(self.others)[column] and not lists.positions(taken)[column] then
    return column
  end
  return nil
end

---@param features foschia.Table
---@param wanted integer[] its own columns, for each of the table's
---@return table<integer, string> problems of those that are not all numbers
function Columns:read_numbers(features, wanted)
  if self.is_in_memory then
    return (self.sheet --[[@as foschia.MemorySheet]]):fill(features, wanted)
  end
  return features:read_numbers(self.sheet, wanted)
end

---@param row integer
---@param column integer
---@return string text
---@return boolean is_missing
function Columns:cell(row, column)
  local text, is_missing = self.sheet:cell(row, column)
  return csv.unguard(text), is_missing
end

---@param column integer?
---@param as_written boolean? keeps a cell such as "NA", which may be a name
---@return string[]? cells packed; "" where one is missing
function Columns:packed_texts(column, as_written)
  if not column then
    return nil
  end
  local cells, has_apostrophe = self.sheet:texts(column, as_written)
  return has_apostrophe and native.pack_list(lists.map(cells, csv.unguard)) or cells
end

---The same as a list that may be changed.
---@param column integer?
---@param as_written boolean?
---@return string[]?
function Columns:texts(column, as_written)
  return column and lists.join(self:packed_texts(column, as_written))
end

---Frees a file's text. Its names and its lines are still known.
function Columns:drop_cells()
  if not self.is_in_memory and self.sheet.lines then
    local whole <close> = self.sheet
    local lines, remains = whole:lines(), {}
    function remains.line(_, row) return lines[row] end
    self.sheet = remains --[[@as foschia.Sheet]]
  end
end

---@param column integer
function Columns:refuse_as_patient(column)
  local name = self.names[column]
  check.fail("%s: the column '%s' looks like the patient. Say patient=%s so that no patient is on "
    .. "both sides of a split, or ignore=%s if it is not", self.path, name, name, name)
end

---Without its patient, each slice of one would be free to land on either side of a split.
function Columns:refuse_unnamed_patient()
  for _, column in ipairs(self.role.patient and {} or self.others) do
    if identifiers.names_a_person(self.names[column]) and not self.kept[column] then
      self:refuse_as_patient(column)
    end
  end
end

---@param column integer
function Columns:refuse_identifier(column)
  local name = self.names[column]
  if name == "" then
    check.fail("%s: column %d has no name, like the row numbers that pandas and R save, and such "
      .. "an identifier must not become a feature. Name it, or leave it out with an empty "
      .. "argument: ignore=", self.path, column)
  end
  check.fail("%s: column %d, '%s', looks like an identifier, which must not become a feature. Give "
    .. "it a role (id=%s or patient=%s), leave it out (ignore=%s), or say that it is a feature "
    .. "(keep_columns=%s)", self.path, column, name, name, name, name, name)
end

---Not so if a cell is a number, or if all are numbers with one unit, such as "31%" or "1 200 ml".
---@param cells string[]
---@return boolean
local function are_words(cells)
  local usual, shares_a_unit = nil, true
  for _, text in ipairs(native.coded_items(cells) or cells) do
    if text ~= "" then
      local sign, unit = text:match "^([^%w.,]*)[.,]?%d[%d.,' \u{a0}\u{202f}]*(%D*[23]?)$"
      local rest = unit and sign:gsub("[+%-<>~%s]", "") .. unit
      if rest == "" or tonumber(text) or text:find "^%(.*%dj%)$" then
        return false
      end
      usual = usual or rest
      shares_a_unit = shares_a_unit and rest ~= nil and rest == usual
    end
  end
  return not shares_a_unit
end

---@param features foschia.Table
---@param position integer
---@param cells string[] "" where one is missing
---@param most integer categories; more mean that it is an identifier or free text
---@param path string
function columns.set_categories(features, position, cells, most, path)
  local distinct, usual = lists.distinct(cells), {}
  local is_listed = lists.positions(distinct)
  for _, text in ipairs(distinct) do
    local undotted = text:match "^(.*%a)%.$"
    if is_listed[undotted] then
      usual[text] = undotted
    else -- a model finds its categories by name, so 1 and 1.0 need the same one in every file
      usual[text] = text:find "^%d" and spelling.key(text) or text
    end
  end
  local codes, categories = spelling.number(lists.pick(usual, distinct))
  if #categories > most then
    local name = features:names()[position]
    check.fail("%s: the column '%s' has %d different texts, such as '%s': too many to be "
      .. "categories. If it is an identifier or a note, say ignore=%s", path, name, #categories,
      categories[1], name)
  end
  local rows = select(2, native.coded_items(cells)) or lists.pick(is_listed, cells)
  features:set_categories(position, categories, native.pack_list(codes, rows))
end

---@param column integer
---@param problem string
function Columns:refuse_mixed(column, problem)
  check.fail("%s: %s. If the column holds categories, say categorical=%s; if it is no feature, "
    .. "ignore=%s; if that word means no value, name it with missing=", self.path, problem,
    self.names[column], self.names[column])
end

---The column of that name, which must have no role.
---@param name string
---@return integer
function Columns:feature(name)
  local column = self:require(name, "to use as a feature")
  if column == self.key or not lists.positions(self.others)[column] then
    check.fail("%s: the column '%s' has a role or is ignored, so it cannot be a feature. Remove it "
      .. "from columns=", self.path, self.names[column])
  end
  return column
end

---@param column integer
---@param is_categorical boolean? nil to let the cells decide
---@return any[] values numbers with NaN, or texts with "", where one is missing
---@return boolean is_categorical
function Columns:values(column, is_categorical)
  local numbers <close> = native.new_table(self.sheet:rows(), { self.names[column] })
  local problem = self:read_numbers(numbers, { column })[1]
  if is_categorical or is_categorical == nil
    and (self.categorical[column] or problem and are_words(self:packed_texts(column) or {})) then
    return self:texts(column) or {}, true
  elseif problem and is_categorical == nil then
    self:refuse_mixed(column, problem)
  elseif problem then
    check.fail("%s: %s", self.path, problem)
  end
  return lists.join(numbers:column(1)), false
end

---The features to learn from: every column that has no role. One that holds words is categorical.
---@param class_of (fun(row: integer): string)? nil if the rows have no classes
---@return foschia.Table
function Columns:features(class_of)
  if #self.others == 0 then
    check.fail("%s: there are no features, and no columns 'image' and 'mask' to extract them from",
      self.path)
  end
  local names = lists.pick(self.names, self.others)
  local features = native.new_table(self.sheet:rows(), names)
  local problems = self:read_numbers(features, self.others)
  for position, column in ipairs(self.others) do
    local name, trusted = names[position], self.kept[column] or self.categorical[column]
    local problem = problems[position]
    local cells = (self.categorical[column] or problem) and self:packed_texts(column) or {}
    if not trusted and (identifiers.names_a_person(name) or identifiers.names_a_record(name)
      or not problem and identifiers.numbers_cases(features, position, class_of)) then
      self:refuse_identifier(column)
    elseif self.categorical[column] or problem and are_words(cells) then
      local most = trusted and math.huge or math.max(self.sheet:rows() // 2, FEW_CATEGORIES)
      columns.set_categories(features, position, cells, math.min(most, native.max_categories),
        self.path)
    elseif problem then
      self:refuse_mixed(column, problem)
    end
  end
  if not features:has_values() then
    check.fail("%s: every feature is empty in every row. Fill in '%s'", self.path, names[1])
  end
  return features
end

---The features that a model needs, in any order and among any other columns.
---@param names string[]
---@param categorical string[] those of them that are
---@return foschia.Table
function Columns:features_named(names, categorical)
  local features = native.new_table(self.sheet:rows(), names)
  local is_categorical = lists.positions(categorical)
  local needed = lists.map(names, function(name)
    return self:require(name, "for a feature that the model needs")
  end)
  local problems = self:read_numbers(features, needed)
  for position, name in ipairs(names) do
    if is_categorical[name] then
      columns.set_categories(features, position, self:packed_texts(needed[position]) or {},
        native.max_categories, self.path)
    elseif problems[position] then
      check.fail("%s: %s", self.path, problems[position])
    end
  end
  return features
end

---PyRadiomics repeats the columns of its input, and says under `diagnostics_` how it ran.
---@param names string[]
---@return table<integer, true>? columns its own that are no features; nil for another's table
local function bookkeeping_of_pyradiomics(names)
  local position, found, has_its_names = lists.positions(names), {}, false
  for column, name in ipairs(names) do
    local lower = name:lower()
    found[column] = (lower:find("diagnostics_", 1, true) and lower:find "%f[%a]diagnostics_"
      or lower:find "^general_info_") and true
    has_its_names = has_its_names or (lower:find "^original_%w+_%w"
      or name:find "diagnostics_%u%l+[_%-]%w") ~= nil
  end
  if not (has_its_names and (next(found) or position["Image"] and position["Mask"])) then
    return nil
  end
  for column, name in ipairs(lists.map(names, string.lower)) do
    found[column] = found[column] or name == "label" or name == "label_channel" or nil
  end
  return found
end

---Names and numbers of cases stay as they are: 999 may well be a patient.
---@param words string[]
function Columns:clear(words)
  local measured = lists.filter(self.others, function(column)
    local name = self.names[column]
    return self.kept[column]
      or not (identifiers.names_a_person(name) or identifiers.names_a_record(name))
  end)
  for _, column in ipairs(lists.join(measured, { self.role.class }, { self.role.event },
    { self.role.site })) do
    self.sheet:clear(column, words)
  end
end

---Whether the user has said that a column called 'site' is the tumour's, and not the hospital.
---@param dataset foschia.Dataset
---@return true?
function columns.names_site_as_feature(dataset)
  local features = lists.join(dataset.keep_columns, dataset.categorical, dataset.columns)
  return dataset.is_site_a_feature
    or lists.positions(lists.map(features, string.lower))["site"] and true
end

---@param sheet foschia.Sheet
---@param dataset foschia.Dataset
---@param is_one_of_two boolean? a column that an option names may be in the other sheet
---@return foschia.Columns
function columns.of(sheet, dataset, is_one_of_two)
  local names = lists.map(sheet:names(), csv.unguard)
  local bookkeeping = bookkeeping_of_pyradiomics(names)
  local self = setmetatable({ path = dataset.path, files = { dataset.path }, sheet = sheet,
    names = names, role = {}, others = {}, is_of_pyradiomics = bookkeeping ~= nil,
    is_in_memory = dataset.held ~= nil }, Columns)
  if dataset.held then
    self.path, self.files = dataset.held.title, dataset.held.files or {}
  end
  local look_up = is_one_of_two and self.find or self.require
  ---@param option string
  ---@param purpose string
  ---@return table<integer, true>
  local function named_by(option, purpose)
    local found = {}
    for _, name in ipairs(rejoined(dataset[option] or {}, self.names)) do
      found[look_up(self, name, purpose) or 0] = true
    end
    return found
  end
  local ignored, taken, declared = named_by("ignore", "to ignore"), {}, sheet:uses()
  self.ignored, self.kept = ignored, named_by("keep_columns", "to keep")
  self.categorical = named_by("categorical", "for categorical=")
  local site = (dataset.site or ""):lower() ~= "site" and self:find "site" or nil
  if site and not ignored[site] and (columns.names_site_as_feature(dataset)
    or vocabulary.are_in_the_body(self:packed_texts(site) or {})) then
    self.site_of_tumour = site
  end
  for _, role in ipairs(lists.join(ROLES, dataset.event and { "event" })) do
    local option = role == "class" and options.of_outcome(dataset) or role
    ---@type integer?
    local column = dataset[option] and look_up(self, dataset[option], "for " .. option .. "=")
    if not column and (not dataset[option] or role == "patient" or role == "id") then
      column = role == "class" and lists.positions(declared)["output"] or self:find(role)
      column = column ~= self.site_of_tumour and column or nil
    end
    if column and not ignored[column] then
      self.role[role], taken[column] = column, true
    end
  end
  self.ids_may_be_patients = self.role.id and (dataset.id ~= nil or not self.role.fold_group)
  local is_role = lists.positions(ROLES)
  for column, name in ipairs(names) do
    local use = declared[column]
    local is_aside = (use == "output" or use == "unused" or bookkeeping and bookkeeping[column])
      and not self.kept[column]
    self.categorical[column] = self.categorical[column] or use == "categories" or nil
    is_aside = is_aside or is_role[name:lower()] and column ~= self.site_of_tumour
    if not (taken[column] or ignored[column] or is_aside) then
      self.others[#self.others + 1] = column
    end
  end
  if dataset.missing then
    self:clear(dataset.missing)
  end
  return self
end

---@param dataset foschia.Dataset
---@return foschia.Sheet
---@return boolean is_text
local function read_file(dataset)
  local is_read, sheet, is_text =
    pcall(native.read_sheet, dataset.path, dataset.sheet, dataset.encoding)
  local problem = is_read and "" or tostring(sheet)
  local option = problem:match " (encoding)=" or problem:match " (sheet)="
  if option and dataset.is_test_cohort then
    check.fail("%s\n%s= is for both cohorts, and test_%s= for the test cohort alone", problem,
      option, option)
  elseif option and (dataset.is_second_table or dataset.clinical) then
    check.fail("%s\n%s= is for both tables, and clinical_%s= for the clinical one alone", problem,
      option, option)
  end
  return is_read and sheet or error(problem, 0), is_text
end

---@param dataset foschia.Dataset
---@param is_one_of_two boolean?
---@return foschia.Columns
function columns.read(dataset, is_one_of_two)
  if dataset.held then
    return columns.of(memory_sheet.new(dataset.held), dataset, is_one_of_two)
  end
  local sheet, is_text = read_file(dataset)
  if is_text and dataset.sheet and not (dataset.shares_sheet or is_one_of_two) then
    check.fail("%s is a table in text, and no workbook, so sheet= has no effect; remove it",
      dataset.path)
  end
  return columns.of(sheet, dataset, is_one_of_two)
end

return columns

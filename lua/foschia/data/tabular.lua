-- Features that are read, not extracted: a feature table's, and the columns that `columns=` names
-- in an index or a clinical table.
local check = require "foschia.base.check"
local columns = require "foschia.data.columns"
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local tabular = {}

local MISSING = 0 / 0

---The sheet that has a column, and each case's row in it: 0 where it has none.
---@param cases foschia.Cases
---@param name string
---@return foschia.Columns?
---@return integer[]
local function sheet_with(cases, name)
  local listed = cases.kept or lists.range(cases.count)
  if cases.from.columns and cases.from.columns:find(name) then
    return cases.from.columns, listed
  elseif cases.from.clinical and cases.from.clinical:find(name) then
    return cases.from.clinical, lists.pick(cases.from.clinical.joined_rows, listed)
  end
  return nil, {}
end

---@param cases foschia.Cases
---@param name string
local function refuse_absent(cases, name)
  local sheet = cases.from.clinical or cases.from.columns
  check.fail("%s: there is no column '%s' to use as a feature%s%s",
    sheet and sheet.path or cases.source, name,
    cases.from.clinical and "" or " (a table that has it can be named with clinical=FILE)",
    check.suggestion(name, sheet and sheet.names or {}))
end

---@param cases foschia.Cases
---@param name string
---@param is_categorical boolean? nil to let the cells decide
---@return any[] values numbers with NaN, or texts with "", where one is missing
---@return boolean is_categorical
local function values_of(cases, name, is_categorical)
  local sheet, rows = sheet_with(cases, name)
  if not sheet and cases.from.sources then
    local parts = lists.map(cases.from.sources, function(source)
      local values
      values, is_categorical = values_of(source, name, is_categorical)
      return values
    end)
    return lists.map(cases.origins, function(origin) return parts[origin.source][origin.row] end),
      is_categorical == true
  elseif not sheet then
    refuse_absent(cases, name)
  end
  ---@cast sheet foschia.Columns
  local values, holds_texts = sheet:values(sheet:feature(name), is_categorical)
  values[0] = holds_texts and "" or MISSING
  return lists.pick(values, rows), holds_texts
end

---@param cases foschia.Cases
---@param names string[]
---@param categorical string[]? those that a model takes for categories; nil in a fit
---@return foschia.Table
local function table_of(cases, names, categorical)
  local features = native.new_table(cases.count, names)
  local is_categorical = categorical and lists.positions(categorical)
  for position, name in ipairs(names) do
    local values, holds_texts =
      values_of(cases, name, is_categorical and is_categorical[name] ~= nil)
    if holds_texts then
      columns.set_categories(features, position, values, native.max_categories, cases.source)
    else
      features:set_numbers(position, values)
    end
  end
  return features
end

---The columns that the data set names as features, if it names any.
---@param cases foschia.Cases
---@return foschia.Table?
function tabular.named(cases)
  local how = cases.reading
  if not cases.named and how.columns and how.columns[1] then
    cases.named = table_of(cases, lists.distinct(how.columns), how.categorical)
  end
  return cases.named
end

---@param cases foschia.Cases
---@return string[]? names of those columns
---@return string[]? categorical those of them that are, if any is
function tabular.names(cases)
  local named, categorical = tabular.named(cases), {}
  if not named then
    return nil
  end
  for column, name in ipairs(named:names()) do
    categorical[#categorical + 1] = named:categories(column) and name
  end
  return named:names(), categorical[1] and categorical
end

---@param features foschia.Table
---@param column integer
---@return (string|number)[] cells categories by name, or numbers; NaN where one is missing
function tabular.cells(features, column)
  local categories = features:categories(column) or {}
  return lists.map(lists.range(features:rows()), function(row)
    local value = features:value(row, column)
    return categories[value + 1] or value
  end)
end

---Whether `columns=` names some of a feature table's own columns, which are then its only features.
---@param cases foschia.Cases
---@return boolean
function tabular.are_named(cases)
  return lists.find(cases.reading.columns or {}, function(name)
    return cases.from.columns:find(name)
  end) ~= nil
end

---What a feature table gives to learn from: all its columns that have no role, unless `columns=`
---names some of them, and those that it names in the clinical table.
---@param cases foschia.Cases
---@return foschia.Table
function tabular.features(cases)
  local named, own = tabular.named(cases), cases.from.columns --[[@as foschia.Columns]]
  if named and tabular.are_named(cases) then
    return named
  end
  local case_at, classes = lists.positions(cases.kept or {}), cases.classes
  local features = own:features(classes and function(row)
    return classes[cases.kept and (case_at[row] or 0) or row] or ""
  end)
  features = cases.kept and features:take(cases.kept) or features
  return named and native.join_tables(features, named) or features
end

---The features that a model needs, in any order and among any other columns.
---@param cases foschia.Cases
---@param names string[]
---@param categorical string[] those of them that are
---@return foschia.Table
function tabular.features_named(cases, names, categorical)
  if cases.from.clinical then
    return table_of(cases, names, categorical)
  end
  local features = cases.from.columns:features_named(names, categorical)
  return cases.kept and features:take(cases.kept) or features
end

---A column of numbers that is no feature, such as a point in the lesion.
---@param cases foschia.Cases
---@param name string
---@return number[]? numbers NaN where one is missing; nil if the column is absent or ignored
function tabular.numbers(cases, name)
  local sheet, rows = sheet_with(cases, name)
  if sheet then
    local column = sheet:find(name) --[[@as integer]]
    if sheet.ignored[column] then
      return nil
    end
    local values = sheet:values(column, false)
    values[0] = MISSING
    return lists.pick(values, rows)
  end
  local parts = lists.map(cases.from.sources or {}, function(source)
    return tabular.numbers(source, name) or {}
  end)
  if not lists.find(parts, next) then
    return nil
  end
  return lists.map(cases.origins, function(origin)
    return parts[origin.source][origin.row] or MISSING
  end)
end

return tabular

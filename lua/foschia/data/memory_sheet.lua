-- Columns in memory, with the methods of a sheet. Numbers stay numbers. Texts go through the
-- kernel's sheet, a column at a time as they are needed, so that they mean what they do in a file.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local native = require "foschia.native"

local memory_sheet = {}

local MISSING = 0 / 0

---@class foschia.Column
---@field name string
---@field values any[] or an array that a program has lent, of finite numbers and NaN

---A table that was never a file. The fields after `columns` are for one that a recipe made.
---@class foschia.Held
---@field title string what messages call it
---@field columns foschia.Column[] of one length
---@field places string[]? what they call each row
---@field why_unlabelled string? why it may have no classes
---@field notes string[]? how it was made
---@field origin table? the same for run.json
---@field files string[]? that its rows come from

---@class foschia.MemorySheet: foschia.Sheet
---@field private title string
---@field private columns foschia.Column[]
---@field private as_texts table<integer, foschia.Sheet>
local Sheet = {}
Sheet.__index = Sheet

---A text that reads back as the number; "" for NaN.
---@param number number
---@return string
function memory_sheet.text_of(number)
  local text = tostring(math.tointeger(number) or number)
  if number ~= number then
    return ""
  end
  return tonumber(text) == number and text or ("%.17g"):format(number)
end

---@param value any
---@return boolean
local function is_number(value)
  return math.type(value) ~= nil and math.abs(value) ~= math.huge
end

---@param values any
---@return boolean
local function is_lent(values)
  return type(values) == "userdata" and getmetatable(values).__name == "foschia.Array"
end

---@param values any[]
---@return boolean
local function are_numbers(values)
  return is_lent(values) or #lists.filter(values, is_number) == #values
end

---@private
---@param column integer
---@return foschia.Sheet sheet whose one column is the texts of this one
function Sheet:as_text(column)
  local own = self.columns[column]
  self.as_texts[column] = self.as_texts[column]
    or native.sheet_of_texts(lists.map(own.values, function(value, row)
      if math.type(value) then
        return memory_sheet.text_of(value)
      elseif type(value) == "userdata" then
        return "an image"
      elseif type(value) ~= "boolean"
        and not (type(value) == "string" and utf8.len(value) and not value:find "\0") then
        check.fail("%s: row %d, column '%s': a cell must be a number, true, false or UTF-8 text",
          self.title, row, own.name)
      end
      return tostring(value)
    end))
  return self.as_texts[column]
end

function Sheet:rows()
  return #self.columns[1].values
end

function Sheet:names()
  return lists.map(self.columns, function(column) return column.name end)
end

function Sheet.uses()
  return {}
end

function Sheet.line(_, row)
  return row
end

function Sheet:cell(row, column)
  local value = self.columns[column].values[row]
  if is_number(value) then
    return memory_sheet.text_of(value), value ~= value
  end
  return self:as_text(column):cell(row, 1)
end

---@param row integer
---@param column integer
---@return foschia.Image?
function Sheet:image(row, column)
  local value = self.columns[column].values[row]
  return type(value) == "userdata" and value or nil
end

function Sheet:texts(column, as_written)
  return self:as_text(column):texts(1, as_written)
end

function Sheet:clear(column, words)
  local own, is_cleared = self.columns[column], {}
  for _, word in ipairs(words) do
    is_cleared[tonumber(word) or word] = true
  end
  self.columns[column] = { name = own.name, values = lists.map(own.values, function(value)
    return is_cleared[value] and MISSING or value
  end) }
  self.as_texts[column] = nil
  if not are_numbers(own.values) then
    self:as_text(column):clear(1, words)
  end
end

---@private
---@param row integer
---@param column integer
---@return boolean
function Sheet:is_missing(row, column)
  local value = self.columns[column].values[row]
  return value ~= value or not is_number(value) and select(2, self:cell(row, column))
end

function Sheet:empty_rows(columns)
  local is_empty = {}
  for row = 1, self:rows() do
    local at = 1
    while columns[at] and self:is_missing(row, columns[at]) do
      at = at + 1
    end
    is_empty[row] = not columns[at] or nil
  end
  return is_empty
end

---@param features foschia.Table
---@param columns integer[] its own, for each of the table's
---@return table<integer, string> problems of those that are not all numbers
function Sheet:fill(features, columns)
  local problems = {}
  for position, column in ipairs(columns) do
    local name, values = self.columns[column].name, self.columns[column].values
    if not are_numbers(values) then
      local parsed <close> = native.new_table(self:rows(), { name })
      local problem = parsed:read_numbers(self:as_text(column), { 1 })[1]
      problems[position] = problem
        and ("row %s, column '%s': %s"):format(problem:match "%d+", name, problem:match ": (.*)")
      values = lists.map(values, function(value, row)
        return is_number(value) and value or parsed:value(row, 1)
      end)
    end
    if not problems[position] then
      features:set_numbers(position, values)
    end
  end
  return problems
end

---@param held foschia.Held which is never changed
---@return foschia.MemorySheet
function memory_sheet.new(held)
  return setmetatable({ title = held.title, columns = lists.join(held.columns), as_texts = {} },
    Sheet)
end

---Whether a recipe's table is columns, and not a data set, a cohort or a list to fuse.
---@param source any
---@return boolean
function memory_sheet.is_columns(source)
  if type(source) ~= "table" or type(rawget(source, "kind")) == "string" then
    return false
  end
  return source[1] == nil or type(source[1]) == "table" and source[1].values ~= nil
end

---@param source table lists of cells by name, or a list of columns
---@return foschia.Column[]
function memory_sheet.columns_of(source)
  local columns, count, is_taken = lists.join(source), 0, {}
  for name, values in pairs(source) do
    if (source[1] ~= nil) ~= (math.type(name) == "integer") then
      check.refuse(nil, "fos.dataset: '%s' is no column. Options go in a second table", name)
    end
    columns[#columns + 1] = not source[1] and { name = name, values = values } or nil
  end
  for _, column in ipairs(columns) do
    if type(column) ~= "table" or type(column.name) ~= "string" or not utf8.len(column.name)
      or column.name:find "\0" or type(column.values) ~= "table" and not is_lent(column.values) then
      check.refuse(nil, 'fos.dataset: a column is a name with a list of cells, as in { age = { 41, '
        .. '58 } } or { { name = "age", values = { 41, 58 } } }. Options go in a second table')
    elseif is_taken[column.name] then
      check.refuse(nil, "fos.dataset: two columns are named '%s'; rename or remove one",
        column.name)
    end
    is_taken[column.name] = true
    count = math.max(count, is_lent(column.values) and #column.values or 0)
    for row in pairs(is_lent(column.values) and {} or column.values) do
      if math.type(row) ~= "integer" or row < 1 then
        check.refuse(nil, "fos.dataset: the column '%s' has a cell at %s. Rows are numbered from 1",
          column.name, check.shown(row))
      end
      count = math.max(count, row)
    end
  end
  if count == 0 then
    check.refuse(nil, "fos.dataset: the table has no rows")
  elseif not source[1] then
    table.sort(columns, function(a, b) return lists.natural_order(a.name, b.name) end)
  end
  for _, column in ipairs(columns) do
    for row = is_lent(column.values) and #column.values + 1 or 1, count do
      if column.values[row] == nil then
        check.refuse(nil, "fos.dataset: the column '%s' has no cell in row %d of %d. A missing "
          .. 'value is 0/0 or ""', column.name, row, count)
      end
    end
  end
  return columns
end

---@param fields foschia.ImageFields
---@return foschia.Image for a cell of `image` or `mask`
function memory_sheet.image(fields)
  return native.new_image(check.options("fos.image", fields, {
    pixels = check.required { domain = "packed bytes", accepts = check.text.accepts },
    size = check.required(check.table),
    type = check.required(check.text),
    spacing = check.table,
    origin = check.table,
    direction = check.table,
    channels = check.integer(1, math.maxinteger),
  }))
end

return memory_sheet

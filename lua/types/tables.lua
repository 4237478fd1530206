---@meta _
-- lua/binding/tables.c

---@class foschia.native
local native = {}

---@class foschia.Table
---@field rows fun(self: foschia.Table): integer
---@field names fun(self: foschia.Table): string[]
---@field value fun(self: foschia.Table, row: integer, column: integer): number
---@field set_numbers fun(self: foschia.Table, column: integer, values: number[])
---@field picture_side fun(self: foschia.Table): integer? nothing if the rows have no pictures
---@field picture fun(self: foschia.Table, row: integer): string a byte for each pixel
---@field format_row fun(self: foschia.Table, row: integer): string CSV that reads back exactly
---@field column fun(self: foschia.Table, column: integer): number[] packed
---For each row, the first that has its values; and how many rows are such a first.
---@field first_equals fun(self: foschia.Table): integer[], integer
---@field take fun(self: foschia.Table, rows: integer[]?, names: string[]?): foschia.Table
local Table = {}

---@param sheet foschia.Sheet
---@param columns integer[] the sheet's, for each of the table's
---@return table<integer, string> problems of those that are not all numbers
function Table:read_numbers(sheet, columns) end

---@param column integer
---@param categories string[]
---@param codes integer[] one past the last category where the value is missing
function Table:set_categories(column, categories, codes) end

---@param column integer
---@return string[]? categories nil for a numeric column
function Table:categories(column) end

---@return integer[] rows those with a missing value
function Table:rows_with_gaps() end

---@return boolean whether any value is known
function Table:has_values() end

---@return integer[] missing values in each column
function Table:gaps_by_column() end

---@param groups integer[] of each row
function Table:set_groups(groups) end

---@param name string
---@param values number[] of each row: the number to predict, or for survival the time
---@param events boolean[]? for survival, of each row: whether the event happened at that time
function Table:set_target(name, values, events) end

---@param classes string[]
---@param labels integer[]
---@param groups integer[]
function Table:label(classes, labels, groups) end

---@param rows integer
---@param names string[]
---@return foschia.Table
function native.new_table(rows, names) end

---@param parts foschia.Table[] of one extraction
---@return foschia.Table whole their values and pictures, one part below another
function native.stack_tables(parts) end

---@param left foschia.Table with any pictures
---@param right foschia.Table with the same rows, and other columns
---@return foschia.Table unlabelled
function native.join_tables(left, right) end

---@meta _
-- lua/binding/sheets.c

---@class foschia.native
local native = {}

---@class foschia.Sheet
---@field rows fun(self: foschia.Sheet): integer
---@field names fun(self: foschia.Sheet): string[]
---@field line fun(self: foschia.Sheet, row: integer): integer
---@field lines fun(self: foschia.Sheet): integer[] of all its rows, packed
local Sheet = {}

---@param row integer
---@param column integer
---@return string text
---@return boolean is_missing
function Sheet:cell(row, column) end

---What the file's format says that each column is for.
---@return (""|"categories"|"output"|"unused")[]
function Sheet:uses() end

---@param column integer
---@param as_written boolean? otherwise a missing cell is ""
---@return string[] packed
---@return boolean has_apostrophe some cell starts with one
function Sheet:texts(column, as_written) end
---Empties the cells that hold one of the words, or the same number.
---@param column integer
---@param words string[]
function Sheet:clear(column, words) end

---@param columns integer[]
---@return table<integer, true> rows in which all of those are missing
function Sheet:empty_rows(columns) end

---@param path string
---@param sheet string? of a workbook
---@param encoding string? of a text
---@return foschia.Sheet
---@return boolean is_text and so no workbook
function native.read_sheet(path, sheet, encoding) end

---@param name string what messages call it
---@param text string as a file would hold it
---@return foschia.Sheet
function native.parse_sheet(name, text) end

---@param texts string[]
---@return foschia.Sheet sheet whose first column they are; a row's line is its number
function native.sheet_of_texts(texts) end

---The sum of the rows' hashes, which does not depend on their order.
---@param sheet foschia.Sheet
---@return integer
function native.sum_of_rows(sheet) end

---@param sheets foschia.Sheet[] with the same columns; each row keeps its line
---@return foschia.Sheet
function native.stack_sheets(sheets) end

---@meta _
-- lua/binding/sheets.c

---@class foschia.native
local native = {}

---What the file's format says that each column is for.
---@param sheet foschia.Sheet
---@return (""|"categories"|"output"|"unused")[]
function native.sheet_uses(sheet) end

---@param sheet foschia.Sheet
---@param column integer
---@param as_written boolean? otherwise a missing cell is ""
---@return string[]
---@return boolean has_apostrophe some cell starts with one
function native.sheet_texts(sheet, column, as_written) end

---Empties the cells that hold one of the words, or the same number.
---@param sheet foschia.Sheet
---@param column integer
---@param words string[]
function native.clear_cells(sheet, column, words) end

---@param sheet foschia.Sheet
---@param columns integer[]
---@return table<integer, true> rows in which all of those are missing
function native.empty_rows(sheet, columns) end

---@param count integer
---@return string[] numbers from "1"
function native.row_numbers(count) end

---The sum of the rows' hashes, which does not depend on their order.
---@param sheet foschia.Sheet
---@return integer
function native.sum_of_rows(sheet) end

---@param sheets foschia.Sheet[] with the same columns; each row keeps its line
---@return foschia.Sheet
function native.stack_sheets(sheets) end

---@param left foschia.Table with any pictures
---@param right foschia.Table with the same rows, and other columns
---@return foschia.Table unlabelled
function native.join_tables(left, right) end

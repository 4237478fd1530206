---@meta _
-- lua/binding/packed.c, matching.c and csv.c

---@class foschia.native
local native = {}

---A list that cannot be changed, in a quarter of the memory or less. Indexing, `#`, `ipairs` and
---plain data take it as any other; `pairs`, `next` and JSON do not.
---@generic T
---@param items T[] all booleans, all whole numbers of 32 bits, all floats or all texts
---@param positions integer[]? of those to take; by default, all
---@return T[]
function native.pack_list(items, positions) end

---@generic T
---@param items T[]
---@return T[]? distinct in order of first appearance; nothing unless it is packed, and has few
---@return integer[] positions of each item among those
function native.coded_items(items) end

---@param count integer
---@return string[] numbers from "1", packed
function native.row_numbers(count) end

---@param values number[]
---@param sign integer 1 puts the smallest first, and -1 the largest
---@return integer[] positions of which the earlier comes first among equals
function native.order(values, sign) end

function native.trim_heap() end

---@param sought (string|integer)[]
---@param among (string|integer)[]
---@return integer[] positions of the first that equals each, or 0; packed
function native.find_items(sought, among) end

---@param name string
---@return boolean whether it is 16 or more hexadecimal digits, or a UUID
function native.name_is_hash(name) end

---Whether all are hashes of one length, or numbers after one prefix, and none is spelt in two ways.
---That leaves nothing to join, and is usual.
---@param names string[] they may repeat; "" is passed over
---@return boolean
function native.names_are_plain(names) end

---A number, or text. NaN, which stands for undefined, is an empty cell.
---@param value string|number
---@return string
function native.csv_cell(value) end

---@param text string
---@return boolean whether a spreadsheet would run it
function native.is_formula(text) end

---@class foschia.CsvValues
---@field values table<integer, string|number|boolean> one that is absent is an empty cell
---@field rows integer[]? each line's position in `values`, if that is not its own
---@field instead table<integer, string>? by line
---@field is_exact boolean? numbers get 17 digits, and not 15
---@field is_single boolean? they get the 7 of single precision

---A column of CSV, or the cell that all its lines have.
---@alias foschia.CsvColumn foschia.CsvValues|string|number

---@param columns foschia.CsvColumn[]
---@param first integer
---@param last integer
---@param file file*? that takes the lines, so that none are returned
---@return string lines each with its end; nil only if that file cannot be written
---@return string? problem
function native.csv_lines(columns, first, last, file) end

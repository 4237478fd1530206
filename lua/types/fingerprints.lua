---@meta _
-- lua/binding/fingerprints.c

---@class foschia.native
local native = {}

---@param features foschia.Table
---@param names string[]? of the columns that count; by default, all
---@return (integer|false)[] of each row; false if half or more of it is missing
---@return number chance that a stranger's row equals one of them, at most
function native.fingerprints(features, names) end

---@param salt string
---@param values (string|integer|false)[]
---@return string hashes of the distinct values, as bytes
function native.conceal(salt, values) end

---@param letters string hashes as release 0.3.0 stored them
---@return string? hashes nil if they are damaged
function native.concealed_from_letters(letters) end

---@param salt string
---@param values (string|integer|false)[]
---@param hashes string
---@return integer[]? positions of the values that are among them; nil if `hashes` is damaged
function native.find_concealed(salt, values, hashes) end

---@param text string
---@return string text without its accents; as it was, if it is not UTF-8
function native.strip_marks(text) end

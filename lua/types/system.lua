---@meta _
-- lua/binding/system.c

---@class foschia.native
local native = {}

---@return number seconds
function native.now() end

---@param file file*
---@return boolean
function native.is_terminal(file) end

---@param file file*
---@return boolean? done
---@return string? problem
function native.sync_file(file) end

---@param bytes string
---@return string
function native.hash(bytes) end

---One form for every letter case and Unicode spelling of a text.
---@param text string
---@return string
function native.fold_case(text) end

---@param seed integer
---@param purpose string
---@param index integer
---@return integer
function native.derive_seed(seed, purpose, index) end

---@param list any[]
---@param seed integer
function native.shuffle(list, seed) end

---@param x number
---@return number
function native.log_gamma(x) end

---@param x number
---@return number
function native.erfc(x) end

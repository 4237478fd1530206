---@meta _
-- lua/binding/resources.c

---@class foschia.native
local native = {}

---@class foschia.Resources
---@class foschia.Store

---@param folder string for what does not fit in memory
---@return foschia.Store
function native.new_store(folder) end

---@class foschia.CaseCache
local CaseCache = {}

---@return integer bytes that the case cache has added to its file in all
function CaseCache:flush() end

---@param stem string of its file's path
---@param most_bytes integer
---@return foschia.CaseCache
function native.new_case_cache(stem, most_bytes) end

---@param report fun(stage: string, done: integer, total: integer, note: string)
---@param pretrained string?
---@param arrays string?
---@param store foschia.Store?
---@param checkpoint string?
---@return foschia.Resources
function native.new_resources(report, pretrained, arrays, store, checkpoint) end

---Lets this thread's large learners and models use so many threads.
---@param threads integer
function native.grant_threads(threads) end

---Raises an error unless the file is whole.
---@param path string
---@return string hash
function native.check_safetensors(path) end

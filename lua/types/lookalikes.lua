---@meta _
-- lua/binding/lookalikes.c

---@class foschia.Thumbnails
local Thumbnails = {}

---@return string key of their pixels
function Thumbnails:key() end

---On the threads that were granted. It spoils the thumbnails if it is given a sample.
---@param sample integer[]? the cases, in order, that may be look-alikes; by default all
---@return integer[] lookalikes for each case, the first case of its group
---@return foschia.Duplicate[] duplicates in order of `first`
function Thumbnails:search(sample) end

---@meta _
-- lua/binding/lookalikes.c

---@class foschia.Thumbnails
local Thumbnails = {}

---@return string key of their pixels
function Thumbnails:key() end

---On the threads that were granted.
---@return integer[] lookalikes for each case, the first case of its group
---@return foschia.Duplicate[] duplicates in order of `first`
function Thumbnails:search() end

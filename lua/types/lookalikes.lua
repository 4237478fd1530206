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

---@class foschia.native
---@field perceptual_hash_bytes integer
local native = {}

---Each list is the images' perceptual hashes, one after another.
---@param known string
---@param sought string? by default, the pairs are among the known
---@return foschia.Duplicate[] copies `first` is known; in order of `second`
function native.find_copies(known, sought) end

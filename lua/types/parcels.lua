---@meta _
-- lua/binding/parcels.c

---@class foschia.native
local native = {}

---@param features foschia.Table
---@return string key of its names, values, labels, groups and pictures
function native.table_key(features) end

---@param features foschia.Table
---@return string
function native.pack_table(features) end

---@param packed string by the same build
---@return foschia.Table
function native.unpack_table(packed) end

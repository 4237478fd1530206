---@meta _
-- lua/binding/cases/overlays.c

---@class foschia.native
local native = {}

---@param picture string
---@param map string
---@param side integer?
---@return string png
---@return integer? peak_x from 0; nothing if the map is all 0
---@return integer? peak_y
function native.overlay(picture, map, side) end

---@param bytes string
---@return string
function native.base64(bytes) end

---@meta _
-- lua/binding/cases/maps.c

---@class foschia.native
local native = {}

---Each list has a number for x, y and z, and places are in millimetres, as in ITK and DICOM.
---@class foschia.FinishedMap
---@field size integer[]
---@field spacing number[]
---@field origin number[] the centre of its first pixel
---@field direction number[] of its x axis, then of y, and then of z
---@field corner number[] where its first pixel's centre is among the image's pixels, from 0
---@field step number[] the size of its pixels, in the image's
---@field view integer of its sequence
---@field has_value boolean false if it is NaN throughout the region
---@field pixels string? as float32, if there is no folder
---@field png string? otherwise: its part of the view's slice, in grey, unless that has no value
---@field range number[]? the values that are black and white there

---@class foschia.Mapping: foschia.Extraction
---@field folder string?
---@field start fun(features: string[]): string[] gives the name of each one's file
---@field advance fun(done: integer)

---@param mapping foschia.Mapping of one case
---@return table<integer, foschia.FinishedMap> maps by feature, without those of an absent region
---@return foschia.View[] views with pictures if there is a folder
---@return string remarks a line each
function native.map_case(mapping) end

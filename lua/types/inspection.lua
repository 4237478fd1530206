---@meta _
-- lua/binding/cases/inspection.c

---@class foschia.native
local native = {}

---Some pixels of a slice. Positions count from the corner of its first pixel.
---@class foschia.Contour
---@field path string for SVG, along the sides of the pixels
---@field pixels integer how many it holds
---@field box integer[]? the least x and y, and then the greatest; absent if it is empty
---@field region string? the name of the region that it outlines

---@class foschia.View
---@field sequence string? its name
---@field channel integer? of an image whose channels have no names
---@field slice integer from 1
---@field slices integer
---@field width integer
---@field height integer
---@field spacing number[] along x and y
---@field across number[]? the direction of x, towards the patient's left, back and top
---@field down number[]? that of y
---@field outlines foschia.Contour[] of the regions that are there
---@field png string? if pictures were asked for, and it is the one to show or has a zone on it

---@class foschia.ZoneMarks
---@field view integer
---@field zone foschia.Contour
---@field reference foschia.Contour?

---Its texts are those of a fos_caption.
---@class foschia.Inspected
---@field label string?
---@field unit string?
---@field zone string?
---@field reference string?
---@field sequence string? as in its name
---@field region string? likewise
---@field marks foschia.ZoneMarks? if it has a zone and a value

---@param extraction foschia.Extraction of one case, or of none for the words alone
---@param features string[]
---@param with_pictures boolean?
---@return table<string, foschia.Inspected> features those that an extractor makes
---@return foschia.View[] views
---@return boolean lacks_regions an extractor needs one, and none is there
function native.inspect(extraction, features, with_pictures) end

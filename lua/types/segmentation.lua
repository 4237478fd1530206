---@meta _
-- lua/binding/segmentation.c

---@class foschia.native
local native = {}

---@class foschia.SegmentationCase
---@field row integer which is also its number in a cohort
---@field name string of its files, without an extension
---@field image string?
---@field truth string?
---@field follows boolean? it is the next slice of the case before it
---@field hint number[]? a seed's x, y and z, or those of a box's two corners; z may be NaN

---@class foschia.SegmentationOutcome
---@field failure string?
---@field remarks string a line each
---@field area integer? if it was segmented
---@field extension string? of its mask's file
---@field true_area integer? if it was scored
---@field overlap integer?

---@class foschia.SegmentationRequest
---@field cases foschia.SegmentationCase[]
---@field cohort foschia.Spec?
---@field filters foschia.Spec[]?
---@field segmenter foschia.Spec
---@field channel integer?
---@field any_colour boolean?
---@field labels (integer|string)[]? of the true masks
---@field masks string? the folder for them
---@field overlays string? likewise; only with `masks`
---@field threads integer
---@field report fun(position: integer, outcome: foschia.SegmentationOutcome) in order

---@param request foschia.SegmentationRequest
function native.segment(request) end

---@class foschia.OutlineRequest
---@field image string? or else `cohort` and `row`
---@field cohort foschia.Spec?
---@field row integer?
---@field mask string?
---@field channel integer?
---@field labels (integer|string)[]?

---An image with its mask's outline. Of a volume, the slice on which the region is largest.
---@param request foschia.OutlineRequest
---@return string png
function native.outline(request) end

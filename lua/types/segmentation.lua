---@meta _
-- lua/binding/cases/segmentation.c

---@class foschia.native
local native = {}

---@class foschia.SegmentationResult
---@field failure string?
---@field remarks string a line each
---@field area integer? if it was segmented
---@field certainty number? likewise; 0 unless the segmenter learns
---@field extension string? of its mask's file
---@field outline string? packed, if that was asked for
---@field true_area integer? if it was scored
---@field overlap integer?
---@field hd95 number? NaN if either mask is empty
---@field has_spacing boolean? so that is in millimetres, and not in pixels

---@class foschia.SegmentationRequest: foschia.Source
---@field filters foschia.Spec[]?
---@field segmenter foschia.Spec with its state, if it learns
---@field packs_outlines boolean? for a later stage, in place of scoring them
---@field names string[]? of each case's files, without an extension; with `masks`
---@field masks string? the folder for them
---@field overlays string? likewise; only with `masks`
---@field threads integer
---@field report fun(position: integer, result: foschia.SegmentationResult) in order

---@param request foschia.SegmentationRequest
function native.segment(request) end

---@param segmenter foschia.Spec
---@return boolean
---@return string? pretrained the weights that it starts from
function native.segmenter_learns(segmenter) end

---Uses the threads that were granted.
---@param request foschia.SegmentationRequest of cases that all have masks
---@param seed integer
---@param resources foschia.Resources
---@return table state
function native.fit_segmenter(request, seed, resources) end

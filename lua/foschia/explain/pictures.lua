-- Each case's image with the outline that the model measured: its mask's, or its segmenter's.
local lists = require "foschia.base.lists"
local masks = require "foschia.data.masks"
local native = require "foschia.native"
local request = require "foschia.data.request"

---@class foschia.CasePictures
---@field of fun(self: foschia.CasePictures, row: integer): string a PNG

---@param cases foschia.Cases with images
---@param stages foschia.Spec[]
---@return foschia.CasePictures
return function(cases, stages)
  local sorted = request.sort(stages)
  local is_outlined = lists.filter(sorted.extractors, native.needs_region)[1] ~= nil
  local outlines = is_outlined and sorted.segmenter
    and masks.find(cases, sorted.segmenter, sorted.before_segmenter).outlines or nil
  local pictures = {}
  function pictures.of(_, row)
    return native.draw_case(request.new(cases, sorted, row, row, outlines), is_outlined)
  end
  return setmetatable(pictures, { __close = function() end })
end

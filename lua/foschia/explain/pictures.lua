-- Each case's image with the outline that the model measured: its mask's, or its segmenter's.
local lists = require "foschia.base.lists"
local masks = require "foschia.data.masks"
local native = require "foschia.native"
local request = require "foschia.data.request"

---@param cases foschia.Cases with images
---@param stages foschia.Spec[]
---@return fun(row: integer): string png
return function(cases, stages)
  local sorted = request.sort(stages)
  local is_outlined = lists.find(sorted.extractors, native.needs_region) ~= nil
  local outlines = is_outlined and sorted.segmenter
    and masks.find(cases, sorted.segmenter, sorted.before_segmenter).outlines or nil
  return function(row)
    return native.draw_case(request.new(cases, sorted, row, row, outlines), is_outlined)
  end
end

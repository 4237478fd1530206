-- Each case's image with the outline that the model measured: its mask's, or its segmenter's.
local lists = require "foschia.base.lists"
local masks = require "foschia.data.masks"
local native = require "foschia.native"
local request = require "foschia.data.request"

---@class foschia.CasePictures
---@field cases foschia.Cases
---@field masks string[]?
---@field found foschia.FoundMasks?
local Pictures = {}
Pictures.__index = Pictures

function Pictures:__close()
  local _ <close> = self.found
end

---@param row integer
---@return string png
function Pictures:of(row)
  return native.outline {
    image = self.cases.images and self.cases.images[row],
    cohort = self.cases.cohort,
    row = row,
    channel = self.cases.channel,
    mask = self.masks and self.masks[row],
    labels = not self.found and self.cases.label or nil,
  }
end

---@param cases foschia.Cases with images
---@param stages foschia.Spec[]
---@return foschia.CasePictures
return function(cases, stages)
  local sorted, self = request.sort(stages), setmetatable({ cases = cases }, Pictures)
  if lists.filter(sorted.extractors, native.needs_region)[1] then
    self.found = sorted.segmenter
      and masks.find(cases, sorted.segmenter, sorted.before_segmenter)
    self.masks = self.found and self.found.paths or cases.masks
  end
  return self
end

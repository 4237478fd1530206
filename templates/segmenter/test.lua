-- Outlines the lesions of a few synthetic heads, and compares them with their true masks.
local fos = require "foschia"

local rows = fos.segment {
  data = fos.dataset(fos.cohort.phantom { patients = 6, slices = 2 }),
  segmenter = fos.segmenter.PLUGIN_NAME(),
}

local dice = 0
for _, row in ipairs(rows) do
  dice = dice + row.dice / #rows
end
print(("Mean Dice score: %.2f"):format(dice))
assert(dice > 0, "it finds no part of any lesion")

-- The decoder of a U-Net. From the encoder's coarsest level on, each stage doubles the side, adds
-- the encoder's level of that size, and convolves. The channels fall as the side grows, since the
-- fine stages cost most.

---@param stride integer of a level, in pixels of the input
---@return integer
local function channels_at(stride)
  return stride >= 8 and 64 or stride == 4 and 32 or 16
end

---@param add foschia.AddLayer whose last layer is that of the last level
---@param levels foschia.EncoderLevel[] from fine to coarse
return function(add, levels)
  for position = #levels - 1, 1, -1 do
    local level, prefix = levels[position], ("decoder.%d."):format(position)
    local channels = channels_at(level.stride)
    add(prefix .. "reduce", "convolution", { channels = channels, kernel = 1, bias = false })
    add(prefix .. "upsample", "upsample")
    add(prefix .. "lateral", "convolution", { channels = channels, kernel = 1 }, { level.last })
    add(prefix .. "add", "add", nil, { prefix .. "lateral", prefix .. "upsample" })
    add(prefix .. "conv", "convolution", { channels = channels, padding = 1, bias = false })
    add(prefix .. "bn", "batch_norm")
    add(prefix .. "act", "relu")
  end
  add("decoder.scores", "convolution", { channels = 2, kernel = 1 })
  add("loss", "cross_entropy_dice")
end

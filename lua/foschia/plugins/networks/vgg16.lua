-- VGG16: five blocks of 3 x 3 convolutions, each block ending in a pool, then three dense layers.
-- The names are timm's, which numbers the body's layers from 0.
local BLOCKS = {
  { 64, 64 }, { 128, 128 }, { 256, 256, 256 }, { 512, 512, 512 }, { 512, 512, 512 },
}

---@type foschia.PublishedNetwork
return {
  methods = "VGG16 {@Simonyan K, Zisserman A. Very deep convolutional networks for large-scale "
    .. "image recognition. arXiv:1409.1556, 2014.}",
  hub = "timm/vgg16.tv_in1k",
  size = 224,
  mean = { 0.485, 0.456, 0.406 },
  deviation = { 0.229, 0.224, 0.225 },
  last_block = "features.24",
  levels = { { last = "features.3", stride = 1 }, { last = "features.8", stride = 2 },
    { last = "features.15", stride = 4 }, { last = "features.22", stride = 8 },
    { last = "features.29", stride = 16 } },

  body = function(add)
    local count = 0
    local function feature(plugin, params)
      add("features." .. count, plugin, params)
      count = count + 1
    end
    for _, block in ipairs(BLOCKS) do
      for _, channels in ipairs(block) do
        feature("convolution", { channels = channels, kernel = 3, padding = 1 })
        feature "relu"
      end
      feature("max_pool", { size = 2, stride = 2 })
    end
  end,

  -- timm stores fc1 and fc2 as the convolutions that equal them.
  head = function(add)
    add("pre_logits.pool", "average_pool", { grid = 7 })
    add("pre_logits.fc1", "dense", { units = 4096 })
    add("pre_logits.act1", "relu")
    add("pre_logits.drop", "dropout", { rate = 0.5 })
    add("pre_logits.fc2", "dense", { units = 4096 })
    add("pre_logits.act2", "relu")
    add("head.drop", "dropout", { rate = 0.5 })
    add("head.fc", "dense", { units = 1000 })
  end,
}

-- ResNet-18: a stem, then four stages of two residual blocks. The names are timm's.
local STAGES = { 64, 128, 256, 512 }

---@param add foschia.AddLayer
---@param names [string, string] the convolution's and the batch norm's
---@param channels integer
---@param size integer
---@param stride integer
---@param from string[]?
local function normalised_convolution(add, names, channels, size, stride, from)
  add(names[1], "convolution", {
    channels = channels, kernel = size, stride = stride, padding = size // 2, bias = false,
  }, from)
  add(names[2], "batch_norm")
end

---@param add foschia.AddLayer
---@param prefix string
---@param input string
---@param channels integer
---@param stride integer
---@return string output
local function residual_block(add, prefix, input, channels, stride)
  normalised_convolution(add, { prefix .. "conv1", prefix .. "bn1" }, channels, 3, stride)
  add(prefix .. "act1", "relu")
  normalised_convolution(add, { prefix .. "conv2", prefix .. "bn2" }, channels, 3, 1)
  local shortcut = input
  if stride > 1 then
    shortcut = prefix .. "downsample.1"
    normalised_convolution(add, { prefix .. "downsample.0", shortcut }, channels, 1, stride,
      { input })
  end
  add(prefix .. "add", "add", nil, { prefix .. "bn2", shortcut })
  add(prefix .. "act2", "relu")
  return prefix .. "act2"
end

---@type foschia.PublishedNetwork
return {
  methods = "ResNet-18 {@He K, Zhang X, Ren S, Sun J. Deep residual learning for image "
    .. "recognition. CVPR 2016.}",
  hub = "timm/resnet18.a1_in1k",
  size = 224,
  mean = { 0.485, 0.456, 0.406 },
  deviation = { 0.229, 0.224, 0.225 },
  last_block = "layer4.0.conv1",
  levels = { { last = "act1", stride = 2 }, { last = "layer1.1.act2", stride = 4 },
    { last = "layer2.1.act2", stride = 8 }, { last = "layer3.1.act2", stride = 16 },
    { last = "layer4.1.act2", stride = 32 } },

  body = function(add)
    normalised_convolution(add, { "conv1", "bn1" }, 64, 7, 2)
    add("act1", "relu")
    add("maxpool", "max_pool", { size = 3, stride = 2, padding = 1 })
    local last = "maxpool"
    for stage, channels in ipairs(STAGES) do
      for block = 0, 1 do
        local stride = stage > 1 and block == 0 and 2 or 1
        last = residual_block(add, ("layer%d.%d."):format(stage, block), last, channels, stride)
      end
    end
  end,

  head = function(add)
    add("global_pool", "average_pool")
    add("fc", "dense", { units = 1000 })
  end,
}

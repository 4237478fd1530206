-- Times Vicky and Purba's network, and prints `infer,MS` and `train,MS`: milliseconds an image.
--   foschia run bench/vgg16.lua --threads 1 [network=vgg16] [size=224] [batch=8] [repeats=5]
--     [frozen=5] [head=small]; head=adapted takes the network's published head instead
-- With network=resnet18, head=unet is a light decoder with a loss on pixels.
-- Weights and images are seeded and random. A step of training leaves out the `frozen` first
-- convolutions, and includes Adam's update. Each figure is the least of the repeats, in processor
-- time on one thread and in elapsed time on more. build/bench/network_time does the timing.
local fos = require "foschia"
local native = require "foschia.native"
local settings = require "foschia.base.settings"

local args = fos.args {
  network = "vgg16", size = 224, batch = 8, repeats = 5, frozen = 5, head = "small",
}
local layer = fos.layer

---Five stages, each of which doubles the side. All but the last join a layer of ResNet-18.
---@return table[]
local function decoder()
  local layers = {}
  ---@param ... table
  local function add(...)
    table.move({ ... }, 1, select("#", ...), #layers + 1, layers)
  end
  add(layer.convolution { channels = 64, kernel = 1 })
  for stage, plan in ipairs {
    { channels = 64, skip = "layer3.1.act2" }, { channels = 48, skip = "layer2.1.act2" },
    { channels = 32, skip = "layer1.1.act2" }, { channels = 16, skip = "act1" }, { channels = 16 },
  } do
    add(layer.upsample())
    if plan.skip then
      local lateral = "lateral" .. stage
      add({ layer.convolution { channels = plan.channels, kernel = 1 }, name = lateral,
        from = { plan.skip } }, { layer.concatenate(), from = { "upsample" .. stage, lateral } })
    end
    add(layer.convolution { channels = plan.channels, padding = 1, bias = false },
      layer.group_norm(), layer.leaky_relu())
  end
  add(layer.convolution { channels = 2, kernel = 1 }, layer.cross_entropy_dice())
  return layers
end

local HEADS = {
  small = {
    layer.average_pool(),
    layer.dense { units = 1024 }, layer.relu(), layer.dropout { rate = 0.5 },
    layer.dense(),
  },
  unet = decoder(),
}
local network = fos.network[args.network] {
  size = args.size, pretrained = false, frozen = args.frozen, head = HEADS[args.head] or args.head,
}

local program = native.places.command:gsub("foschia$", "bench/network_time")
local command = ("'%s' %d %d %d"):format(program, args.batch, args.repeats, settings.threads)
local timer = assert(io.popen(command, "w"))
timer:write(native.json_encode(network))
assert(timer:close(), program .. " failed")

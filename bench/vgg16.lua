-- Times Vicky and Purba's network, and prints `infer,MS` and `train,MS`: milliseconds an image.
--   foschia run bench/vgg16.lua --threads 1 [network=vgg16] [size=224] [batch=8] [repeats=5]
--     [frozen=5] [head=small]; head=adapted takes the network's published head instead
--     [precision=float32]; describe=true prints the network as JSON, and times nothing
-- Weights and images are seeded and random. A step of training leaves out the `frozen` first
-- convolutions, and includes Adam's update. Each figure is the least of the repeats, in processor
-- time on one thread and in elapsed time on more. build/bench/network_time does the timing.
local fos = require "foschia"
local native = require "foschia.native"
local settings = require "foschia.base.settings"

local args = fos.args {
  network = "vgg16", size = 224, batch = 8, repeats = 5, frozen = 5, head = "small",
  precision = "float32", describe = false,
}
local layer = fos.layer

local HEADS = {
  small = {
    layer.average_pool(),
    layer.dense { units = 1024 }, layer.relu(), layer.dropout { rate = 0.5 },
    layer.dense(),
  },
}
local network = fos.network[args.network] {
  size = args.size, pretrained = false, frozen = args.frozen, head = HEADS[args.head] or args.head,
  precision = args.precision,
}
if args.describe then
  print(native.json_encode(network))
  return
end

local program = native.places.command:gsub("foschia$", "bench/network_time")
local command = ("'%s' %d %d %d"):format(program, args.batch, args.repeats, settings.threads)
local timer = assert(io.popen(command, "w"))
timer:write(native.json_encode(network))
assert(timer:close(), program .. " failed")

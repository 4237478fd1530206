-- Networks as plain data. docs/reference/models.md gives the layout, and the kernel checks it.
local check = require "foschia.base.check"
local decoder = require "foschia.plugins.networks.decoder"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local plugins = require "foschia.plugins.plugins"
local words = require "foschia.base.words"

local network = {}

---For the methods of a learner whose network takes a table.
network.ON_TABLE = ". Each feature was confined to its range in the training rows, less any wild "
  .. "values{shrinkage=true?{-shrinkage}{rows_per_feature<40?. With under ten rows for each "
  .. "input, a further weight decay was chosen on held-out training rows}|}"

network.ADAM = "Adam {@Kingma DP, Ba J. Adam: a method for stochastic optimization. "
  .. "arXiv:1412.6980, 2014.}"

---@class foschia.NetworkLayer
---@field name string
---@field layer foschia.Spec
---@field from string[]? by default, the layer before
---@field frozen boolean?
---@field pretrained boolean?

---@class foschia.Network
---@field kind "network"
---@field version integer
---@field name string
---@field hub string?
---@field input "table"? in place of pictures, and of the three fields that describe them
---@field precision "float32"|"bfloat16"? of the factors in convolutions; float32 by default
---@field size integer?
---@field mean number[]?
---@field deviation number[]?
---@field layers foschia.NetworkLayer[]

---Appends a layer, from its name, its plugin's name, that plugin's parameters and its inputs.
---@alias foschia.AddLayer fun(name: string, plugin: string, params: table?, from: string[]?)

---The part of an encoder that works at one resolution.
---@class foschia.EncoderLevel
---@field last string the name of its last layer
---@field stride integer in pixels of the input

---A file of networks/.
---@class foschia.PublishedNetwork
---@field methods string its name and citation in a report
---@field hub string
---@field size integer
---@field mean number[]
---@field deviation number[]
---@field last_block string the name of its first layer
---@field levels foschia.EncoderLevel[] from fine to coarse
---@field body fun(add: foschia.AddLayer)
---@field head fun(add: foschia.AddLayer) ends with the layer that scores the published classes

local VERSION = 1
local PUBLISHED = lists.positions { "resnet18", "vgg16" }
local USUAL_LOSS = "softmax_cross_entropy"
local LOSSES = lists.positions { USUAL_LOSS, "cross_entropy_dice", "squared_error" }
local ENDS_FREEZING = { convolution = true, dense = true, dropout = true }
local UNET_PREFIX, UNET_SIZE, UNET_LEVELS = "unet_", 128, 4
local SIZE = check.integer(1, 4096)
local PRECISION = check.one_of { "float32", "bfloat16" }

---A validator that also accepts some words.
---@param validator foschia.Validator
---@param ... string
---@return foschia.Validator
local function or_words(validator, ...)
  local is_listed = lists.positions { ... }
  return {
    domain = ('"%s", or %s'):format(table.concat({ ... }, '", "'), validator.domain),
    accepts = function(value) return is_listed[value] ~= nil or validator.accepts(value) end,
  }
end

---@type foschia.Validator
local FROZEN = {
  domain = "a number of convolutions, or { before = NAME }",
  accepts = function(value)
    if type(value) == "table" then
      return type(value.before) == "string" and not next(value, (next(value)))
    end
    return check.integer(0, math.maxinteger).accepts(value)
  end,
}

---Parts a table's list from its named fields. A hole in the list stays one.
---@param given any
---@return any[] list
---@return any named
---@return integer length
local function part(given)
  if type(given) ~= "table" then
    return {}, given, 0
  end
  local list, named, length = {}, {}, 0
  for key, value in pairs(given) do
    if math.type(key) == "integer" then
      list[key], length = value, math.max(length, key)
    else
      named[key] = value
    end
  end
  return list, named, length
end

---@type foschia.Validator
local LAYERS = {
  domain = "a list of layers",
  accepts = function(value)
    local _, named, length = part(value)
    return length > 0 and not next(named)
  end,
}

---Appends the layers that a recipe lists, and names those that it left unnamed.
---@param caller string
---@param layers foschia.NetworkLayer[]
---@param written table
local function append_written(caller, layers, written)
  local entries, _, length = part(written)
  local is_layer, seen = check.made_by("layer").accepts, {}
  for position = 1, length do
    local entry, place = entries[position], ("%s: layer %d"):format(caller, position)
    local inner, named, count = part(is_layer(entry) and { entry } or entry)
    if count ~= 1 or not is_layer(inner[1]) then
      check.refuse(nil, '%s must be like fos.layer.relu() or { fos.layer.relu(), name = "NAME" }, '
        .. "not %s", place, check.shown(entry))
    end
    local made = check.options(place, named, { name = check.text, from = check.names })
    local plugin = inner[1].plugin
    seen[plugin] = (seen[plugin] or 0) + 1
    made.layer, made.name = inner[1], made.name or plugin .. seen[plugin]
    layers[#layers + 1] = made
  end
end

---How many layers, from the first, a `frozen` option covers.
---@param caller string
---@param layers foschia.NetworkLayer[]
---@param frozen integer|{ before: string }
---@return integer
local function count_frozen(caller, layers, frozen)
  local names = lists.map(layers, function(entry) return entry.name end)
  local positions = lists.positions(names)
  if type(frozen) == "table" then
    return (positions[frozen.before] or check.refuse("frozen",
      "%s: frozen: there is no layer '%s'%s", caller, frozen.before,
      check.suggestion(frozen.before, names))) - 1
  end
  -- A convolution takes with it the batch norm, ReLU and pool that follow it.
  local convolutions = 0
  for position, entry in ipairs(layers) do
    local plugin = entry.layer.plugin
    if convolutions == frozen and (frozen == 0 or ENDS_FREEZING[plugin]) then
      return position - 1
    end
    convolutions = convolutions + (plugin == "convolution" and 1 or 0)
  end
  if convolutions < frozen then
    check.refuse("frozen", "%s: frozen is %d, but there are only %d convolutions", caller, frozen,
      convolutions)
  end
  return #layers
end

---Ends the layers with a loss, freezes them, and has the kernel check the whole.
---@param caller string
---@param made foschia.Network
---@param frozen_layers integer
---@return foschia.Network
local function finish(caller, made, frozen_layers)
  local layers = made.layers
  for position = 1, frozen_layers do
    layers[position].frozen = true
  end
  if not LOSSES[layers[#layers].layer.plugin] then
    layers[#layers + 1] = { name = "loss", layer = plugins.configure("layer", USUAL_LOSS) }
  end
  local is_plain, checked, problem = pcall(native.resolve_network, made)
  if not (is_plain and checked) then
    check.refuse(nil, "%s: %s", caller, problem or checked)
  end
  return checked --[[@as foschia.Network]]
end

---A network of the recipe's own, which starts from random weights.
---@param given table layers, and options
---@return foschia.Network
local function new(given)
  local caller = "fos.network.new"
  local _, named, length = part(given)
  local on_pictures = not (type(named) == "table" and named.input)
  local options = check.options(caller, named, {
    name = check.text, size = on_pictures and check.required(SIZE) or SIZE, mean = check.table,
    deviation = check.table, frozen = FROZEN, input = check.one_of { "table" },
    precision = PRECISION,
  })
  if length == 0 then
    check.refuse(nil, "%s: list at least one layer, such as fos.layer.dense()", caller)
  end
  local layers, channels = {}, options.mean or options.deviation or { 1, 2, 3 }
  local function each_channel(value)
    return on_pictures and lists.map(channels, function() return value end) or nil
  end
  append_written(caller, layers, given)
  return finish(caller, {
    kind = "network",
    version = VERSION,
    name = options.name or "custom",
    input = options.input,
    precision = options.precision,
    size = options.size,
    mean = options.mean or each_channel(0.5),
    deviation = options.deviation or each_channel(0.25),
    layers = layers,
  }, count_frozen(caller, layers, options.frozen or 0))
end

---@param name string
---@return foschia.PublishedNetwork
local function published_as(name)
  return (require("foschia.plugins.networks." .. name))
end

---@param layers foschia.NetworkLayer[]
---@param pretrained boolean?
---@return foschia.AddLayer
local function adder(layers, pretrained)
  return function(name, plugin, params, from)
    layers[#layers + 1] = { name = name, layer = plugins.configure("layer", plugin, params),
      from = from, pretrained = pretrained }
  end
end

---@param name string of a file in networks/
---@param given table?
---@return foschia.Network
local function from_published(name, given)
  local caller = "fos.network." .. name
  local published = published_as(name)
  local options = check.options(caller, given, {
    size = SIZE,
    head = or_words(LAYERS, "adapted", "original"),
    frozen = or_words(FROZEN, "body", "before_last_block"),
    pretrained = check.boolean,
    precision = PRECISION,
  })
  local layers, pretrained = {}, options.pretrained ~= false or nil
  local add = adder(layers, pretrained)
  published.body(add)
  local body_length = #layers
  if type(options.head) == "table" then
    append_written(caller .. ": head", layers, options.head)
  else
    published.head(add)
    if options.head ~= "original" then
      layers[#layers] = { name = layers[#layers].name, layer = plugins.configure("layer", "dense") }
    end
  end

  ---@type any
  local frozen = options.frozen or 0
  if frozen == "before_last_block" then
    frozen = { before = published.last_block }
  end
  return finish(caller, {
    kind = "network",
    version = VERSION,
    name = name,
    hub = pretrained and published.hub,
    precision = options.precision,
    size = options.size or published.size,
    mean = published.mean,
    deviation = published.deviation,
    layers = layers,
  }, frozen == "body" and body_length or count_frozen(caller, layers, frozen))
end

---A published network's body, with a decoder and a loss on pixels.
---@param given table?
---@return foschia.Network
local function unet(given)
  local caller = "fos.network.unet"
  local options = check.options(caller, given, { size = SIZE, levels = check.integer(2, 5),
    encoder = check.one_of(lists.sorted_keys(PUBLISHED)), pretrained = check.boolean,
    frozen = FROZEN, precision = PRECISION })
  local encoder, size = options.encoder or "resnet18", options.size or UNET_SIZE
  local published, pretrained = published_as(encoder), options.pretrained ~= false or nil
  local levels = { table.unpack(published.levels, 1, options.levels or UNET_LEVELS) }
  local coarsest, layers = levels[#levels], {}
  if size % coarsest.stride ~= 0 then
    check.refuse("size", "%s: size must be a multiple of %d", caller, coarsest.stride)
  end
  published.body(adder(layers, pretrained))
  while layers[#layers].name ~= coarsest.last do
    layers[#layers] = nil
  end
  decoder(adder(layers), levels)
  return finish(caller, {
    kind = "network",
    version = VERSION,
    name = UNET_PREFIX .. encoder,
    hub = pretrained and published.hub,
    precision = options.precision,
    size = size,
    mean = published.mean,
    deviation = published.deviation,
    layers = layers,
  }, count_frozen(caller, layers, options.frozen or 0))
end

---@param name string of a network
---@return string
local function title_of(name)
  local encoder = name:sub(1, #UNET_PREFIX) == UNET_PREFIX and name:sub(#UNET_PREFIX + 1)
  if encoder and PUBLISHED[encoder] then
    return "a U-Net {@Ronneberger O, Fischer P, Brox T. U-Net: convolutional networks for "
      .. "biomedical image segmentation. MICCAI 2015.} over " .. published_as(encoder).methods
  end
  return PUBLISHED[name] and published_as(name).methods or "a neural network"
end

---@param value foschia.Network
---@return string text as a plugin's `methods`
function network.methods(value)
  local weighted, frozen, widths = 0, 0, {}
  for _, entry in ipairs(value.layers) do
    local layer = entry.layer
    if layer.plugin == "convolution" or layer.plugin == "dense" then
      weighted, frozen = weighted + 1, frozen + (entry.frozen and 1 or 0)
    end
    if layer.plugin == "dense" and layer.params.units > 0 then
      widths[#widths + 1] = words.whole(layer.params.units)
    end
  end
  return ("%s (%s%s%s%s)"):format(title_of(value.name),
    words.counted(weighted, "convolutional or dense layer"),
    frozen > 0 and (", %d of them frozen"):format(frozen) or "",
    widths[1] and ("; hidden dense units: %s"):format(words.listed(widths)) or "",
    value.precision == "bfloat16" and "; wide convolutions multiplied in bfloat16 on processors "
      .. "that have it" or "")
end

---What a recipe sees as fos.network.
---@type table<string, fun(options: table?): foschia.Network>
network.constructors = { new = native.keep_caller(new), unet = native.keep_caller(unet) }
for name in pairs(PUBLISHED) do
  network.constructors[name] = native.keep_caller(function(options)
    return from_published(name, options)
  end)
end
check.strict("fos.network", network.constructors)

return network

local fos = require "foschia"
local lists = require "foschia.base.lists"
local native = require "foschia.native"
local support = require "support"

local layer = fos.layer

local function names(network, keep)
  return lists.map(lists.filter(network.layers, keep), function(entry) return entry.name end)
end

local function first_thawed(network)
  return names(network, function(entry) return not entry.frozen end)[1]
end

local function fresh(network)
  return names(network, function(entry) return not entry.pretrained end)
end

local function of_plugin(network, plugin)
  return names(network, function(entry) return entry.layer.plugin == plugin end)
end

describe("a published network", function()
  it("has timm's names", function()
    local vgg, resnet = fos.network.vgg16(), fos.network.resnet18()
    assert.same(lists.map({ 0, 2, 5, 7, 10, 12, 14, 17, 19, 21, 24, 26, 28 },
      function(number) return "features." .. number end), of_plugin(vgg, "convolution"))
    assert.same({ "pre_logits.fc1", "pre_logits.fc2", "head.fc" }, of_plugin(vgg, "dense"))
    assert.equal(20, #of_plugin(resnet, "convolution"))
    assert.equal("layer4.0.downsample.1", of_plugin(resnet, "batch_norm")[18])
    assert.same({ "timm/vgg16.tv_in1k", "timm/resnet18.a1_in1k" }, { vgg.hub, resnet.hub })
  end)

  it("keeps its precision, and has none unless it is given one", function()
    assert.is_nil(fos.network.resnet18().precision)
    for _, name in ipairs { "resnet18", "vgg16", "unet" } do
      assert.equal("bfloat16", fos.network[name] { precision = "bfloat16" }.precision)
    end
    assert.equal("bfloat16",
      fos.network.new { size = 8, precision = "bfloat16", layer.dense() }.precision)
  end)

  it("marks just the layers that its weights hold", function()
    assert.same({ "head.fc", "loss" }, fresh(fos.network.vgg16 { size = 64 }))
    assert.same({ "loss" }, fresh(fos.network.resnet18 { head = "original" }))
    assert.same({ "average_pool1", "scores", "loss" }, fresh(fos.network.resnet18 {
      head = { layer.average_pool(), { layer.dense(), name = "scores" } },
    }))
    local random = fos.network.resnet18 { pretrained = false }
    assert.is_nil(random.hub)
    assert.equal(#random.layers, #fresh(random))
  end)

  it("freezes by count, by part or by name", function()
    for _, case in ipairs {
      { "vgg16", 0, "features.0" }, { "vgg16", 5, "features.12" },
      { "vgg16", 13, "pre_logits.fc1" }, { "vgg16", "before_last_block", "features.24" },
      { "vgg16", { before = "head.fc" }, "head.fc" }, { "resnet18", 5, "layer2.0.conv1" },
      { "resnet18", "before_last_block", "layer4.0.conv1" }, { "resnet18", "body", "global_pool" },
    } do
      assert.equal(case[3], first_thawed(fos.network[case[1]] { frozen = case[2] }))
    end
  end)

  it("leaves a head's dropout on when every convolution is frozen", function()
    local head = { layer.average_pool(), layer.dropout(), layer.dense() }
    assert.equal("dropout1", first_thawed(fos.network.vgg16 { frozen = 13, head = head }))
  end)
end)

describe("a recipe's own network", function()
  it("gets names, a loss and defaults, and survives JSON", function()
    local network = fos.network.new {
      size = 8, mean = { 0.2 },
      { layer.relu(), name = "stem" }, layer.relu(), { layer.add(), from = { "relu2", "stem" } },
      layer.dense(),
    }
    assert.same({ "stem", "relu2", "add1", "dense1", "loss" }, fresh(network))
    assert.same({ 0.25 }, network.deviation)
    assert.same(network, native.resolve_network(native.json_decode(native.json_encode(network))))
  end)

  it("may end with a loss on pixels, and then gets no other", function()
    assert.same({ "convolution1", "cross_entropy_dice1" }, fresh(fos.network.new {
      size = 8, layer.convolution { channels = 2, kernel = 1 }, layer.cross_entropy_dice(),
    }))
  end)

  it("is refused in another version", function()
    local network = fos.network.new { size = 8, layer.dense() }
    network.version = 2
    support.contains(select(2, native.resolve_network(network)), "version 2", "version 1")
  end)

  it("has its mistakes refused at their line", function()
    for _, case in ipairs {
      { "vgg16 { size = 16 }", "'features.30'", "larger images" },
      { "vgg16 { frozen = 14 }", "only 13 convolutions" },
      { "vgg16 { frozen = { before = 'head.fx' } }", "'head.fc'" },
      { "vgg16 { frozen = { before = 'head.fc', 1, 2 } }", "frozen must be" },
      { "vgg16 { head = fos.layer.dense() }", "a list of layers" },
      { "vgg16 { head = { fos.layer.dense(), frozen = 1 } }", "a list of layers" },
      { "vgg16 { head = { fos.layer.relu() } }", "'loss'", "fos.layer.dense()" },
      { "vgg16 { precision = 'half' }", "precision", "bfloat16" },
      { "vgg19()", "'vgg16'" },
      { "new { fos.layer.dense() }", "size is required" },
      { "new { size = 8 }", "at least one layer" },
      { "new { size = 8, fos.layer.relu, fos.layer.dense() }", "layer 1", "this function" },
      { "new { size = 8, { fos.layer.dense(), nmae = 'a' } }", "layer 1", "'name'" },
      { "new { size = 8, { fos.layer.dense(), name = 'input' } }", "name is taken" },
      { "new { size = 8, fos.layer.group_norm { groups = 2 } }", "'group_norm1'", "3 channels" },
      { "new { size = 1, fos.layer.group_norm() }", "each group has one value" },
      { "new { size = 7, fos.layer.max_pool(), fos.layer.upsample(), "
        .. "{ fos.layer.concatenate(), from = { 'upsample1', 'input' } } }",
        "6 x 6 x 3 and 7 x 7 x 3" },
      { "new { size = 8, mean = { 0 }, fos.layer.cross_entropy_dice() }", "for the background" },
      { "new { size = 8, fos.layer.cross_entropy_dice { dice = 0, cross_entropy = 0 } }",
        "both 0" },
      { "new { size = 8, deviation = { 0 }, fos.layer.dense() }", "above 0" },
    } do
      local recipe = support.file("recipe.lua",
        'local fos = require "foschia"\nfos.network.' .. case[1])
      support.refuses({ "run", recipe }, "recipe.lua:2:", table.unpack(case, 2))
    end
  end)
end)

-- Spells out what a recipe left open, so that a model file says which layer and weights it needs.
local check = require "foschia.base.check"
local lists = require "foschia.base.lists"
local network = require "foschia.plugins.network"

local PUBLISHED = { "resnet18", "vgg16" } -- the first is the default
local SCORES = lists.positions { "dense", "softmax_cross_entropy", "cross_entropy_dice" }
local LEADS_TO_SCORES = lists.positions { "average_pool", "dropout" }

---The head starts at the first dense layer, or at the pooling and dropout just before it.
---@param layers foschia.NetworkLayer[]
---@return string? name nil if the network is all head
local function last_of_body(layers)
  local last
  for _, entry in ipairs(layers) do
    if SCORES[entry.layer.plugin] then
      break
    end
    last = LEADS_TO_SCORES[entry.layer.plugin] and last or entry.name
  end
  return last
end

---@type foschia.FeatureGlossary
local GLOSSARY = {
  families = { { names = {}, features = { { names = { "embedding_N" }, unit = "none",
    what = "The mean, over the picture, of one channel of a layer in a pretrained network. It has \z
      no meaning in words.", high = "much of the pattern that this channel responds to" } } } },
  unwrap = function(name)
    local channel = name:match "^embedding_(%d+)$"
    return channel and "embedding_n", channel and ("This is channel %s."):format(channel)
  end,
}

---@type foschia.Companion
return {
  glossary = function() return GLOSSARY end,
  expand = function(params)
    local given = params.network or PUBLISHED[1]
    if type(given) == "string" then
      if not lists.positions(PUBLISHED)[given] then
        return nil, ("extractor.embedding: network must be %s, or made by fos.network, not '%s'")
          :format(table.concat(PUBLISHED, ", "), given), "network"
      end
      local drawn = type(params.picture) == "table" and params.picture.params or {}
      params.network = network.constructors[given] { size = drawn.size }
    elseif not check.made_by("network").accepts(given) then
      return params -- for the schema to refuse
    end
    params.picture = params.picture
      or { plugin = "picture", params = { size = params.network.size } }
    if (params.layer or "") == "" then
      params.layer = last_of_body(params.network.layers)
    end
    if not params.layer then
      return nil, "extractor.embedding: another network is required, since this one has no layer "
        .. "before its head; or else name a layer", "network"
    end
    if (params.weights or "published") == "published" then
      params.weights = params.network.hub
    end
    return params
  end,
}
